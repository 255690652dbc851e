"""Requests and tools for memories, the soul and the scan."""

import anyio.to_thread
from msgspec.structs import asdict

from axiom_client.errors import UsageError
from axiom_client.protocol.memories import (
    AddMemory,
    ChangeMemory,
    ListMemories,
    MemoryInfo,
    MemoryList,
    Note,
    RestoreSoul,
    RunScan,
    Scanned,
    SoulHistory,
    SoulVersion,
)
from axiom_client.protocol.tools import Remember, ToolReply, UpdateProjectSoul
from axiom_daemon.api.core import Core, OpenCheckout
from axiom_daemon.api.decisions import checked_query
from axiom_daemon.api.extracting import queue_extraction
from axiom_daemon.api.routing import Call, route
from axiom_daemon.checks import imports, tree
from axiom_daemon.judge.extraction import TEXT_BYTES
from axiom_daemon.memory import keeping, recall, soul
from axiom_daemon.projects import revisions
from axiom_daemon.projects.record import MemoryRecord
from axiom_daemon.records import ids, layout
from axiom_daemon.records.memory import SOUL_FOLDER, revision_of
from axiom_daemon.search.retrieval import fuse
from axiom_daemon.secrets import redact

_SAMPLED_FILES = 12
_MOST_FOUND = 10


def info_of(core: Core, place: OpenCheckout, held: MemoryRecord) -> MemoryInfo:
    is_private = held.id not in place.view.memories
    file = layout.path_of(core.personal_root, held.name) if is_private else f"{layout.FOLDER}/{held.name}"
    return MemoryInfo(**asdict(held.memory), private=is_private, due=keeping.is_due(held.memory), file=file)


async def search_memories(core: Core, place: OpenCheckout, query: str) -> tuple[list[MemoryRecord], str]:
    """The project's and the user's own, with those due for review after their equals; and any caveat."""
    rankings, caveat = [], ""
    for owner in (place, await core.store.run(core.personal)):
        if among := owner.view.active_memories:
            hits = await core.retriever.search(revisions.memories_of(owner.project.id), among, query)
            rankings.append(hits.ranked())
            caveat = hits.caveat
    ranked = enumerate(fuse(*rankings))
    return [held for _, held in sorted(ranked, key=lambda each: each[0] + 2.5 * keeping.is_due(each[1].memory))][
        :_MOST_FOUND
    ], caveat


@route
async def listing(call: Call, request: ListMemories) -> MemoryList:
    core, place = call.core, await call.enter()
    personal = await core.store.run(core.personal)
    if request.query:
        found, caveat = await search_memories(core, place, checked_query(request.query))
    else:
        every = (*place.view.memories.values(), *personal.view.memories.values())
        found, caveat = (
            sorted((e for e in every if request.all or e.memory.status == "active"), key=lambda e: e.memory.created),
            "",
        )
    return MemoryList(
        [info_of(core, place, held) for held in found], place.view.problems + personal.view.problems, caveat
    )


def keep(
    call: Call, place: OpenCheckout, note: Note, *, private: bool, origin: str = ""
) -> tuple[MemoryInfo, bool, list[str]]:
    """The memory, whether it is new, and the ids of its look-alikes. Runs on the store's thread."""
    owner = call.core.personal() if private else place
    memory_id, is_new = keeping.remember(owner.project, owner.root, note, call.actor, origin)
    call.core.note_change()
    alike = recall.look_alikes(owner.view.active_memories.values(), memory_id)
    return info_of(call.core, place, owner.view.memories[memory_id]), is_new, [older.id for older, _ in alike]


@route
async def add(call: Call, request: AddMemory) -> MemoryInfo:
    return (await call.core.store.run(keep, call, await call.enter(), request.note, private=request.private))[0]


@route
async def remember(call: Call, request: Remember) -> ToolReply:
    note = Note(**{name: getattr(request, name) for name in Note.__struct_fields__})
    memory, is_new, alike = await call.core.store.run(keep, call, await call.enter(), note, private=request.private)
    if session := call.core.table.get(call.actor.session):
        session.handoff.needs_no_reminder = True
        session.audience(call.actor.subagent).is_new(f"shown {memory.id}:{revision_of(memory)}")
    if not is_new:
        return ToolReply(
            f"Already remembered as {memory.id}"
            + (", and now verified." if memory.status == "active" else ", and retired by the user.")
        )
    where = (
        "privately, for all of this user's projects"
        if memory.private
        else f"in {memory.file}; commit it with your work"
    )
    return ToolReply(
        f"Saved as {memory.id} {where}."
        + f" It is much like {', '.join(alike[:3])}; the user can merge them." * bool(alike)
    )


@route
async def change(call: Call, request: ChangeMemory) -> MemoryInfo:
    core, place = call.core, await call.enter()

    def work() -> MemoryInfo:
        personal, listing = core.personal(), "`axiomctl memory list --all` lists them."
        memory_id = ids.complete(request.id, {*place.view.memories, *personal.view.memories}, "memory", listing)
        owner = place if memory_id in place.view.memories else personal
        held = owner.view.memories[memory_id]
        if request.change in ("merge", "separate"):
            other = owner.view.memories[
                ids.complete(request.other, owner.view.memories, "memory", "Both must be private, or neither.")
            ]
            (keeping.merge if request.change == "merge" else keeping.separate)(
                owner.project, owner.root, held, other, call.actor
            )
        elif request.change != "none":
            (keeping.verify if request.change == "verify" else keeping.retire)(
                owner.project, owner.root, held, call.actor
            )
        core.note_change()
        return info_of(core, place, owner.view.memories[memory_id])

    return await core.store.run(work)


@route
async def update_project_soul(call: Call, request: UpdateProjectSoul) -> ToolReply:
    if not request.content.strip():
        raise UsageError("The content is empty. Give the file's whole new text.")
    place = await call.enter()
    name = f"{SOUL_FOLDER}/{request.filename}"
    await call.core.store.run(soul.write, place.project, place.root, {name: request.content}, call.actor)
    if audience := call.core.table.audience_of(call.actor):
        audience.knows_soul(name, place.view.soul.get(name, ""))
    return ToolReply(f"Wrote {layout.FOLDER}/{name}; commit it. `axiomctl soul history` has its earlier versions.")


@route
async def soul_history(call: Call, request: SoulHistory) -> list[SoulVersion]:
    place, name = await call.enter(), f"{SOUL_FOLDER}/{request.filename}"
    found = await call.core.store.run(revisions.versions, call.core.db, place.project.id, name)
    return [
        SoulVersion(record.digest[:8], seen, text, text == place.view.soul.get(name)) for record, text, seen in found
    ]


@route
async def restore_soul(call: Call, request: RestoreSoul) -> None:
    texts = {each.version: each.text for each in await soul_history(call, SoulHistory(request.filename))}
    text = texts[
        ids.complete(request.version, texts, "version", f"`axiomctl soul history {request.filename}` lists them.")
    ]
    place = await call.enter()
    await call.core.store.run(
        soul.write, place.project, place.root, {f"{SOUL_FOLDER}/{request.filename}": text}, call.actor
    )


@route
async def scan(call: Call, request: RunScan) -> Scanned:
    core, place = call.core, await call.enter()
    found = await anyio.to_thread.run_sync(lambda: core.scans.of(place.location, afresh=True))
    created = await core.store.run(soul.seed, place.project, place.root, found, call.actor)
    if core.settings.values.judge != "off":
        await core.store.run(
            queue_extraction, core, place, "the project's code", await anyio.to_thread.run_sync(_sample, place)
        )
    return Scanned(found, [f"Create {layout.path_of(place.root, name)}" for name in created])


def _sample(place: OpenCheckout) -> str:
    """The README and the openings of source files from across the tree."""
    sources = list(filter(imports.is_source, tree.files_of(place.location)))
    paths = ["README.md", *sources[:: max(len(sources) // _SAMPLED_FILES, 1)][:_SAMPLED_FILES]]
    share = TEXT_BYTES // len(paths) - 200
    texts = {path: redact(tree.content_of(place.root, path).decode(errors="replace"))[:share] for path in paths}
    return "".join(f"--- {path}\n{text}\n" for path, text in texts.items() if text)
