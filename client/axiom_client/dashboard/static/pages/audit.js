// The audit trail.

import { ask, downloadUrl, expire, later, state, withQuery } from "../api.js";
import { h } from "../dom.js";
import { badge, button, code, counted, empty, endSession, facts, filter, header, notice, prose, searchBox, sessionLink, shortId, when } from "../parts.js";

export const title = "Audit";

export const load = ({ query: { session = "", decision = "", kind = "", before } }) =>
  Promise.all([ask("QueryAudit", { session, decision: decision.trim(), kind, before: Number(before) || 0 }), ask("ListSessions", { limit: 100 })]);

function chain() {
  const { value, error } = later("VerifyAudit", {}, 300);
  if (!value) return notice(error ? `The chain could not be checked. ${error}` : "Checking the chain…", error ? "warn" : "plain");
  const again = button("Check again", () => (expire(), state.redraw()), "ghost");
  if (value.fault) return notice([h("span.grow", `Event ${value.first_bad} was ${value.fault}. Those before it are intact.`), again], "bad toolbar");
  return notice([h("span.grow", `The chain is intact: ${counted(value.events, "event")}, over all projects.`), again], "good toolbar");
}

const tone = (kind) => (kind.includes("blocked") ? "bad" : kind.startsWith("decision") ? "accent" : kind.startsWith("conflict") ? "warn" : "");

const event = ({ seq, step, hash, payload }) =>
  h("details.event", { "data-key": seq },
    h("summary", h("span.seq", String(seq)), h("span.kind", badge(step.kind, tone(step.kind))), h("span.grow.line", step.detail), h("span.who.optional", step.actor), when(step.at)),
    facts({ Time: step.at, Actor: step.actor, Session: sessionLink(step.session), Hash: code(hash), Payload: payload ? h(".mono", prose(payload)) : "Purged" }));

export function draw([page, sessions], { query }) {
  const options = sessions.map((each) => [each.id, `${each.host} ${shortId(each.id)} (${each.state})`]);
  const chosen = sessions.find((each) => each.id === query.session);
  const last = page.entries.at(-1);
  return [
    header(title, "Every briefing, decision, ruling, block and override, and who made it.",
      chosen?.state === "running" && button("End this session", () => endSession(chosen.id), "danger"),
      h("a.button", { href: downloadUrl("audit"), download: true }, "Export")),
    chain(),
    h(".toolbar", searchBox("decision", "A decision's id, or any text in an event"),
      filter("session", "Any session", query.session && !chosen ? [...options, [query.session, shortId(query.session)]] : options),
      filter("kind", "Any kind", page.kinds.map((kind) => [kind, kind]))),
    h("section.card", last ? page.entries.map(event) : empty("No events match", "Events appear here as agents and people work."),
      (page.has_more || query.before) && h("footer.toolbar.pad",
        query.before && h("a.button", { href: withQuery({ before: "" }) }, "Latest"), page.has_more && h("a.button", { href: withQuery({ before: last.seq }) }, "Older"))),
  ];
}
