// Which part of the graph is in sight, and moving it by keyboard, pointer and wheel.

import { app } from "../../api.js";
import { COLUMN_WIDTH, LABELS_WIDTH } from "./lanes.js";

// A pointer that travels further than this while it is down is dragging, not clicking.
const CLICK_SLACK_PIXELS = 4;
// A touchpad sends many small wheel events, which add up to one step of zoom.
const WHEEL_STEP_PIXELS = 50;

/** The picture's size in pixels, the decisions in all and in a column, and the column at the left edge. */
export const viewport = { width: 1000, height: 560, nodeCount: 0, perColumn: 1, left: 0, wasMovedByUser: false };

const KEY_ACTIONS = { ArrowLeft: () => pan(-1), ArrowRight: () => pan(1), "+": zoomIn, "=": zoomIn, "-": zoomOut };

let drag = null;
let wheelTravel = 0;

function columnsAcross() {
  return Math.max(1, (viewport.width - LABELS_WIDTH) / COLUMN_WIDTH);
}

function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

/** Show `perColumn` decisions to a column, with the decision of this rank at `share` of the way across. */
export function lookAt(rank, perColumn, share = 0.5) {
  const across = columnsAcross();
  const perColumnToFitAll = Math.ceil(viewport.nodeCount / Math.floor(across));
  viewport.perColumn = clamp(Math.round(perColumn), 1, perColumnToFitAll);
  const columnCount = Math.ceil(viewport.nodeCount / viewport.perColumn);
  viewport.left = clamp(rank / viewport.perColumn - share * across, 0, columnCount - across);
}

function moveTo(rank, perColumn, share) {
  lookAt(rank, perColumn, share);
  viewport.wasMovedByUser = true;
  app.redraw();
}

function rankAt(share) {
  return (viewport.left + share * columnsAcross()) * viewport.perColumn;
}

function pan(columns) {
  moveTo(rankAt(0.5) + columns * viewport.perColumn, viewport.perColumn);
}

/** Scale the number of decisions in a column, keeping still the point at `share` of the way across. */
function zoom(factor, share = 0.5) {
  const scaled = viewport.perColumn * factor;
  const perColumn = factor < 1 ? Math.floor(scaled) : Math.ceil(scaled);
  moveTo(rankAt(share), perColumn, share);
}

/** Halve the number of decisions in a column. */
export function zoomIn() {
  zoom(0.5);
}

/** Double the number of decisions in a column. */
export function zoomOut() {
  zoom(2);
}

/** Zoom out until every decision is in sight. */
export function zoomToFit() {
  moveTo(rankAt(0.5), Infinity);
}

/** Zoom in on the decision of this rank, so that its column spreads over the width of the picture. */
export function zoomIntoColumn(rank) {
  moveTo(rank, viewport.perColumn / Math.max(columnsAcross() - 1, 2));
}

/** Say whether the pointer was dragged since it last went down. */
export function wasDragged() {
  return drag !== null && drag.distance > CLICK_SLACK_PIXELS;
}

function onkeydown(event) {
  const action = KEY_ACTIONS[event.key];
  if (action) {
    event.preventDefault();
    action();
  }
}

function onpointerdown(event) {
  drag = { x: event.clientX, distance: 0 };
}

function onpointermove(event) {
  if (!drag || !event.buttons) {
    return;
  }
  const pixels = drag.x - event.clientX;
  drag = { x: event.clientX, distance: drag.distance + Math.abs(pixels) };
  pan(pixels / COLUMN_WIDTH);
}

function onwheel(event) {
  event.preventDefault();
  wheelTravel += event.deltaY;
  if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) {
    pan(event.deltaX / COLUMN_WIDTH);
  } else if (Math.abs(wheelTravel) > WHEEL_STEP_PIXELS) {
    const x = event.clientX - event.currentTarget.getBoundingClientRect().left;
    const share = (x - LABELS_WIDTH) / (viewport.width - LABELS_WIDTH);
    zoom(wheelTravel > 0 ? 1.4 : 0.7, Math.max(share, 0));
    wheelTravel = 0;
  }
}

export const CANVAS_HANDLERS = { onkeydown, onpointerdown, onpointermove, onwheel };
