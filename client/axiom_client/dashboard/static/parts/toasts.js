// Making a change, and saying how it went in a corner of the window.

import { app, ask, expireAnswers } from "../api.js";
import { h } from "../dom.js";
import { button } from "./controls.js";

const SHORT_TOAST_MS = 3500;
// Time enough to read an error, or to reach the Undo button.
const LONG_TOAST_MS = 10000;

/** Show a message for a few seconds, with an Undo button if `undo` is given. */
export function toast(text, { tone = "", undo } = {}) {
  function onUndo() {
    node.remove();
    undo();
  }
  const node = h(".toast", { class: tone }, h("span", text), undo && button("Undo", onUndo));
  document.getElementById("toasts").replaceChildren(node);
  setTimeout(() => node.remove(), undo || tone ? LONG_TOAST_MS : SHORT_TOAST_MS);
}

/** Send a change, show its error or `message` (text, or a function of the result), and return whether it was made. */
export async function sendChange(name, body, message, undo) {
  try {
    const result = await ask(name, body);
    toast(typeof message === "function" ? message(result) : message, { undo });
    expireAnswers();
    return true;
  } catch (error) {
    toast(error.message, { tone: "bad" });
    return false;
  } finally {
    app.refresh();
  }
}
