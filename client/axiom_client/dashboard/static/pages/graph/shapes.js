// Drawing the graph's shapes: a card for one decision, and a cluster for several.
//
// `marks` is `{matches, disputed, selected}`: the ids that match the search (null without a search), the ids of the
// active decisions that contradict each other, and the id of the selected decision.

import { h } from "../../dom.js";
import { setQuery } from "../../route.js";
import { counted, number } from "../../text.js";
import { CARD, CLUSTER, LABELS_WIDTH } from "./lanes.js";
import { viewport, wasDragged, zoomIntoColumn } from "./viewport.js";

const LINE_LETTERS = 25;
const LINE_HEIGHT = 15;
// How far a line's baseline lies below its middle.
export const BASELINE = 4;
const CJK_LETTER = /[\u2e80-\uffef]/g;
const CJK_LETTER_OR_WORD = /[\u2e80-\uffef]|[^\s\u2e80-\uffef]{1,22}\s*/gu;

/** A CJK letter is as wide as two others. */
function widthInLetters(text) {
  const wideLetters = text.match(CJK_LETTER) ?? [];
  return text.length + wideLetters.length;
}

/** Break a title into at most two lines, cutting off the rest. */
function wrap(title) {
  const lines = [""];
  for (const word of title.match(CJK_LETTER_OR_WORD) ?? []) {
    if (widthInLetters(lines.at(-1) + word.trimEnd()) > LINE_LETTERS) {
      lines.push("");
    }
    lines[lines.length - 1] += word;
  }
  return lines.length > 2 ? [lines[0], `${lines[1].trimEnd()}…`] : lines;
}

function outline({ width, height, radius }) {
  return h("rect", { x: -width / 2, y: -height / 2, width, height, rx: radius });
}

function matchingNodes(shape, { matches }) {
  return matches ? shape.nodes.filter((node) => matches.has(node.id)) : shape.nodes;
}

function classesOf(shape, marks) {
  const classes = [];
  if (matchingNodes(shape, marks).length === 0) {
    classes.push("dim");
  }
  if (shape.nodes.some((node) => marks.disputed.has(node.id))) {
    classes.push("disputed");
  }
  if (shape.nodes.some((node) => node.id === marks.selected)) {
    classes.push("selected");
  }
  classes.push(shape.isCluster ? "cluster" : shape.nodes[0].status);
  return classes.join(" ");
}

/** Wrap a shape's content in a group that runs `activate` on a click, Enter or Space. */
function shapeButton(shape, marks, activate, ...content) {
  function onclick() {
    if (!wasDragged()) {
      activate();
    }
  }
  function onkeydown(event) {
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      activate();
    }
  }
  const isInSight = shape.x > LABELS_WIDTH && shape.x < viewport.width;
  const attributes = {
    class: classesOf(shape, marks),
    transform: `translate(${shape.x} ${shape.y})`,
    "data-key": `${shape.nodes[0].id}${shape.isCluster}`,
    tabindex: isInSight ? 0 : -1,
    role: "button",
    onclick,
    onkeydown,
  };
  return h("g.node", attributes, ...content);
}

function drawCard(shape, marks) {
  const [node] = shape.nodes;
  const lines = wrap(node.title);
  const firstY = BASELINE - (LINE_HEIGHT * (lines.length - 1)) / 2;
  const text = lines.map((line, index) => h("text", { x: 10 - CARD.width / 2, y: firstY + LINE_HEIGHT * index }, line));
  const select = () => setQuery({ node: node.id });
  return shapeButton(shape, marks, select, h("title", `${node.title} (${node.status})`), outline(CARD), text);
}

function drawCluster(shape, marks) {
  const { nodes } = shape;
  const matching = matchingNodes(shape, marks);
  const hasMatch = marks.matches !== null && matching.length > 0;
  function expand() {
    const centre = hasMatch ? matching[0] : nodes[Math.floor(nodes.length / 2)];
    zoomIntoColumn(centre.rank);
    document.querySelector(".canvas").focus();
  }
  const size = counted(nodes.length, "decision");
  const label = hasMatch ? `${number(matching.length)} of ${number(nodes.length)}` : size;
  const text = h("text", { y: BASELINE, "text-anchor": "middle" }, label);
  return shapeButton(shape, marks, expand, h("title", `${size}. Zoom in`), outline(CLUSTER), text);
}

/** Draw a card, which selects its decision, or a cluster, which zooms in on its decisions. */
export function drawShape(shape, marks) {
  return shape.isCluster ? drawCluster(shape, marks) : drawCard(shape, marks);
}
