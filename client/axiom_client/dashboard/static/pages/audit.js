// The audit trail.

import { app, ask, askInBackground, downloadUrl, expireAnswers } from "../api.js";
import { h } from "../dom.js";
import { button, queryFilter, searchBox } from "../parts/controls.js";
import { badge, code, emptyState, facts, header, notice, prose, time } from "../parts/display.js";
import { endSession, sessionLink } from "../parts/sessions.js";
import { withQuery } from "../route.js";
import { counted, shortId } from "../text.js";

export const title = "Audit";
const MOST_SESSIONS = 100;
// Checking the chain reads every event.
const CHAIN_CHECK_SECONDS = 300;

/** Ask for one page of the events that match the query, and for the latest sessions. */
export async function load({ query }) {
  const { session = "", decision = "", kind = "", before } = query;
  const [events, sessions] = await Promise.all([
    ask("QueryAudit", { session, decision: decision.trim(), kind, before: Number(before) || 0 }),
    ask("ListSessions", { limit: MOST_SESSIONS }),
  ]);
  return { events, sessions };
}

function checkChainAgain() {
  expireAnswers();
  app.redraw();
}

function chainNotice() {
  const { value: chain, error } = askInBackground("VerifyAudit", {}, CHAIN_CHECK_SECONDS);
  if (error) {
    return notice(`The chain could not be checked. ${error}`);
  }
  if (!chain) {
    return notice("Checking the chain…", "plain");
  }
  const again = button("Check again", checkChainAgain, "ghost");
  if (chain.fault) {
    const fault = `Event ${chain.first_bad} was ${chain.fault}. Those before it are intact.`;
    return notice([h("span.grow", fault), again], "bad toolbar");
  }
  const intact = `The chain is intact: ${counted(chain.events, "event")}, over all projects.`;
  return notice([h("span.grow", intact), again], "good toolbar");
}

function toneOf(kind) {
  if (kind.includes("blocked")) {
    return "bad";
  }
  if (kind.startsWith("decision")) {
    return "accent";
  }
  if (kind.startsWith("conflict")) {
    return "warn";
  }
  return "";
}

function eventRow({ seq, step, hash, payload }) {
  const summary = h(
    "summary",
    h("span.seq", String(seq)),
    h("span.kind", badge(step.kind, toneOf(step.kind))),
    h("span.grow.line", step.detail),
    h("span.who.optional", step.actor),
    time(step.at),
  );
  const details = facts({
    Time: step.at,
    Actor: step.actor,
    Session: sessionLink(step.session),
    Hash: code(hash),
    Payload: payload ? h(".mono", prose(payload)) : "Purged",
  });
  return h("details.event", { "data-key": seq }, summary, details);
}

function sessionFilter(sessions, chosenId) {
  const options = sessions.map(({ id, host, state }) => [id, `${host} ${shortId(id)} (${state})`]);
  const isListed = sessions.some((session) => session.id === chosenId);
  if (chosenId && !isListed) {
    options.push([chosenId, shortId(chosenId)]);
  }
  return queryFilter("session", "Any session", options);
}

function filters(events, sessions, query) {
  const kinds = events.kinds.map((kind) => [kind, kind]);
  return h(
    ".toolbar",
    searchBox("decision", "A decision's id, or any text in an event"),
    sessionFilter(sessions, query.session),
    queryFilter("kind", "Any kind", kinds),
  );
}

function pager(events, query) {
  const links = [];
  if (query.before) {
    links.push(h("a.button", { href: withQuery({ before: "" }) }, "Latest"));
  }
  if (events.has_more) {
    links.push(h("a.button", { href: withQuery({ before: events.entries.at(-1).seq }) }, "Older"));
  }
  return links.length > 0 ? h("footer.toolbar.pad", links) : null;
}

function eventRows(entries) {
  if (entries.length === 0) {
    return emptyState("No events match", "Events appear here as agents and people work.");
  }
  return entries.map(eventRow);
}

/** Draw the state of the hash chain, the filters and the events. */
export function draw({ events, sessions }, { query }) {
  const chosen = sessions.find((session) => session.id === query.session);
  const endButton = chosen?.state === "running" && button("End this session", () => endSession(chosen.id), "danger");
  const exportButton = h("a.button", { href: downloadUrl("audit"), download: true }, "Export");
  return [
    header(title, "Every briefing, decision, ruling, block and override, and who made it.", endButton, exportButton),
    chainNotice(),
    filters(events, sessions, query),
    h("section.card", eventRows(events.entries), pager(events, query)),
  ];
}
