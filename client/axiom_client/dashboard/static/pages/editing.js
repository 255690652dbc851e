// Creating a decision, editing one, and changing its status.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { select } from "../parts/controls.js";
import { field, openForm } from "../parts/dialogs.js";
import { sendChange, toast } from "../parts/toasts.js";
import { link, navigate } from "../route.js";
import { linesOf } from "../text.js";

export const TYPES = ["technical", "architectural", "product", "constraint"];
export const ENFORCEMENTS = ["advisory", "required", "informational"];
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
const STATUS_MESSAGES = {
  active: "Approved.",
  rejected: "Rejected. It leaves every briefing.",
  retired: "Retired. It leaves every briefing.",
};

/** Put a decision back in force. */
export function restore(id) {
  return sendChange("Restore", { id }, "It is in force again.");
}

/** Approve, reject or retire a decision. A change that takes it out of force can be undone. */
export function changeStatus(decision, status) {
  const leavesForce = decision.status === "active" && status !== "active";
  const undo = leavesForce ? () => restore(decision.id) : null;
  return sendChange("Decide", { id: decision.id, status }, STATUS_MESSAGES[status], undo);
}

/** Turn the form's values into a decision's content, keeping the parts of `forbids` that the form does not show. */
function contentOf(values, forbids) {
  return {
    title: values.title,
    rationale: values.rationale,
    alternatives: linesOf(values.alternatives),
    constraints: linesOf(values.constraints),
    paths: linesOf(values.paths),
    type: values.type,
    enforcement: values.enforcement,
    confidence: values.confidence === "" ? null : Number(values.confidence),
    forbids: { ...forbids, packages: linesOf(values.packages), commands: linesOf(values.commands) },
  };
}

function showSaved(decision) {
  toast(`Saved in ${decision.file}. Commit it.`);
  navigate(link("decisions", decision.id));
}

async function saveNew(values) {
  const [saved] = await ask("AddDecisions", { drafts: [contentOf(values, {})] });
  showSaved(saved);
}

async function saveEdit({ id, revision, forbids }, values) {
  const saved = await ask("EditDecision", { id, revision, content: contentOf(values, forbids) });
  showSaved(saved);
}

/** Build a text box that holds a list, one item a line. */
export function linesField(label, name, lines, hint) {
  return field(label, h("textarea", { name, rows: 2 }, lines.join("\n")), hint);
}

function confidenceInput(value) {
  return h("input", { name: "confidence", type: "number", min: 0, max: 1, step: "any", value, placeholder: "0 to 1" });
}

function formFields(decision) {
  const example = "Validate with Zod";
  return [
    field("Title", h("input", { name: "title", value: decision.title, required: true, placeholder: example })),
    field("Why", h("textarea", { name: "rationale", rows: 4 }, decision.rationale)),
    h(
      ".fields",
      field("Type", select("Type", TYPES, decision.type, { name: "type" })),
      field("Enforcement", select("Enforcement", ENFORCEMENTS, decision.enforcement, { name: "enforcement" })),
      field("Confidence", confidenceInput(decision.confidence)),
    ),
    h(
      ".fields",
      linesField("Rejected alternatives", "alternatives", decision.alternatives, "One a line, as “name: why not”"),
      linesField("Must hold", "constraints", decision.constraints, "One a line"),
    ),
    h(
      ".fields",
      linesField("Applies to", "paths", decision.paths, "Globs; none means everywhere"),
      linesField("Forbidden packages", "packages", decision.forbids.packages ?? []),
      linesField("Forbidden commands", "commands", decision.forbids.commands ?? []),
    ),
  ];
}

/** Open the form that edits a decision or, given none, creates a decision. */
export function editDecision(decision) {
  if (decision) {
    openForm("Edit decision", "Save", (values) => saveEdit(decision, values), formFields(decision));
  } else {
    openForm("New decision", "Save", saveNew, formFields(BLANK));
  }
}
