"""Reading, writing and restoring the soul, and the scan that first writes it."""

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.browsing import GetSoul
from axiom_client.protocol.memories import RestoreSoul, RunScan, Scanned, SoulHistory, SoulVersion, WriteSoul
from axiom_client.protocol.tools import ToolReply, UpdateProjectSoul
from axiom_daemon.checks import disk, imports, listing
from axiom_daemon.judge.extraction import TEXT_BYTES
from axiom_daemon.memory import soul
from axiom_daemon.projects import revisions
from axiom_daemon.projects.editing import FileChanged
from axiom_daemon.records import ids, layout
from axiom_daemon.records.memory import SOUL_FOLDER
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.secrets import redact
from axiom_daemon.services.extraction import queue_extraction
from axiom_daemon.services.privacy import unless_private
from axiom_shims.location import Location

_SAMPLED_FILES = 12
_SAMPLE_HEADING_BYTES = 200


@route(Role.ANYONE)
async def get_soul(caller: Caller, request: GetSoul, projects: OpenProjects) -> dict[str, str]:
    checkout = await projects.enter(caller.cwd)
    return checkout.view.soul


@route(Role.ANYONE)
async def update_project_soul(
    caller: Caller, request: UpdateProjectSoul, projects: OpenProjects, sessions: LiveSessions
) -> ToolReply:
    if not request.content.strip():
        raise UsageError("The content is empty. Give the file's whole new text.")
    checkout = await projects.enter(caller.cwd)
    name = f"{SOUL_FOLDER}/{request.filename}"
    inbox = sessions.inbox_of(caller.actor)
    digest_read = inbox.soul_read.get(name)
    try:
        written = await projects.store.run(
            soul.replace_as_read, checkout.project, checkout.root, name, request.content, digest_read, caller.actor
        )
    except FileChanged as error:
        inbox.must_read_soul = True
        raise AxiomError(
            f"Nothing was written: you have not read {layout.shown(name)} as it now is, and someone's change would be "
            "lost. Read it again with get_project_context, and send that text with your change."
        ) from error
    inbox.note_soul_read({name: written})
    advice = unless_private(checkout.location, "; commit it")
    return ToolReply(f"Wrote {layout.shown(name)}{advice}. `axiomctl soul history` has its earlier versions.")


@route(Role.PERSON)
async def write_soul(caller: Caller, request: WriteSoul, projects: OpenProjects) -> None:
    checkout = await projects.enter(caller.cwd)
    name = f"{SOUL_FOLDER}/{request.filename}"

    def write() -> None:
        if checkout.view.soul.get(name, "") != request.seen:
            raise FileChanged(
                f"{layout.shown(name)} has changed since you opened it. Nothing was saved; open it again."
            )
        soul.amend(checkout.project, checkout.root, {name: request.text}, caller.actor)

    await projects.store.run(write)


@route(Role.ANYONE)
async def soul_history(caller: Caller, request: SoulHistory, projects: OpenProjects) -> list[SoulVersion]:
    checkout = await projects.enter(caller.cwd)
    name = f"{SOUL_FOLDER}/{request.filename}"
    current = checkout.view.soul.get(name)
    versions = await projects.store.run(revisions.versions, projects.store.db, checkout.project.id, name)
    return [SoulVersion(record.digest[:8], seen, text, text == current) for record, text, seen in versions]


@route(Role.PERSON)
async def restore_soul(caller: Caller, request: RestoreSoul, projects: OpenProjects) -> None:
    texts = {
        version.version: version.text for version in await soul_history(caller, SoulHistory(request.filename), projects)
    }
    chosen = ids.complete(request.version, texts, "version", f"`axiomctl soul history {request.filename}` lists them.")
    checkout = await projects.enter(caller.cwd)
    files = {f"{SOUL_FOLDER}/{request.filename}": texts[chosen]}
    await projects.store.run(soul.write, checkout.project, checkout.root, files, caller.actor)


@route(Role.ANYONE)
async def scan(caller: Caller, request: RunScan, projects: OpenProjects) -> Scanned:
    checkout = await projects.enter(caller.cwd)
    found = await in_pool(projects.scans.current, checkout.location, afresh=True)
    created = await projects.store.run(soul.seed, checkout.project, checkout.root, found, caller.actor)
    if projects.judge.is_on:
        sample = await in_pool(_sample_of_code, checkout.location)
        await projects.store.run(queue_extraction, projects.judge, checkout, "the project's code", sample)
    return Scanned(found, [f"Create {layout.path_of(checkout.root, name)}" for name in created])


def _sample_of_code(location: Location) -> str:
    """Return the README, and the openings of source files from across the tree."""
    sources = [path for path in listing.list_files(location) if imports.is_source(path)]
    step = max(len(sources) // _SAMPLED_FILES, 1)
    paths = ["README.md", *sources[::step][:_SAMPLED_FILES]]
    share = TEXT_BYTES // len(paths) - _SAMPLE_HEADING_BYTES
    sample = ""
    for path in paths:
        if text := redact(disk.content_of(location.root, path).decode(errors="replace")):
            sample += f"--- {path}\n{text[:share]}\n"
    return sample
