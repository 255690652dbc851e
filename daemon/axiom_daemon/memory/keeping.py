"""Writing memories. None is ever deleted."""

from datetime import UTC, datetime, timedelta

import msgspec
from msgspec.structs import asdict, replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.memories import Memory, Note
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.record import MemoryRecord
from axiom_daemon.records import editing, ids
from axiom_daemon.records import memory as memory_file
from axiom_daemon.records.reading import check_storable
from axiom_daemon.store import audit

_FRESH_FOR = timedelta(days=60)


def is_due(memory: Memory) -> bool:
    """Whether it has gone unverified long enough to be listed for review. One with no date has never been verified."""
    return (memory.last_verified or memory.created[:10]) < clock.stamp(datetime.now(UTC) - _FRESH_FOR)[:10]


def remember(project: Project, root: str, note: Note, actor: Actor, origin: str = "") -> tuple[str, bool]:
    """Returns the memory's id, and whether it is new. Saying an old one again verifies it."""
    check_storable(msgspec.json.encode(note), note.body)
    note = memory_file.tidy(note)
    revision = memory_file.revision_of(note)
    for held in project.views[root].memories.values():
        if held.key.endswith(revision):
            if held.name in project.checkouts[root].records and held.memory.status == "active":
                verify(project, root, held, actor)
            return held.id, False
    provenance = {"author": project.checkouts[root].author, "agent": str(actor) if actor.host else "", "origin": origin}
    memory = replace(
        Memory(**asdict(note), id=ids.random_id(), created=clock.now(), last_verified=clock.now()[:10]), **provenance
    )
    _write(project, root, {memory_file.file_name(memory): memory_file.render(memory)}, actor, "memory.added", memory.id)
    return memory.id, True


def verify(project: Project, root: str, held: MemoryRecord, actor: Actor) -> None:
    if (held.memory.last_verified, held.memory.status) != (clock.now()[:10], "active"):
        _write(
            project,
            root,
            _edited(project, root, held, last_verified=clock.now()[:10], status="active"),
            actor,
            "memory.verified",
            held.id,
        )


def retire(project: Project, root: str, held: MemoryRecord, actor: Actor) -> None:
    _write(project, root, _edited(project, root, held, status="retired"), actor, "memory.retired", held.id)


def separate(project: Project, root: str, held: MemoryRecord, other: MemoryRecord, actor: Actor) -> None:
    listed = f"[{', '.join((*held.memory.distinct_from, other.id))}]"
    _write(project, root, _edited(project, root, held, distinct_from=listed), actor, "memory.separated", held.id)


def merge(project: Project, root: str, held: MemoryRecord, other: MemoryRecord, actor: Actor) -> None:
    """Give `held` all that `other` says, and retire `other`."""
    ours, theirs = held.memory, other.memory
    if held is other:
        raise UsageError("A memory cannot be merged with itself. Name two.")
    more = (
        part
        for part in (theirs.body, theirs.url * (theirs.url != ours.url and bool(ours.url)))
        if part not in ours.body
    )
    merged = replace(
        ours,
        body="\n\n".join([ours.body, *more]),
        tags=ours.tags + theirs.tags,
        paths=ours.paths + theirs.paths,
        url=ours.url or theirs.url,
    )
    files = _edited(project, root, held) | editing.rewritten(root, held.name, memory_file.tidy(merged))
    _write(project, root, files | _edited(project, root, other, status="retired"), actor, "memory.merged", held.id)


def _edited(project: Project, root: str, held: MemoryRecord, **fields: str) -> dict[str, str]:
    if held.name not in project.checkouts[root].records:
        raise AxiomError(f"{held.id} belongs to the main checkout. Run this there.")
    return editing.with_fields(root, held.name, memory_file.parse, **fields)


def _write(project: Project, root: str, files: dict[str, str], actor: Actor, kind: str, subject: str) -> None:
    project.write(root, files, lambda: audit.record(project.db, project.id, kind, actor, subject))
