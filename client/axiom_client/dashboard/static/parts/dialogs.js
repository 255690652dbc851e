// Dialogs, and the forms in them.

import { app, expireAnswers } from "../api.js";
import { h } from "../dom.js";
import { button } from "./controls.js";

/** Open a modal dialog and return it. It leaves the document when it closes. */
export function openDialog(label, className, ...content) {
  const dialog = h("dialog", { class: className, "aria-label": label, onclose: () => dialog.remove() }, ...content);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** Put a label above a form's control, and an optional hint below it. */
export function field(label, control, hint) {
  return h("label.field", h("span", label), control, hint && h("small", hint));
}

/** Open a form that passes its values to `save`. If `save` throws, the form stays open and shows the error. */
export function openForm(title, submitLabel, save, ...content) {
  const problem = h("p.notice.bad", { hidden: true, role: "alert" });
  let isSaving = false;

  async function onsubmit(event) {
    event.preventDefault();
    if (isSaving) {
      return;
    }
    isSaving = true;
    try {
      await save(Object.fromEntries(new FormData(event.target)));
      dialog.close();
      expireAnswers();
      app.refresh();
    } catch (error) {
      problem.hidden = false;
      problem.textContent = error.message;
      isSaving = false;
    }
  }

  const cancel = button("Cancel", () => dialog.close());
  const submit = h("button.primary", { type: "submit" }, submitLabel);
  const form = h("form", { onsubmit }, h("h2", title), ...content, problem, h(".actions", cancel, submit));
  const dialog = openDialog(title, "form", form);
}
