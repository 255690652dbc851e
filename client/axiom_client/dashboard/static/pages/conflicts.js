// The list of conflicts, and one of them side by side.

import { ask, later, link, withQuery } from "../api.js";
import { h } from "../dom.js";
import { act, badge, button, capital, code, decisionLink, empty, facts, firstOf, header, list, meta, notice, number, row, tabs } from "../parts.js";
import { described } from "./decision.js";

export const title = "Conflicts";
const MOST = 200;

export async function load({ id }) {
  const all = await ask("ListConflicts", { all: true });
  if (!id) return all;
  const conflict = all.conflicts.find((each) => each.id === id);
  if (!conflict) throw new Error("This checkout has no such conflict.");
  const next = all.conflicts.findLast((each) => each.state === "open" && each.id !== id);
  return { conflict, next, sides: await Promise.all([conflict.a, conflict.b].map((side) => ask("ShowDecision", { id: side, counts_breaches: false }))) };
}

export function settle(conflict, outcome, keep = null, note = "") {
  const said = (settled) => `The conflict is ${settled.state}.${settled.job ? " A job was posted for the code that is built on the loser." : ""}`;
  return act("Resolve", { id: conflict.id, outcome, keep, note }, said, outcome !== "undo" && (() => settle(conflict, "undo")));
}

export const versus = (conflict) => [conflict.a_title, h("span.quiet", " against "), conflict.b_title];

export const conflictRow = (conflict) =>
  row(conflict.id, h("a", { href: link("conflicts", conflict.id) }, versus(conflict)), h(".meta.clamp", conflict.reason),
    conflict.state === "open" ? h("a.button", { href: link("conflicts", conflict.id), tabindex: -1 }, "Settle") : badge(conflict.state));

function affected(decision) {
  const { value, error } = later("GetCodeFor", { id: decision.id });
  if (!value) return h("span.quiet", error ?? "Reading the code…");
  if (!value.length) return h("span.quiet", "No import or path points to this side.");
  return [list(value.slice(0, 6), code), value.length > 6 && `and ${number(value.length - 6)} more`];
}

function drawOne({ conflict, sides, next }) {
  const rule = (outcome, keep) => () => settle(conflict, outcome, keep, document.getElementById("note").value);
  const isOpen = ["open", "deferred"].includes(conflict.state);
  const side = (decision, index) =>
    h("section.card.side", { class: conflict.winner && (conflict.winner === decision.id ? "kept" : "lost") },
      h(".pad.grow",
        h(".meta", h("span.letter", "AB"[index]), index ? "The later decision" : "The earlier decision", badge(decision.status)),
        h("h3", { dir: "auto" }, decisionLink(decision.id, decision.title)),
        facts({ ...described(decision), Code: affected(decision) })),
      isOpen && h("footer", button(`Keep ${"AB"[index]}`, rule("keep", decision.id), "primary")));
  return [
    h("a.back", { href: link("conflicts") }, "← Conflicts"),
    header("Which of these should stand?", meta(badge(conflict.state), `Found by ${conflict.found_by}`, conflict.kind, code(conflict.id)),
      next && h("a.button", { href: link("conflicts", next.id) }, "Next open conflict →")),
    notice(conflict.reason, isOpen ? "bad" : "plain"),
    conflict.elsewhere && notice(`One side is in the worktree ${conflict.elsewhere}.`),
    h(".sides", sides.map(side)),
    h("section.card.pad.toolbar",
      isOpen ? h("input.grow", { id: "note", placeholder: "Why? This goes in the ruling.", "aria-label": "Note" }) : h("span.grow", conflict.note || `It is ${conflict.state}.`),
      isOpen && button("Dismiss: keep both", rule("dismiss")),
      conflict.state === "open" && button("Defer", rule("defer")),
      !["open", "moot"].includes(conflict.state) && button("Undo the ruling", () => settle(conflict, "undo"))),
  ];
}

export function draw(data, { id, query }) {
  if (id) return drawOne(data);
  const groups = Object.groupBy(data.conflicts.toReversed(), ({ state }) => (["open", "deferred"].includes(state) ? state : "settled"));
  const [current, { tally }] = [query.state ?? "open", data];
  const checked = `${number(tally.reviewed)} decisions reviewed, ${number(tally.rules_only)} checked by rules only, ${number(tally.pending)} pending.`;
  return [
    header(title, checked),
    data.problems.map((each) => notice(`Could not read ${each.path}: ${each.message}`)),
    tabs(["open", "deferred", "settled"].map((name) => [name, capital(name), groups[name]?.length ?? 0]), current, (state) => withQuery({ state })),
    h("section.card", groups[current] ? firstOf(groups[current], MOST, conflictRow) : empty(`No ${current} conflicts`, "When two decisions cannot both hold, they wait here for your ruling.")),
  ];
}
