// Writing numbers, dates and ids for people to read.

/** Write a number with separators between its thousands. */
export function number(count) {
  return count.toLocaleString("en");
}

/** Write a count with its noun, as in "1 file" and "2 files". */
export function counted(count, noun) {
  return count === 1 ? `1 ${noun}` : `${number(count)} ${noun}s`;
}

/** Write a share between 0 and 1 as a whole percentage. */
export function percentage(share) {
  return `${Math.round(share * 100)}%`;
}

/** Put the first letter in upper case. */
export function capitalise(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Shorten a long session id to its two ends. */
export function shortId(session) {
  return session.length > 13 ? `${session.slice(0, 6)}…${session.slice(-4)}` : session;
}

/** Write a date without its time, as in "4 Mar 2026". */
export function calendarDay(date) {
  return date.toLocaleDateString("en-GB", { day: "numeric", month: "short", year: "numeric" });
}

/** Write how long ago a time was or, after a day, its date. */
export function timeAgo(date) {
  const minutes = (Date.now() - date) / 60000;
  if (minutes < 1) {
    return "just now";
  }
  if (minutes < 60) {
    return `${Math.floor(minutes)} min ago`;
  }
  if (minutes < 24 * 60) {
    return `${Math.floor(minutes / 60)} h ago`;
  }
  return calendarDay(date);
}

/** Write a decision's title with all its paths, so that it does not read as binding everywhere. */
export function scopedTitle(title, paths, exceptions = []) {
  const scope = scopeOf(paths, exceptions);
  return scope ? `${title} [${scope}]` : title;
}

/** Write where a decision applies and where it does not, or nothing if it applies everywhere. */
export function scopeOf(paths, exceptions) {
  const parts = exceptions.map((exception) => `not in ${exception.paths.join(", ")}`);
  if (paths.length > 0) {
    parts.unshift(`in ${paths.join(", ")}`);
  }
  return parts.join("; ");
}

/** Split a text box's value into its lines that are not blank. */
export function linesOf(text) {
  return text.split("\n").filter((line) => line.trim());
}
