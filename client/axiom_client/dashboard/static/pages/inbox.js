// What needs a person now, beside how the project stands.

import { ask } from "../api.js";
import { askInBackground, drift } from "../background.js";
import { h } from "../dom.js";
import {
  badge,
  card,
  code,
  emptyState,
  facts,
  footnote,
  header,
  meta,
  notice,
  problemNotices,
  tile,
  time,
} from "../parts/display.js";
import { icon } from "../parts/icons.js";
import { stopRow } from "../parts/stops.js";
import { link } from "../route.js";
import { app, settings } from "../state.js";
import { atLeast, number, percentage, sum, who } from "../text.js";
import { agentRow } from "./agents.js";
import { itemsOf, looseningItems, staleItems } from "./inbox/items.js";
import { drawList, unanswered } from "./inbox/list.js";

export const title = "Inbox";
const MOST_ROWS = 4;
const ON_A_TEAM_SERVER =
  "Answering these writes files, so it is done in a checkout, with `axiomctl dashboard`. Conflicts are found there too.";

export async function load() {
  const askedAt = performance.now();
  const [inbox, scorecard, { stops }, { agents }] = await Promise.all([
    ask("GetInbox"),
    ask("GetScorecard", { days: 7 }),
    ask("ListStops", { limit: MOST_ROWS }),
    ask("GetActivity"),
  ]);
  return { askedAt, inbox, items: itemsOf(inbox), scorecard, stops, agents };
}

function tiles({ held_by: heldBy, days }, inCode) {
  const lastCounted = days.findLast((day) => day.drift !== null);
  const driftCount = inCode ? sum(inCode.counts.map((count) => count.places)) : lastCounted?.drift;
  const isPartial = inCode ? inCode.problems.length > 0 : lastCounted?.is_drift_partial;
  const total = heldBy && sum(Object.values(heldBy));
  return h(
    ".tiles",
    tile("Decisions in force", heldBy ? number(total) : "–", link("decisions", "", { status: "active" })),
    tile("Held by a check", heldBy ? percentage(heldBy.check ?? 0, total) : "–", link("checks")),
    tile("Stops this week", number(sum(days.map((day) => day.stops))), link("stops")),
    tile(
      "Places that drift",
      driftCount == null ? "–" : atLeast(driftCount, isPartial),
      link(settings.isTeam ? "checks" : "drift"),
      driftCount > 0 ? "warn" : "",
    ),
  );
}

function nothingWaiting(scorecard, slowAnswers) {
  if (scorecard.held_by && sum(Object.values(scorecard.held_by)) === 0) {
    const hint = [
      "Agents record them as they work. ",
      code("axiomctl import ."),
      " brings in the ADRs and rule files that you have.",
    ];
    return h("section.card", emptyState("No decisions yet", hint));
  }
  const isAllKnown = slowAnswers.every((each) => each.value);
  const hint = isAllKnown
    ? "Proposals, noisy checks and ending waivers will appear here."
    : "The code has not been checked yet.";
  return h("section.card.calm", icon("check"), emptyState("Nothing needs you", hint));
}

function lastHook(host) {
  return h("div", `${who(host.name)}: `, host.last_fired ? time(host.last_fired) : badge("never fired", "warn"));
}

function healthCard(status) {
  const { model, daemon } = status;
  const health = facts({
    Daemon: `${daemon.version}, ${Math.round(daemon.memory_bytes / 1e6)} MB`,
    Search: model.detail || (model.state === "idle" ? "The model loads when needed" : `The model is ${model.state}`),
    Queue: status.queue > 0 && `${number(status.queue)} waiting`,
    Guard: status.pre_tool && `${status.pre_tool.median_ms} ms a call`,
    "Last hook": status.hosts.map(lastHook),
  });
  return card("Health", null, h(".pad", health));
}

function sideCards({ stops, agents }, status) {
  const stopRows =
    stops.length > 0
      ? [stops.map(stopRow), footnote("All stops", link("stops"))]
      : footnote("Nothing has been stopped.");
  const agentRows =
    agents.length > 0 ? agents.slice(0, MOST_ROWS).map(agentRow) : footnote("None is running in this project.");
  const allAgents = agents.length > MOST_ROWS && footnote("All agents", link("agents"));
  return [
    card("Latest stops", null, stopRows),
    card("Live agents", agents.length, agentRows, allAgents),
    status && healthCard(status),
  ];
}

/** Return what only a checkout can say, and is slow to find out. */
function slowParts() {
  if (settings.isTeam) {
    return { answers: [], items: [], notices: notice(ON_A_TEAM_SERVER, "plain") };
  }
  const inCode = drift();
  const loosened = askInBackground("ListUnaccepted", {}, 300);
  const status = askInBackground("GetStatus", {}, 20).value;
  const items = [
    ...(loosened.value ? unanswered(looseningItems(loosened.value), loosened.askedAt) : []),
    ...(inCode.value ? unanswered(staleItems(inCode.value), inCode.askedAt) : []),
  ];
  const notices = [
    status && [problemNotices(status.project?.problems ?? []), status.warnings.map((warning) => notice(warning))],
    inCode.error && notice(`The code could not be checked. ${inCode.error}`),
    loosened.error && notice(`The records could not be compared with the default branch. ${loosened.error}`),
  ];
  return { answers: [inCode, loosened], items, notices, status, inCode: inCode.value };
}

export function draw(data) {
  const slow = slowParts();
  const items = [...unanswered(data.items, data.askedAt), ...slow.items];
  const keys =
    !settings.isTeam &&
    items.length > 0 &&
    h("span.optional", "Keys: j and k move, x selects, a approves, r rejects, e edits, u undoes");
  return [
    header(title, meta(app.checkout.shown_root, app.checkout.branch && `on ${app.checkout.branch}`, keys)),
    tiles(data.scorecard, slow.inCode),
    slow.notices,
    h(
      ".split",
      h(".stack", items.length > 0 ? drawList(items) : nothingWaiting(data.scorecard, slow.answers)),
      h(".stack", sideCards(data, slow.status)),
    ),
  ];
}
