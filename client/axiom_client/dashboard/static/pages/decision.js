// One decision: what it says, what it enforces, and how it came about.

import { ask, askInBackground } from "../api.js";
import { h } from "../dom.js";
import { button } from "../parts/controls.js";
import {
  badge,
  card,
  code,
  facts,
  firstOf,
  header,
  list,
  meta,
  notice,
  prose,
  quiet,
  row,
  time,
} from "../parts/display.js";
import { sessionLink } from "../parts/sessions.js";
import { link } from "../route.js";
import { counted, percentage } from "../text.js";
import { changeStatus, editDecision, restore } from "./editing.js";

const MOST_VIOLATIONS = 10;
const MOST_KNOWN_RECORDS = 12;
const EFFECTS = { required: "Stops", advisory: "Warns of", informational: "Notes" };

/** Ask for a decision's details, without the slow count of the code that breaks it. */
export function fetchDecision(id) {
  return ask("ShowDecision", { id, counts_breaches: false });
}

/** Ask for a decision, its versions, and what the agent knew when it recorded the decision. */
export async function loadDecision(id) {
  const [decision, versions, explanation] = await Promise.all([
    fetchDecision(id),
    ask("ListVersions", { id }),
    ask("ExplainDecision", { id }),
  ]);
  return { decision, versions, explanation };
}

function recordedBy({ author, agent, branch }) {
  const parts = [];
  if (author) {
    parts.push(author);
  }
  if (agent) {
    parts.push(`through ${agent}`);
  }
  if (branch) {
    parts.push(`on ${branch}`);
  }
  return parts.join(" ");
}

function exceptionItem({ decision, paths }) {
  return [code(paths.join(", ")), " ", h("a", { href: link("decisions", decision) }, "(the exception)")];
}

/** Return what a decision says and who recorded it, as values for `facts`. */
export function decisionFacts(decision) {
  return {
    Why: decision.rationale ? prose(decision.rationale) : quiet("No reason was given."),
    "Must hold": list(decision.constraints),
    Rejected: list(decision.alternatives),
    "Applies to": list(decision.paths, code) ?? "Everywhere",
    "Does not apply in": list(decision.ruled_exceptions, exceptionItem),
    Dropped: list(decision.dropped),
    Recorded: meta(recordedBy(decision), time(decision.created), sessionLink(decision.session)),
    Origin: decision.origin,
  };
}

/** Build the row of a link from one decision to another, whose address is `href`. */
export function edgeRow(edge, href) {
  return row(edge.kind + edge.id, h("a", { href }, edge.title), meta(edge.kind.replace("-", " ")));
}

/** Show the file and line where the code breaks a decision. */
export function violationLocation(violation) {
  return code(`${violation.path}:${violation.line}`);
}

function violationList(decision) {
  const { value: drift, error } = askInBackground("GetDrift");
  if (!drift) {
    return error ?? "Reading the code…";
  }
  const violations = drift.violations.filter((violation) => violation.decision === decision.id);
  if (violations.length === 0) {
    return "Nowhere";
  }
  const total = violations.length > MOST_VIOLATIONS && `${counted(violations.length, "place")} in all`;
  return [list(violations.slice(0, MOST_VIOLATIONS), violationLocation), total];
}

function derivedRules(decision) {
  const { bans } = decision.derived;
  if (bans.length === 0) {
    return h(".more", "None. Agents are told of it, but no call is checked against it.");
  }
  const effect = EFFECTS[decision.enforcement];
  return h(".pad", facts({ [effect]: list(bans, code), "Broken in": violationList(decision) }));
}

function describeChange(version, previous) {
  if (!previous) {
    return "First seen here";
  }
  const differs = (name) => JSON.stringify(version.content[name]) !== JSON.stringify(previous.content[name]);
  const changedFields = Object.keys(version.content).filter(differs);
  const changes = [];
  if (changedFields.length > 0) {
    changes.push(`Changed ${changedFields.join(", ")}`);
  }
  if (version.status !== previous.status) {
    changes.push(`Became ${version.status}`);
  }
  return changes.join(". ") || "Saved again";
}

function versionRow(version, previous) {
  const summary = h("summary", h("span.grow", describeChange(version, previous)), time(version.seen));
  const { title, rationale } = version.content;
  return h("details.event", summary, facts({ Title: title, Why: prose(rationale), Revision: code(version.revision) }));
}

/** The versions come latest first. */
function historyCard(decision, versions) {
  const rows = versions.map((version, index) => versionRow(version, versions[index + 1]));
  const auditHref = link("audit", "", { decision: decision.id });
  return card("History", null, rows, h("a.more", { href: auditHref }, "Its events in the audit trail"));
}

function linksCard({ edges }) {
  if (edges.length === 0) {
    return null;
  }
  const rows = edges.map((edge) => edgeRow(edge, link("decisions", edge.id)));
  return card("Links", null, rows);
}

function knownRecordRow(record) {
  const changed = record.has_changed && badge("changed since", "warn");
  return row(record.id + record.revision, h("span.plain", record.title), meta(code(record.revision)), changed);
}

function agentKnowledge({ recorded, steps, known, is_purged: isPurged }) {
  if (!recorded) {
    return h(".more", "No agent on this machine recorded it.");
  }
  const warning = isPurged && notice("Part of this session's data has been purged, so it may have been shown more.");
  const prompt = steps.findLast((step) => step.kind === "prompt");
  return [
    h(".pad", warning, facts({ Asked: prompt?.detail, Shown: counted(known.length, "record") })),
    firstOf(known, MOST_KNOWN_RECORDS, knownRecordRow, link("audit", "", { session: recorded.session })),
  ];
}

function statusButtons(decision) {
  if (decision.status === "active") {
    return [button("Retire", () => changeStatus(decision, "retired"))];
  }
  if (decision.status === "proposed") {
    return [
      button("Approve", () => changeStatus(decision, "active"), "primary"),
      button("Reject", () => changeStatus(decision, "rejected")),
    ];
  }
  return [button("Restore", () => restore(decision.id))];
}

function decisionHeader(decision) {
  const summary = meta(
    badge(decision.status),
    badge(decision.enforcement),
    decision.type,
    decision.confidence != null && `${percentage(decision.confidence)} confident`,
    `checked: ${decision.checked}`,
    code(decision.id),
  );
  if (decision.pending_from) {
    return header(decision.title, summary);
  }
  const editButton = button("Edit", () => editDecision(decision));
  return header(decision.title, summary, editButton, statusButtons(decision));
}

function conflictNotice(conflict) {
  const settleLink = h("a", { href: link("conflicts", conflict.id) }, "Settle this conflict");
  return notice([conflict.reason, " ", settleLink], "bad");
}

/** Draw a decision's page. */
export function drawDecision({ decision, versions, explanation }) {
  const worktree = decision.pending_from;
  const openConflicts = decision.conflicts.filter((conflict) => conflict.state === "open");
  const content = h("section.card.pad", facts({ ...decisionFacts(decision), File: code(decision.file) }));
  const rules = card("Derived rules", null, derivedRules(decision));
  return [
    h("a.back", { href: link("decisions") }, "← Decisions"),
    decisionHeader(decision),
    worktree && notice(`It is in the worktree ${worktree}, and does not bind this checkout.`),
    openConflicts.map(conflictNotice),
    h(
      ".split",
      h(".stack", content, card("What the agent knew", null, agentKnowledge(explanation))),
      h(".stack", rules, linksCard(decision), historyCard(decision, versions)),
    ),
  ];
}
