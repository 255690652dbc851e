// The rulings under which both decisions hold: an exception, and an amendment.

import { h } from "../dom.js";
import { namesIn, rule, rulingMessage } from "../parts/conflicts.js";
import { dialogForm } from "../parts/dialogs.js";
import { changedFrom, Form } from "../parts/form.js";
import { ALTERNATIVES, CONSTRAINTS, PATHS, TITLE, WHY } from "./decisions.js";

const NOTE = { name: "note", label: "Why this ruling", kind: "text" };

/** Return the form of a conflict's page. Each of its buttons submits it with a ruling. */
export function rulingForm(conflict) {
  async function save({ note }, change, rulingWith) {
    return rulingMessage(await rule(change, conflict, { note, ...rulingWith(note) }));
  }
  const fields = [{ ...NOTE, label: "Why?", hint: "It goes in the ruling’s file, for whoever asks later." }];
  return new Form({
    key: `ruling ${conflict.id}`,
    initial: { note: "" },
    fields,
    save,
    canUndo: true,
    names: namesIn(conflict),
  });
}

function defineRuling(outcome, { conflict, decision, note }, fields) {
  async function save({ note: finalNote, ...values }, change) {
    const rewording = changedFrom(decision, values);
    const seen = Object.fromEntries(Object.keys(rewording).map((name) => [name, decision[name]]));
    const ruling = { outcome, keep: decision.id, note: finalNote, rewording, words_seen: seen };
    const settled = await rule(change, conflict, ruling);
    rulingForm(conflict).discard();
    return rulingMessage(settled);
  }
  const key = `${outcome} ${conflict.id} ${decision.id}`;
  return {
    key,
    initial: { ...decision, note },
    fields: [...fields, NOTE],
    save,
    canUndo: true,
    names: namesIn(conflict),
  };
}

export const openException = dialogForm("exception", (subject) => ({
  ...defineRuling("exception", subject, [{ ...PATHS, label: "Paths", hint: "One glob a line" }]),
  title: "Make an exception",
  submit: "Make the exception",
  intro: h(
    "p",
    { dir: "auto" },
    `“${subject.decision.title}” will apply in these paths, and the other decision will not.`,
  ),
}));

export const openAmendment = dialogForm("amendment", (subject) => ({
  ...defineRuling("amend", subject, [TITLE, WHY, [PATHS, ALTERNATIVES, CONSTRAINTS]]),
  title: "Amend so that both hold",
  submit: "Save the amendment",
}));
