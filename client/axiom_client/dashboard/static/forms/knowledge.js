// The forms that write a memory, and the soul.

import { savedIn } from "../actions.js";
import { h } from "../dom.js";
import { dialogForm } from "../parts/dialogs.js";
import { Refusal } from "../parts/form.js";
import { link, navigate } from "../route.js";
import { OWNER } from "./decisions.js";

export const MEMORY_KINDS = ["pattern", "feedback", "procedure", "reference"];
export const TIERS = [
  ["topic", "When the topic comes up"],
  ["core", "In every briefing"],
  ["search", "Only when searched for"],
];
const BLANK = { kind: "pattern", title: "", body: "", tags: [], paths: [], url: "", reference_type: "", tier: "topic" };

function fieldsWith(extra) {
  return [
    { name: "title", label: "Title" },
    { name: "body", label: "Text", kind: "markdown", rows: 6 },
    [
      { name: "kind", label: "Kind", options: MEMORY_KINDS },
      { name: "tier", label: "Agents are told", options: TIERS },
      extra,
    ],
    [
      { name: "tags", label: "Tags", kind: "lines", hint: "One a line" },
      { name: "paths", label: "About the files", kind: "lines", hint: "One glob a line" },
    ],
    { name: "url", label: "Link" },
  ];
}

function noteOf(memory) {
  return Object.fromEntries(Object.keys(BLANK).map((name) => [name, memory[name]]));
}

export const openNewMemory = dialogForm("new memory", () => ({
  key: "new memory",
  title: "New memory",
  submit: "Save",
  initial: { ...BLANK, owner: "project" },
  fields: fieldsWith(OWNER),
  canUndo: true,
  async save(values, change) {
    const added = await change("AddMemory", { note: noteOf({ ...BLANK, ...values }), private: values.owner === "me" });
    if (!added.new) {
      const same = h("a", { href: link("memories", added.id) }, "the same memory");
      throw new Refusal(h("p", "Nothing was added: ", same, ` is here already, and is ${added.status}.`));
    }
    navigate(link("memories", added.id));
    return savedIn(added.file, added.private);
  },
}));

/** Define the form that edits a memory. */
export function defineEditMemory(memory, fields = fieldsWith(null)) {
  async function save(values, change) {
    const saved = await change("EditMemory", {
      id: memory.id,
      seen: noteOf(memory),
      note: noteOf({ ...memory, ...values }),
    });
    return savedIn(saved.file, saved.private);
  }
  return {
    key: `memory ${memory.id}`,
    title: "Edit memory",
    submit: "Save",
    initial: memory,
    fields,
    save,
    canUndo: true,
  };
}

export const MEMORY_FIELDS_IN_PLACE = fieldsWith(null).slice(0, 2);
export const openEditMemory = dialogForm("edit memory", defineEditMemory);

export const openSoul = dialogForm("soul", ({ filename, title, text }) => ({
  key: `soul ${filename}`,
  title: `Edit the ${title.toLowerCase()}`,
  submit: "Save",
  initial: { text },
  fields: [
    { name: "text", label: "Text", kind: "markdown", rows: 16, hint: "Agents are briefed from it, so keep it short." },
  ],
  canUndo: true,
  async save(values, change) {
    await change("WriteSoul", { filename, seen: text, text: values.text });
    return savedIn(`.axiom/soul/${filename}`);
  },
}));
