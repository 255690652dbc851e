// The decisions over time, with the links between them.

import { app, ask } from "../api.js";
import { h } from "../dom.js";
import { button, searchBox, select } from "../parts/controls.js";
import { badge, decisionLink, emptyState, facts, header, meta, quiet } from "../parts/display.js";
import { link, setQuery } from "../route.js";
import { capitalise, counted, number } from "../text.js";
import { decisionFacts, edgeRow, fetchDecision } from "./decision.js";
import { CARD, LABELS_WIDTH, layOut } from "./graph/lanes.js";
import { drawPicture } from "./graph/picture.js";
import { CANVAS_HANDLERS, lookAt, viewport, zoomIn, zoomOut, zoomToFit } from "./graph/viewport.js";

export const title = "Graph";
const EDGE_KINDS = ["supersedes", "contradicts", "relates-to"];
const GROUPINGS = [
  ["", "Lanes by type"],
  ["area", "Lanes by folder"],
];
// With this few decisions to a column, a decision is seldom hidden in a cluster.
const CLOSE_UP_PER_COLUMN = 2;

// The viewport moves by itself only when one of these changes.
let lastDrawn = { project: null, selected: null, search: null };

function nodeOf([id, decisionTitle, status, type, area, created], rank) {
  return { id, title: decisionTitle, status, type, area, created, rank };
}

async function fetchGraph() {
  const graph = await ask("GetGraph");
  const nodes = graph.nodes.map(nodeOf);
  const edges = graph.edges.map(([kind, ...ids]) => ({ kind, ids }));
  return { nodes, edges, nodeById: new Map(nodes.map((node) => [node.id, node])) };
}

/** Ask for the graph, and for the selected decision if the checkout has it. */
export async function load({ query }) {
  const selection = query.node ? fetchDecision(query.node).catch(() => null) : null;
  const [graph, selected] = await Promise.all([fetchGraph(), selection]);
  return { graph, selected };
}

/** Draw again if the picture's size has changed, which is known only once the picture is on the page. */
export function afterDraw() {
  const canvas = document.querySelector(".canvas");
  if (!canvas?.clientWidth) {
    return;
  }
  if (canvas.clientWidth === viewport.width && canvas.clientHeight === viewport.height) {
    return;
  }
  viewport.width = canvas.clientWidth;
  viewport.height = canvas.clientHeight;
  // Forgetting these brings the selected decision back into sight, and fits an unmoved graph to the new size.
  lastDrawn.selected = null;
  if (!viewport.wasMovedByUser) {
    lastDrawn.project = null;
  }
  app.redraw();
}
addEventListener("resize", afterDraw);

function isWhollyShown(node, graph, grouping) {
  const shape = layOut(graph.nodes, grouping, viewport).shapeById.get(node.id);
  if (!shape || shape.isCluster) {
    return false;
  }
  return shape.x - CARD.width / 2 >= LABELS_WIDTH && shape.x + CARD.width / 2 <= viewport.width;
}

/** Fit a new project into the viewport, and bring a newly selected or newly found decision into sight. */
function aimViewport(graph, { project, query }, search, found) {
  viewport.nodeCount = graph.nodes.length;
  const isNewProject = project !== lastDrawn.project;
  const isNewSelection = query.node && query.node !== lastDrawn.selected;
  if (isNewProject) {
    lookAt(0, Infinity);
  }
  let target = null;
  if (isNewProject || isNewSelection) {
    target = graph.nodeById.get(query.node);
  } else if (search !== lastDrawn.search) {
    target = found?.at(-1);
  }
  if (target && !isWhollyShown(target, graph, query.lanes)) {
    lookAt(target.rank, CLOSE_UP_PER_COLUMN);
  }
  lastDrawn = { project, selected: query.node, search };
}

function findNodes(graph, search) {
  return graph.nodes.filter((node) => `${node.id} ${node.title}`.toLowerCase().includes(search));
}

/** Build the button that steps through the matches from the newest to the oldest, and round again. */
function nextMatchButton(found, selectedNode) {
  if (found.length === 0) {
    return quiet("No match");
  }
  function selectNext() {
    const selectedRank = selectedNode?.rank ?? Infinity;
    const next = found.findLast((node) => node.rank < selectedRank) ?? found.at(-1);
    setQuery({ node: next.id });
  }
  return button(`Next of ${number(found.length)}`, selectNext);
}

function toolbar(graph, query, found) {
  const onchange = (event) => setQuery({ lanes: event.target.value });
  return h(
    ".toolbar",
    searchBox("q", "Find a decision"),
    found && nextMatchButton(found, graph.nodeById.get(query.node)),
    select("Lanes", GROUPINGS, query.lanes ?? "", { onchange }),
    h("button", { onclick: zoomIn, "aria-label": "Zoom in" }, "+"),
    h("button", { onclick: zoomOut, "aria-label": "Zoom out" }, "−"),
    button("Fit", zoomToFit),
  );
}

function decisionPanel(decision) {
  const closeButton = button("Close", () => setQuery({ node: "" }), "ghost");
  const content = h(
    ".pad",
    h(".toolbar", h(".grow", meta(badge(decision.status), decision.enforcement)), closeButton),
    h("h3", decisionLink(decision.id, decision.title)),
    facts(decisionFacts(decision)),
  );
  const links = decision.edges.map((edge) => edgeRow(edge, link("graph", "", { node: edge.id })));
  return h("aside.card.panel", { "aria-label": "Decision" }, content, links);
}

function legendEntry(kind) {
  const sample = h("svg", { width: 26, height: 8 }, h("path.edge", { class: kind, d: "M0 4h26" }));
  return h("span.key", sample, capitalise(kind.replace("-", " ")));
}

function drawEmpty() {
  const hint = "Decisions appear here in lanes, with what each replaced or contradicts.";
  return [
    header(title, "Decisions over time, and the links between them."),
    h("section.card", emptyState("Nothing to draw yet", hint)),
  ];
}

/** Draw the picture, with its controls, its legend and the selected decision. */
export function draw({ graph, selected }, route) {
  if (graph.nodes.length === 0) {
    return drawEmpty();
  }
  const { query } = route;
  const search = query.q?.toLowerCase().trim();
  const found = search ? findNodes(graph, search) : null;
  aimViewport(graph, route, search, found);
  const canvas = h(".canvas.card", { tabindex: 0, ...CANVAS_HANDLERS }, drawPicture(graph, query, found));
  return [
    header(title, `${counted(graph.nodes.length, "decision")}, oldest on the left. Drag to move, scroll to zoom.`),
    toolbar(graph, query, found),
    h(".stage", canvas, selected && decisionPanel(selected)),
    h(".meta", EDGE_KINDS.map(legendEntry)),
  ];
}
