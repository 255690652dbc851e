// Writing numbers, dates and names for people to read.

import { settings } from "./state.js";

const NUMBERS = new Intl.NumberFormat("en");
const DAYS = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", year: "numeric" });
const CLOCK_TIMES = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit" });
const OTHER_ACTORS = { axiom: "Axiom", git: "The commit hook", judge: "The judge", mcp: "remote agent" };

/** Write a number with separators between its thousands. */
export function number(count) {
  return NUMBERS.format(count);
}

/** Write a count with its noun, as in "1 file" and "2 files". */
export function counted(count, noun, plural = `${noun}s`) {
  return `${number(count)} ${count === 1 ? noun : plural}`;
}

/** Write a part of a whole as a percentage. */
export function percentage(part, whole = 1) {
  return whole === 0 ? "–" : `${Math.round((part / whole) * 100)}%`;
}

export function sum(numbers) {
  return numbers.reduce((total, each) => total + each, 0);
}

/** Put the first letter in upper case. */
export function capitalise(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function shortened(text, length) {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}

/** Write a timestamp's date, as in "4 Mar 2026". A date without a time is that day in every time zone. */
export function calendarDay(timestamp) {
  const isOnlyADay = timestamp.length === "2026-03-04".length;
  return DAYS.format(new Date(isOnlyADay ? `${timestamp}T12:00` : timestamp));
}

export function clockTime(timestamp) {
  return CLOCK_TIMES.format(new Date(timestamp));
}

/** Write how long ago a timestamp was or, after a day, its date. */
export function timeAgo(timestamp) {
  const minutes = (Date.now() - new Date(timestamp)) / 60000;
  if (minutes < 1) {
    return "just now";
  }
  if (minutes < 60) {
    return `${Math.floor(minutes)} min ago`;
  }
  if (minutes < 24 * 60) {
    return `${Math.floor(minutes / 60)} h ago`;
  }
  // A record that gives only its day is stored at midnight by UTC.
  return calendarDay(timestamp.includes("T00:00:00.000") ? timestamp.slice(0, 10) : timestamp);
}

/** Return the day that is so many days from today, as "2026-03-04". */
export function daysFromNow(days) {
  return new Date(Date.now() + days * 86400000).toISOString().slice(0, 10);
}

/** Name an actor of the audit trail, such as "ada:claude/explorer". */
export function who(actor) {
  const [, member, host, subagent] = actor.match(/^(?:([^:/]+):)?([^/]*)(\/.*)?$/s);
  if (host === "person") {
    return member ?? "You";
  }
  const titles = new Map(Object.entries({ ...OTHER_ACTORS, ...settings.hostTitles }));
  const name = (titles.get(host) ?? host) + (subagent ? " subagent" : "");
  return member ? `${member}’s ${name}` : name;
}

/** Write a file's path, with its line if there is one. */
export function placeOf({ path, line }) {
  return line ? `${path}:${line}` : path;
}

/** Name whoever holds a job or a lock. */
export function holderOf({ member, holder }) {
  return who(member ? `${member}:${holder}` : holder);
}

/** Write a decision's title with all its paths, so that it does not read as binding everywhere. */
export function scopedTitle(title, paths, exceptions = []) {
  const scope = scopeOf(paths, exceptions);
  return scope ? `${title} [${scope}]` : title;
}

/** Write where a decision applies and where it does not, or nothing if it applies everywhere. */
export function scopeOf(paths, exceptions = []) {
  const parts = exceptions.map((exception) => `not in ${exception.paths.join(", ")}`);
  if (paths.length > 0) {
    parts.unshift(`in ${paths.join(", ")}`);
  }
  return parts.join("; ");
}

/** Put a name in the place of each id in a text. `names` is a Map by id. */
export function withNames(text, names) {
  return text.replace(/[\w-]+(?:\.[\w-]+)*/g, (word) => names.get(word) ?? word);
}

/** Say whether a text holds each word of a search, in any case. */
export function matches(text, search = "") {
  const haystack = text.toLowerCase();
  return search
    .toLowerCase()
    .split(/\s+/)
    .every((word) => haystack.includes(word));
}

/** Word a count that may be too low, because not everything could be checked. */
export function atLeast(count, isPartial) {
  return isPartial ? `${number(count)} or more` : number(count);
}
