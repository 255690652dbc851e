// The overview's cards of what waits for a person.

import { h } from "../dom.js";
import { button } from "../parts/controls.js";
import { card, decisionLink, firstOf, meta, quiet, row, time } from "../parts/display.js";
import { sendChange } from "../parts/toasts.js";
import { link } from "../route.js";
import { counted, number, scopedTitle } from "../text.js";
import { conflictRow } from "./conflicts.js";
import { violationLocation } from "./decision.js";
import { changeStatus } from "./editing.js";
import { retireMemoryButton, verifyMemoryButton } from "./memory.js";

export const MOST_ROWS = 5;

function verdictButtons(approve, reject) {
  return [button("Approve", approve), button("Reject", reject, "ghost")];
}

function unapprovedRow(decision) {
  const details = meta(decision.agent || decision.author, decision.enforcement, time(decision.created));
  const approve = () => changeStatus(decision, "active");
  const reject = () => changeStatus(decision, "rejected");
  const title = scopedTitle(decision.title, decision.paths, decision.ruled_exceptions);
  return row(decision.id, decisionLink(decision.id, title), details, verdictButtons(approve, reject));
}

function ruleEffect(rule) {
  const targets = [rule.commands, rule.paths, rule.read_only].flat().filter(Boolean);
  return `would ${rule.action ?? "deny"} ${targets.join(", ")}`;
}

function capturedRow({ id, draft, quote, kind, rule, checks }) {
  const effect = rule ? ruleEffect(rule) : checks.length > 0 && "with a check";
  const details = meta(kind, draft.origin, effect, quote !== draft.title && `“${quote}”`);
  const approve = () => sendChange("DecideProposal", { id, approve: true }, "Approved.");
  const reject = () => sendChange("DecideProposal", { id, approve: false }, "It will not be proposed again.");
  return row(id, scopedTitle(draft.title, draft.paths), details, verdictButtons(approve, reject));
}

function duplicateRow(pair) {
  const sideA = decisionLink(pair.a, scopedTitle(pair.a_title, pair.a_paths, pair.a_exceptions));
  const sideB = decisionLink(pair.b, scopedTitle(pair.b_title, pair.b_paths, pair.b_exceptions));
  const titles = [sideA, quiet(" and "), sideB];
  const merge = () => sendChange("Merge", { id: pair.id, keep: pair.a }, "Merged.");
  const keepBoth = () => sendChange("Resolve", { id: pair.id, outcome: "dismiss" }, "Both are kept.");
  return row(pair.id, titles, null, button("Merge", merge), button("Keep both", keepBoth, "ghost"));
}

function brokenDecisionRow([id, violations]) {
  const [first] = violations;
  const details = meta(counted(violations.length, "place"), violationLocation(first), first.what);
  return row(id, decisionLink(id, scopedTitle(first.title, first.paths, first.ruled_exceptions)), details);
}

function staleDecisionRow([id, title]) {
  const retire = () => changeStatus({ id, status: "active" }, "retired");
  return row(id, decisionLink(id, title), meta("Its files are gone"), button("Retire", retire));
}

function dueMemoryRow(memory) {
  const details = meta("A memory, not verified for 60 days");
  return row(memory.id, memory.title, details, verifyMemoryButton(memory), retireMemoryButton(memory));
}

function cardUnlessEmpty(title, count, ...rows) {
  return count > 0 ? card(title, count, ...rows) : null;
}

function conflictsCard(conflicts) {
  const rows = firstOf(conflicts.toReversed(), MOST_ROWS, conflictRow, link("conflicts"));
  return cardUnlessEmpty("Conflicts", conflicts.length, rows);
}

function proposalsCard(proposed, captured) {
  const proposedRows = firstOf(proposed, MOST_ROWS, unapprovedRow, link("decisions", "", { status: "proposed" }));
  const capturedRows = firstOf(captured, 2 * MOST_ROWS, capturedRow);
  return cardUnlessEmpty("Proposals", proposed.length + captured.length, proposedRows, capturedRows);
}

function decidedTodayCard({ decisions, total }) {
  const more = total > MOST_ROWS && h(".more", `${number(total - MOST_ROWS)} more`);
  return cardUnlessEmpty("Decided by agents today", total, decisions.map(unapprovedRow), more);
}

function violationsCard(violations) {
  const byDecision = Map.groupBy(violations, (violation) => violation.decision);
  const rows = firstOf([...byDecision], MOST_ROWS, brokenDecisionRow);
  return cardUnlessEmpty("Code that breaks a decision", violations.length, rows);
}

function duplicatesCard(pairs) {
  return cardUnlessEmpty("Possible duplicates", pairs.length, firstOf(pairs, MOST_ROWS, duplicateRow));
}

function staleCard(titlesById, memories) {
  const decisions = Object.entries(titlesById);
  const decisionRows = firstOf(decisions, MOST_ROWS, staleDecisionRow);
  const memoryRows = firstOf(memories, MOST_ROWS, dueMemoryRow);
  return cardUnlessEmpty("Stale", decisions.length + memories.length, decisionRows, memoryRows);
}

/** Build a card for each kind of thing that waits for a person. `drift` is absent until the code has been checked. */
export function agendaCards(agenda, decidedToday, drift) {
  const cards = [
    conflictsCard(agenda.conflicts),
    proposalsCard(agenda.proposals, agenda.captured),
    decidedTodayCard(decidedToday),
    violationsCard(drift?.violations ?? []),
    duplicatesCard(agenda.duplicates),
    staleCard(drift?.stale ?? {}, agenda.due_memories),
  ];
  return cards.filter(Boolean);
}
