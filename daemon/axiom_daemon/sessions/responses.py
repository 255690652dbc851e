"""From the guard's verdict on a call to the hook's response."""

from collections.abc import Iterable

from msgspec.structs import replace

from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.guard.verdict import Verdict
from axiom_daemon.sessions.events import Event, Response

_CANNOT_ASK = "It needs the user's consent, and this host cannot ask for it."


def verdict_on(call: ParsedCall, event: Event, objections: Iterable[Objection]) -> Verdict:
    """Put objections together for a host. One that does not honour "ask" would run the call or hang, so it is denied."""
    if event.abilities.can_ask:
        return call.verdict(objections)
    return call.verdict(_without_asking(objection) for objection in objections)


def _without_asking(objection: Objection) -> Objection:
    if objection.action != "ask":
        return objection
    return replace(objection, action="deny", advice=f"{objection.advice} {_CANNOT_ASK}".strip())


def stop_response(verdict: Verdict, notice: str = "") -> Response:
    """Return the response that denies a call, or asks about it."""
    return Response(notice=notice, stop="deny" if verdict.action == "deny" else "ask", reason=verdict.message)
