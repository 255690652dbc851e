// The pieces that lay out and show a page's content.

import { h } from "../dom.js";
import { link } from "../route.js";
import { number, placeOf, timeAgo } from "../text.js";

const WORDS_BY_TONE = {
  good: ["active", "resolved", "excepted", "amended", "done", "ready"],
  warn: ["proposed", "deferred", "cleared", "blocked", "ask", "high", "due", "noisy", "paths gone", "expired"],
  bad: ["open", "deny", "critical", "rejected", "in conflict"],
  accent: ["required", "claimed", "core"],
};
const PAGE_BY_KIND = { decision: "decisions", check: "checks", conflict: "conflicts", job: "jobs", memory: "memories" };

function toneOf(word) {
  return Object.keys(WORDS_BY_TONE).find((tone) => WORDS_BY_TONE[tone].includes(word));
}

/** Build a coloured label. A word such as "active" or "open" has its own tone. */
export function badge(text, tone = toneOf(text)) {
  return h("span.badge", { class: tone }, text);
}

/** Mark a record that is a pack's, or the user's own. */
export function ownerBadge({ from_pack: pack, personal }) {
  if (pack) {
    return badge(`pack: ${pack}`, "info");
  }
  return personal ? badge("personal", "info") : null;
}

/** Show how long ago a timestamp was, with the full time as its tooltip. */
export function time(timestamp) {
  if (Number.isNaN(Date.parse(timestamp))) {
    return quiet("no date");
  }
  return h("time", { datetime: timestamp, title: timestamp }, timeAgo(timestamp));
}

export function quiet(text) {
  return h("span.quiet", text);
}

export function code(text) {
  return h("code", text);
}

/** Show a line of text, with what it has between backticks as code. */
export function line(text) {
  return text.split(/`([^`]+)`/).map((piece, index) => (index % 2 === 1 ? code(piece) : piece));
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
  return content ? h(".notice", { class: tone }, typeof content === "string" ? line(content) : content) : null;
}

/** Build a notice for each file that could not be read. */
export function problemNotices(problems) {
  const notices = problems.map((problem) => notice(`${placeOf(problem)}: ${problem.message}`));
  return firstOf(notices, 5);
}

export function mentionHref({ kind, id }) {
  return kind === "rule" ? link("stops", "", { rule: id }) : link(PAGE_BY_KIND[kind], id);
}

/** Link to a record, given its `kind`, `id` and `title`. */
export function mentionLink(mention) {
  return h("a.mention", { href: mentionHref(mention) }, line(mention.title));
}

export function decisionLink(id, title) {
  return h("a", { href: link("decisions", id) }, line(title));
}

/** Build a line of small details, leaving out the empty ones. */
export function meta(...details) {
  const spans = details.filter(Boolean).map((detail) => h("span", detail));
  return h(".meta", spans);
}

const LONG_TITLE = 140;

/** Build a page's heading, with its summary below and its actions beside it. */
export function header(title, summary, ...actions) {
  const heading = h(
    "div",
    h("h1", { dir: "auto", class: title.length > LONG_TITLE && "long" }, line(title)),
    summary && h(".summary", summary),
  );
  return h("header.page", heading, h(".actions", actions));
}

export function backLink(page, title) {
  return h("a.back", { href: link(page) }, `← ${title}`);
}

/** Show the count that follows a heading, or nothing if it is null. */
export function countLabel(count) {
  return count === null ? null : h("span.count", number(count));
}

/** Build a box with a heading, which shows `count` unless that is null. */
export function card(title, count, ...body) {
  return h("section.card", { key: title }, h("h2", title, countLabel(count)), ...body);
}

export function emptyCard(title, ...hint) {
  return h("section.card", emptyState(title, ...hint));
}

/** Build one row of a card. Its key identifies it from one redraw to the next. */
export function row(key, title, details, ...actions) {
  const content = h(".grow", h(".title", { dir: "auto" }, title), details);
  return h(".row", { key, "data-item": true, tabindex: -1 }, content, h(".actions", actions));
}

/** Build a card's last line, which is a link if `href` is given. */
export function footnote(text, href) {
  return href ? h("a.more", { href }, text) : h(".more", text);
}

/** Return up to `most` items, and a line that says how many more there are. */
export function firstOf(items, most) {
  return items.length <= most ? items : [...items.slice(0, most), footnote(`And ${number(items.length - most)} more.`)];
}

/** Build a table of names and values, leaving out the empty values. */
export function facts(values) {
  const given = Object.entries(values).filter(([, value]) => value && value.length !== 0);
  const entries = given.map(([name, value]) => [h("dt", name), h("dd", { dir: "auto" }, value)]);
  return h("dl.facts", entries);
}

/** Build a list, or nothing if there are no items. */
export function list(items, draw = line) {
  const entries = items.map((item) => h("li", draw(item)));
  return entries.length > 0 ? h("ul", entries) : null;
}

/** Build a number with its label, which links to what it counts. */
export function tile(label, value, href, tone = "") {
  return h("a.tile", { href, class: tone }, h("strong", value), h("span", label));
}

/** Build a table whose rows become cards in a narrow window. Each row is `[key, ...cells]`. */
export function table(headings, rows) {
  function tableRow([key, first, ...others]) {
    const cells = others.map((cell, index) => h("td", { "data-heading": headings[index + 1] }, cell));
    return h("tr", { key, "data-item": true, tabindex: -1 }, h("td.first", first), cells);
  }
  const headingCells = headings.map((heading) => h("th", heading));
  return h("table.listing", h("thead", h("tr", headingCells)), h("tbody", rows.map(tableRow)));
}
