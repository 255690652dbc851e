// Searching and filtering the decisions.

import { ask, downloadUrl, link, withQuery } from "../api.js";
import { h } from "../dom.js";
import { badge, button, capital, code, decisionLink, empty, filter, header, notice, number, searchBox, tabs, when } from "../parts.js";
import * as one from "./decision.js";
import { editDecision, ENFORCEMENTS, TYPES } from "./editing.js";

export const title = "Decisions";
const PAGE = 50;
const STATUSES = ["active", "proposed", "superseded", "rejected", "retired"];
const EXPORTS = { csv: "CSV", pdf: "PDF", madr: "ADR files", json: "JSON", guide: "Onboarding guide" };

export function load({ id, query: { q = "", status, type, enforcement, confidence, offset } }) {
  if (id) return one.load(id);
  const filters = { status, type, enforcement, min_confidence: Number(confidence) || null };
  return ask("BrowseDecisions", { query: q, ...filters, offset: Number(offset) || 0, limit: PAGE });
}

const line = (each) =>
  h("tr", { "data-key": each.id },
    h("td.wide", h(".title", { dir: "auto" }, decisionLink(each.id, each.title)), h(".meta", each.paths.join(", "))),
    h("td", badge(each.pending_from ? "pending" : each.status)),
    h("td.optional", each.type),
    h("td.optional", each.enforcement === "required" ? badge("required") : each.enforcement),
    h("td.optional.figure", each.confidence == null ? "–" : `${Math.round(each.confidence * 100)}%`),
    h("td.optional", each.agent.split("/")[0] || each.author),
    h("td.optional", when(each.created)));

function table({ decisions, total }, offset) {
  const page = (label, to) => h("a.button", { href: withQuery({ offset: to }) }, label);
  const headings = ["Type", "Enforcement", "Confidence", "By", "When"].map((name) => h("th.optional", name));
  return [
    h("table", h("thead", h("tr", h("th", "Decision"), h("th", "Status"), headings)), h("tbody", decisions.map(line))),
    h("footer.toolbar.pad",
      h("span.grow.quiet", `${number(offset + 1)}–${number(offset + decisions.length)} of ${number(total)}`),
      offset > 0 && page("Previous", Math.max(offset - PAGE, 0)),
      offset + PAGE < total && page("Next", offset + PAGE)),
  ];
}

export function draw(data, { id, query }) {
  if (id) return one.draw(data);
  const all = Object.values(data.by_status).reduce((sum, count) => sum + count, 0);
  const exports = Object.entries(EXPORTS).map(([format, label]) => h("a", { href: downloadUrl(format), download: true }, label));
  const none = Object.keys(query).length
    ? empty("Nothing matches", h("a", { href: link("decisions") }, "Clear the filters"))
    : empty("No decisions yet", "Agents record them as they work. You can add one here, or run ", code("axiomctl import ."), ".");
  return [
    header(title, "What this project has chosen, and why.",
      h("details.menu", h("summary.button", "Export"), h(".sheet", exports)), button("New decision", () => editDecision(), "primary")),
    h(".toolbar", searchBox("q", "Search by words or meaning"), filter("type", "Any type", TYPES), filter("enforcement", "Any enforcement", ENFORCEMENTS),
      filter("confidence", "Any confidence", [["0.9", "90% or more"], ["0.7", "70% or more"], ["0.5", "50% or more"]])),
    tabs([["", "All", all], ...STATUSES.map((name) => [name, capital(name), data.by_status[name] ?? 0])], query.status ?? "", (status) => withQuery({ status, offset: "" })),
    notice(data.caveat, "plain"),
    h("section.card", data.decisions.length ? table(data, Number(query.offset) || 0) : none),
  ];
}
