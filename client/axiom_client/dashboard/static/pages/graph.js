// The decisions over time, with the links between them.

import { ask, link, setQuery, state } from "../api.js";
import { h } from "../dom.js";
import { badge, button, capital, counted, decisionLink, empty, facts, header, meta, number, row, searchBox, select } from "../parts.js";
import { described } from "./decision.js";
import { CARD, COLUMN, lanesOf, layOut, LEFT, TOP } from "./lanes.js";

export const title = "Graph";
const MOST_EDGES = 120;

let size = { width: 1000, height: 560 };
let view = { key: null, per: 1, left: 0 };
let drag = null;

export async function load({ query }) {
  const detail = query.node && ask("ShowDecision", { id: query.node, counts_breaches: false }).catch(() => null);
  const graph = await ask("GetGraph");
  const nodes = graph.nodes.map(([id, text, status, type, area, created], rank) => ({ id, text, status, type, area, created, rank }));
  return { nodes, edges: graph.edges, byId: new Map(nodes.map((node) => [node.id, node])), detail: await detail };
}

/** The picture's size is known only once it is on the page. */
export function drawn() {
  const { clientWidth: width, clientHeight: height } = document.querySelector(".canvas") ?? {};
  if (width && (width !== size.width || height !== size.height)) {
    size = { width, height };
    view.node = null; // So that the selected one is brought back into sight.
    if (!view.hasMoved) view.key = null;
    state.redraw();
  }
}
addEventListener("resize", drawn);

const across = () => Math.max(1, (size.width - LEFT) / COLUMN);
const isWhollyShown = ({ x }) => x - CARD.width / 2 >= LEFT && x + CARD.width / 2 <= size.width;
const fitting = (count) => Math.max(1, Math.ceil(count / Math.floor(across())));

/** Show `per` decisions to a column, with the one of this rank at `share` of the way across. */
function look(count, per, rank, share = 0.5) {
  view.per = Math.min(Math.max(1, Math.round(per)), fitting(count));
  view.left = Math.max(0, Math.min(rank / view.per - share * across(), Math.ceil(count / view.per) - across()));
}

function controls(count) {
  const move = (per, by, share = 0.5) => {
    look(count, per, (view.left + by + share * across()) * view.per, share);
    view.hasMoved = true;
    state.redraw();
  };
  const zoom = (factor, share) => move(factor < 1 ? Math.floor(view.per * factor) : Math.ceil(view.per * factor), 0, share);
  const keys = { ArrowLeft: () => move(view.per, -1), ArrowRight: () => move(view.per, 1), "+": () => zoom(0.5), "=": () => zoom(0.5), "-": () => zoom(2) };
  const handlers = {
    onkeydown: (event) => keys[event.key] && (event.preventDefault(), keys[event.key]()),
    onpointerdown: (event) => (drag = { x: event.clientX, far: 0 }),
    onpointermove: (event) => {
      if (!drag || !event.buttons) return;
      const by = drag.x - event.clientX;
      drag = { x: event.clientX, far: drag.far + Math.abs(by) };
      move(view.per, by / COLUMN);
    },
    onwheel: (event) => {
      event.preventDefault();
      const share = (event.clientX - event.currentTarget.getBoundingClientRect().left - LEFT) / (size.width - LEFT);
      view.wheel = (view.wheel ?? 0) + event.deltaY;
      if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) move(view.per, event.deltaX / COLUMN);
      else if (Math.abs(view.wheel) > 50) (zoom(view.wheel > 0 ? 1.4 : 0.7, Math.max(share, 0)), (view.wheel = 0));
    },
  };
  return { zoom, handlers, fit: () => move(Infinity, 0) };
}

/** Up to two lines of about 25 letters. CJK counts double. */
function wrap(text) {
  const lines = [""];
  const width = (each) => each.length + (each.match(/[\u2e80-\uffef]/g)?.length ?? 0);
  for (const word of text.match(/[\u2e80-\uffef]|[^\s\u2e80-\uffef]{1,22}\s*/gu) ?? []) {
    if (width(lines.at(-1) + word.trimEnd()) > 25) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines.length > 2 ? [lines[0], `${lines[1].trimEnd()}…`] : lines;
}

function shape(thing, { matches, disputed, selected, count }) {
  const [node] = thing.nodes;
  const found = matches ? thing.nodes.filter((each) => matches.has(each.id)).length : thing.nodes.length;
  const classes = [!found && "dim", thing.nodes.some((each) => disputed.has(each.id)) && "disputed", thing.nodes.some((each) => each.id === selected) && "selected"];
  const activate = () => {
    if (!thing.isCluster) return setQuery({ node: node.id });
    look(count, view.per / Math.max(across() - 1, 2), (thing.nodes.find((each) => matches?.has(each.id)) ?? thing.nodes[thing.nodes.length >> 1]).rank);
    view.hasMoved = true;
    state.redraw();
    document.querySelector(".canvas").focus();
  };
  const label = thing.isCluster ? `${counted(thing.nodes.length, "decision")}. Zoom in` : `${node.text} (${node.status})`;
  const attributes = {
    class: [...classes, thing.isCluster ? "cluster" : node.status].filter(Boolean).join(" "),
    transform: `translate(${thing.x} ${thing.y})`,
    "data-key": `${node.id}${thing.isCluster}`,
    tabindex: thing.x > LEFT && thing.x < size.width ? 0 : -1,
    role: "button",
    onclick: () => !(drag?.far > 4) && activate(),
    onkeydown: (event) => ["Enter", " "].includes(event.key) && (event.preventDefault(), activate()),
  };
  if (thing.isCluster) {
    const text = matches && found ? `${number(found)} of ${number(thing.nodes.length)}` : counted(thing.nodes.length, "decision");
    return h("g.node", attributes, h("title", label), h("rect", { x: -58, y: -17, width: 116, height: 34, rx: 17 }), h("text", { y: 4, "text-anchor": "middle" }, text));
  }
  const lines = wrap(node.text).map((line, index, all) => h("text", { x: 10 - CARD.width / 2, y: 4 + 15 * index - 7.5 * (all.length - 1) }, line));
  return h("g.node", attributes, h("title", label), h("rect", { x: -CARD.width / 2, y: -CARD.height / 2, width: CARD.width, height: CARD.height, rx: 7 }), lines);
}

function curves({ edges, byId }, thingOf, lanes, laneHeight, selected) {
  const paths = new Map();
  const placeOf = (node) => thingOf.get(node.id) ?? { x: node.rank / view.per < view.left ? 0 : size.width + COLUMN, y: TOP + (lanes.laneOf(node) + 0.5) * laneHeight };
  for (const [kind, ...ids] of edges) {
    const isOwn = ids.includes(selected);
    // Links of likeness are many, and say little of a cluster or of what is out of sight.
    const isTelling = kind !== "relates-to" ? ids.some((id) => thingOf.has(id)) : ids.every((id) => thingOf.get(id)?.isCluster === false);
    if (!(isOwn || isTelling) || !ids.every((id) => byId.has(id))) continue;
    const [a, b] = ids.map((id) => placeOf(byId.get(id)));
    if (a.x === b.x && a.y === b.y) continue;
    const edgeOf = (thing, side) => thing.x + side * (thing.isCluster ? 58 : CARD.width / 2);
    const [from, to] = a.x === b.x ? [1, 1] : a.x > b.x ? [-1, 1] : [1, -1];
    const [x1, x2, bend] = [edgeOf(a, from), edgeOf(b, to), a.x === b.x ? 22 : 50];
    const lift = Math.abs(a.x - b.x) > 1.5 * COLUMN ? 56 : 0; // Over the cards between them, not through.
    const d = `M${x1} ${a.y}C${x1 + from * bend} ${a.y - lift} ${x2 + to * bend} ${b.y - lift} ${x2} ${b.y}`;
    if (isOwn || paths.size < MOST_EDGES) paths.set(kind + d, h("path.edge", { d, class: `${kind} ${isOwn ? "own" : selected ? "dim" : ""}`, "marker-end": kind === "supersedes" && "url(#arrow)" }));
  }
  return [...paths.values()];
}

const day = (node) => (node.created ? new Date(`${node.created}Z`).toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric" }) : "No date");

function picture(data, query, matches) {
  const lanes = lanesOf(data.nodes, query.lanes);
  const { things, columns, thingOf, laneHeight } = layOut(data.nodes, lanes, view, size);
  const disputed = new Set(data.edges.filter(([kind, ...ids]) => kind === "contradicts" && ids.every((id) => data.byId.get(id)?.status === "active")).flat());
  const band = (index, width) => h("rect.band", { class: index % 2 ? "odd" : "", y: TOP + index * laneHeight, width, height: laneHeight });
  return h("svg", { width: size.width, height: size.height, role: "group", "aria-label": "Decisions over time" },
    h("defs", h("marker", { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 6, markerHeight: 6, orient: "auto" }, h("path", { d: "M0 0 8 4 0 8z" }))),
    lanes.names.map((_, index) => band(index, size.width)),
    columns.map((column) => h("text.axis", { x: column.x, y: 21, "text-anchor": "middle" }, [...new Set([column.nodes[0], column.nodes.at(-1)].map(day))].join(" – "))),
    h("g", curves(data, thingOf, lanes, laneHeight, query.node)),
    h("g", things.map((thing) => shape(thing, { matches, disputed, selected: query.node, count: data.nodes.length }))),
    h("rect.band", { width: LEFT - 4, height: TOP }),
    lanes.names.map((name, index) => [band(index, LEFT - 4), h("text.lane", { x: 14, y: TOP + (index + 0.5) * laneHeight + 4 }, h("title", name), name.length > 15 ? `…${name.slice(-14)}` : name)]));
}

const panel = (detail) =>
  h("aside.card.panel", { "aria-label": "Decision" },
    h(".pad", h(".toolbar", h(".grow", meta(badge(detail.status), detail.enforcement)), button("Close", () => setQuery({ node: "" }), "ghost")),
      h("h3", decisionLink(detail.id, detail.title)), facts(described(detail))),
    detail.edges.map((edge) => row(edge.kind + edge.id, h("a", { href: link("graph", "", { node: edge.id }) }, edge.title), meta(edge.kind.replace("-", " ")))));

export function draw(data, { project, query }) {
  const count = data.nodes.length;
  const heading = header(title, count ? `${counted(count, "decision")}, oldest on the left. Drag to move, scroll to zoom.` : "Decisions over time, and the links between them.");
  if (!count) return [heading, h("section.card", empty("Nothing to draw yet", "Decisions appear here in lanes, with what each replaced or contradicts."))];
  const words = query.q?.toLowerCase().trim();
  const found = words ? data.nodes.filter((node) => `${node.id} ${node.text}`.toLowerCase().includes(words)) : null;
  if (view.key !== project) look(count, Infinity, 0);
  const target = (query.node && view.node !== query.node) || view.key !== project ? data.byId.get(query.node) : view.words !== words && found?.at(-1);
  if (target && !layOut(data.nodes, lanesOf(data.nodes, query.lanes), view, size).things.some((each) => !each.isCluster && each.nodes[0] === target && isWhollyShown(each))) {
    look(count, 2, target.rank);
  }
  Object.assign(view, { key: project, node: query.node, words });
  const { zoom, fit, handlers } = controls(count);
  const next = () => setQuery({ node: (found.findLast((node) => node.rank < (data.byId.get(query.node)?.rank ?? count)) ?? found.at(-1)).id });
  const key = (kind) => h("span.key", h("svg", { width: 26, height: 8 }, h("path.edge", { class: kind, d: "M0 4h26" })), capital(kind.replace("-", " ")));
  return [
    heading,
    h(".toolbar", searchBox("q", "Find a decision"), found && (found.length ? button(`Next of ${number(found.length)}`, next) : h("span.quiet", "No match")),
      select("Lanes", [["", "Lanes by type"], ["area", "Lanes by folder"]], query.lanes ?? "", { onchange: ({ target }) => setQuery({ lanes: target.value }) }),
      h("button", { onclick: () => zoom(0.5), "aria-label": "Zoom in" }, "+"), h("button", { onclick: () => zoom(2), "aria-label": "Zoom out" }, "−"), button("Fit", fit)),
    h(".stage", h(".canvas.card", { tabindex: 0, ...handlers }, picture(data, query, found && new Set(found.map((node) => node.id)))), data.detail && panel(data.detail)),
    h(".meta", ["supersedes", "contradicts", "relates-to"].map(key)),
  ];
}
