"""MADR 4 files. What MADR has no place for goes under `axiom` in the front matter."""

import posixpath
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec
import yaml

from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_client.protocol.decisions import Decision
from axiom_client.protocol.exchange import RATIONALE_BEGINS, RATIONALE_ENDS, Bundle
from axiom_client.text import slug

_MADR_STATUSES = {"active": "accepted", "retired": "deprecated"}
_FIELDS_THAT_MADR_HAS = ("title", "status", "rationale", "alternatives", "author")
_ADR_NAME = re.compile(r"(?:adr[-_]?)?[0-9]{1,14}(?:[-_][\w.-]{0,200})?\.md", re.IGNORECASE)
# Some ADRs are named by their day, such as 20200926, which is no number to count on from.
_FIRST_DATE = 19700101
# YAML writes a line break inside a value as an empty line.
_EXPORTED_ID = re.compile(r"^axiom:\n(?:  .*\n|\n)*?  id: (.*)", re.MULTILINE)


def render_files(bundle: Bundle) -> dict[str, str]:
    """Return the text of a numbered file for each decision, by file name."""
    names = _file_names(bundle.decisions)
    successors = _find_successors(bundle)
    attachments = _attachments_by_id(bundle)
    files = {}
    for decision in bundle.decisions:
        successor_name = names.get(successors.get(decision.id, ""))
        successor_number = _number_in(successor_name) if successor_name else None
        front_matter = _front_matter(decision, successor_number, attachments.get(decision.id, {}))
        files[names[decision.id]] = f"---\n{front_matter}---\n\n{_body(decision)}\n"
    return files


def _file_names(decisions: list[Decision]) -> dict[str, str]:
    """Name each decision's file, by its id. An imported ADR keeps its name, so that the links between ADRs still work."""
    ids_by_name: dict[str, str] = {}
    for decision in decisions:
        name = posixpath.basename(decision.origin)
        if _ADR_NAME.fullmatch(name):
            ids_by_name.setdefault(name, decision.id)
    names = {decision_id: name for name, decision_id in ids_by_name.items()}
    numbers = [number for number in map(_number_in, ids_by_name) if number < _FIRST_DATE]
    others = [decision for decision in decisions if decision.id not in names]
    for number, decision in enumerate(others, start=max(numbers, default=0) + 1):
        names[decision.id] = f"{number:04}-{slug(decision.title) or decision.id}.md"
    return names


def _number_in(name: str) -> int:
    return int(re.findall("[0-9]+", name)[0])


def write_folder(bundle: Bundle, folder: Path) -> None:
    """Write the files in place of an earlier export of the same decisions, and touch nothing else.

    Raises AxiomError, before anything is written, if a file that is not from an export has one of their names.
    """
    files = render_files(bundle)
    exported_ids = {_exported_id(text) for text in files.values()} - {None}
    outdated_paths = []
    for path in folder.glob("*.md"):
        decision_id = _exported_id(_text_of(path))
        if path.name in files and not decision_id:
            raise AxiomError(
                f"Nothing was written, because {path} is not from an earlier export. Choose another folder."
            )
        if path.name not in files and decision_id in exported_ids:
            outdated_paths.append(path)
    for name, text in files.items():
        write_atomically(folder / name, text.encode())
    for path in outdated_paths:
        path.unlink()


def _text_of(path: Path) -> str:
    """Return a file's text, or nothing for a dead link, a folder or a file that cannot be read."""
    try:
        return path.read_text("utf-8-sig", "replace")
    except OSError:
        return ""


def _exported_id(text: str) -> str | None:
    """Return the id of the decision in an exported file, or None for any other file."""
    match = _EXPORTED_ID.search(text)
    if match and RATIONALE_BEGINS in text:
        return match[1]
    return None


def _find_successors(bundle: Bundle) -> dict[str, str]:
    """Map the id of each decision that was superseded, or lost a conflict, to the id of its replacement."""
    successors = {}
    for decision in bundle.decisions:
        if decision.status not in ("proposed", "rejected"):
            for old_id in decision.supersedes:
                successors[old_id] = decision.id
    decision_ids = {decision.id for decision in bundle.decisions}
    for ruling in bundle.rulings:
        winner = ruling["winner"]
        if winner not in decision_ids:
            continue
        for side in (ruling["a"], ruling["b"]):
            if side != winner:
                successors[side] = winner
    return successors


def _attachments_by_id(bundle: Bundle) -> dict[str, dict[str, list[Any]]]:
    """Return the checks, waivers, rulings and open conflicts as front matter. A conflict goes with its side `a`."""
    fields: dict[str, dict[str, list[Any]]] = defaultdict(dict)
    for ruling in bundle.rulings:
        rulings = fields[ruling["a"]].setdefault("rulings", [])
        rulings.append(_without_empty_values(ruling))
    for conflict in bundle.open_conflicts:
        open_conflicts = fields[conflict.a].setdefault("open_conflicts", [])
        open_conflicts.append(msgspec.to_builtins(conflict))
    for check in bundle.checks:
        fields[check.decision].setdefault("checks", []).append(msgspec.to_builtins(check))
    for waiver in bundle.waivers:
        fields[waiver["decision"]].setdefault("waivers", []).append(_without_empty_values(waiver))
    return fields


def _front_matter(decision: Decision, successor_number: int | None, attachments: dict[str, list[Any]]) -> str:
    status = _MADR_STATUSES.get(decision.status, decision.status)
    if status == "superseded" and successor_number:
        status = f"superseded by ADR-{successor_number:04}"
    fields = {
        "status": status,
        "date": decision.created[:10],
        "decision-makers": decision.author,
        "axiom": _fields_that_madr_lacks(decision) | attachments,
    }
    return yaml.dump(_without_empty_values(fields), Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True)


def _fields_that_madr_lacks(decision: Decision) -> dict[str, Any]:
    fields = msgspec.json.decode(msgspec.json.encode(decision))  # The round trip turns tuples into lists.
    for name in _FIELDS_THAT_MADR_HAS:
        del fields[name]
    del fields["ruled_exceptions"]  # The rulings carry them.
    # Not a test of truth, since a confidence of 0 must stay.
    return {name: value for name, value in fields.items() if value not in ("", None, [], {})}


def _without_empty_values(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}


def _body(decision: Decision) -> str:
    paragraphs = [f"# {decision.title}", "## Context and Problem Statement", RATIONALE_BEGINS]
    if decision.rationale:
        paragraphs.append(decision.rationale)
    paragraphs.append(RATIONALE_ENDS)
    paragraphs += ["## Considered Options", _bullet_list((decision.title, *decision.alternatives))]
    paragraphs += ["## Decision Outcome", f'Chosen option: "{decision.title}".']
    if decision.constraints:
        paragraphs += ["### Consequences", _bullet_list(decision.constraints)]
    return "\n\n".join(paragraphs)


def _bullet_list(items: tuple[str, ...]) -> str:
    return "\n".join(f"* {item}" for item in items)
