// Conflicts and jobs as cards that move, with the leases and the notepad.

import { ask, link } from "../api.js";
import { h } from "../dom.js";
import { act, badge, button, card, code, field, firstOf, form, header, meta, number, prose, row, select, sessionLink, stepRow, when } from "../parts.js";
import { settle, versus } from "./conflicts.js";

export const title = "Board";
const MOST = 30;
const JOB_COLUMNS = { release: "To do", claim: "In progress", complete: "Done", cancel: "Cancelled" };
const JOB_PLACES = { ready: "release", blocked: "release", claimed: "claim", done: "complete", cancelled: "cancel" };
const CONFLICT_COLUMNS = { open: "Open", deferred: "Deferred", settled: "Settled" };

export const load = () =>
  Promise.all([ask("ListJobs", { all: true }), ask("ListConflicts", { all: true }), ask("ListLeases"), ask("ReadNotepad", { limit: MOST })]);

export function postJob() {
  form("Post a job", "Post", (typed) => ask("ChangeJob", { action: "post", ...typed }),
    field("Title", h("input", { name: "title", required: true })),
    field("Description", h("textarea", { name: "description", rows: 4 })),
    field("Priority", select("Priority", ["low", "medium", "high", "critical"], "medium", { name: "priority" })));
}

async function moveJob(job, action) {
  const isFinished = ["done", "cancelled"].includes(job.state);
  if (isFinished && action !== "release" && !(await act("ChangeJob", { action: "release", id: job.id }, "Reopened."))) return;
  await act("ChangeJob", { action, id: job.id }, `Moved to ${JOB_COLUMNS[action]}.`);
}

function moveConflict(conflict, column) {
  if (column !== "settled") return settle(conflict, column === "open" ? "undo" : "defer");
  const choice = (value, label) => h("label.choice", h("input", { type: "radio", name: "keep", value, required: true }), label);
  form("Which should stand?", "Settle", ({ keep, note }) => settle(conflict, keep ? "keep" : "dismiss", keep || null, note),
    h("p", conflict.reason), choice(conflict.a, conflict.a_title), choice(conflict.b, conflict.b_title), choice("", "Both: they do not conflict"),
    field("Why", h("input", { name: "note" })));
}

let dragged = null;
let moved = null;

/** A moved card is a new element, and the keyboard should go with it. */
export function drawn() {
  const ticket = [...document.querySelectorAll(".ticket")].find((each) => each.dataset.key === moved?.id && each !== moved.from);
  if (!ticket) return;
  if (document.activeElement === document.body) ticket.querySelector(".move summary").focus();
  moved = null;
}

function kanban(columns, items, placeOf, move, describe) {
  const ticket = (item) => {
    const choose = (place) => ({ target }) => {
      const menu = target.closest("details");
      menu.open = false;
      menu.firstChild.focus();
      moved = { id: item.id, from: menu.parentNode };
      move(item, place);
    };
    const ondragstart = (event) => {
      dragged = { item, columns };
      event.dataTransfer.setData("text/plain", item.id);
    };
    const others = Object.entries(columns).filter(([place]) => place !== placeOf(item));
    return h("article.ticket", { draggable: "true", "data-key": item.id, ondragstart }, describe(item),
      h("details.move", h("summary", "Move to…"), h(".actions", others.map(([place, name]) => button(name, choose(place))))));
  };
  const column = ([place, name]) => {
    const here = items.filter((item) => placeOf(item) === place);
    const accepts = () => dragged?.columns === columns && placeOf(dragged.item) !== place;
    const ondrop = (event) => {
      event.preventDefault();
      if (accepts()) move(dragged.item, place);
      dragged = null;
    };
    return h("section.column", { "aria-label": name, ondragover: (event) => accepts() && event.preventDefault(), ondrop },
      h("h3", name, h("span.count", number(here.length))), h(".tickets", firstOf(here, MOST, ticket)));
  };
  return h(".kanban", Object.entries(columns).map(column));
}

const jobTicket = (job) => [
  job.description || job.outcome
    ? h("details", h("summary.title", { dir: "auto" }, job.title), prose([job.description, job.outcome && `Outcome: ${job.outcome}`].filter(Boolean).join("\n\n")))
    : h(".title", { dir: "auto" }, job.title),
  meta(badge(job.priority), job.state === "blocked" && badge("blocked"), job.holder, sessionLink(job.session)),
];

const conflictTicket = (each) => [h("a.title", { href: link("conflicts", each.id), draggable: "false" }, versus(each)), meta(badge(each.state), each.kind)];

const leaseRow = (lease) =>
  row(lease.checkout + lease.path + lease.session, code(lease.path), meta(lease.kind, lease.holder, sessionLink(lease.session), when(lease.since), lease.intent),
    button("Release", () => act("ReleasePaths", { paths: [`${lease.checkout}/${lease.path}`], session: lease.session }, "Released."), "ghost"));

async function sendNote(event) {
  event.preventDefault();
  const { target } = event;
  if (await act("PostNote", { text: target.text.value }, "Every live agent will get it at its next step.")) target.reset();
}

export function draw([jobs, { conflicts }, leases, steps]) {
  const placeOfConflict = ({ state }) => (state in CONFLICT_COLUMNS ? state : "settled");
  const isOver = (job) => ["done", "cancelled"].includes(job.state);
  const ordered = [...jobs.filter((job) => !isOver(job)), ...jobs.filter(isOver).sort((a, b) => b.updated.localeCompare(a.updated))];
  return [
    header(title, "Drag a card, or use its menu. Agents claim jobs from To do.", button("Post a job", postJob, "primary")),
    h("h2.section", "Jobs"),
    kanban(JOB_COLUMNS, ordered, (job) => JOB_PLACES[job.state], moveJob, jobTicket),
    h("h2.section", "Conflicts"),
    kanban(CONFLICT_COLUMNS, conflicts.filter((each) => each.state !== "moot").toReversed(), placeOfConflict, moveConflict, conflictTicket),
    h(".sides.top",
      card("Leases and locks", leases.length, leases.length ? firstOf(leases, MOST, leaseRow) : h(".more", "No file is held. An agent's first edit of a file takes a lease.")),
      card("Notepad", null,
        h("form.toolbar.pad", { onsubmit: sendNote }, h("input.grow", { name: "text", required: true, placeholder: "A note for every live agent", "aria-label": "Note" }), h("button", "Send")),
        h(".scroll", steps.toReversed().map((step) => stepRow(step, step.at))))),
  ];
}
