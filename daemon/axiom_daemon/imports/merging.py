"""Taking imported decisions and memories into a checkout, without duplicates and without undoing local changes.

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
from axiom_client.protocol.exchange import Change, Taken
from axiom_client.protocol.memories import Memory
from axiom_daemon.imports.batch import At, ImportBatch
from axiom_daemon.projects.checkout import Checkout
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import editing
from axiom_daemon.records import memory as memory_file
from axiom_daemon.records.ids import derived_id

Record = TypeVar("Record", Decision, Memory)
# Most formats cannot say these, so a person adds them here afterwards.
_SET_HERE = ("paths", "enforcement", "forbids", "confidence", "tier", "distinct_from", "last_verified")


class Write(NamedTuple):
    taken: Taken
    files: dict[str, str]


def _mark(record: Decision | Memory) -> str:
    said = msgspec.json.encode(asdict(record) | {"status": "", "imported": ""})
    return f"{derived_id(said.decode())} {record.status}"


def _merged(new: Record, old: Record | None) -> Record:
    mark = _mark(new)
    if old is None:
        return replace(new, imported=new.imported or mark)
    if replace(old, imported="") == replace(new, imported=""):
        return old
    digest, _, status = old.imported.partition(" ")
    blank = type(new)(id="", title="")
    kept: dict[str, Any] = {
        name: getattr(old, name)
        for name in _SET_HERE
        if hasattr(old, name) and getattr(new, name) == getattr(blank, name)
    }
    merged = old if mark.startswith(f"{digest} ") else replace(new, **kept)
    return replace(merged, status=old.status if status == new.status else new.status, imported=mark)


def same_records(haul: ImportBatch, held: dict[str, DecisionRecord]) -> dict[str, str]:
    """For an imported id that is not here, the id that is: the same text, or an ADR that was moved or renamed."""
    strays = [each for each in held.values() if each.id not in haul.decisions]
    by_revision = {each.revision: each.id for each in strays}
    gone = [
        e.decision
        for e in strays
        if e.decision.imported and not os.path.lexists(f"{haul.root}/{e.decision.origin.partition('#')[0]}")
    ]
    by_name = {(os.path.basename(each.origin), each.title, each.created): each.id for each in gone}
    same: dict[str, str] = {}
    for decision, _ in (pair for key, pair in haul.decisions.items() if key not in held):
        found = by_revision.get(decision_file.revision_of(decision))
        found = found or by_name.get((os.path.basename(decision.origin), decision.title, decision.created))
        if found and found not in same.values():
            same[decision.id] = found
    return same


def _new_file(record: Decision | Memory) -> dict[str, str]:
    if isinstance(record, Decision):
        return {decision_file.file_name(record): decision_file.render(record)}
    return {memory_file.file_name(record): memory_file.render(record)}


def _write(haul: ImportBatch, at: At, checkout: Checkout, new: Record, name: str | None, old: Record | None) -> Write:
    """`old` is what the file `name` holds. It stays as it is if another checkout has it, or if it no longer parses."""
    merged, files = _merged(new, old) if name is None or name in checkout.records else old or new, {}
    try:
        if merged != old:
            files = editing.rewritten(checkout.location.root, name, merged) if name else _new_file(merged)
    except AxiomError as error:
        haul.fail(at, str(error))
        merged = old or new
    change: Change = (
        "added"
        if old is None
        else "unchanged"
        if replace(merged, imported="") == replace(old, imported="")
        else "updated"
    )
    kind = "decision" if isinstance(merged, Decision) else "private memory" if merged.id in haul.private else "memory"
    taken = Taken(kind, merged.id, merged.title, merged.status, change, haul.shown(at.path), at.line)
    return Write(taken, files)


def decisions(haul: ImportBatch, project: Project, same: dict[str, str]) -> Iterator[Write]:
    view, checkout = project.views[haul.root], project.checkouts[haul.root]
    # Those out of force go first, so that an interrupted import never leaves in force what is about to be replaced.
    for decision, at in sorted(haul.decisions.values(), key=lambda each: each[0].status == "active"):
        new = replace(
            decision,
            id=same.get(decision.id, decision.id),
            supersedes=tuple(same.get(e, e) for e in decision.supersedes),
        )
        held = view.decisions.get(new.id)
        if held and decision.id in same and not held.decision.imported:  # Recorded here in the same words.
            new = replace(held.decision, **{name: getattr(new, name) for name in Content.__struct_fields__})
        yield _write(haul, at, checkout, new, held.name if held else None, held.decision if held else None)


def memories(haul: ImportBatch, project: Project, root: str, *, private: bool) -> Iterator[Write]:
    view, checkout = project.views[root], project.checkouts[root]
    for memory, at in (pair for key, pair in haul.memories.items() if (key in haul.private) == private):
        held = view.memories.get(memory.id)
        yield _write(haul, at, checkout, memory, held.name if held else None, held.memory if held else None)
