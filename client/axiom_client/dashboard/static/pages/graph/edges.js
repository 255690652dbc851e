// Drawing the links between decisions as curves.

import { h } from "../../dom.js";
import { CARD, CLUSTER, COLUMN_WIDTH } from "./lanes.js";
import { viewport } from "./viewport.js";

// The selected decision's own links are drawn beyond this number.
const MOST_EDGES = 120;
const LEFT_SIDE = -1;
const RIGHT_SIDE = 1;

/** Links of likeness are many, and say little of a cluster or of what is out of sight. */
function isWorthDrawing({ kind, ids }, shapeById) {
  const shapes = ids.map((id) => shapeById.get(id));
  if (kind === "relates-to") {
    return shapes.every((shape) => shape && !shape.isCluster);
  }
  return shapes.some(Boolean);
}

/** Return a node's shape or, if the node is out of sight, a point in its lane beyond the edge of the picture. */
function endpointOf(node, { shapeById, lanes }) {
  if (shapeById.has(node.id)) {
    return shapeById.get(node.id);
  }
  const isToTheLeft = node.rank / viewport.perColumn < viewport.left;
  return { x: isToTheLeft ? 0 : viewport.width + COLUMN_WIDTH, y: lanes.middleOf(lanes.laneOf(node)) };
}

function sideX(shape, side) {
  const { width } = shape.isCluster ? CLUSTER : CARD;
  return shape.x + (side * width) / 2;
}

/** Return the SVG path between the facing sides of two shapes, or between their right sides within one column. */
function curveBetween(from, to) {
  const fromSide = from.x > to.x ? LEFT_SIDE : RIGHT_SIDE;
  const toSide = to.x > from.x ? LEFT_SIDE : RIGHT_SIDE;
  const startX = sideX(from, fromSide);
  const endX = sideX(to, toSide);
  const bend = from.x === to.x ? 22 : 50;
  // A long curve goes over the cards between its ends, not through them.
  const lift = Math.abs(from.x - to.x) > 1.5 * COLUMN_WIDTH ? 56 : 0;
  const firstControl = `${startX + fromSide * bend} ${from.y - lift}`;
  const secondControl = `${endX + toSide * bend} ${to.y - lift}`;
  return `M${startX} ${from.y}C${firstControl} ${secondControl} ${endX} ${to.y}`;
}

/** Return an edge's SVG path, or null if one of its decisions is missing or both are at one point. */
function curveOf(edge, nodeById, layout) {
  if (!edge.ids.every((id) => nodeById.has(id))) {
    return null;
  }
  const [from, to] = edge.ids.map((id) => endpointOf(nodeById.get(id), layout));
  if (from.x === to.x && from.y === to.y) {
    return null;
  }
  return curveBetween(from, to);
}

function emphasisOf(edge, selected) {
  if (!selected) {
    return "";
  }
  return edge.ids.includes(selected) ? "own" : "dim";
}

function drawEdge(edge, curve, selected) {
  const arrow = edge.kind === "supersedes" && "url(#arrow)";
  return h("path.edge", { d: curve, class: `${edge.kind} ${emphasisOf(edge, selected)}`, "marker-end": arrow });
}

/** Draw the selected decision's links, and the others that are in sight. Links that would coincide are drawn once. */
export function drawEdges(graph, layout, selected) {
  const paths = new Map();
  for (const edge of graph.edges) {
    const hasRoom = paths.size < MOST_EDGES;
    if (edge.ids.includes(selected) || (hasRoom && isWorthDrawing(edge, layout.shapeById))) {
      const curve = curveOf(edge, graph.nodeById, layout);
      if (curve) {
        paths.set(edge.kind + curve, drawEdge(edge, curve, selected));
      }
    }
  }
  return [...paths.values()];
}

/** Define the arrowhead that ends a "supersedes" link. */
export function arrowDefinition() {
  const marker = { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" };
  return h("defs", h("marker", marker, h("path", { d: "M0 0 8 4 0 8z" })));
}
