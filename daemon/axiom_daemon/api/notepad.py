"""Writing on the notepad, and reading it."""

from axiom_client.protocol.coordination import PostNote, ReadNotepad
from axiom_client.protocol.sessions import Step
from axiom_client.protocol.tools import Notepad, ToolReply
from axiom_client.text import counted
from axiom_daemon.api.routing import Call, route
from axiom_daemon.coordination import notepad as pad
from axiom_daemon.decisions.lines import fitting
from axiom_daemon.projects.project import project_id

_READ_BYTES = 6000
_READ_STEPS = 50


@route
async def post(call: Call, request: PostNote) -> None:
    await call.core.store.run(pad.post, call.core.db, project_id(call.location.project), request.text, call.actor)
    call.core.note_news(call.location)


@route
async def read(call: Call, request: ReadNotepad) -> list[Step]:
    return await call.core.store.run(pad.activity, call.core.db, project_id(call.location.project), request.limit)


@route
async def notepad(call: Call, request: Notepad) -> ToolReply:
    if request.text:
        await post(call, PostNote(request.text))
        table = call.core.table
        others = sum(
            each.id != call.actor.session and table.is_live(each) for each in table.in_project(call.location.project)
        )
        return ToolReply(f"Noted. {counted(others, 'other live session')} will see it, as will those that start today.")
    steps = await read(call, ReadNotepad(_READ_STEPS))
    lines = fitting(map(pad.line_for, reversed(steps)), _READ_BYTES)
    return ToolReply("\n".join(["The latest first, in UTC:", *lines]) if lines else "Nothing has happened here yet.")
