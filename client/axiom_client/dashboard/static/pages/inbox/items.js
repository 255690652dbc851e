// Each kind of thing that waits for a person, as an item of the inbox.
//
// An item has a `key`, a `group`, a `subject` for its answers, and `draw()`, which returns its `title`, `details` and
// perhaps a `body` to unfold. It may have the answers `yes` and `no`, an `href` with its `openLabel`, an `extra` button,
// and `defineForm()` for editing it in place.

import { askInBackground } from "../../background.js";
import { h } from "../../dom.js";
import { defineRenewal, openAcceptance } from "../../forms/checks.js";
import { defineEdit, defineEditProposal, FIELDS_IN_PLACE } from "../../forms/decisions.js";
import { defineEditMemory, MEMORY_FIELDS_IN_PLACE } from "../../forms/knowledge.js";
import { checkRecord } from "../../parts/checks.js";
import { conflictTitle, howSetAside, reasonOf } from "../../parts/conflicts.js";
import { button } from "../../parts/controls.js";
import { recordedBy, termsOf } from "../../parts/decisions.js";
import { badge, code, facts, line, meta, ownerBadge, quiet, time } from "../../parts/display.js";
import { codeBlock } from "../../parts/highlight.js";
import { firstParagraph, markdown } from "../../parts/markdown.js";
import { link } from "../../route.js";
import { settings } from "../../state.js";
import { calendarDay, scopeOf } from "../../text.js";
import * as answers from "./answers.js";

const KIND_NAMES = { feedback: "memory", pattern: "memory", glossary: "glossary entry", rule: "guard rule" };

function reason(text) {
  return text ? h("p.reason.clamp", { dir: "auto" }, line(text)) : null;
}

function conflictItem(conflict) {
  const common = {
    key: `conflict ${conflict.id} ${conflict.state}`,
    subject: conflict,
    href: link("conflicts", conflict.id),
  };
  const title = () => conflictTitle(conflict);
  if (conflict.set_aside_by) {
    const draw = () => ({ title: title(), details: [reason(reasonOf(conflict)), reason(howSetAside(conflict))] });
    return { ...common, group: "Set aside by agents", draw, yes: answers.CONFIRM, no: answers.OVERTURN };
  }
  const request = conflict.proposal && meta(badge("asks to replace a decision", "warn"));
  const draw = () => ({ title: title(), details: [reason(reasonOf(conflict)), request] });
  return { ...common, group: "Conflicts", draw, openLabel: "Settle", no: answers.DEFER };
}

function teammateItem(conflict) {
  const advice = `One side is with ${conflict.teammate}. Agree on which to retire.`;
  const draw = () => ({ title: conflictTitle(conflict), details: [reason(reasonOf(conflict)), meta(advice)] });
  return {
    key: `teammate ${conflict.id}`,
    group: "Conflicts with teammates",
    draw,
    href: link("conflicts", conflict.id),
  };
}

/** Name the place that a proposal came from, as the daemon's `Proposal.source` does. */
function sourceOf(origin) {
  if (origin.includes("://")) {
    return "GitHub";
  }
  if (origin.startsWith("team ")) {
    return "the team server";
  }
  return origin.match(/^(.*):\d+$/)?.[1] ?? origin.split(" ")[0];
}

function draftDetails(draft, why, ...others) {
  const strength = draft.enforcement && draft.enforcement !== "advisory" && badge(draft.enforcement);
  return [reason(why), meta(strength, ...others, scopeOf(draft.paths))];
}

function draftBody(draft) {
  return [draft.rationale && markdown(draft.rationale), facts(termsOf(draft))];
}

function ruleEffect({ action = "deny", commands = [], paths = [], read_only: readOnly = [] }) {
  return `would ${action} ${[...commands, ...paths, ...readOnly].join(", ")}`;
}

function clashWarning(proposalId) {
  const titles = settings.isTeam ? null : askInBackground("ListClashes").value?.[proposalId];
  return titles && h("p.reason", badge("would conflict", "bad"), " with ", line(titles.join("; ")));
}

function drawCaptured({ id, draft, quote, kind, rule, checks, headings, skipped }) {
  const evidence = quote && !quote.includes(draft.title) && `“${quote}”`;
  const details = draftDetails(
    draft,
    firstParagraph(draft.rationale) || evidence,
    kind !== "decision" && badge(KIND_NAMES[kind], "info"),
    checks.length > 0 && badge("with a check", "good"),
    skipped && badge("an agent took it for no rule", "warn"),
    rule && ruleEffect(rule),
    draft.origin,
    headings && `under ${headings}`,
  );
  const source = () => facts({ "Drawn from": quote && h("blockquote", quote), Skipped: skipped });
  return {
    title: line(draft.title),
    details: [details, clashWarning(id)],
    body: () => [source(), draftBody(draft), checks.map((text) => codeBlock(text.trim(), "yaml"))],
  };
}

function capturedItem(proposal) {
  return {
    key: `proposal ${proposal.id}`,
    group: `Proposed from ${sourceOf(proposal.draft.origin) || "a session"}`,
    subject: proposal,
    draw: () => drawCaptured(proposal),
    yes: answers.APPROVE,
    no: answers.REJECT,
    defineForm: proposal.rule ? null : () => defineEditProposal(proposal),
  };
}

function decisionItem(decision, group) {
  function draw() {
    const why = firstParagraph(decision.rationale) || "No reason was given.";
    const by = recordedBy(decision);
    const details = draftDetails(decision, why, by, decision.branch && `on ${decision.branch}`, time(decision.created));
    return { title: line(decision.title), details, body: () => draftBody(decision) };
  }
  return {
    key: `decision ${decision.id} ${decision.revision}`,
    group,
    subject: decision,
    href: link("decisions", decision.id),
    draw,
    yes: answers.APPROVE,
    no: answers.REJECT,
    defineForm: () => defineEdit(decision, FIELDS_IN_PLACE),
  };
}

function proposedItem(decision) {
  const folder = decision.origin.endsWith(".md") && decision.origin.split("/").slice(0, -1).join("/");
  return decisionItem(decision, folder ? `Proposed from ${folder}` : "Proposed decisions");
}

function rewordedItem(decision) {
  const { file, text, under = "" } = decision.source_change;
  const now = text ? `${file} now says “${`${under} ${text}`.trim()}”` : `${file} has changed.`;
  return {
    key: `reworded ${decision.id}`,
    group: "Reworded in their files",
    subject: decision,
    href: link("decisions", decision.id),
    draw: () => ({ title: line(decision.title), details: reason(now) }),
    yes: answers.TAKE_WORDING,
    no: answers.KEEP_WORDING,
  };
}

function duplicateItem(pair) {
  const areBothPacks = pair.a_pack && pair.b_pack;
  const effect =
    pair.a_pack || pair.b_pack
      ? "Merging keeps only the pack’s."
      : "Merging keeps the first title, all that either says, and their checks.";
  return {
    key: `duplicate ${pair.id}`,
    group: "Possible duplicates",
    subject: pair,
    href: link("decisions", pair.b),
    draw: () => ({ title: conflictTitle(pair, "and"), details: !areBothPacks && meta(effect) }),
    yes: areBothPacks ? null : answers.MERGE,
    no: answers.KEEP_BOTH,
  };
}

function checkItem(check) {
  const isNoisy = check.concern === "noisy";
  const why = isNoisy
    ? `People keep overriding it: ${checkRecord(check)}.`
    : `No file matches ${check.paths.join(", ")} any more.`;
  return {
    key: `check ${check.id}`,
    group: "Checks that need a look",
    subject: check,
    href: link("checks", check.id),
    openLabel: "Open",
    draw: () => ({
      title: line(check.title),
      details: [reason(why), meta(badge(check.concern), `${check.kind} check`, ownerBadge(check))],
    }),
    yes: isNoisy ? answers.KEEP_CHECK : null,
    no: check.from_pack ? null : answers.REMOVE_CHECK,
  };
}

function waiverItem(waiver) {
  const term = badge(`${waiver.has_expired ? "expired after" : "ends on"} ${calendarDay(waiver.until)}`, "warn");
  return {
    key: `waiver ${waiver.id} ${waiver.until}`,
    group: "Waivers that are ending",
    subject: waiver,
    href: link("decisions", waiver.decision),
    draw: () => ({
      title: line(waiver.title),
      details: [reason(waiver.reason), meta(term, code(waiver.paths.join(", ")), waiver.author)],
    }),
    yes: answers.RENEW_WAIVER,
    no: answers.END_WAIVER,
    defineForm: () => defineRenewal(waiver),
  };
}

function similarMemoriesItem(pair) {
  const [first, second] = pair;
  const body = () => pair.map((memory) => [h("p.strong", memory.title), markdown(memory.body)]);
  return {
    key: `memories ${first.id} ${second.id}`,
    group: "Similar memories",
    subject: pair,
    draw: () => ({ title: [line(first.title), quiet(" and "), line(second.title)], body }),
    yes: answers.MERGE_MEMORIES,
    no: answers.KEEP_BOTH_MEMORIES,
  };
}

function dueMemoryItem(memory) {
  return {
    key: `memory ${memory.id}`,
    group: "Memories not confirmed for 60 days",
    subject: memory,
    href: link("memories", memory.id),
    draw: () => ({ title: line(memory.title), details: reason(firstParagraph(memory.body)) }),
    yes: answers.VERIFY_MEMORY,
    no: answers.RETIRE_MEMORY,
    defineForm: () => defineEditMemory(memory, MEMORY_FIELDS_IN_PLACE),
  };
}

/** Return the items of the answer to `GetInbox`, the most pressing first. */
export function itemsOf({ agenda, unapproved, waivers, teammate_conflicts: teammateConflicts }) {
  const conflicts = agenda.conflicts.toReversed();
  return [
    ...conflicts.filter((conflict) => !conflict.set_aside_by).map(conflictItem),
    ...teammateConflicts.map(teammateItem),
    ...conflicts.filter((conflict) => conflict.set_aside_by).map(conflictItem),
    ...agenda.checks.map(checkItem),
    ...waivers.map(waiverItem),
    ...unapproved.map((decision) => decisionItem(decision, "Decided by agents this week")),
    ...agenda.reworded.map(rewordedItem),
    ...agenda.proposals.map(proposedItem),
    ...agenda.captured.map(capturedItem),
    ...agenda.duplicates.map(duplicateItem),
    ...agenda.similar_memories.map(similarMemoriesItem),
    ...agenda.due_memories.map(dueMemoryItem),
  ];
}

/** Return an item for each decision whose files are gone. */
export function staleItems({ stale }) {
  return Object.entries(stale).map(([id, title]) => ({
    key: `stale ${id}`,
    group: "Decisions whose files are gone",
    subject: { id },
    href: link("decisions", id),
    draw: () => ({ title: line(title) }),
    no: answers.RETIRE_DECISION,
  }));
}

/** Return an item for each loosening that would fail CI. */
export function looseningItems({ base, loosenings }) {
  return loosenings.map((loosening) => ({
    key: `loosening ${loosening.subject}`,
    group: "Loosened: CI fails until you accept",
    draw: () => ({ title: line(loosening.title), details: reason(`${loosening.losses.join("; ")}.`) }),
    extra: () => button("Accept…", () => openAcceptance({ base, loosening }), { shortcut: "e" }),
  }));
}
