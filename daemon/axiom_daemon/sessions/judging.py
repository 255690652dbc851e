"""From a hook's event to the guard's case, and from its verdict to the hook's response."""

from collections.abc import Iterable

from msgspec.structs import replace

from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.verdict import Guard, ParsedCall, Verdict
from axiom_daemon.sessions.events import Event, Response
from axiom_shims.location import Location

_CANNOT_ASK = "It needs the user's consent, and this host cannot ask for it."


def case_of(
    guard: Guard, event: Event, location: Location, host_files: frozenset[str], own_decisions: Iterable[str] = ()
) -> ParsedCall:
    return guard.case(
        event.tool,
        location,
        event.cwd,
        temp=event.temp_folder,
        host_files=host_files,
        own_decisions=frozenset(own_decisions),
    )


def verdict_on(case: ParsedCall, event: Event, objections: Iterable[Objection]) -> Verdict:
    """A host that does not honour "ask" would run the call, or hang."""
    return case.verdict(
        replace(each, action="deny", way_on=f"{each.way_on} {_CANNOT_ASK}".strip())
        if each.action == "ask" and not event.abilities.can_ask
        else each
        for each in objections
    )


def stopping(verdict: Verdict, notice: str = "") -> Response:
    return Response(notice=notice, stop="deny" if verdict.action == "deny" else "ask", reason=verdict.message)
