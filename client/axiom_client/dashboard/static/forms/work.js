// The forms about jobs, notes and sessions, and moving a job.

import { perform } from "../actions.js";
import { h } from "../dom.js";
import { dialogForm } from "../parts/dialogs.js";
import { notice } from "../parts/display.js";
import { changedFrom, Form } from "../parts/form.js";
import { holderOf, who } from "../text.js";

export const PRIORITIES = ["low", "medium", "high", "critical"];
/** Each of the board's columns, by the action that moves a job to it. */
export const COLUMNS = { release: "To do", claim: "In progress", complete: "Done", cancel: "Cancelled" };
const COLUMN_BY_STATE = {
  ready: "release",
  blocked: "release",
  claimed: "claim",
  done: "complete",
  cancelled: "cancel",
};
const JOB_FIELDS = [
  { name: "title", label: "Title" },
  { name: "description", label: "Description", kind: "markdown", rows: 5 },
  { name: "priority", label: "Priority", options: PRIORITIES },
];
const MOVES = {
  complete: {
    title: "Finish a job",
    submit: "Mark as done",
    label: "Outcome",
    hint: "What came of it, for whoever goes on from here",
  },
  cancel: { title: "Cancel a job", submit: "Cancel the job", label: "Why" },
  release: { title: "Take a job back", submit: "Put it back", label: "Why" },
};

export function columnOf(job) {
  return COLUMN_BY_STATE[job.state];
}

export function isFinished(job) {
  return job.state === "done" || job.state === "cancelled";
}

export const openNewJob = dialogForm("new job", () => ({
  key: "new job",
  title: "Post a job",
  submit: "Post",
  initial: { title: "", description: "", priority: "medium" },
  fields: JOB_FIELDS,
  async save(values, change) {
    await change("ChangeJob", { action: "post", ...values });
    return "Posted. An agent can claim it.";
  },
}));

/** Open the form that edits a job. `others` has the id and title of each job that it could wait for. */
export const openEditJob = dialogForm("edit job", ({ job, others }) => ({
  key: `job ${job.id}`,
  title: "Edit job",
  submit: "Save",
  initial: job,
  fields: [
    ...JOB_FIELDS,
    others.length > 0 && { name: "depends_on", label: "Waits for", kind: "many", options: others },
  ],
  names: new Map([[job.id, job.title], ...others].map(([id, title]) => [id, `“${title}”`])),
  async save(values, change) {
    if (!values.title.trim()) {
      throw new Error("A job needs a title.");
    }
    const changed = changedFrom(job, values);
    await change("ChangeJob", { action: "post", id: job.id, description_read: job.description, ...changed });
    return "Saved.";
  },
}));

async function move(change, job, action, outcome = "") {
  if (isFinished(job) && action !== "release") {
    await change("ChangeJob", { action: "release", id: job.id });
  }
  await change("ChangeJob", { action, id: job.id, outcome });
  return `Moved to ${COLUMNS[action]}.`;
}

const openMove = dialogForm("move job", ({ job, action }) => {
  const { title, submit, label, hint } = MOVES[action];
  const isAnAgents = job.state === "claimed" && job.session;
  return {
    key: `${action} ${job.id}`,
    title,
    submit,
    intro: [
      h("p.strong", { dir: "auto" }, job.title),
      isAnAgents && notice(`${holderOf(job)} has it, and will be told to stop.`),
    ],
    initial: { outcome: "" },
    fields: [{ name: "outcome", label, hint, kind: "text", rows: 3 }],
    names: new Map([[job.id, `“${job.title}”`]]),
    save: ({ outcome }, change) => move(change, job, action, outcome),
  };
});

/** Move a job to a column. Ending it, or taking it from its holder, asks first. */
export function moveJob(job, action) {
  if (action === "complete" || action === "cancel" || (action === "release" && job.state === "claimed")) {
    openMove({ job, action });
  } else {
    perform(`job ${job.id}`, (change) => move(change, job, action));
  }
}

export function noteForm() {
  async function save({ text }, change) {
    await change("PostNote", { text });
    return "Every live agent will get it at its next step.";
  }
  const fields = [{ name: "text", label: "A note for every live agent", kind: "text" }];
  return new Form({ key: "note", submit: "Send", initial: { text: "" }, fields, save });
}

export const openEndSession = dialogForm("end session", (agent) => ({
  key: `end ${agent.session}`,
  title: `End this session of ${who(agent.actor)}?`,
  submit: "End session",
  intro: [
    agent.task && h("p.strong", { dir: "auto" }, agent.task),
    h("p", "Its leases, locks and jobs are freed, and its tool calls are stopped until you prompt it again."),
  ],
  initial: {},
  fields: [],
  async save(_, change) {
    await change("EndSession", { id: agent.session });
    return "The session has ended.";
  },
}));
