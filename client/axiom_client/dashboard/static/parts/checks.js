// The parts of a check or a waiver that several pages show.

import { h } from "../dom.js";
import { counted, number, placeOf } from "../text.js";
import { code, line, list, notice } from "./display.js";

export function checkRecord(check) {
  return `${counted(check.stops, "stop")}, ${counted(check.overrides, "override")}`;
}

function hitItem(hit) {
  return [hit.commit && [code(hit.commit), " "], hit.path && [code(placeOf(hit)), " "], line(hit.what)];
}

function inFiles({ hits, files, is_whole_tree: isWholeTree }) {
  const extent = isWholeTree ? "Today’s files" : "The files that there was time to read";
  return `${extent} have ${hits > 0 ? `${counted(hits, "hit")} in ${counted(files, "file")}` : "no hit"}.`;
}

function inCommits({ commits, commits_stopped: stopped }) {
  return `It would have stopped ${number(stopped)} of the last ${counted(commits, "commit")}.`;
}

/** Show what a check finds in today's files and the latest commits. */
export function backtestReport(backtest) {
  if (!backtest.reads_files && backtest.commits === 0) {
    return h("p.quiet", "This kind of check judges commands as they run, so there is nothing to try it on.");
  }
  return h(
    ".report",
    backtest.reads_files && [h("p.strong", inFiles(backtest)), list(backtest.samples, hitItem)],
    backtest.commits > 0 && [h("p.strong", inCommits(backtest)), list(backtest.commit_samples, hitItem)],
    backtest.unchecked.map(({ path, message }) => notice(`Not checked: ${path}: ${message}`)),
  );
}
