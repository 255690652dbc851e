"""Saving, listing and changing memories, for agents and for people."""

from msgspec.structs import asdict, replace

from axiom_client.protocol.memories import (
    AddedMemory,
    AddMemory,
    ChangeMemory,
    EditMemory,
    ListMemories,
    MemoryInfo,
    MemoryList,
    Note,
)
from axiom_client.protocol.tools import Remember, ToolReply
from axiom_daemon.actor import Actor
from axiom_daemon.memory import writing
from axiom_daemon.projects.record import MemoryRecord
from axiom_daemon.records import ids
from axiom_daemon.records.scope import from_root
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.services.memories import SavedMemory, describe_memory, save_memory
from axiom_daemon.services.privacy import unless_private
from axiom_daemon.services.search import checked_query, search_memories

_MOST_ALIKE_NAMED = 3


@route(Role.ANYONE)
async def list_memories(caller: Caller, request: ListMemories, projects: OpenProjects, search: Search) -> MemoryList:
    checkout = await projects.enter(caller.cwd)
    personal = await projects.open(projects.personal_location)
    caveat = ""
    if request.query:
        found, caveat = await search_memories(projects, search, checkout, checked_query(request.query))
    else:
        every = (*checkout.view.memories.values(), *personal.view.memories.values())
        found = [record for record in every if request.all or record.memory.status == "active"]
        found.sort(key=lambda record: record.memory.created)
    memories = [describe_memory(projects, checkout, record) for record in found]
    return MemoryList(memories, checkout.problems + personal.problems, caveat)


@route(Role.ANYONE)
async def add_memory(caller: Caller, request: AddMemory, projects: OpenProjects) -> AddedMemory:
    saved, info = await _save(caller, projects, request.note, private=request.private)
    return AddedMemory(**asdict(info), new=saved.is_new)


@route(Role.PERSON)
async def edit_memory(caller: Caller, request: EditMemory, projects: OpenProjects) -> MemoryInfo:
    checkout = await projects.enter(caller.cwd)
    personal = await projects.open(projects.personal_location)

    def edit() -> MemoryInfo:
        owner, record = _find(checkout, personal, request.id)
        writing.edit(owner.project, owner.root, record, request.seen, request.note, caller.actor)
        return describe_memory(projects, checkout, owner.view.memories[record.id])

    return await projects.store.run(edit)


def _find(checkout: OpenCheckout, personal: OpenCheckout, prefix: str) -> tuple[OpenCheckout, MemoryRecord]:
    """Return a memory, with the checkout that has it or else the user's own records."""
    known_ids = {*checkout.view.memories, *personal.view.memories}
    memory_id = ids.complete(prefix, known_ids, "memory", "`axiomctl memory list --all` lists them.")
    owner = checkout if memory_id in checkout.view.memories else personal
    return owner, owner.view.memories[memory_id]


@route(Role.ANYONE)
async def remember(caller: Caller, request: Remember, projects: OpenProjects, sessions: LiveSessions) -> ToolReply:
    note = Note(**{name: getattr(request, name) for name in Note.__struct_fields__})
    saved, memory = await _save(caller, projects, note, private=request.private)
    if session := sessions.table.get(caller.actor.session):
        session.handoff.needs_no_reminder = True
        session.inbox(caller.actor.subagent).note_heard([saved.record.key])
    if not saved.is_new:
        outcome = "now verified" if memory.status == "active" else "retired by the user"
        return ToolReply(f"Already remembered as {memory.id}, and {outcome}.")
    if memory.private:
        text = f"Saved as {memory.id} privately, for all of this user's projects."
    else:
        advice = unless_private(caller.location, "; commit it with your work")
        text = f"Saved as {memory.id} in {memory.file}{advice}."
    if saved.look_alikes:
        text += f" It is much like {', '.join(saved.look_alikes[:_MOST_ALIKE_NAMED])}; the user can merge them."
    return ToolReply(text)


async def _save(caller: Caller, projects: OpenProjects, note: Note, *, private: bool) -> tuple[SavedMemory, MemoryInfo]:
    checkout = await projects.enter_to_write(caller.cwd)
    owner = await projects.personal() if private else checkout
    note = replace(note, paths=from_root(checkout.root, note.paths))
    saved = await projects.store.run(save_memory, owner, note, caller.actor)
    return saved, describe_memory(projects, checkout, saved.record)


@route(Role.ANYONE)
async def change_memory(caller: Caller, request: ChangeMemory, projects: OpenProjects) -> MemoryInfo:
    checkout = await projects.enter(caller.cwd)
    personal = await projects.open(projects.personal_location)

    def change() -> MemoryInfo:
        owner, record = _find(checkout, personal, request.id)
        _apply(request, owner, record, caller.actor)
        return describe_memory(projects, checkout, owner.view.memories[record.id])

    return await projects.store.run(change)


def _apply(request: ChangeMemory, owner: OpenCheckout, record: MemoryRecord, actor: Actor) -> None:
    def other() -> MemoryRecord:
        memories = owner.view.memories
        return memories[ids.complete(request.other, memories, "memory", "Both must be private, or neither.")]

    if request.change == "verify":
        writing.verify(owner.project, owner.root, record, actor)
    elif request.change == "retire":
        writing.retire(owner.project, owner.root, record, actor)
    elif request.change == "merge":
        writing.merge(owner.project, owner.root, record, other(), actor)
    elif request.change == "separate":
        writing.separate(owner.project, owner.root, record, other(), actor)
