// One conflict: its two decisions side by side, and the ruling on it.

import { ask, askInBackground } from "../api.js";
import { h } from "../dom.js";
import { button } from "../parts/controls.js";
import { badge, code, decisionLink, facts, header, list, meta, notice, quiet } from "../parts/display.js";
import { sendChange } from "../parts/toasts.js";
import { link } from "../route.js";
import { number } from "../text.js";
import { decisionFacts, fetchDecision } from "./decision.js";
import { askForAmendment, askForException } from "./reconciling.js";

const MOST_FILES = 6;
const SIDES = [
  { letter: "A", caption: "The earlier decision" },
  { letter: "B", caption: "The later decision" },
];

/** Ask for a conflict, its two decisions and the next open conflict. Throws if the checkout has no such conflict. */
export async function loadConflict(id) {
  const { conflicts } = await ask("ListConflicts", { all: true });
  const conflict = conflicts.find((candidate) => candidate.id === id);
  if (!conflict) {
    throw new Error("This checkout has no such conflict.");
  }
  const next = conflicts.findLast((other) => other.state === "open" && other.id !== id);
  const decisions = await Promise.all([fetchDecision(conflict.a), fetchDecision(conflict.b)]);
  return { conflict, decisions, next };
}

function isUnsettled(conflict) {
  return ["open", "deferred", "cleared"].includes(conflict.state);
}

/** Say which agent set a conflict aside, and why. */
export function howSetAside(conflict) {
  return `It was ${conflict.state} by the agent ${conflict.set_aside_by}: ${conflict.note || "it gave no reason"}`;
}

/** Return "open", "deferred" or "settled". What only an agent has set aside is still open for a person. */
export function stageOf(conflict) {
  if (conflict.set_aside_by) {
    return "open";
  }
  return isUnsettled(conflict) ? conflict.state : "settled";
}

function rulingMessage(conflict) {
  const message = `The conflict is ${conflict.state}. ${conflict.dropped}`.trim();
  return conflict.job ? `${message} A job was posted for the code that is built on the loser.` : message;
}

/** Rule on a conflict, and offer to undo the ruling. The outcome is "keep", "dismiss", "defer" or "undo". */
export function settle(conflict, outcome, keep = null, note = "") {
  const undo = outcome === "undo" ? null : () => settle(conflict, "undo");
  return sendChange("Resolve", { id: conflict.id, outcome, keep, note }, rulingMessage, undo);
}

function typedNote() {
  return document.getElementById("note").value;
}

function settleWithNote(conflict, outcome, keep = null) {
  settle(conflict, outcome, keep, typedNote());
}

function affectedFiles(decision) {
  const { value: files, error } = askInBackground("GetCodeFor", { id: decision.id });
  if (!files) {
    return quiet(error ?? "Reading the code…");
  }
  if (files.length === 0) {
    return quiet("No import or path points to this side.");
  }
  const leftOut = files.length - MOST_FILES;
  return [list(files.slice(0, MOST_FILES), code), leftOut > 0 && `and ${number(leftOut)} more`];
}

function outcomeClass(conflict, decision) {
  if (!conflict.winner) {
    return "";
  }
  return conflict.winner === decision.id ? "kept" : "lost";
}

function sideCard(conflict, decision, { letter, caption }) {
  const body = h(
    ".pad.grow",
    h(".meta", h("span.letter", letter), caption, badge(decision.status)),
    h("h3", { dir: "auto" }, decisionLink(decision.id, decision.title)),
    facts({ ...decisionFacts(decision), Code: affectedFiles(decision) }),
  );
  const keepButton = button(`Keep ${letter}`, () => settleWithNote(conflict, "keep", decision.id), "primary");
  const exceptionButton = button(`Make ${letter} an exception`, () => askForException(conflict, decision, typedNote()));
  const amendButton = button(`Amend ${letter}`, () => askForAmendment(conflict, decision, typedNote()));
  const footer = isUnsettled(conflict) && h("footer", keepButton, exceptionButton, amendButton);
  return h("section.card.side", { class: outcomeClass(conflict, decision) }, body, footer);
}

function rulingBar(conflict) {
  const parts = [];
  if (isUnsettled(conflict)) {
    parts.push(h("input.grow", { id: "note", placeholder: "Why? This goes in the ruling.", "aria-label": "Note" }));
    parts.push(button("Dismiss: keep both", () => settleWithNote(conflict, "dismiss")));
  } else {
    parts.push(h("span.grow", conflict.note || `It is ${conflict.state}.`));
  }
  if (conflict.state === "open") {
    parts.push(button("Defer", () => settleWithNote(conflict, "defer")));
  }
  if (conflict.set_aside_by) {
    const confirmation = conflict.state === "cleared" ? "dismiss" : "defer";
    parts.push(button("Confirm", () => settle(conflict, confirmation, null, typedNote() || conflict.note)));
    parts.push(button("Overturn", () => settleWithNote(conflict, "undo")));
  } else if (conflict.amended || conflict.exception || !["open", "moot"].includes(conflict.state)) {
    parts.push(button("Undo the ruling", () => settle(conflict, "undo")));
  }
  return h("section.card.pad.toolbar", parts);
}

/** Draw a conflict's two decisions, with the buttons that rule on it. */
export function drawConflict({ conflict, decisions, next }) {
  const summary = meta(badge(conflict.state), `Found by ${conflict.found_by}`, conflict.kind, code(conflict.id));
  const nextLink = next && h("a.button", { href: link("conflicts", next.id) }, "Next open conflict →");
  const sides = decisions.map((decision, index) => sideCard(conflict, decision, SIDES[index]));
  return [
    h("a.back", { href: link("conflicts") }, "← Conflicts"),
    header("Which of these should stand?", summary, nextLink),
    notice(conflict.reason, isUnsettled(conflict) ? "bad" : "plain"),
    conflict.set_aside_by && notice(howSetAside(conflict)),
    conflict.elsewhere && notice(`One side is in the worktree ${conflict.elsewhere}.`),
    h(".sides", sides),
    rulingBar(conflict),
  ];
}
