"""Axiom's own exports, and lists of decisions in JSON."""

import re
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from axiom_client.errors import UsageError
from axiom_client.nested import lower_keys
from axiom_client.protocol import loose
from axiom_client.protocol.decisions import Decision
from axiom_client.protocol.exchange import RATIONALE_BEGINS, RATIONALE_ENDS, ExportedCheck, OpenFinding
from axiom_client.protocol.memories import Memory
from axiom_client.text import one_line, slug
from axiom_daemon.enforcement.policy import Policy
from axiom_daemon.imports.adr.status import read_status
from axiom_daemon.imports.batch import ImportBatch, ImportedConflict, Position, SoulText, id_for
from axiom_daemon.records import review as review_file
from axiom_daemon.records import ruling as ruling_file
from axiom_daemon.records import waiver as waiver_file
from axiom_daemon.records.memory import SOUL_NAMES
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.records.waiver import Waiver

_EXPORT_FORMAT = 1
_PLAIN_NAME = re.compile(r"\w[\w.-]{0,99}")
# A listing of decisions shows these, but they are worked out and not stored.
_DERIVED_FIELDS = (
    "revision",
    "file",
    "checked",
    "stale",
    "held_by",
    "from_pack",
    "personal",
    "gives_way_to",
    "checks",
    "waivers",
)
_OPTIONS = "## Considered Options"
_CONSEQUENCES = "### Consequences"
_EXPORTED_HEADINGS = ("## Context and Problem Statement", _OPTIONS, "## Decision Outcome", _CONSEQUENCES)
_BARE_OUTCOME = re.compile(r'Chosen option: ".*"\.')
# A formatter may change the bullet. MADR's "Good, because…" is a remark, and no option or constraint.
_ITEM = re.compile(r"[-*+] +(?!(?:Good|Bad|Neutral), because)(.*)")


class _Parts(NamedTuple):
    options: list[str]
    constraints: list[str]
    added: str


def read_madr(batch: ImportBatch, path: str, front_matter: dict[str, Any], body: str) -> None:
    """Read a MADR file that Axiom exported.

    The title, status, rationale, options and consequences come from the document, where they may have been edited. Any
    text added to it joins the rationale. The other fields are under `axiom` in the front matter.
    """
    before_rationale, _, from_rationale = body.partition(RATIONALE_BEGINS)
    rationale, _, after_rationale = from_rationale.rpartition(RATIONALE_ENDS)
    title = re.search(r"(?m)^# +(.*)", before_rationale)
    axiom_fields = lower_keys(front_matter["axiom"])
    if not (title and from_rationale and axiom_fields):
        message = f"this export has lost its title, its `axiom` fields or its `{RATIONALE_BEGINS}` marks."
        batch.fail(Position(path, 1), message)
        return
    opening = _divide(before_rationale[title.end() :])
    closing = _divide(after_rationale)
    written_status = str(front_matter.get("status") or "accepted")
    fields = {name: value for name, value in axiom_fields.items() if name not in ("rulings", "open_conflicts")}
    fields.update(
        title=title[1],
        status=read_status([written_status]) or "proposed",
        rationale="\n\n".join(part for part in (opening.added, rationale.strip("\n"), closing.added) if part),
        alternatives=closing.options[1:],  # The first option is the chosen one.
        constraints=closing.constraints or axiom_fields.get("constraints"),
        author=front_matter.get("decision-makers"),
    )
    position = Position(path, before_rationale.count("\n", 0, title.start()) + 1)
    _add_decision(batch, fields, position)
    _add_conflicts(batch, axiom_fields, position)
    _add_checks(batch, axiom_fields, position)


def _divide(text: str) -> _Parts:
    """Sort the lines outside an exported rationale into those that the export wrote and those that a person added."""
    lists: dict[str, list[str]] = {_OPTIONS: [], _CONSEQUENCES: []}
    added = []
    heading = ""
    for line in text.split("\n"):
        if line.startswith("#"):
            heading = line.strip()
        item = _ITEM.match(line)
        if item and heading in lists:
            lists[heading].append(item[1])
        elif line.strip() not in _EXPORTED_HEADINGS and not _BARE_OUTCOME.fullmatch(line.strip()):
            added.append(line)
    return _Parts(lists[_OPTIONS], lists[_CONSEQUENCES], "\n".join(added).strip())


def read_lines(batch: ImportBatch, path: str) -> None:
    """Read a file that has one decision on each line, in JSON."""
    for fields, position in batch.read_json_lines(path):
        _add_decision(batch, fields, position)


def read_json(batch: ImportBatch, path: str) -> None:
    """Read a JSON export, or a JSON list of decisions."""
    failures_before = len(batch.unreadable)
    content = batch.read_json(path)
    if len(batch.unreadable) > failures_before:
        return
    if isinstance(content, list):
        content = {"axiom_export": _EXPORT_FORMAT, "decisions": content}
    export = lower_keys(content)
    position = Position(path)
    if "axiom_export" not in export:
        batch.fail(position, "this is neither an export nor a list of decisions.")
        return
    if export["axiom_export"] != _EXPORT_FORMAT:
        batch.fail(position, "a newer Axiom wrote this. Upgrade.")
        return
    try:
        _add_export(batch, export, position)
    except (UsageError, Unreadable, ValueError) as error:
        batch.fail(position, f"the rest of it could not be read: {error}")


def _add_export(batch: ImportBatch, export: dict[str, Any], position: Position) -> None:
    for fields in msgspec.convert(export.get("decisions", []), list[Any]):
        _add_decision(batch, lower_keys(fields), position)
    _add_conflicts(batch, export, position)
    _add_checks(batch, export, position)
    for fields in msgspec.convert(export.get("reviews", []), list[dict[str, Any]]):
        _add_review(batch, fields, position)
    for fields in msgspec.convert(export.get("memories", []), list[dict[str, Any]]):
        batch.add_memory(loose.convert(fields, Memory), position)
    for memory_id, pack_name in msgspec.convert(export.get("pack_memories", {}), dict[str, str]).items():
        _note_pack(batch, "memory", memory_id, pack_name)
    soul = msgspec.convert(export.get("soul", {}), dict[str, str])
    for name in SOUL_NAMES:
        if name in soul:
            batch.soul.append(SoulText(name, soul[name], position, is_whole_file=True))
    rules_text = msgspec.convert(export.get("rules", ""), str)
    _add_policy(batch, Policy(rules_text), position)


def _add_decision(batch: ImportBatch, exported: dict[str, Any], position: Position) -> None:
    fields = {name: value for name, value in exported.items() if name not in _DERIVED_FIELDS}
    title = str(fields.get("title"))
    if not fields.get("id"):
        fields["id"] = id_for(f"{batch.origin(position.path)} {title}")
    _note_pack(batch, "decision", str(fields["id"]), exported.get("from_pack"))
    fields["created"] = batch.read_date(fields.get("created"), position)
    try:
        batch.add_decision(loose.convert(fields, Decision), position)
    except UsageError as error:
        batch.fail(position, f"“{title[:60]}”: {error}")


def _note_pack(batch: ImportBatch, kind: str, record_id: str, pack_name: object) -> None:
    if pack_name:
        batch.packs[kind, record_id] = one_line(str(pack_name), 70)


def _add_conflicts(batch: ImportBatch, fields: dict[str, Any], position: Position) -> None:
    try:
        for ruling_fields in msgspec.convert(fields.get("rulings") or [], list[dict[str, Any]]):
            ruling = ruling_file.from_fields(ruling_fields)
            _note_pack(batch, "ruling", ruling.id, ruling_fields.get("from_pack"))
            batch.rulings.append((ruling, position))
        for finding in msgspec.convert(fields.get("open_conflicts") or [], list[OpenFinding]):
            batch.conflicts.append((ImportedConflict(finding.a, finding.b, finding.reason), position))
    except (UsageError, msgspec.ValidationError) as error:
        batch.fail(position, f"in its rulings or conflicts: {error}")


def _add_checks(batch: ImportBatch, fields: dict[str, Any], position: Position) -> None:
    try:
        for check in msgspec.convert(fields.get("checks") or [], list[ExportedCheck]):
            if check.from_pack:  # It is never written.
                _note_pack(batch, "check", check.id, check.from_pack)
                batch.checks.append((check, position))
                continue
            # The id becomes a file's name.
            safe_id = check.id if _PLAIN_NAME.fullmatch(check.id) else slug(check.id) or id_for(check.id)
            batch.checks.append((replace(check, id=safe_id), position))
        for waiver_fields in msgspec.convert(fields.get("waivers") or [], list[dict[str, Any]]):
            batch.waivers.append((waiver_file.tidy(loose.convert(waiver_fields, Waiver)), position))
    except (UsageError, msgspec.ValidationError) as error:
        batch.fail(position, f"in its checks or waivers: {error}")


def _add_review(batch: ImportBatch, fields: dict[str, Any], position: Position) -> None:
    try:
        batch.reviews.append((review_file.from_fields(fields), position))
    except UsageError as error:
        batch.fail(position, f"in its reviews: {error}")


def _add_policy(batch: ImportBatch, policy: Policy, position: Position) -> None:
    for entry in policy.entries:
        batch.rules.append((entry, position))
    for branch in policy.file.protected_branches:
        batch.rule_settings.append(("protected_branches", branch, position))
    for recipe in policy.file.recipes:
        batch.rule_settings.append(("recipes", recipe, position))
    if policy.file.strict_context:
        batch.rule_settings.append(("strict_context", True, position))
