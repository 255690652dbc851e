// Conflicts and jobs as cards that move, with the leases and the notepad.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { button, select } from "../parts/controls.js";
import { field, openForm } from "../parts/dialogs.js";
import { badge, card, code, firstOf, header, meta, prose, row, time } from "../parts/display.js";
import { focusMovedTicket, kanban } from "../parts/kanban.js";
import { sessionLink, stepRow } from "../parts/sessions.js";
import { sendChange } from "../parts/toasts.js";
import { link } from "../route.js";
import { scopedTitle } from "../text.js";
import { settle, stageOf } from "./conflict.js";
import { conflictTitle } from "./conflicts.js";
import { fetchDecision } from "./decision.js";
import { askForAmendment, askForException } from "./reconciling.js";

export const title = "Board";
const MOST_ROWS = 30;
const PRIORITIES = ["low", "medium", "high", "critical"];
const WAYS_TO_STAND = [
  ["keep", "Alone: the other stops binding"],
  ["exception", "As an exception to the other, within its paths"],
  ["amend", "Amended, so that both hold"],
];
const JOB_COLUMN_BY_STATE = {
  ready: "release",
  blocked: "release",
  claimed: "claim",
  done: "complete",
  cancelled: "cancel",
};

const JOB_BOARD = {
  // Each column is named for the action that moves a job to it.
  columns: { release: "To do", claim: "In progress", complete: "Done", cancel: "Cancelled" },
  columnOf: (job) => JOB_COLUMN_BY_STATE[job.state],
  move: moveJob,
  describe: jobTicket,
};

const CONFLICT_BOARD = {
  columns: { open: "Open", deferred: "Deferred", settled: "Settled" },
  columnOf: stageOf,
  move: moveConflict,
  describe: conflictTicket,
};

/** Ask for the jobs, the conflicts, the leases and the notepad. */
export async function load() {
  const [jobs, { conflicts }, leases, notes] = await Promise.all([
    ask("ListJobs", { all: true }),
    ask("ListConflicts", { all: true }),
    ask("ListLeases"),
    ask("ReadNotepad", { limit: MOST_ROWS }),
  ]);
  return { jobs, conflicts, leases, notes };
}

/** Open the form that posts a job. */
export function postJob() {
  const save = (values) => ask("ChangeJob", { action: "post", ...values });
  openForm(
    "Post a job",
    "Post",
    save,
    field("Title", h("input", { name: "title", required: true })),
    field("Description", h("textarea", { name: "description", rows: 4 })),
    field("Priority", select("Priority", PRIORITIES, "medium", { name: "priority" })),
  );
}

function isFinished(job) {
  return job.state === "done" || job.state === "cancelled";
}

async function moveJob(job, action) {
  if (isFinished(job) && action !== "release") {
    const isReopened = await sendChange("ChangeJob", { action: "release", id: job.id }, "Reopened.");
    if (!isReopened) {
      return;
    }
  }
  await sendChange("ChangeJob", { action, id: job.id }, `Moved to ${JOB_BOARD.columns[action]}.`);
}

function jobTitle(job) {
  const paragraphs = [];
  if (job.description) {
    paragraphs.push(job.description);
  }
  if (job.outcome) {
    paragraphs.push(`Outcome: ${job.outcome}`);
  }
  if (paragraphs.length === 0) {
    return h(".title", { dir: "auto" }, job.title);
  }
  return h("details", h("summary.title", { dir: "auto" }, job.title), prose(paragraphs.join("\n\n")));
}

function jobTicket(job) {
  const blocked = job.state === "blocked" && badge("blocked");
  return [jobTitle(job), meta(badge(job.priority), blocked, job.holder, sessionLink(job.session))];
}

/** Put the unfinished jobs first, in the daemon's order, and then the finished ones, latest first. */
function orderJobs(jobs) {
  const unfinished = jobs.filter((job) => !isFinished(job));
  const finished = jobs.filter(isFinished).sort((a, b) => b.updated.localeCompare(a.updated));
  return [...unfinished, ...finished];
}

function keepChoice(decisionId, label) {
  return h("label.choice", h("input", { type: "radio", name: "keep", value: decisionId, required: true }), label);
}

function askForRuling(conflict) {
  async function save({ keep, how, note }) {
    if (!keep) {
      await settle(conflict, "dismiss", null, note);
    } else if (how === "exception") {
      askForException(conflict, await fetchDecision(keep), note);
    } else if (how === "amend") {
      askForAmendment(conflict, await fetchDecision(keep), note);
    } else {
      await settle(conflict, "keep", keep, note);
    }
  }
  openForm(
    "Which should stand?",
    "Settle",
    save,
    h("p", conflict.reason),
    keepChoice(conflict.a, scopedTitle(conflict.a_title, conflict.a_paths, conflict.a_exceptions)),
    keepChoice(conflict.b, scopedTitle(conflict.b_title, conflict.b_paths, conflict.b_exceptions)),
    keepChoice("", "Both: they do not conflict"),
    field("How", select("How", WAYS_TO_STAND, "keep", { name: "how" })),
    field("Why", h("input", { name: "note" })),
  );
}

function moveConflict(conflict, column) {
  if (column === "open") {
    settle(conflict, "undo");
  } else if (column === "deferred") {
    settle(conflict, "defer");
  } else {
    askForRuling(conflict);
  }
}

function conflictTicket(conflict) {
  return [
    h("a.title", { href: link("conflicts", conflict.id), draggable: "false" }, conflictTitle(conflict)),
    meta(badge(conflict.state), conflict.kind),
  ];
}

function leaseRow(lease) {
  function release() {
    sendChange("ReleasePaths", { paths: [`${lease.checkout}/${lease.path}`], session: lease.session }, "Released.");
  }
  const key = lease.checkout + lease.path + lease.session;
  const details = meta(lease.kind, lease.holder, sessionLink(lease.session), time(lease.since), lease.intent);
  return row(key, code(lease.path), details, button("Release", release, "ghost"));
}

function leasesCard(leases) {
  const none = h(".more", "No file is held. An agent's first edit of a file takes a lease.");
  return card("Leases and locks", leases.length, leases.length > 0 ? firstOf(leases, MOST_ROWS, leaseRow) : none);
}

async function sendNote(event) {
  event.preventDefault();
  const form = event.target;
  const message = "Every live agent will get it at its next step.";
  const isSent = await sendChange("PostNote", { text: form.text.value }, message);
  if (isSent) {
    form.reset();
  }
}

function notepadCard(notes) {
  const placeholder = "A note for every live agent";
  const input = h("input.grow", { name: "text", required: true, placeholder, "aria-label": "Note" });
  const form = h("form.toolbar.pad", { onsubmit: sendNote }, input, h("button", "Send"));
  const rows = notes.toReversed().map((note) => stepRow(note));
  return card("Notepad", null, form, h(".scroll", rows));
}

/** Draw the two boards, with the leases and the notepad below them. */
export function draw({ jobs, conflicts, leases, notes }) {
  const shownConflicts = conflicts.filter((conflict) => conflict.state !== "moot").toReversed();
  const postButton = button("Post a job", postJob, "primary");
  return [
    header(title, "Drag a card, or use its menu. Agents claim jobs from To do.", postButton),
    h("h2.section", "Jobs"),
    kanban(JOB_BOARD, orderJobs(jobs)),
    h("h2.section", "Conflicts"),
    kanban(CONFLICT_BOARD, shownConflicts),
    h(".sides.top", leasesCard(leases), notepadCard(notes)),
  ];
}

export const afterDraw = focusMovedTicket;
