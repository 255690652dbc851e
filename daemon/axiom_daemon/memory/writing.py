"""Writing memories. No memory is ever deleted."""

from datetime import UTC, datetime, timedelta

import msgspec
from msgspec.structs import asdict, replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.memories import Memory, Note
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.projects import editing
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.record import MemoryRecord
from axiom_daemon.records import ids
from axiom_daemon.records import memory as memory_file
from axiom_daemon.records.reading import check_storable
from axiom_daemon.records.scope import refuse_joined_globs
from axiom_daemon.store import audit

_FRESH_FOR = timedelta(days=60)


def is_due_for_review(memory: Memory) -> bool:
    """Say whether the memory has gone unverified long enough to be listed for review. An undated memory has."""
    last_verified = memory.last_verified or memory.created[:10]
    oldest_fresh_day = clock.stamp(datetime.now(UTC) - _FRESH_FOR)[:10]
    return last_verified < oldest_fresh_day


def remember(project: Project, root: str, note: Note, actor: Actor, origin: str = "") -> tuple[str, bool]:
    """Write a memory. Return its id, and whether it is new. Saying an existing memory again verifies it.

    Only a person brings back a retired one in that way.
    """
    check_storable(msgspec.json.encode(note), note.body)
    refuse_joined_globs(note.paths)
    note = memory_file.tidy(note)
    if existing := _find_same(project, root, note):
        may_verify = existing.memory.status == "active" or actor.is_person
        if may_verify and _is_in_checkout(project, root, existing) and not existing.pack:
            verify(project, root, existing, actor)
        return existing.id, False
    memory = Memory(
        **asdict(note),
        id=ids.random_id(),
        created=clock.now(),
        last_verified=clock.today(),
        author=project.checkouts[root].author,
        agent=str(actor) if actor.host else "",
        origin=origin,
    )
    files = {memory_file.file_name(memory): memory_file.render(memory)}
    _write(project, root, files, actor, "memory.added", memory.id)
    return memory.id, True


def _find_same(project: Project, root: str, note: Note) -> MemoryRecord | None:
    revision = memory_file.revision_of(note)
    for record in project.views[root].memories.values():
        if record.key.endswith(revision):
            return record
    return None


def edit(project: Project, root: str, record: MemoryRecord, seen: Note, note: Note, actor: Actor) -> None:
    """Replace what a memory says, which counts as verifying it. Raises AxiomError if it no longer says what was seen."""
    if any(getattr(record.memory, name) != value for name, value in asdict(seen).items()):
        raise AxiomError("The memory has changed since you opened it. Nothing was saved; open it again.")
    check_storable(msgspec.json.encode(note), note.body)
    refuse_joined_globs(note.paths)
    _require_in_checkout(project, root, record)
    edited = memory_file.tidy(replace(record.memory, **asdict(note), last_verified=clock.today()))
    _write(
        project, root, editing.with_record(root, record.name, record.digest, edited), actor, "memory.edited", record.id
    )


def verify(project: Project, root: str, record: MemoryRecord, actor: Actor) -> None:
    """Mark the memory as still true today, and as active if it was retired."""
    today = clock.today()
    if record.memory.last_verified == today and record.memory.status == "active":
        return
    files = _with_fields(project, root, record, last_verified=today, status="active")
    _write(project, root, files, actor, "memory.verified", record.id)


def retire(project: Project, root: str, record: MemoryRecord, actor: Actor) -> None:
    """Stop giving the memory to agents. Its file stays."""
    files = _with_fields(project, root, record, status="retired")
    _write(project, root, files, actor, "memory.retired", record.id)


def separate(project: Project, root: str, record: MemoryRecord, other: MemoryRecord, actor: Actor) -> None:
    """Note that two memories differ, so that they are no longer offered as look-alikes."""
    distinct_ids = ", ".join([*record.memory.distinct_from, other.id])
    files = _with_fields(project, root, record, distinct_from=f"[{distinct_ids}]")
    _write(project, root, files, actor, "memory.separated", record.id)


def merge(project: Project, root: str, record: MemoryRecord, other: MemoryRecord, actor: Actor) -> None:
    """Give `record` all that `other` says, and retire `other`."""
    if record is other:
        raise UsageError("A memory cannot be merged with itself. Name two.")
    _require_in_checkout(project, root, record)
    merged = memory_file.tidy(_combined(record.memory, other.memory))
    merged_file = editing.with_record(root, record.name, record.digest, merged)
    retired_file = _with_fields(project, root, other, status="retired")
    _write(project, root, merged_file | retired_file, actor, "memory.merged", record.id)


def _combined(kept: Memory, other: Memory) -> Memory:
    paragraphs = [kept.body]
    if other.body not in kept.body:
        paragraphs.append(other.body)
    # A memory has one URL, so a second goes into the body.
    has_second_url = bool(kept.url) and other.url != kept.url
    if has_second_url and other.url not in kept.body:
        paragraphs.append(other.url)
    return replace(
        kept,
        body="\n\n".join(paragraphs),
        tags=kept.tags + other.tags,
        paths=kept.paths + other.paths,
        url=kept.url or other.url,
    )


def _is_in_checkout(project: Project, root: str, record: MemoryRecord) -> bool:
    """A worktree also sees the main checkout's uncommitted memories, whose files it does not have."""
    return record.name in project.checkouts[root].records


def _require_in_checkout(project: Project, root: str, record: MemoryRecord) -> None:
    if not _is_in_checkout(project, root, record):
        raise AxiomError(f"{record.id} belongs to the main checkout. Run this there.")


def _with_fields(project: Project, root: str, record: MemoryRecord, **fields: str) -> dict[str, str]:
    _require_in_checkout(project, root, record)
    return editing.with_fields(root, record.name, memory_file.parse, **fields)


def _write(project: Project, root: str, files: dict[str, str], actor: Actor, event_kind: str, memory_id: str) -> None:
    project.write(root, files, actor, lambda: audit.record(project.db, project.id, event_kind, actor, memory_id))
