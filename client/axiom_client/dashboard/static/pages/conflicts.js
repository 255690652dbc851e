// The list of conflicts.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { tabs } from "../parts/controls.js";
import { badge, emptyState, firstOf, header, problemNotices, quiet, row } from "../parts/display.js";
import { link, withQuery } from "../route.js";
import { number, scopedTitle } from "../text.js";
import { drawConflict, howSetAside, loadConflict, stageOf } from "./conflict.js";

export const title = "Conflicts";
const MOST_ROWS = 200;
const STAGES = ["open", "deferred", "settled"];

/** Ask for the conflict that the route names, or else for all of them. */
export function load({ id }) {
  return id ? loadConflict(id) : ask("ListConflicts", { all: true });
}

/** Name a conflict by the titles of its two decisions. */
export function conflictTitle(conflict) {
  const sideA = scopedTitle(conflict.a_title, conflict.a_paths, conflict.a_exceptions);
  const sideB = scopedTitle(conflict.b_title, conflict.b_paths, conflict.b_exceptions);
  return [sideA, quiet(" against "), sideB];
}

/** Build a row that links to a conflict's page. */
export function conflictRow(conflict) {
  const href = link("conflicts", conflict.id);
  const action = conflict.state === "open" ? h("a.button", { href, tabindex: -1 }, "Settle") : badge(conflict.state);
  const details = h(".meta.clamp", conflict.set_aside_by ? howSetAside(conflict) : conflict.reason);
  return row(conflict.id, h("a", { href }, conflictTitle(conflict)), details, action);
}

function tallySummary(tally) {
  const reviewed = `${number(tally.reviewed)} decisions reviewed, ${number(tally.spot_checked)} spot-checked`;
  return `${reviewed}, ${number(tally.rules_only)} checked by rules only, ${number(tally.pending)} pending.`;
}

function conflictRows(conflicts, stage) {
  if (!conflicts) {
    return emptyState(`No ${stage} conflicts`, "When two decisions cannot both hold, they wait here for your ruling.");
  }
  return firstOf(conflicts, MOST_ROWS, conflictRow);
}

function drawList({ conflicts, tally, problems }, query) {
  const byStage = Object.groupBy(conflicts.toReversed(), stageOf);
  const stageTabs = STAGES.map((stage) => ({ value: stage, count: byStage[stage]?.length ?? 0 }));
  const current = query.state ?? "open";
  return [
    header(title, tallySummary(tally)),
    problemNotices(problems),
    tabs(stageTabs, current, (state) => withQuery({ state })),
    h("section.card", conflictRows(byStage[current], current)),
  ];
}

/** Draw the conflict that the route names, or else the list. */
export function draw(data, { id, query }) {
  return id ? drawConflict(data) : drawList(data, query);
}
