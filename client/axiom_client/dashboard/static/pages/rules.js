// The guard's rules, with what each has stopped.

import { isRunning, perform } from "../actions.js";
import { ask } from "../api.js";
import { h } from "../dom.js";
import { badge, card, decisionLink, header, line, problemNotices, quiet, row } from "../parts/display.js";
import { link } from "../route.js";
import { app } from "../state.js";
import { counted } from "../text.js";
import { sectionTabs } from "./sections.js";

export const title = "Guard rules";
export const needsCheckout = true;
const HEADINGS = {
  decision: "Decisions whose checks you have switched off",
  project: "This project’s rules",
  pack: "From packs",
  default: "The default policy",
  recipe: "Recipes",
};

export async function load() {
  const [listed, stops] = await Promise.all([ask("ListRules", { with_decisions: true }), ask("CountStops")]);
  return { ...listed, stops: new Map(Object.entries(stops)) };
}

function ruleSwitch(rule) {
  const name = rule.source === "decision" ? rule.reason : rule.id;
  async function toggle(change) {
    const changes = await change("SwitchRules", { ids: [rule.id], on: !rule.on });
    const file = changes.some((each) => each.includes("rules.toml"))
      ? ` That changed .axiom/rules.toml${app.checkout.is_private ? "" : "; commit it"}.`
      : "";
    return `${name} is ${rule.on ? "off, for you in this project" : "on"}.${file}`;
  }
  const id = `rule ${rule.id}`;
  const attributes = { role: "switch", "aria-checked": rule.on, "aria-label": name, "aria-busy": isRunning(id) };
  return h("button.switch", { ...attributes, type: "button", onclick: () => perform(id, toggle) });
}

function ruleRow(rule, count) {
  const isDecision = rule.source === "decision";
  const name = isDecision ? decisionLink(rule.id, rule.reason) : [h("span.mono", rule.id), " ", badge(rule.action)];
  const stops =
    count > 0
      ? h("a.mention", { href: link("stops", "", { rule: rule.id }) }, counted(count, "stop"))
      : quiet("no stops");
  return row(rule.id, name, !isDecision && h("p.reason", line(rule.reason)), stops, ruleSwitch(rule));
}

export function draw({ rules, problems, stops }) {
  const bySource = Map.groupBy(rules, (rule) => rule.source);
  const cards = Object.entries(HEADINGS).map(([source, heading]) => {
    const group = bySource.get(source);
    return (
      group &&
      card(
        heading,
        group.length,
        group.map((rule) => ruleRow(rule, stops.get(rule.id))),
      )
    );
  });
  return [
    header("Checks", "What the guard stops besides the decisions. A switch counts only for you."),
    sectionTabs("checks"),
    problemNotices(problems),
    cards,
  ];
}
