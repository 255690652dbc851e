// What needs a person now.

import { ask, later, link } from "../api.js";
import { h } from "../dom.js";
import { act, badge, button, card, code, counted, decisionLink, empty, endSession, facts, firstOf, header } from "../parts.js";
import { icon, meta, notice, number, row, sessionLink, stepRow, when } from "../parts.js";
import { conflictRow } from "./conflicts.js";
import { decide } from "./editing.js";

export const title = "Overview";
const MOST = 5;

export const load = () =>
  Promise.all([
    ask("GetAgenda"),
    ask("GetStatus"),
    ask("BrowseDecisions", { is_unapproved: true, limit: MOST }),
    ask("QueryAudit", { kind: "guard.blocked", limit: MOST }),
  ]);

const verdictButtons = (answer) => [button("Approve", () => answer(true)), button("Reject", () => answer(false), "ghost")];

const decisionRow = (each) =>
  row(each.id, decisionLink(each.id, each.title), meta(each.agent || each.author, each.enforcement, when(each.created)),
    verdictButtons((approve) => decide(each, approve ? "active" : "rejected")));

function capturedRow({ id, draft, quote, kind, rule }) {
  const effect = rule && `would ${rule.action ?? "deny"} ${[rule.commands, rule.paths, rule.read_only].flat().filter(Boolean).join(", ")}`;
  const answer = (approve) => act("DecideProposal", { id, approve }, approve ? "Approved." : "It will not be proposed again.");
  return row(id, draft.title, meta(kind, draft.origin, effect, quote !== draft.title && `“${quote}”`), verdictButtons(answer));
}

function duplicateRow(pair) {
  return row(pair.id, [decisionLink(pair.a, pair.a_title), h("span.quiet", " and "), decisionLink(pair.b, pair.b_title)], null,
    button("Merge", () => act("Merge", { id: pair.id, keep: pair.a }, "Merged.")),
    button("Keep both", () => act("Resolve", { id: pair.id, outcome: "dismiss" }, "Both are kept."), "ghost"));
}

function driftRows(violations) {
  const draw = ([id, found]) =>
    row(id, decisionLink(id, found[0].title), meta(counted(found.length, "place"), code(`${found[0].path}:${found[0].line}`), found[0].what));
  return firstOf([...Map.groupBy(violations, (each) => each.decision)], MOST, draw);
}

function staleRows(stale, memories) {
  const verify = (each, change) => () => act("ChangeMemory", { id: each.id, change }, change === "verify" ? "Verified." : "Retired.");
  return [
    firstOf(stale, MOST, ([id, text]) =>
      row(id, decisionLink(id, text), meta("Its files are gone"), button("Retire", () => decide({ id, status: "active" }, "retired")))),
    firstOf(memories, MOST, (each) =>
      row(each.id, each.title, meta("A memory, not verified for 60 days"), button("Still true", verify(each, "verify")), button("Retire", verify(each, "retire"), "ghost"))),
  ];
}

const agentRow = (agent) =>
  row(agent.id, h("span.plain.clamp", agent.task || "No task yet"),
    meta(badge(agent.host, "good"), sessionLink(agent.id), agent.branch, agent.files.length > 0 && `holds ${counted(agent.files.length, "file")}`, agent.jobs[0]),
    button("End", () => endSession(agent.id), "ghost"));

function health(status) {
  const { checked } = status.project;
  const hook = (host) => h("div", `${host.name}: `, host.last_fired ? when(host.last_fired) : badge("never fired", "warn"));
  return facts({
    Daemon: `${status.daemon.version}, ${Math.round(status.daemon.memory_bytes / 1e6)} MB`,
    Search: status.model.detail || (status.model.state === "idle" ? "The model loads when needed" : `The model is ${status.model.state}`),
    Queue: status.queue ? `${number(status.queue)} waiting` : "Empty",
    Checked: `${number(checked.reviewed)} reviewed, ${number(checked.rules_only)} by rules only, ${number(checked.pending)} pending`,
    Guard: status.pre_tool && `${status.pre_tool.median_ms} ms a call`,
    "Last hook": status.hosts.map(hook),
  });
}

function otherProjects(here) {
  const others = (later("ListCheckouts", { with_counts: true }).value ?? []).filter((each) => each.id !== here.id && !each.is_worktree);
  const draw = (each) =>
    row(each.id, h("a", { href: link("overview", "", {}, each.id) }, each.name), meta(counted(each.open_conflicts, "open conflict"), counted(each.proposals, "proposal")));
  return others.length > 0 && card("Other projects", others.length, others.map(draw));
}

const tile = (label, value, href, tone) => h("a.tile", { href, class: tone }, h("strong", value), h("span", label));

export function draw([agenda, status, today, blocks], at, here) {
  const drift = later("GetDrift");
  const [violations, stale] = [drift.value?.violations ?? [], Object.entries(drift.value?.stale ?? {})];
  const proposals = agenda.proposals.length + agenda.captured.length;
  const waiting = [
    ["Conflicts", agenda.conflicts.length, firstOf(agenda.conflicts.toReversed(), MOST, conflictRow, link("conflicts"))],
    ["Proposals", proposals, [firstOf(agenda.proposals, MOST, decisionRow, link("decisions", "", { status: "proposed" })), firstOf(agenda.captured, 2 * MOST, capturedRow)]],
    ["Decided by agents today", today.total, [today.decisions.map(decisionRow), today.total > MOST && h(".more", `${number(today.total - MOST)} more`)]],
    ["Code that breaks a decision", violations.length, driftRows(violations)],
    ["Possible duplicates", agenda.duplicates.length, firstOf(agenda.duplicates, MOST, duplicateRow)],
    ["Stale", stale.length + agenda.due_memories.length, staleRows(stale, agenda.due_memories)],
  ].filter(([, count]) => count);
  const isNew = status.project.decisions === 0;
  const calm = isNew
    ? empty("No decisions yet", "Agents record them as they work. ", code("axiomctl import ."), " brings in the ADRs and rule files that you already have.")
    : [icon("check"), empty("Nothing needs you", drift.value ? "No conflicts, proposals or drift." : "No conflicts or proposals. The code has not been checked yet.")];
  const problems = status.project.problems.map((each) => `Could not read ${each.path}${each.line ? `:${each.line}` : ""}: ${each.message}`);
  return [
    header(here.name, meta(here.branch, here.shown_root)),
    [...problems, ...status.warnings, drift.error && `The code could not be checked. ${drift.error}`].map((text) => notice(text)),
    h(".tiles",
      tile("Decisions in force", number(status.project.decisions), link("decisions", "", { status: "active" })),
      tile("Open conflicts", number(agenda.conflicts.length), link("conflicts"), agenda.conflicts.length > 0 && "bad"),
      tile("Places that drift", drift.value ? number(violations.length) : "–", link("memory", "", { tab: "drift" }), violations.length > 0 && "warn"),
      tile("Agents running", number(status.agents.length), link("board"))),
    h(".split",
      h(".stack", waiting.length ? waiting.map((each) => card(...each)) : h("section.card.calm", calm)),
      h(".stack",
        card("Live agents", status.agents.length, status.agents.length ? firstOf(status.agents, 8, agentRow) : h(".more", "None is running in this project.")),
        card("Recent blocks", null, blocks.entries.map((each) => stepRow(each.step, each.seq)),
          blocks.entries.length ? blocks.has_more && h("a.more", { href: link("audit", "", { kind: "guard.blocked" }) }, "All blocks") : h(".more", "The guard has stopped nothing.")),
        card("Health", null, h(".pad", health(status))),
        otherProjects(here))),
  ];
}
