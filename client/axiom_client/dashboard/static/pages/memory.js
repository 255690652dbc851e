// The rules with what each stopped, the drift, the memories, the soul and the handoffs.

import { ask, askInBackground } from "../api.js";
import { h } from "../dom.js";
import { button, searchBox, tabs } from "../parts/controls.js";
import {
  badge,
  card,
  code,
  decisionLink,
  emptyState,
  facts,
  firstOf,
  header,
  list,
  meta,
  notice,
  problemNotices,
  prose,
  quiet,
  row,
  time,
} from "../parts/display.js";
import { sessionLink, stepRow } from "../parts/sessions.js";
import { sendChange } from "../parts/toasts.js";
import { withQuery } from "../route.js";
import { counted, scopedTitle } from "../text.js";
import { violationLocation } from "./decision.js";

export const title = "Memory and rules";
const MOST_ROWS = 200;
const MOST_RULES = 40;
const MOST_HANDOFFS = 20;
const RULE_HEADINGS = {
  project: "This project's rules",
  decision: "Decisions that stop calls",
  default: "The default policy",
  recipe: "Recipes",
};

const TABS = {
  rules: { load: loadRules, draw: drawRules },
  drift: { load: () => null, draw: drawDrift },
  memories: { load: (query) => ask("ListMemories", { query: query.q?.trim() ?? "" }), draw: drawMemories },
  soul: { load: () => ask("GetSoul"), draw: drawSoul },
  handoffs: { load: () => ask("ListHandoffs", { limit: MOST_HANDOFFS }), draw: drawHandoffs },
};

async function loadRules() {
  const [{ rules, problems }, stopsByRule] = await Promise.all([
    ask("ListRules", { with_decisions: true }),
    ask("CountStops"),
  ]);
  return { rules, problems, stopsByRule };
}

function ruleSwitch(rule) {
  function toggle() {
    sendChange("SwitchRules", { ids: [rule.id], on: !rule.on }, `${rule.id} is ${rule.on ? "off" : "on"}.`);
  }
  const attributes = { role: "switch", "aria-checked": String(rule.on), "aria-label": rule.id, onclick: toggle };
  return h("button.switch", attributes);
}

function latestStops(stops) {
  const rows = stops.latest.map((step) => stepRow(step));
  return h("details.stops", h("summary", "The latest"), rows);
}

function ruleRow(rule, stops) {
  const isDecision = rule.source === "decision";
  const name = isDecision ? decisionLink(rule.id, rule.reason) : h("span.mono", rule.id);
  const details = isDecision ? null : meta(rule.reason);
  const stopCount = stops ? h("span.strong", `stopped ${counted(stops.count, "call")}`) : quiet("stopped none");
  const summary = row(rule.id, [name, " ", badge(rule.action)], details, stopCount, ruleSwitch(rule));
  return h("div", { "data-key": rule.id }, summary, stops && latestStops(stops));
}

function drawRules({ rules, problems, stopsByRule }) {
  const stopCount = (rule) => stopsByRule[rule.id]?.count ?? 0;
  const busiestFirst = rules.toSorted((a, b) => stopCount(b) - stopCount(a));
  const cards = [];
  for (const [source, heading] of Object.entries(RULE_HEADINGS)) {
    const group = busiestFirst.filter((rule) => rule.source === source);
    if (group.length > 0) {
      const rows = firstOf(group, MOST_RULES, (rule) => ruleRow(rule, stopsByRule[rule.id]));
      cards.push(card(heading, group.length, rows));
    }
  }
  return [problemNotices(problems), cards];
}

function emptyCard(heading, ...hint) {
  return h("section.card", emptyState(heading, ...hint));
}

function violationRow(violation) {
  const key = `${violation.path}:${violation.line}${violation.what}`;
  const decision = decisionLink(
    violation.decision,
    scopedTitle(violation.title, violation.paths, violation.ruled_exceptions),
  );
  const details = meta(violation.what, decision);
  return row(key, violationLocation(violation), details, badge(violation.enforcement));
}

function drawDrift() {
  const { value: drift, error } = askInBackground("GetDrift");
  if (error) {
    return emptyCard("The code could not be checked", error);
  }
  if (!drift) {
    return emptyCard("Reading the code…");
  }
  if (drift.violations.length === 0) {
    return emptyCard("No drift", "No import, dependency or path breaks a decision.");
  }
  return h("section.card", firstOf(drift.violations, MOST_ROWS, violationRow));
}

/** Build the button that says a memory is still true. */
export function verifyMemoryButton({ id }) {
  return button("Still true", () => sendChange("ChangeMemory", { id, change: "verify" }, "Verified."));
}

/** Build the button that retires a memory. */
export function retireMemoryButton({ id }) {
  return button("Retire", () => sendChange("ChangeMemory", { id, change: "retire" }, "Retired."), "ghost");
}

function memoryRow(memory) {
  const freshness = memory.due ? badge("due") : `verified ${memory.last_verified}`;
  const details = [
    memory.body && h(".prose.clamp", memory.body),
    meta(memory.kind, badge(memory.tier), memory.private && "private", memory.url, memory.tags.join(", "), freshness),
  ];
  return row(memory.id, memory.title, details, memory.due && verifyMemoryButton(memory), retireMemoryButton(memory));
}

function memoriesCard(memories) {
  if (memories.length === 0) {
    const hint = "When you correct an agent, it saves the lesson. You can add one with ";
    return emptyCard("No memories here", hint, code("axiomctl memory add"), ".");
  }
  return h("section.card", firstOf(memories, MOST_ROWS, memoryRow));
}

function drawMemories({ memories, caveat }) {
  return [h(".toolbar", searchBox("q", "Search memories")), notice(caveat, "plain"), memoriesCard(memories)];
}

function drawSoul(files) {
  const cards = Object.entries(files).map(([name, text]) => card(`.axiom/${name}`, null, h(".pad.mono", prose(text))));
  if (cards.length === 0) {
    return emptyCard("No soul yet", code("axiomctl scan"), " writes a first version.");
  }
  return h(".sides.top", cards);
}

function handoffCard(handoff) {
  const heading = h("h3", { dir: "auto" }, handoff.task || handoff.summary || "No task was noted");
  const source = meta(handoff.host, sessionLink(handoff.session), handoff.branch, time(handoff.updated));
  const details = facts({
    Summary: handoff.summary || handoff.last_message,
    "Next steps": list(handoff.next_steps),
    Blockers: list(handoff.blockers),
    Questions: list(handoff.open_questions),
    Decided: list(Object.entries(handoff.decisions), ([id, decisionTitle]) => decisionLink(id, decisionTitle)),
    Files: handoff.files.join(", "),
    Commits: list(handoff.commits),
    "Last test": handoff.last_test,
  });
  return h("section.card.pad", heading, source, details);
}

function drawHandoffs(handoffs) {
  if (handoffs.length === 0) {
    return emptyCard("No handoffs yet", "Each session leaves one for the next, even if it is cut off.");
  }
  return handoffs.map(handoffCard);
}

function currentTab(query) {
  return Object.hasOwn(TABS, query.tab) ? query.tab : "rules";
}

/** Ask for what the route's tab shows. */
export function load({ query }) {
  return TABS[currentTab(query)].load(query);
}

/** Draw the tabs, and the content of the route's tab. */
export function draw(data, { query }) {
  const current = currentTab(query);
  const allTabs = Object.keys(TABS).map((tab) => ({ value: tab }));
  return [
    header(title, "What agents are told, and what they are stopped from doing."),
    tabs(allTabs, current, (tab) => withQuery({ tab, q: "" })),
    h(".stack", { "data-key": current }, TABS[current].draw(data)),
  ];
}
