// One stop: what was stopped, by which rules, and what the agent did next.

import { isRunning, perform } from "../actions.js";
import { h } from "../dom.js";
import { link } from "../route.js";
import { settings } from "../state.js";
import { placeOf, who } from "../text.js";
import { button } from "./controls.js";
import { badge, code, facts, line, list, mentionLink, meta, quiet, row, time } from "./display.js";
import { codeBlock, languageOf } from "./highlight.js";

const WHAT = { call: "a call", commit: "a commit", turn: "the end of a turn" };
const ALLOWABLE_MS = 24 * 3600 * 1000;

/** Name an agent, with a link to its session's events if it has a session. */
export function agentLink(actor, session) {
  return session ? h("a.mention", { href: link("audit", "", { session }) }, who(actor)) : who(actor);
}

function ruleLinks(stop) {
  const rules = new Map(stop.reasons.map(({ rule }) => [rule.id, rule]));
  return [...rules.values()].map((rule, index) => [index > 0 && " and ", mentionLink(rule)]);
}

function headline(stop) {
  const [first] = stop.reasons;
  const target = stop.command || [stop.tool, first?.target].filter(Boolean).join(" ");
  return target ? code(target) : `Stopped ${WHAT[stop.what]}`;
}

/** Build a short row. */
export function stopRow(stop) {
  const details = meta(ruleLinks(stop), agentLink(stop.actor, stop.session), time(stop.at));
  return row(stop.seq, h("span.plain.clamp", headline(stop)), details);
}

/** Show lines of code, each under its place. */
function hitBlocks(hits) {
  return hits.map((hit) => h(".hit", h("span.quiet.mono", placeOf(hit)), codeBlock(hit.what, languageOf(hit.path))));
}

function whatWasStopped(stop) {
  if (stop.what !== "call") {
    return list(stop.lines, (hit) => [hit.line > 0 && [code(placeOf(hit)), " "], line(hit.what)]);
  }
  const blocks = [stop.command && codeBlock(stop.command, "bash"), hitBlocks(stop.lines)];
  const shown = [...blocks, stop.diff && codeBlock(stop.diff, "diff")].flat().filter(Boolean);
  return shown.length > 0 ? shown : stop.tool && headline(stop);
}

function nextStep(stop) {
  const next = stop.next_step;
  if (stop.what === "commit" || settings.isTeam) {
    return null;
  }
  if (!next) {
    return quiet("Nothing has been seen.");
  }
  if (next.step !== "call") {
    return next.step === "ended" ? "It ended its turn." : "A person said yes, and the call ran.";
  }
  const outcome = next.was_stopped ? badge("stopped too", "bad") : badge("passed", "good");
  const call = next.command ? codeBlock(next.command, "bash") : [code([next.tool, ...next.files].join(" ")), " "];
  return [call, outcome];
}

function allowButton(stop) {
  const isRecent = Date.now() - new Date(stop.at) < ALLOWABLE_MS;
  if (settings.isTeam || stop.what !== "call" || stop.was_allowed || stop.is_purged || !isRecent) {
    return null;
  }
  async function allow(change) {
    await change("Allow", { code: stop.code });
    return "Allowed once. Tell the agent to try the same call again.";
  }
  const id = `allow ${stop.code}`;
  return button("Allow once", () => perform(id, allow), { isBusy: isRunning(id) });
}

function reasonItem({ rule, text }) {
  return [mentionLink(rule), text && h(".quiet", line(text))];
}

/** Build a row with all that is known of a stop. */
export function stopDetails(stop) {
  const summary = meta(
    badge(stop.only_asked ? "asked first" : "stopped", stop.only_asked ? "warn" : "bad"),
    stop.was_allowed && badge("allowed by a person", "info"),
    agentLink(stop.actor, stop.session),
    WHAT[stop.what],
    time(stop.at),
  );
  const details = facts({
    What: stop.is_purged ? quiet("The details have been purged.") : whatWasStopped(stop),
    Rule: list(stop.reasons, reasonItem),
    Check: list(stop.checks, (check) => mentionLink({ ...check, title: `The check of “${check.title}”` })),
    Next: nextStep(stop),
  });
  const attributes = { key: stop.seq, "data-item": true, tabindex: -1 };
  return h("article.stop", attributes, h(".toolbar", h(".grow", summary), allowButton(stop)), details);
}
