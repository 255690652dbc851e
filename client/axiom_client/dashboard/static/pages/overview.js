// What needs a person now.

import { ask, askInBackground } from "../api.js";
import { h } from "../dom.js";
import { button } from "../parts/controls.js";
import { badge, card, code, emptyState, facts, firstOf, header, meta, notice, row, time } from "../parts/display.js";
import { icon } from "../parts/icons.js";
import { endSession, sessionLink, stepRow } from "../parts/sessions.js";
import { link } from "../route.js";
import { counted, number } from "../text.js";
import { agendaCards, MOST_ROWS } from "./agenda.js";

export const title = "Overview";
const MOST_AGENTS = 8;

/** Ask for the agenda, the daemon's status, today's unapproved decisions and the latest blocked calls. */
export async function load() {
  const [agenda, status, decidedToday, blocks] = await Promise.all([
    ask("GetAgenda"),
    ask("GetStatus"),
    ask("BrowseDecisions", { is_unapproved: true, limit: MOST_ROWS }),
    ask("QueryAudit", { kind: "guard.blocked", limit: MOST_ROWS }),
  ]);
  return { agenda, status, decidedToday, blocks };
}

function describeProblem({ path, line, message }) {
  const where = line ? `${path}:${line}` : path;
  return `Could not read ${where}: ${message}`;
}

function warningNotices(status, driftError) {
  const warnings = [...status.project.problems.map(describeProblem), ...status.warnings];
  if (driftError) {
    warnings.push(`The code could not be checked. ${driftError}`);
  }
  return warnings.map((warning) => notice(warning));
}

function tile(label, value, href, tone) {
  return h("a.tile", { href, class: tone }, h("strong", value), h("span", label));
}

function driftTile(drift) {
  const count = drift ? number(drift.violations.length) : "–";
  const tone = drift?.violations.length > 0 ? "warn" : "";
  return tile("Places that drift", count, link("memory", "", { tab: "drift" }), tone);
}

function tiles(agenda, status, drift) {
  const openConflicts = agenda.conflicts.filter((conflict) => conflict.state === "open").length;
  return h(
    ".tiles",
    tile("Decisions in force", number(status.project.decisions), link("decisions", "", { status: "active" })),
    tile("Open conflicts", number(openConflicts), link("conflicts"), openConflicts > 0 ? "bad" : ""),
    driftTile(drift),
    tile("Agents running", number(status.agents.length), link("board")),
  );
}

function nothingWaitingCard(status, drift) {
  if (status.project.decisions === 0) {
    const hint = [
      "Agents record them as they work. ",
      code("axiomctl import ."),
      " brings in the ADRs and rule files that you already have.",
    ];
    return h("section.card.calm", emptyState("No decisions yet", hint));
  }
  const checked = drift
    ? "No conflicts, proposals or drift."
    : "No conflicts or proposals. The code has not been checked yet.";
  return h("section.card.calm", icon("check"), emptyState("Nothing needs you", checked));
}

function agentRow(agent) {
  const files = agent.files.length > 0 && `holds ${counted(agent.files.length, "file")}`;
  const details = meta(badge(agent.host, "good"), sessionLink(agent.id), agent.branch, files, agent.jobs[0]);
  const endButton = button("End", () => endSession(agent.id), "ghost");
  return row(agent.id, h("span.plain.clamp", agent.task || "No task yet"), details, endButton);
}

function agentsCard(agents) {
  const none = h(".more", "None is running in this project.");
  return card("Live agents", agents.length, agents.length > 0 ? firstOf(agents, MOST_AGENTS, agentRow) : none);
}

function blockRows(blocks) {
  if (blocks.entries.length === 0) {
    return h(".more", "The guard has stopped nothing.");
  }
  const rows = blocks.entries.map((entry) => stepRow(entry.step, entry.seq));
  if (blocks.has_more) {
    rows.push(h("a.more", { href: link("audit", "", { kind: "guard.blocked" }) }, "All blocks"));
  }
  return rows;
}

function describeModel(model) {
  if (model.detail) {
    return model.detail;
  }
  return model.state === "idle" ? "The model loads when needed" : `The model is ${model.state}`;
}

function lastHook(host) {
  return h("div", `${host.name}: `, host.last_fired ? time(host.last_fired) : badge("never fired", "warn"));
}

function healthCard(status) {
  const { reviewed, spot_checked: spotChecked, rules_only: rulesOnly, pending } = status.project.checked;
  const compared = `${number(reviewed)} reviewed, ${number(spotChecked)} spot-checked`;
  const health = facts({
    Daemon: `${status.daemon.version}, ${Math.round(status.daemon.memory_bytes / 1e6)} MB`,
    Search: describeModel(status.model),
    Queue: status.queue ? `${number(status.queue)} waiting` : "Empty",
    Checked: `${compared}, ${number(rulesOnly)} by rules only, ${number(pending)} pending`,
    Guard: status.pre_tool && `${status.pre_tool.median_ms} ms a call`,
    "Last hook": status.hosts.map(lastHook),
  });
  return card("Health", null, h(".pad", health));
}

function projectRow(project) {
  const details = meta(counted(project.open_conflicts, "open conflict"), counted(project.proposals, "proposal"));
  return row(project.id, h("a", { href: link("overview", "", {}, project.id) }, project.name), details);
}

function otherProjectsCard(current) {
  const checkouts = askInBackground("ListCheckouts", { with_counts: true }).value ?? [];
  const others = checkouts.filter((checkout) => checkout.id !== current.id && !checkout.is_worktree);
  return others.length > 0 ? card("Other projects", others.length, others.map(projectRow)) : null;
}

/** Draw the headline counts, with what waits for a person on the left and the agents' activity on the right. */
export function draw({ agenda, status, decidedToday, blocks }, _route, checkout) {
  const { value: drift, error: driftError } = askInBackground("GetDrift");
  const waiting = agendaCards(agenda, decidedToday, drift);
  const left = h(".stack", waiting.length > 0 ? waiting : nothingWaitingCard(status, drift));
  const right = h(
    ".stack",
    agentsCard(status.agents),
    card("Recent blocks", null, blockRows(blocks)),
    healthCard(status),
    otherProjectsCard(checkout),
  );
  return [
    header(checkout.name, meta(checkout.branch, checkout.shown_root)),
    warningNotices(status, driftError),
    tiles(agenda, status, drift),
    h(".split", left, right),
  ];
}
