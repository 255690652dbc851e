// The rulings under which both decisions hold: an exception, and an amendment.

import { ask } from "../api.js";
import { h } from "../dom.js";
import { field, openForm } from "../parts/dialogs.js";
import { toast } from "../parts/toasts.js";
import { linesOf } from "../text.js";
import { linesField } from "./editing.js";

function noteField(note) {
  return field("Why this ruling", h("input", { name: "note", value: note }));
}

/** Open the form that makes one side an exception to the other. */
export function askForException(conflict, decision, note = "") {
  async function save(values) {
    const rewording = { paths: linesOf(values.paths) };
    await ask("Resolve", { id: conflict.id, outcome: "exception", keep: decision.id, note: values.note, rewording });
    toast("Both are in force. The other decision does not apply in those paths.");
  }
  openForm(
    "Make an exception",
    "Make the exception",
    save,
    h("p", { dir: "auto" }, `“${decision.title}” will apply in these paths, and the other decision will not.`),
    linesField("Paths", "paths", decision.paths, "Globs, one a line"),
    noteField(note),
  );
}

/** Return the parts that the person has changed, so that an edit made meanwhile to any other part is kept. */
function changedParts(decision, values) {
  const parts = {
    title: values.title,
    rationale: values.rationale,
    alternatives: linesOf(values.alternatives),
    constraints: linesOf(values.constraints),
    paths: linesOf(values.paths),
  };
  const changed = Object.entries(parts).filter(([name, now]) => JSON.stringify(now) !== JSON.stringify(decision[name]));
  return Object.fromEntries(changed);
}

/** Open the form that rewords one side so that both hold. */
export function askForAmendment(conflict, decision, note = "") {
  async function save(values) {
    const rewording = changedParts(decision, values);
    const request = { id: conflict.id, outcome: "amend", keep: decision.id, note: values.note, rewording };
    const settled = await ask("Resolve", request);
    if (settled.state === "open") {
      toast(`It is amended, but the two still clash. ${settled.reason}`, { tone: "bad" });
    } else {
      toast("It is amended, and the rules find no clash between the two.");
    }
  }
  openForm(
    "Amend so that both hold",
    "Save the amendment",
    save,
    field("Title", h("input", { name: "title", value: decision.title, required: true })),
    field("Rationale", h("textarea", { name: "rationale", rows: 3 }, decision.rationale)),
    h(
      ".fields",
      linesField("Applies to", "paths", decision.paths, "Globs; none means everywhere"),
      linesField("Rejected alternatives", "alternatives", decision.alternatives),
      linesField("Must hold", "constraints", decision.constraints),
    ),
    noteField(note),
  );
}
