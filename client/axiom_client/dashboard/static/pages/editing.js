// Creating a decision, editing one, and changing its status.

import { ask, link } from "../api.js";
import { h } from "../dom.js";
import { act, field, form, select, toast } from "../parts.js";

export const TYPES = ["technical", "architectural", "product", "constraint"];
export const ENFORCEMENTS = ["advisory", "required", "informational"];
const BLANK = { title: "", rationale: "", alternatives: [], constraints: [], paths: [], forbids: {}, type: "technical", enforcement: "advisory" };

export const restore = (id) => act("Restore", { id }, "It is in force again.");

export function decide({ id, status: before }, status) {
  const said = { active: "Approved.", rejected: "Rejected. It leaves every briefing.", retired: "Retired. It leaves every briefing." };
  return act("Decide", { id, status }, said[status], before === "active" && status !== "active" && (() => restore(id)));
}

const lines = (text) => text.split("\n").filter((line) => line.trim());
const area = (name, text, rows = 2) => h("textarea", { name, rows }, text);

export function editDecision(existing) {
  const old = existing ?? BLANK;
  const save = async (typed) => {
    const content = {
      title: typed.title,
      rationale: typed.rationale,
      alternatives: lines(typed.alternatives),
      constraints: lines(typed.constraints),
      paths: lines(typed.paths),
      type: typed.type,
      enforcement: typed.enforcement,
      confidence: typed.confidence === "" ? null : Number(typed.confidence),
      forbids: { ...old.forbids, packages: lines(typed.packages), commands: lines(typed.commands) },
    };
    const [saved] = existing ? [await ask("EditDecision", { id: old.id, revision: old.revision, content })] : await ask("AddDecisions", { drafts: [content] });
    toast(`Saved in ${saved.file}. Commit it.`);
    location.hash = link("decisions", saved.id);
  };
  form(existing ? "Edit decision" : "New decision", "Save", save,
    field("Title", h("input", { name: "title", value: old.title, required: true, placeholder: "Validate with Zod" })),
    field("Why", area("rationale", old.rationale, 4)),
    h(".fields",
      field("Type", select("Type", TYPES, old.type, { name: "type" })),
      field("Enforcement", select("Enforcement", ENFORCEMENTS, old.enforcement, { name: "enforcement" })),
      field("Confidence", h("input", { name: "confidence", type: "number", min: 0, max: 1, step: "any", value: old.confidence, placeholder: "0 to 1" }))),
    h(".fields",
      field("Rejected alternatives", area("alternatives", old.alternatives.join("\n")), "One a line, as “name: why not”"),
      field("Must hold", area("constraints", old.constraints.join("\n")), "One a line")),
    h(".fields",
      field("Applies to", area("paths", old.paths.join("\n")), "Globs; none means everywhere"),
      field("Forbidden packages", area("packages", (old.forbids.packages ?? []).join("\n"))),
      field("Forbidden commands", area("commands", (old.forbids.commands ?? []).join("\n")))));
}
