// The forms that create and edit a decision or a proposal.

import { perform, savedIn } from "../actions.js";
import { h } from "../dom.js";
import { button } from "../parts/controls.js";
import { closeDialog, dialogForm } from "../parts/dialogs.js";
import { decisionLink, notice } from "../parts/display.js";
import { Form, Refusal } from "../parts/form.js";
import { link, navigate } from "../route.js";
import { counted } from "../text.js";

export const TYPES = ["technical", "architectural", "product", "constraint"];
export const ENFORCEMENTS = ["required", "advisory", "informational"];
export const PATHS = {
  name: "paths",
  label: "Applies to",
  kind: "lines",
  hint: "One glob a line. None means everywhere.",
};
export const TITLE = { name: "title", label: "Title" };
export const WHY = { name: "rationale", label: "Why", kind: "markdown", rows: 4 };
export const ALTERNATIVES = {
  name: "alternatives",
  label: "Rejected alternatives",
  kind: "lines",
  hint: "One a line, as “name: why not”",
};
export const CONSTRAINTS = { name: "constraints", label: "Must hold", kind: "lines", hint: "One a line" };
const ENFORCEMENT = {
  name: "enforcement",
  label: "Enforcement",
  options: [
    ["required", "Required: stops a breach"],
    ["advisory", "Advisory: warns"],
    ["informational", "Informational"],
  ],
};
export const OWNER = {
  name: "owner",
  label: "For",
  options: [
    ["project", "This project"],
    ["me", "Only me, in every project"],
  ],
};
const BANS = [
  { name: "packages", label: "Forbidden packages", kind: "lines", hint: "One a line" },
  { name: "commands", label: "Forbidden commands", kind: "lines", hint: "One a line" },
];
const BLANK = {
  title: "",
  rationale: "",
  alternatives: [],
  constraints: [],
  paths: [],
  forbids: {},
  type: "technical",
  enforcement: "advisory",
};

function fieldsWith(extra) {
  const choices = [ENFORCEMENT, { name: "type", label: "Type", options: TYPES }, extra];
  return [TITLE, WHY, choices, [ALTERNATIVES, CONSTRAINTS], [PATHS, ...BANS]];
}

function initialOf(decision) {
  const { packages = [], commands = [] } = decision.forbids;
  return { ...decision, packages, commands, owner: "project" };
}

/** Turn a form's values into a decision's content, keeping the parts that the form does not show. */
function contentOf(values, decision) {
  const { packages, commands, ...merged } = { ...initialOf(decision), ...values };
  const names = [
    "title",
    "rationale",
    "alternatives",
    "constraints",
    "paths",
    "type",
    "enforcement",
    "confidence",
    "supersedes",
  ];
  const content = Object.fromEntries(names.map((name) => [name, merged[name]]));
  return { ...content, forbids: { ...decision.forbids, packages, commands } };
}

function refusalOfRepeat(decision) {
  async function restore(change) {
    await change("Restore", { id: decision.id });
    new Form(defineNew()).discard();
    closeDialog();
    navigate(link("decisions", decision.id));
    return "It is in force.";
  }
  const restoreButton = button("Put it in force", () => perform(decision.id, restore, { canUndo: true }));
  return new Refusal([
    h(
      "p",
      "Nothing was saved: ",
      decisionLink(decision.id, "the same decision"),
      ` is here already, and is ${decision.status}.`,
    ),
    decision.status !== "active" && restoreButton,
  ]);
}

function messageOnAdding(added) {
  const parts = [savedIn(added.file, added.personal)];
  if (added.conflicts.length > 0) {
    parts.push(`It has ${counted(added.conflicts.length, "conflict")}.`);
  }
  if (added.redacted) {
    parts.push("A secret in it was redacted.");
  }
  return parts.join(" ");
}

function defineNew() {
  async function save(values, change) {
    const request = { drafts: [contentOf(values, BLANK)], personal: values.owner === "me", counts_breaches: false };
    const [added] = await change("AddDecisions", request);
    if (!added.new) {
      throw refusalOfRepeat(added);
    }
    navigate(link("decisions", added.id));
    return messageOnAdding(added);
  }
  return {
    key: "new decision",
    title: "New decision",
    submit: "Save",
    initial: initialOf(BLANK),
    fields: fieldsWith(OWNER),
    save,
    canUndo: true,
  };
}

export const openNewDecision = dialogForm("new decision", defineNew);

/** Define the form that edits a decision. */
export function defineEdit(decision, fields = fieldsWith(null)) {
  async function save(values, change) {
    const { id, revision } = decision;
    const saved = await change("EditDecision", { id, revision, content: contentOf(values, decision) });
    return saved.revision === revision ? "It says the same as before." : savedIn(saved.file, saved.personal);
  }
  const intro =
    decision.stated_in && notice(`${decision.stated_in.file} states this decision, and is not changed.`, "plain");
  return {
    key: `decision ${decision.id}`,
    title: "Edit decision",
    submit: "Save",
    initial: initialOf(decision),
    fields,
    intro,
    save,
    canUndo: true,
  };
}

export const openEditDecision = dialogForm("edit decision", defineEdit);

/** The fields of a form that opens within a row of the inbox. */
export const FIELDS_IN_PLACE = [TITLE, { ...WHY, rows: 2 }, [ENFORCEMENT, PATHS]];

/** Define the form that edits a captured proposal. */
export function defineEditProposal({ id, draft, kind, checks }) {
  async function save(values, change) {
    await change("EditProposal", { id, content: contentOf(values, draft) });
    return "Saved. It still waits for your answer.";
  }
  const fields = kind === "decision" ? FIELDS_IN_PLACE : FIELDS_IN_PLACE.slice(0, 2);
  const intro =
    checks.length > 0 && notice("Its check was drawn from its title, and is dropped if you reword that.", "plain");
  return { key: `proposal ${id}`, submit: "Save", initial: initialOf(draft), fields, intro, save };
}
