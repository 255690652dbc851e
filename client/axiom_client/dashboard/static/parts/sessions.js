// Agents' sessions, and the steps that they took.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { link } from "../route.js";
import { shortId } from "../text.js";
import { openForm } from "./dialogs.js";
import { badge, code, meta, row, time } from "./display.js";

const BLOCK_DETAIL = /^(?:.*? · )?\[(?<rule>\S+)\] `(?<target>.*?)`: /;

/** Link to a session's events in the audit trail, or return nothing if there is no session. */
export function sessionLink(session) {
  return session ? h("a.mono", { href: link("audit", "", { session }) }, shortId(session)) : null;
}

/** Ask for confirmation, then end a session. */
export function endSession(session) {
  const text = "Its leases, locks and jobs are freed, and its tool calls are stopped until you prompt it again.";
  openForm(`End session ${shortId(session)}?`, "End session", () => ask("EndSession", { id: session }), h("p", text));
}

/** Build the row of one step. A blocked call shows what was stopped, and by which rule. */
export function stepRow(step, key = step.at) {
  const source = [step.actor, sessionLink(step.session), time(step.at)];
  const block = step.kind === "guard.blocked" && step.detail.match(BLOCK_DETAIL);
  if (block) {
    const { rule, target } = block.groups;
    return row(key, h("span.plain.clamp", { title: step.detail }, code(target)), meta(badge(rule, "bad"), source));
  }
  return row(key, h("span.plain.clamp", step.detail), meta(step.kind.replace(".", " "), source));
}
