// The pieces that pages are made of.

import { ask, expire, link, route, setQuery, state } from "./api.js";
import { h } from "./dom.js";

export const number = (count) => count.toLocaleString("en");
export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const shortId = (session) => (session.length > 13 ? `${session.slice(0, 6)}…${session.slice(-4)}` : session);

const ICONS = {
  overview: "M3 11 12 4l9 7M5.5 9.5V20h13V9.5",
  conflicts: "M12 4 3 20h18L12 4ZM12 10v4.5M12 17v.5",
  decisions: "M6 3h9l4 4v14H6V3ZM9 12h7M9 16h7M9 8h2",
  graph: "M3 7h5v4H3zM16 3h5v4h-5zM16 16h5v4h-5zM8 9h4V5h4M12 9v9h4",
  board: "M4 4h4v16H4zM10 4h4v10h-4zM16 4h4v13h-4z",
  memory: "M12 3 5 6v6c0 4 3 7.5 7 9 4-1.5 7-5 7-9V6l-7-3ZM9 12l2 2 4-4",
  audit: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18ZM12 7v5l3 2",
  search: "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13ZM20 20l-4.8-4.8",
  theme: "M20 14a8 8 0 1 1-10-10 6.5 6.5 0 0 0 10 10Z",
  check: "m5 12.5 4.5 4.5L19 7.5",
};

export const icon = (name) => h("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: ICONS[name] }));

const TONES = {
  good: "active resolved done reviewed running ready",
  warn: "proposed deferred pending stale blocked ask warn high due",
  bad: "open deny critical rejected",
  accent: "required claimed core",
};

export function badge(text, tone = Object.keys(TONES).find((each) => TONES[each].split(" ").includes(text))) {
  return h("span.badge", { class: tone }, text);
}

export function when(stamp) {
  if (!stamp) return h("span.quiet", "no date");
  const date = new Date(stamp);
  const minutes = (Date.now() - date) / 60000;
  const steps = [[1, "just now"], [60, `${Math.floor(minutes)} min ago`], [1440, `${Math.floor(minutes / 60)} h ago`]];
  const day = date.toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric" });
  return h("time", { datetime: stamp, title: date.toLocaleString() }, steps.find(([limit]) => minutes < limit)?.[1] ?? day);
}

export const button = (label, onclick, kind = "") => h("button", { type: "button", onclick, class: kind }, label);
export const empty = (title, ...hint) => h(".empty", h("strong", title), h("p", ...hint));
export const code = (text) => h("code", text);
export const prose = (text) => h(".prose", { dir: "auto" }, text);
export const notice = (text, tone = "warn") => text && h("p.notice", { class: tone }, text);
export const decisionLink = (id, title) => h("a", { href: link("decisions", id) }, title);
export const sessionLink = (session) => session && h("a.mono", { href: link("audit", "", { session }) }, shortId(session));
export const meta = (...items) => h(".meta", items.flat().filter(Boolean).map((item) => h("span", item)));

export function header(title, summary, ...actions) {
  return h("header.page", h("div", h("h1", { dir: "auto" }, title), summary && h(".summary", summary)), h(".actions", actions));
}

export function card(title, count, ...body) {
  const heading = h("h2", title, count != null && h("span.count", typeof count === "number" ? number(count) : count));
  return h("section.card", { "data-key": title }, heading, ...body);
}

export function row(key, main, details, ...actions) {
  return h(".row", { "data-key": key }, h(".grow", h(".title", { dir: "auto" }, main), details), h(".actions", actions));
}

/** The first few, and how many more there are. */
export function firstOf(items, most, draw, href) {
  const text = `${number(Math.max(items.length - most, 0))} more`;
  return [items.slice(0, most).map(draw), items.length > most && (href ? h("a.more", { href }, text) : h(".more", text))];
}

export function facts(pairs) {
  const given = Object.entries(pairs).filter(([, value]) => value && value.length !== 0);
  return h("dl.facts", given.map(([name, value]) => [h("dt", name), h("dd", { dir: "auto" }, value)]));
}

export const list = (items, draw = String) => items.length > 0 && h("ul", items.map((item) => h("li", draw(item))));

export function tabs(items, current, href) {
  const tab = ([value, label, count]) =>
    h("a", { href: href(value), "aria-current": value === current && "true" }, label, count != null && h("span.count", number(count)));
  return h("nav.tabs", items.map(tab));
}

/** `options` are values, or pairs of a value and its label. */
export function select(label, options, current, attributes = {}) {
  const pairs = options.map((each) => (Array.isArray(each) ? each : [each, capital(each)]));
  const option = ([value, text]) => h("option", { value, selected: value === current }, text);
  return h("select", { "aria-label": label, ...attributes }, pairs.map(option));
}

export function filter(name, label, options) {
  const onchange = (event) => setQuery({ [name]: event.target.value });
  return select(label, [["", label], ...options], route().query[name] ?? "", { onchange });
}

let typing;
export function searchBox(name, placeholder) {
  const oninput = ({ target }) => {
    clearTimeout(typing);
    typing = setTimeout(() => target.isConnected && setQuery({ [name]: target.value }), 180);
  };
  const value = route().query[name] ?? "";
  return h("input.search", { type: "search", placeholder, "aria-label": placeholder, value, oninput });
}

export function toast(text, { tone = "", undo } = {}) {
  const node = h(".toast", { class: tone }, h("span", text), undo && button("Undo", () => (node.remove(), undo())));
  document.getElementById("toasts").replaceChildren(node);
  setTimeout(() => node.remove(), undo || tone ? 10000 : 3500);
}

/** Make a change and say how it went. `said` may be a function of the result. */
export async function act(name, body, said, undo) {
  try {
    const result = await ask(name, body);
    toast(typeof said === "function" ? said(result) : said, { undo });
    expire();
    return result ?? true;
  } catch (error) {
    toast(error.message, { tone: "bad" });
    return null;
  } finally {
    state.refresh();
  }
}

export function dialog(label, kind, ...content) {
  const node = h("dialog", { class: kind, "aria-label": label, onclose: () => node.remove() }, ...content);
  document.body.append(node);
  node.showModal();
  return node;
}

export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));

/** It stays open, with what was typed, if `save` throws. */
export function form(title, verb, save, ...content) {
  const problem = h("p.notice.bad", { hidden: true, role: "alert" });
  let isSaving = false;
  const onsubmit = async (event) => {
    event.preventDefault();
    if (isSaving) return;
    isSaving = true;
    try {
      await save(Object.fromEntries(new FormData(event.target)));
      node.close();
      expire();
      state.refresh();
    } catch (error) {
      Object.assign(problem, { hidden: false, textContent: error.message });
      isSaving = false;
    }
  };
  const buttons = h(".actions", button("Cancel", () => node.close()), h("button.primary", { type: "submit" }, verb));
  const node = dialog(title, "form", h("form", { onsubmit }, h("h2", title), ...content, problem, buttons));
}

export function endSession(session) {
  const text = "Its leases, locks and jobs are freed, and its tool calls are stopped until you prompt it again.";
  form(`End session ${shortId(session)}?`, "End session", () => ask("EndSession", { id: session }), h("p", text));
}

export function stepRow(step, key) {
  const [, rule, target] = (step.kind === "guard.blocked" && step.detail.match(/^(?:.*? · )?\[(\S+)\] `(.*?)`: /)) || [];
  const main = h("span.plain.clamp", { title: rule && step.detail }, rule ? code(target) : step.detail);
  return row(key, main, meta(rule ? badge(rule, "bad") : step.kind.replace(".", " "), step.actor, sessionLink(step.session), when(step.at)));
}
