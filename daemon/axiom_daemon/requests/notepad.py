"""Writing on the notepad, and reading it."""

from axiom_client.protocol.coordination import PostNote, ReadNotepad
from axiom_client.protocol.sessions import Step
from axiom_client.protocol.tools import Notepad, ToolReply
from axiom_client.text import counted
from axiom_daemon.coordination import notepad
from axiom_daemon.decisions.lines import lines_that_fit
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.store.thread import Store

_READ_BYTES = 6000
_READ_STEPS = 50


@route(Role.ANYONE)
async def post_note(caller: Caller, request: PostNote, sessions: LiveSessions) -> None:
    await sessions.store.run(notepad.post, sessions.store.db, caller.project_id, request.text, caller.actor)
    sessions.note_news(caller.location)


@route(Role.ANYONE)
async def read_notepad(caller: Caller, request: ReadNotepad, store: Store) -> list[Step]:
    return await store.run(notepad.activity, store.db, caller.project_id, request.limit)


@route(Role.ANYONE)
async def notepad_tool(caller: Caller, request: Notepad, sessions: LiveSessions) -> ToolReply:
    if request.text:
        await post_note(caller, PostNote(request.text), sessions)
        in_project = sessions.table.in_project(caller.location.project)
        others = [other for other in in_project if other.id != caller.actor.session and sessions.table.is_live(other)]
        return ToolReply(
            f"Noted. {counted(len(others), 'other live session')} will see it, as will those that start today."
        )
    steps = await read_notepad(caller, ReadNotepad(_READ_STEPS), sessions.store)
    if not steps:
        return ToolReply("Nothing has happened here yet.")
    lines = lines_that_fit((notepad.line_for(step) for step in reversed(steps)), _READ_BYTES)
    return ToolReply("\n".join(["The latest first, in UTC:", *lines]))
