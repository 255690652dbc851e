// One decision: what it says, what it enforces, and how it came about.

import { ask, later, link } from "../api.js";
import { h } from "../dom.js";
import { badge, button, card, code, counted, decisionLink, facts, firstOf, header, list, meta, notice, prose, row, sessionLink, when } from "../parts.js";
import { decide, editDecision, restore } from "./editing.js";

export const load = (id) =>
  Promise.all([ask("ShowDecision", { id, counts_breaches: false }), ask("ListVersions", { id }), ask("ExplainDecision", { id })]);

export function described(decision) {
  const by = [decision.author, decision.agent && `through ${decision.agent}`, decision.branch && `on ${decision.branch}`];
  return {
    Why: decision.rationale ? prose(decision.rationale) : h("span.quiet", "No reason was given."),
    "Must hold": list(decision.constraints),
    Rejected: list(decision.alternatives),
    "Applies to": decision.paths.length ? list(decision.paths, code) : "Everywhere",
    Recorded: meta(by.filter(Boolean).join(" "), when(decision.created), sessionLink(decision.session)),
    Origin: decision.origin,
  };
}

function enforced(decision) {
  if (!decision.derived.bans.length) return h(".more", "None. Agents are told of it, but no call is checked against it.");
  const { value, error } = later("GetDrift");
  const found = value?.violations.filter((each) => each.decision === decision.id);
  const effect = { required: "Stops", advisory: "Warns of", informational: "Notes" }[decision.enforcement];
  const broken = found ? (found.length ? list(found.slice(0, 10), (each) => code(`${each.path}:${each.line}`)) : "Nowhere") : (error ?? "Reading the code…");
  return h(".pad", facts({ [effect]: list(decision.derived.bans, code), "Broken in": [broken, found?.length > 10 && `${counted(found.length, "place")} in all`] }));
}

function history(versions) {
  return versions.map((version, index) => {
    const before = versions[index + 1];
    const changed = Object.keys(version.content).filter((name) => JSON.stringify(version.content[name]) !== JSON.stringify(before?.content[name]));
    const what = before ? [changed.length > 0 && `Changed ${changed.join(", ")}`, version.status !== before.status && `Became ${version.status}`] : ["First seen here"];
    return h("details.event", h("summary", h("span.grow", what.filter(Boolean).join(". ") || "Saved again"), when(version.seen)),
      facts({ Title: version.content.title, Why: prose(version.content.rationale), Revision: code(version.revision) }));
  });
}

function knowledge({ recorded, steps, known, is_purged }) {
  if (!recorded) return h(".more", "No agent on this machine recorded it.");
  const prompt = steps.findLast((step) => step.kind === "prompt");
  return [
    h(".pad", is_purged && notice("Part of this session's data has been purged, so it may have been shown more."),
      facts({ Asked: prompt?.detail, Shown: counted(known.length, "record") })),
    firstOf(known, 12, (each) => row(each.id + each.revision, h("span.plain", each.title), meta(code(each.revision)), each.has_changed && badge("changed since", "warn")),
      link("audit", "", { session: recorded.session })),
  ];
}

export function draw([decision, versions, known]) {
  const { status } = decision;
  const actions = {
    active: [button("Retire", () => decide(decision, "retired"))],
    proposed: [button("Approve", () => decide(decision, "active"), "primary"), button("Reject", () => decide(decision, "rejected"))],
  };
  const confidence = decision.confidence != null && `${Math.round(decision.confidence * 100)}% confident`;
  const open = decision.conflicts.filter((each) => each.state === "open");
  return [
    h("a.back", { href: link("decisions") }, "← Decisions"),
    header(decision.title, meta(badge(status), badge(decision.enforcement), decision.type, confidence, `checked: ${decision.checked}`, code(decision.id)),
      !decision.pending_from && [button("Edit", () => editDecision(decision)), actions[status] ?? button("Restore", () => restore(decision.id))]),
    decision.pending_from && notice(`It is in the worktree ${decision.pending_from}, and does not bind this checkout.`),
    open.map((each) => notice([each.reason, " ", h("a", { href: link("conflicts", each.id) }, "Settle this conflict")], "bad")),
    h(".split",
      h(".stack", h("section.card.pad", facts({ ...described(decision), File: code(decision.file) })), card("What the agent knew", null, knowledge(known))),
      h(".stack",
        card("Derived rules", null, enforced(decision)),
        decision.edges.length > 0 && card("Links", null, decision.edges.map((edge) => row(edge.kind + edge.id, decisionLink(edge.id, edge.title), meta(edge.kind.replace("-", " "))))),
        card("History", null, history(versions), h("a.more", { href: link("audit", "", { decision: decision.id }) }, "Its events in the audit trail")))),
  ];
}
