"""From a hook's event to the guard's case, and from its verdict to the hook's response."""

import os
from collections.abc import Iterable

from axiom_daemon.guard.verdict import Case, Guard, Verdict
from axiom_daemon.sessions.events import Event, Response
from axiom_shims.location import Location


def case_of(guard: Guard, event: Event, location: Location, own_decisions: Iterable[str] = ()) -> Case:
    host_files = (
        frozenset(map(os.path.realpath, event.host_files)) if event.tool.script or event.tool.files else frozenset()
    )
    return guard.case(
        event.tool,
        location,
        event.cwd,
        temp=event.temp_folder,
        host_files=host_files,
        own_decisions=frozenset(own_decisions),
    )


def stopping(verdict: Verdict, notice: str = "") -> Response:
    return Response(notice=notice, stop="deny" if verdict.action == "deny" else "ask", reason=verdict.message)
