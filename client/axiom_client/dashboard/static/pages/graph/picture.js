// Putting the graph's picture together: lanes, dates, links and shapes.

import { h } from "../../dom.js";
import { calendarDay } from "../../text.js";
import { arrowDefinition, drawEdges } from "./edges.js";
import { AXIS_HEIGHT, LABELS_WIDTH, layOut } from "./lanes.js";
import { BASELINE, drawShape } from "./shapes.js";
import { viewport } from "./viewport.js";

// The lanes' labels have a background, which hides the shapes that slide under them.
const LABEL_BACKGROUND_WIDTH = LABELS_WIDTH - 4;
const LABEL_LETTERS = 15;

function disputedIds({ edges, nodeById }) {
  const isActive = (id) => nodeById.get(id)?.status === "active";
  const disputes = edges.filter((edge) => edge.kind === "contradicts" && edge.ids.every(isActive));
  return new Set(disputes.flatMap((edge) => edge.ids));
}

function dayOf(node) {
  return node.created ? calendarDay(new Date(`${node.created}Z`)) : "No date";
}

function columnDates(column) {
  const first = dayOf(column.nodes[0]);
  const last = dayOf(column.nodes.at(-1));
  return h("text.axis", { x: column.x, y: 21, "text-anchor": "middle" }, first === last ? first : `${first} – ${last}`);
}

function laneBand(lanes, lane, width) {
  const y = AXIS_HEIGHT + lane * lanes.height;
  return h("rect.band", { class: lane % 2 === 1 ? "odd" : "", y, width, height: lanes.height });
}

function laneLabel(lanes, lane) {
  const name = lanes.names[lane];
  const shortName = name.length > LABEL_LETTERS ? `…${name.slice(1 - LABEL_LETTERS)}` : name;
  const text = h("text.lane", { x: 14, y: lanes.middleOf(lane) + BASELINE }, h("title", name), shortName);
  return [laneBand(lanes, lane, LABEL_BACKGROUND_WIDTH), text];
}

/** Draw the part of the graph that is in the viewport. `found` is the nodes that match the search, or null. */
export function drawPicture(graph, query, found) {
  const layout = layOut(graph.nodes, query.lanes, viewport);
  const { lanes } = layout;
  const marks = {
    matches: found ? new Set(found.map((node) => node.id)) : null,
    disputed: disputedIds(graph),
    selected: query.node,
  };
  const shapes = layout.shapes.map((shape) => drawShape(shape, marks));
  return h(
    "svg",
    { width: viewport.width, height: viewport.height, role: "group", "aria-label": "Decisions over time" },
    arrowDefinition(),
    lanes.names.map((_name, lane) => laneBand(lanes, lane, viewport.width)),
    layout.columns.map(columnDates),
    h("g", drawEdges(graph, layout, query.node)),
    h("g", shapes),
    h("rect.band", { width: LABEL_BACKGROUND_WIDTH, height: AXIS_HEIGHT }),
    lanes.names.map((_name, lane) => laneLabel(lanes, lane)),
  );
}
