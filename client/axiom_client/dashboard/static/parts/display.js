// The pieces that lay out and show a page's content.

import { h } from "../dom.js";
import { link } from "../route.js";
import { number, timeAgo } from "../text.js";

const WORDS_BY_TONE = {
  good: ["active", "resolved", "excepted", "amended", "done", "reviewed", "running", "ready"],
  warn: ["proposed", "deferred", "cleared", "pending", "stale", "blocked", "ask", "warn", "high", "due"],
  bad: ["open", "deny", "critical", "rejected"],
  accent: ["required", "claimed", "core"],
};

function toneOf(word) {
  return Object.keys(WORDS_BY_TONE).find((tone) => WORDS_BY_TONE[tone].includes(word));
}

/** Build a coloured label. A word such as "active" or "open" has its own tone. */
export function badge(text, tone = toneOf(text)) {
  return h("span.badge", { class: tone }, text);
}

/** Show how long ago a timestamp was, with the full time as its tooltip. */
export function time(timestamp) {
  if (!timestamp) {
    return quiet("no date");
  }
  const date = new Date(timestamp);
  return h("time", { datetime: timestamp, title: date.toLocaleString() }, timeAgo(date));
}

/** Show text in grey. */
export function quiet(text) {
  return h("span.quiet", text);
}

/** Show text as code. */
export function code(text) {
  return h("code", text);
}

/** Show text with its own line breaks and writing direction. */
export function prose(text) {
  return h(".prose", { dir: "auto" }, text);
}

/** Say that there is nothing to show, with a hint below. */
export function emptyState(title, ...hint) {
  return h(".empty", h("strong", title), h("p", ...hint));
}

/** Build a coloured message, or nothing if there is no content. */
export function notice(content, tone = "warn") {
  return content ? h("p.notice", { class: tone }, content) : null;
}

/** Build a notice for each file that the daemon could not read. */
export function problemNotices(problems) {
  return problems.map((problem) => notice(`Could not read ${problem.path}: ${problem.message}`));
}

/** Link to a decision's page. */
export function decisionLink(id, title) {
  return h("a", { href: link("decisions", id) }, title);
}

/** Build a line of small details, leaving out the empty ones. */
export function meta(...details) {
  const given = details.flat().filter(Boolean);
  const spans = given.map((detail) => h("span", detail));
  return h(".meta", spans);
}

/** Build a page's heading, with its summary below and its actions beside it. */
export function header(title, summary, ...actions) {
  const heading = h("div", h("h1", { dir: "auto" }, title), summary && h(".summary", summary));
  return h("header.page", heading, h(".actions", actions));
}

/** Show the count that follows a heading, or nothing if it is null. */
export function countLabel(count) {
  return count === null ? null : h("span.count", number(count));
}

/** Build a box with a heading, which shows `count` unless that is null. */
export function card(title, count, ...body) {
  return h("section.card", { "data-key": title }, h("h2", title, countLabel(count)), ...body);
}

/** Build one row of a card. Its key identifies it from one redraw to the next. */
export function row(key, title, details, ...actions) {
  const content = h(".grow", h(".title", { dir: "auto" }, title), details);
  return h(".row", { "data-key": key }, content, h(".actions", actions));
}

/** Draw up to `most` items and say how many more there are, as a link if `moreHref` is given. */
export function firstOf(items, most, draw, moreHref) {
  const drawn = items.slice(0, most).map((item) => draw(item));
  if (items.length <= most) {
    return drawn;
  }
  const text = `${number(items.length - most)} more`;
  const more = moreHref ? h("a.more", { href: moreHref }, text) : h(".more", text);
  return [...drawn, more];
}

/** Build a table of names and values, leaving out the empty values. */
export function facts(values) {
  const given = Object.entries(values).filter(([, value]) => value && value.length !== 0);
  const entries = given.map(([name, value]) => [h("dt", name), h("dd", { dir: "auto" }, value)]);
  return h("dl.facts", entries);
}

/** Build a list, or nothing if there are no items. */
export function list(items, draw = String) {
  if (items.length === 0) {
    return null;
  }
  const entries = items.map((item) => h("li", draw(item)));
  return h("ul", entries);
}
