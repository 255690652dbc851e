// The rules with what each stopped, the drift, the memories, the soul and the handoffs.

import { ask, later, withQuery } from "../api.js";
import { h } from "../dom.js";
import { act, badge, button, capital, card, code, counted, decisionLink, empty, facts, firstOf, header, list, meta } from "../parts.js";
import { notice, prose, row, searchBox, sessionLink, stepRow, tabs, when } from "../parts.js";

export const title = "Memory and rules";
const MOST = 200;

const problems = (found) => found.map((each) => notice(`Could not read ${each.path}: ${each.message}`));

function rules([listed, stops]) {
  const draw = (rule) => {
    const stopped = stops[rule.id];
    const toggle = () => act("SwitchRules", { ids: [rule.id], on: !rule.on }, `${rule.id} is ${rule.on ? "off" : "on"}.`);
    return h("div", { "data-key": rule.id },
      row(rule.id, [rule.source === "decision" ? decisionLink(rule.id, rule.reason) : h("span.mono", rule.id), " ", badge(rule.action)],
        rule.source !== "decision" && meta(rule.reason),
        h("span", { class: stopped ? "strong" : "quiet" }, stopped ? `stopped ${counted(stopped.count, "call")}` : "stopped none"),
        h("button.switch", { role: "switch", "aria-checked": String(rule.on), "aria-label": rule.id, onclick: toggle })),
      stopped && h("details.stops", h("summary", "The latest"), stopped.latest.map((step) => stepRow(step, step.at))));
  };
  const ordered = listed.rules.toSorted((a, b) => (stops[b.id]?.count ?? 0) - (stops[a.id]?.count ?? 0));
  const groups = Object.groupBy(ordered, (rule) => rule.source);
  const names = { project: "This project's rules", decision: "Decisions that stop calls", default: "The default policy", recipe: "Recipes" };
  return [problems(listed.problems), Object.entries(names).map(([source, name]) => groups[source] && card(name, groups[source].length, firstOf(groups[source], 40, draw)))];
}

function drift() {
  const { value, error } = later("GetDrift");
  if (!value) return h("section.card", empty(error ? "The code could not be checked" : "Reading the code…", error));
  const draw = (each) => row(`${each.path}:${each.line}${each.what}`, code(`${each.path}:${each.line}`), meta(each.what, decisionLink(each.decision, each.title)), badge(each.enforcement));
  return h("section.card", value.violations.length ? firstOf(value.violations, MOST, draw) : empty("No drift", "No import, dependency or path breaks a decision."));
}

function memories(found) {
  const change = (each, how) => () => act("ChangeMemory", { id: each.id, change: how }, how === "verify" ? "Verified." : "Retired.");
  const draw = (each) =>
    row(each.id, each.title,
      [each.body && h(".prose.clamp", each.body), meta(each.kind, badge(each.tier), each.private && "private", each.url, each.tags.join(", "), each.due ? badge("due") : `verified ${each.last_verified}`)],
      each.due && button("Still true", change(each, "verify")), button("Retire", change(each, "retire"), "ghost"));
  const none = empty("No memories here", "When you correct an agent, it saves the lesson. You can add one with ", code("axiomctl memory add"), ".");
  return [h(".toolbar", searchBox("q", "Search memories")), notice(found.caveat, "plain"), h("section.card", found.memories.length ? firstOf(found.memories, MOST, draw) : none)];
}

function soul(files) {
  const none = h("section.card", empty("No soul yet", code("axiomctl scan"), " writes a first version."));
  return Object.keys(files).length ? h(".sides.top", Object.entries(files).map(([name, text]) => card(`.axiom/${name}`, null, h(".pad.mono", prose(text))))) : none;
}

function handoffs(found) {
  const draw = (each) =>
    h("section.card.pad", h("h3", { dir: "auto" }, each.task || each.summary || "No task was noted"), meta(each.host, sessionLink(each.session), each.branch, when(each.updated)),
      facts({
        Summary: each.summary || each.last_message,
        "Next steps": list(each.next_steps),
        Blockers: list(each.blockers),
        Questions: list(each.open_questions),
        Decided: list(Object.entries(each.decisions), (pair) => decisionLink(...pair)),
        Files: each.files.join(", "),
        Commits: list(each.commits),
        "Last test": each.last_test,
      }));
  return found.length ? found.map(draw) : h("section.card", empty("No handoffs yet", "Each session leaves one for the next, even if it is cut off."));
}

const TABS = {
  rules: [() => Promise.all([ask("ListRules", { with_decisions: true }), ask("CountStops")]), rules],
  drift: [() => null, drift],
  memories: [(query) => ask("ListMemories", { query: query.q?.trim() ?? "" }), memories],
  soul: [() => ask("GetSoul"), soul],
  handoffs: [() => ask("ListHandoffs", { limit: 20 }), handoffs],
};

const tabOf = (query) => (Object.hasOwn(TABS, query.tab) ? query.tab : "rules");

export const load = ({ query }) => TABS[tabOf(query)][0](query);

export const draw = (data, { query }) => [
  header(title, "What agents are told, and what they are stopped from doing."),
  tabs(Object.keys(TABS).map((name) => [name, capital(name)]), tabOf(query), (tab) => withQuery({ tab, q: "" })),
  h(".stack", { "data-key": tabOf(query) }, TABS[tabOf(query)][1](data)),
];
