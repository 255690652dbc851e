"""Merging imported decisions and memories into a checkout, without duplicates and without undoing local changes.

A record's `imported` field holds a digest and the status of its source as last read. What has changed in the source
since then is taken; the rest stays as it is here, such as a status that a person set.
"""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec.structs import asdict, replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Content, Decision
from axiom_client.protocol.exchange import Change, ImportedRecord
from axiom_client.protocol.memories import Memory
from axiom_daemon.imports.batch import ImportBatch, Position, id_for
from axiom_daemon.projects import editing, revisions, sources
from axiom_daemon.projects.project import Checkout, Project
from axiom_daemon.projects.record import DecisionRecord, MemoryRecord
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import memory as memory_file
from axiom_daemon.records import pack
from axiom_daemon.records.ids import derived_id
from axiom_shims.location import Location

Record = TypeVar("Record", Decision, Memory)
# Most formats cannot say these, so a person adds them here afterwards.
_FIELDS_SET_HERE = ("paths", "enforcement", "forbids", "confidence", "tier", "distinct_from", "last_verified")
_TEXT_FIELDS = ("title", "rationale", "alternatives", "constraints", "type", "body", "tags")


class RecordWrite(NamedTuple):
    """What importing one record comes to: its line in the report, and the text to write by file name."""

    report_line: ImportedRecord
    files: dict[str, str]


def settle_links(batch: ImportBatch, location: Location, existing: dict[str, DecisionRecord]) -> None:
    """Give each of the batch's records the link that it should have here. Raises GitError.

    An export's links may lead to files that only another project has, and an older export has none.
    """
    links = {decision.stated_in for decision, _ in batch.decisions.values() if decision.stated_in}
    changes = sources.on_disk(location, {}).changes(links) if batch.makes_links else {}
    gone = {link for link, change in changes.items() if change.state == "removed"}
    for decision, position in list(batch.decisions.values()):
        link = decision.stated_in
        if link is None or link in gone:
            link = existing[decision.id].decision.stated_in if decision.id in existing else None
        batch.decisions[decision.id] = replace(decision, stated_in=link if batch.makes_links else None), position
    if not batch.makes_links:
        for found in batch.proposals.values():
            found[:] = [(replace(each, draft=replace(each.draft, stated_in=None)), place) for each, place in found]


def local_ids_for(batch: ImportBatch, existing: dict[str, DecisionRecord]) -> dict[str, str]:
    """Map imported ids to the ids under which the checkout already has the same decisions.

    Two decisions are the same if they have the same text, or come from an ADR that has since been moved.
    """
    id_by_revision = {}
    id_by_moved_source = {}
    id_by_adr_id = {}
    read_from_their_source = {decision.id for decision, _ in batch.decisions.values() if not decision.imported}
    for record in existing.values():
        if record.id in read_from_their_source:
            continue
        if record.id not in batch.decisions:
            id_by_revision[record.revision] = record.id
        if _has_lost_its_source(record.decision, batch.root):
            id_by_moved_source[_source_key(record.decision)] = record.id
        elif record.decision.imported:
            id_by_adr_id[id_for(record.decision.origin)] = record.id

    local_ids: dict[str, str] = {}
    taken = set()
    for decision, _ in batch.decisions.values():
        if decision.id in existing:
            continue
        revision = decision_file.revision_of(decision)
        local_id = id_by_adr_id.get(decision.id) or id_by_revision.get(revision)
        local_id = local_id or id_by_moved_source.get(_source_key(decision))
        if local_id and local_id not in taken:
            local_ids[decision.id] = local_id
            taken.add(local_id)
    return local_ids


def _has_lost_its_source(decision: Decision, root: str) -> bool:
    source_path = decision.origin.partition("#")[0]
    return bool(decision.imported) and not os.path.lexists(f"{root}/{source_path}")


def _source_key(decision: Decision) -> tuple[str, str, str]:
    """Return what stays the same when an ADR moves to another folder."""
    return os.path.basename(decision.origin), decision.title, decision.created


def decision_writes(batch: ImportBatch, project: Project, local_ids: dict[str, str]) -> Iterator[RecordWrite]:
    """Yield the write for each of the batch's decisions. `local_ids` comes from `local_ids_for`."""
    view = project.views[batch.root]
    checkout = project.checkouts[batch.root]
    matched_ids = set(local_ids.values())
    # Those out of force go first, so that an interrupted import never leaves in force what is about to be replaced.
    for decision, position in sorted(batch.decisions.values(), key=lambda pair: pair[0].status == "active"):
        if decision.id in matched_ids:  # An export's copy of a moved ADR, which is in the batch too.
            continue
        supersedes = tuple(local_ids.get(old_id, old_id) for old_id in decision.supersedes)
        new = replace(decision, id=local_ids.get(decision.id, decision.id), supersedes=supersedes)
        existing = view.decisions.get(new.id)
        if existing is None:
            yield _add(batch, position, new)
            continue
        if decision.id in local_ids and not existing.decision.imported:  # Recorded here in the same words.
            content = {field: getattr(new, field) for field in Content.__struct_fields__}
            new = replace(existing.decision, **content)
        yield _update(batch, position, project, checkout, existing.name, existing.decision, new)


def memory_writes(batch: ImportBatch, project: Project, root: str, *, private: bool) -> Iterator[RecordWrite]:
    """Yield the write for each of the batch's private memories, or for each of the others."""
    view = project.views[root]
    checkout = project.checkouts[root]
    for memory, position in batch.memories.values():
        is_private = memory.id in batch.private_ids
        if is_private != private:
            continue
        if existing := view.memories.get(memory.id):
            yield _update(batch, position, project, checkout, existing.name, existing.memory, memory)
        else:
            yield _add(batch, position, memory)


def _add(batch: ImportBatch, position: Position, new: Record) -> RecordWrite:
    marked = replace(new, imported=new.imported or _import_mark(new))
    try:
        files = _new_file(batch, marked)
    except AxiomError as error:
        batch.fail(position, str(error))
        files = {}
    return RecordWrite(_report_line(batch, position, marked, "added"), files)


def _new_file(batch: ImportBatch, record: Decision | Memory) -> dict[str, str]:
    if isinstance(record, Decision):
        text = decision_file.render(record, states_enforcement=not _may_inherit(batch, record))
        return {decision_file.file_name(record): text}
    return {memory_file.file_name(record): memory_file.render(record)}


def _may_inherit(batch: ImportBatch, decision: Decision) -> bool:
    """Say whether a successor is advisory only because its source, which has nothing required, cannot say otherwise."""
    if not decision.supersedes or decision.enforcement != "advisory":
        return False
    return not any(other.enforcement == "required" for other, _ in batch.decisions.values())


def _update(
    batch: ImportBatch,
    position: Position,
    project: Project,
    checkout: Checkout,
    file_name: str,
    old: Record,
    new: Record,
) -> RecordWrite:
    """Merge `new` into the file that holds `old`, unless the file is another checkout's, a pack's or no longer parses."""
    no_write = RecordWrite(_report_line(batch, position, old, "unchanged"), {})
    if file_name not in checkout.records:
        return no_write
    if pack_name := pack.pack_of(file_name):
        if any(getattr(old, field, None) != getattr(new, field, None) for field in _TEXT_FIELDS):
            batch.warn(position, f"{old.id} differs from the one in the pack {pack_name}, which stays.")
        return no_write
    merged = _merged(old, new)
    if merged == old:
        return no_write
    versions = _versions_of(project, old.id)
    if new in versions:  # An export of this project, from before a change here.
        return no_write
    if not old.imported and _stage_of(new) < _stage_of(old):
        batch.warn(position, f"{old.id} is {old.status} here, so the source's status is not taken.")
        merged = replace(merged, status=old.status)
    for field in _fields_edited_here(old, versions):
        if getattr(merged, field) != getattr(old, field):
            if _is_set(new, field):
                batch.warn(position, f"its `{field}` was edited here, in {old.id}, so the source's is not taken.")
            merged = replace(merged, **{field: getattr(old, field)})
    try:
        digest = checkout.records[file_name].digest
        files = editing.with_record(checkout.location.root, file_name, digest, merged, chooses_enforcement=False)
    except AxiomError as error:
        batch.fail(position, str(error))
        return no_write
    change: Change = "unchanged" if _is_same_but_for_mark(old, merged) else "updated"
    return RecordWrite(_report_line(batch, position, merged, change), files)


def _versions_of(project: Project, record_id: str) -> list[Decision | Memory]:
    """Return each version of a record that this machine has seen, the latest first."""
    found: list[Decision | Memory] = []
    for version in revisions.versions(project.db, project.id, record_id):
        if isinstance(version.record, DecisionRecord):
            found.append(version.record.decision)
        elif isinstance(version.record, MemoryRecord):
            found.append(version.record.memory)
    return found


def _stage_of(record: Decision | Memory) -> int:
    """Say how far a record has come: proposed, in force, or ended. A source that is at an earlier stage is likely older."""
    return {"proposed": 0, "active": 1}.get(record.status, 2)


def _fields_edited_here(old: Decision | Memory, versions: list[Decision | Memory]) -> list[str]:
    """Return the fields of text that differ between two stored versions which came from the same import."""
    if _digest(old) == old.imported.partition(" ")[0]:
        return []
    first_by_import: dict[str, Decision | Memory] = {}
    edited: set[str] = set()
    for record in versions:
        first = first_by_import.setdefault(record.imported, record)
        edited.update(field for field in _TEXT_FIELDS if getattr(record, field, None) != getattr(first, field, None))
    return sorted(edited)


def _is_set(record: Record, field: str) -> bool:
    """Say whether a field has any value but its default."""
    defaults = type(record)(id="", title="")
    return bool(getattr(record, field) != getattr(defaults, field))


def _merged(old: Record, new: Record) -> Record:
    if _is_same_but_for_mark(old, new):
        return old
    digest_last_read, _, status_last_read = old.imported.partition(" ")
    has_changed_in_source = _digest(new) != digest_last_read
    merged = replace(new, **_fields_to_keep(old, new)) if has_changed_in_source else old
    status = old.status if new.status == status_last_read else new.status
    merged = replace(merged, status=status, imported=_import_mark(new))
    if isinstance(new, Decision):
        return replace(merged, stated_in=new.stated_in)
    return merged


def _fields_to_keep(old: Record, new: Record) -> dict[str, Any]:
    """Return the fields that a person may have set here and that the source leaves at their defaults."""
    kept = {}
    for field in _FIELDS_SET_HERE:
        if hasattr(old, field) and not _is_set(new, field):
            kept[field] = getattr(old, field)
    return kept


def _is_same_but_for_mark(old: Record, new: Record) -> bool:
    return replace(old, imported="") == replace(new, imported="")


def _import_mark(record: Decision | Memory) -> str:
    """Build the value of the `imported` field."""
    return f"{_digest(record)} {record.status}"


def _digest(record: Decision | Memory) -> str:
    fields = asdict(record) | {"status": "", "imported": ""}
    fields.pop("ruled_exceptions", None)  # They come from rulings, and are no part of what was imported.
    fields.pop("stated_in", None)  # It says where the record is, and not what it is.
    return derived_id(msgspec.json.encode(fields).decode())


def _report_line(batch: ImportBatch, position: Position, record: Decision | Memory, change: Change) -> ImportedRecord:
    if isinstance(record, Decision):
        kind = "decision"
    elif record.id in batch.private_ids:
        kind = "private memory"
    else:
        kind = "memory"
    path = batch.display_path(position.path)
    return ImportedRecord(kind, record.id, record.title, record.status, change, path, position.line)
