// The one form. It keeps what is typed through a reload, leaves the checking to the daemon, and says what happened.
//
// A form's definition has:
//   key      which draft is its own
//   initial  each field's first value, by name
//   fields   `{name, label, kind, hint, options, rows}` each, or a list of those for one line
//   submit   its button's label
//   save     `(values, change)`, which sends the change and returns what to tell the person
// It may have `canUndo`, `intro` and `outro` (content around the fields), `names` (a Map that names the ids in an
// error), and `trial`: `{label, run(values)}`, a second button whose result is shown and changes nothing.

import { isRunning, newKey, perform } from "../actions.js";
import { h } from "../dom.js";
import { app, keep, recall } from "../state.js";
import { withNames } from "../text.js";
import { button, optionsOf } from "./controls.js";
import { line, notice, prose } from "./display.js";
import { markdown } from "./markdown.js";

// By a form's key, what its last try came to.
const outcomes = new Map();

export function forgetOutcomes() {
  outcomes.clear();
}

/** An error that a form shows as more than a line of text. */
export class Refusal extends Error {
  constructor(content) {
    super("Nothing was saved.");
    this.content = content;
  }
}

function asTyped(field, value) {
  return field.kind === "lines" ? value.join("\n") : (value ?? "");
}

function fromTyped(field, text) {
  return field.kind === "lines" ? text.split("\n").filter((item) => item.trim()) : text;
}

/** Say whether two plain values are equal. */
function isSame(one, other) {
  return JSON.stringify(one) === JSON.stringify(other);
}

/** Return the values that differ from a record's. Sending only those keeps an edit made meanwhile to any other. */
export function changedFrom(record, values) {
  return Object.fromEntries(Object.entries(values).filter(([name, now]) => !isSame(now, record[name])));
}

export class Form {
  constructor(definition, onClose = null) {
    this.definition = definition;
    this.onClose = onClose;
    this.key = `draft ${app.checkout?.id} ${definition.key}`;
    this.fields = definition.fields.flat().filter(Boolean);
  }

  /** Only the fields that have been changed, each with its text and what it began as. Each edit gets a new `action`. */
  get draft() {
    return recall(this.key) ?? { action: newKey(), changed: {} };
  }

  get hasDraft() {
    return Object.keys(this.draft.changed).length > 0;
  }

  get values() {
    return Object.fromEntries(this.fields.map((field) => [field.name, fromTyped(field, this.textOf(field))]));
  }

  initialOf(field) {
    return asTyped(field, this.definition.initial[field.name]);
  }

  textOf(field) {
    return this.draft.changed[field.name]?.text ?? this.initialOf(field);
  }

  type(field, text) {
    const { changed } = this.draft;
    if (isSame(text, this.initialOf(field))) {
      delete changed[field.name];
    } else {
      changed[field.name] = { text, began: changed[field.name]?.began ?? this.initialOf(field) };
    }
    keep(this.key, { action: newKey(), changed });
    app.redraw();
  }

  discard() {
    keep(this.key, null);
    outcomes.delete(this.key);
    app.redraw();
  }

  showError(error) {
    const text = withNames(error.message, this.definition.names ?? new Map());
    outcomes.set(this.key, notice(error.content ?? text, "bad"));
  }

  /** Save the values. `choice` goes to the definition's `save`, for a form that has several buttons. */
  submit(choice) {
    const { action } = this.draft;
    const run = async (change) => {
      const message = await this.definition.save(this.values, change, choice);
      const hasTypedMore = this.hasDraft && this.draft.action !== action;
      outcomes.delete(this.key);
      if (!hasTypedMore || this.onClose) {
        this.discard();
      }
      this.onClose?.();
      return message;
    };
    const onError = (error) => this.showError(error);
    return perform(this.key, run, { key: action, canUndo: this.definition.canUndo, onError });
  }

  async tryOut() {
    outcomes.set(this.key, notice("Trying it…", "plain"));
    app.redraw();
    try {
      outcomes.set(this.key, await this.definition.trial.run(this.values));
    } catch (error) {
      this.showError(error);
    }
    app.redraw();
  }

  control(field, id) {
    const value = this.textOf(field);
    const oninput = ({ target }) => this.type(field, target.value);
    const common = { id, name: field.name, "aria-describedby": field.hint && `${id}-hint` };
    if (field.kind === "many") {
      const onchange = ({ target }) =>
        this.type(
          field,
          [...target.selectedOptions].map((option) => option.value),
        );
      const options = optionsOf(field.options, (each) => value.includes(each));
      return h("select", { ...common, multiple: true, onchange }, options);
    }
    if (field.options) {
      return h(
        "select",
        { ...common, onchange: oninput },
        optionsOf(field.options, (each) => each === value),
      );
    }
    if (["lines", "markdown", "code", "text"].includes(field.kind)) {
      const spellcheck = field.kind === "markdown" || field.kind === "text";
      return h("textarea", { ...common, class: field.kind, rows: field.rows ?? 2, spellcheck, value, oninput });
    }
    return h("input", {
      ...common,
      type: field.kind === "date" ? "date" : "text",
      value,
      oninput,
      autocomplete: "off",
    });
  }

  drawField(field) {
    const id = `${this.definition.key} ${field.name}`.replaceAll(" ", "-");
    const changed = this.draft.changed[field.name];
    const hasMovedOn = changed && !isSame(changed.began, this.initialOf(field));
    const text = this.textOf(field);
    return h(
      ".field",
      { key: field.name },
      h("label", { for: id }, field.label),
      this.control(field, id),
      field.hint && h("small", { id: `${id}-hint` }, line(field.hint)),
      hasMovedOn && notice(["This has changed since you began. Saving replaces:", prose(this.initialOf(field))]),
      field.kind === "markdown" && text && h("details.preview", h("summary", "Preview"), markdown(text)),
    );
  }

  drawFields() {
    const draw = (field) => field && this.drawField(field);
    return this.definition.fields.map((entry) => (Array.isArray(entry) ? h(".fields", entry.map(draw)) : draw(entry)));
  }

  drawOutcome() {
    return h("div", { role: "alert", class: "outcome" }, outcomes.get(this.key));
  }

  drawButtons() {
    const { submit, trial } = this.definition;
    return h(
      ".actions.end",
      this.hasDraft && button("Discard draft", () => this.discard(), { style: "ghost first" }),
      this.onClose && button(this.hasDraft ? "Close" : "Cancel", this.onClose),
      trial && button(trial.label, () => this.tryOut()),
      h("button.primary", { key: "submit", type: "submit", "aria-busy": isRunning(this.key) }, submit),
    );
  }

  draw() {
    const onsubmit = (event) => {
      event.preventDefault();
      this.submit();
    };
    const onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
        onsubmit(event);
      } else if (event.key === "Escape") {
        this.onClose?.();
      }
    };
    const { intro, outro } = this.definition;
    const attributes = { key: this.key, onsubmit, onkeydown, novalidate: true };
    return h("form", attributes, intro, this.drawFields(), outro, this.drawOutcome(), this.drawButtons());
  }
}
