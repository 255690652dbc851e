// One decision: what it says, what holds it, and how it came about.

import { ask } from "../api.js";
import { askInBackground, drift } from "../background.js";
import { h } from "../dom.js";
import { openAcceptance, openCheck, openWaiver } from "../forms/checks.js";
import { openEditDecision } from "../forms/decisions.js";
import { checkRecord } from "../parts/checks.js";
import { isUnsettled, reasonOf } from "../parts/conflicts.js";
import { button, checkoutButton, undoableButton } from "../parts/controls.js";
import { linkWords, termsOf } from "../parts/decisions.js";
import {
  backLink,
  badge,
  card,
  code,
  decisionLink,
  facts,
  firstOf,
  footnote,
  header,
  line,
  list,
  meta,
  notice,
  ownerBadge,
  quiet,
  row,
  time,
} from "../parts/display.js";
import { codeBlock } from "../parts/highlight.js";
import { markdown } from "../parts/markdown.js";
import { HOLDERS } from "../parts/plots.js";
import { agentLink } from "../parts/stops.js";
import { link } from "../route.js";
import { settings } from "../state.js";
import { counted, percentage } from "../text.js";
import { waiverRow } from "./waivers.js";

export const title = "Decision";
const MOST_KNOWN_RECORDS = 12;

export async function load({ id }) {
  if (settings.isTeam) {
    return ask("ReadDecision", { id });
  }
  const [read, versions] = await Promise.all([ask("ReadDecision", { id }), ask("ListVersions", { id })]);
  return { ...read, versions };
}

function statusButton(decision, label, status, message, style = "") {
  async function run(change) {
    await change("Decide", { id: decision.id, status, revision_seen: decision.revision });
    return message;
  }
  return undoableButton(label, decision.id, run, { style });
}

function statusButtons(decision) {
  if (decision.status === "active") {
    return statusButton(decision, "Retire", "retired", "Retired. It leaves every briefing.");
  }
  if (decision.status === "proposed") {
    return [
      statusButton(decision, "Approve", "active", "Approved. It is in force.", "primary"),
      statusButton(decision, "Reject", "rejected", "Rejected. It binds nobody."),
    ];
  }
  async function restore(change) {
    await change("Restore", { id: decision.id });
    return "It is in force.";
  }
  // A rejected decision may never have been in force.
  return undoableButton(
    decision.status === "rejected" ? "Approve after all" : "Put back in force",
    decision.id,
    restore,
  );
}

function heading(decision) {
  const summary = meta(
    badge(decision.status),
    badge(decision.enforcement),
    ownerBadge(decision),
    decision.type,
    decision.confidence !== null && `${percentage(decision.confidence)} confident`,
  );
  const canChange = !decision.pending_from && !decision.from_pack;
  const buttons = canChange && [checkoutButton("Edit", () => openEditDecision(decision)), statusButtons(decision)];
  return header(decision.title, summary, buttons);
}

function acceptanceNotice(decision) {
  const unaccepted = settings.isTeam ? null : askInBackground("ListUnaccepted", {}, 300).value;
  const loosening = unaccepted?.loosenings.find((each) => each.subject === decision.id);
  if (!loosening) {
    return null;
  }
  const accept = button("Accept…", () => openAcceptance({ base: unaccepted.base, loosening }));
  return notice(
    [h("span.grow", "It binds less than on the default branch, so CI fails until you accept that."), accept],
    "warn toolbar",
  );
}

function notices(decision) {
  const { pending_from: worktree, from_pack: pack, source_change: change, gives_way_to: winner } = decision;
  const conflicts = decision.conflicts.filter(isUnsettled).map((conflict) => {
    const settle = h("a", { href: link("conflicts", conflict.id) }, "Settle this conflict");
    return notice([line(reasonOf(conflict)), " ", settle], "bad");
  });
  return [
    worktree && notice(`It is in the worktree ${worktree}, and does not bind this checkout.`),
    pack && notice(`It comes from the pack ${pack}, and is changed there. To depart from it, waive it.`, "plain"),
    change && notice(`The file that states it, ${change.file}, has changed: the rule is ${change.state}.`),
    winner && notice(["It gives way here to ", decisionLink(winner, "one of the project’s required decisions"), "."]),
    firstOf(conflicts, 5),
    acceptanceNotice(decision),
  ];
}

function provenance(decision) {
  const by = [decision.author, decision.agent && [" through ", agentLink(decision.agent, decision.session)]];
  return facts({
    Recorded: meta(by, decision.branch && `on ${decision.branch}`, time(decision.created)),
    "Stated in": decision.stated_in && code(decision.stated_in.file),
    Origin: decision.origin !== decision.stated_in?.file && decision.origin,
    File: decision.file && code(decision.file),
  });
}

function driftLine(decision) {
  const { value, error } = drift();
  if (!value) {
    return footnote(error ? `The code could not be checked. ${error}` : "Reading the code…");
  }
  const count = value.counts.find((each) => each.first.decision === decision.id)?.places ?? 0;
  return count > 0
    ? footnote(`The code breaks it in ${counted(count, "place")}`, link("drift", "", { q: decision.id }))
    : footnote("No code breaks it.");
}

function checkRow(check) {
  const name = h("a", { href: link("checks", check.id) }, line(check.message || `A ${check.kind} check`));
  return row(check.id, name, meta(check.concern && badge(check.concern), check.kind, checkRecord(check)));
}

function holdingCard(decision) {
  const holder = HOLDERS[decision.held_by];
  const isChecked = decision.held_by === "check";
  const summary = holder
    ? [
        h("p.title", h("span.swatch", { class: `held-${decision.held_by}` }), holder.label),
        h("p.quiet", holder.meaning),
      ]
    : quiet("It is not in force.");
  const buttons = [
    checkoutButton("Add a check", () => openCheck({ decision: decision.id })),
    isChecked &&
      !decision.personal &&
      checkoutButton("Waive", () => openWaiver({ decision: decision.id, title: decision.title })),
  ];
  return card(
    "Held by",
    null,
    h(".pad", summary, decision.checks.length === 0 && list(decision.derived.bans, code)),
    decision.checks.map(checkRow),
    decision.waivers.map((waiver) => waiverRow(waiver, "Waived")),
    isChecked && !settings.isTeam && !decision.personal && driftLine(decision),
    isChecked && footnote("What it has stopped", link("stops", "", { rule: decision.id })),
    holder && h("footer.toolbar.pad", buttons),
  );
}

function linksCard(decision, links) {
  const rows = links.map((branch) =>
    row(branch.decision.id, [
      quiet(`It ${linkWords(branch)} `),
      decisionLink(branch.decision.id, branch.decision.title),
    ]),
  );
  return links.length > 0 && card("Links", null, rows, footnote("See them in the graph", link("graph", decision.id)));
}

function versionRow({ seen, status, changed, diff }) {
  const fields = changed.filter((name) => name !== "status");
  const parts = [fields.length > 0 && `Changed ${fields.join(", ")}`, changed.includes("status") && `Became ${status}`];
  if (!diff) {
    return h(".version.toolbar", h("span.grow", "First seen here"), time(seen));
  }
  const summary = h("summary", h("span.grow", parts.filter(Boolean).join(". ") || "Saved again"), time(seen));
  return h("details.version", { key: seen }, summary, codeBlock(diff, "diff"));
}

function knowledgeCard(decision) {
  if (!decision.agent || decision.personal || settings.isTeam) {
    return null;
  }
  const { value, error } = askInBackground("ExplainDecision", { id: decision.id });
  if (!value?.recorded) {
    return card(
      "What the agent knew",
      null,
      footnote(error ?? (value ? "No agent on this machine recorded it." : "Looking…")),
    );
  }
  const warning =
    value.is_purged && notice("Part of this session’s data has been purged, so it may have been shown more.");
  const prompt = value.steps.findLast((step) => step.kind === "prompt");
  const rows = value.known.map((known) =>
    row(
      known.id + known.revision,
      h("span.plain", line(known.title)),
      null,
      known.has_changed && badge("changed since", "warn"),
    ),
  );
  const summary = facts({ Asked: prompt?.detail, Shown: counted(value.known.length, "record") });
  return card("What the agent knew", null, h(".pad", warning, summary), firstOf(rows, MOST_KNOWN_RECORDS));
}

export function draw({ decision, links, references, versions = [] }) {
  const reason = decision.rationale ? markdown(decision.rationale, references) : h("p.quiet", "No reason was given.");
  const text = h("section.card.document", reason, h("hr"), facts(termsOf(decision)), h("hr"), provenance(decision));
  const events = footnote("Its events in the audit trail", link("audit", "", { q: decision.id }));
  return [
    backLink("decisions", "Decisions"),
    heading(decision),
    notices(decision),
    h(
      ".split",
      h(".stack", text, knowledgeCard(decision)),
      h(
        ".stack",
        holdingCard(decision),
        linksCard(decision, links),
        card("History", null, versions.map(versionRow), events),
      ),
    ),
  ];
}
