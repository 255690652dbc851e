"""Telling which host sent a hook's message, and handing it to that host's adapter.

An adapter is a module whose `read` turns a `Message` into an `Event`, or into None for a message to ignore. If the host
does not take the standard reply, the adapter also has a `write` that turns a `Response` into the host's own reply.
"""

from collections.abc import Callable
from typing import Any

from axiom_client.nested import first_text
from axiom_client.protocol.hosts import EVENTS, MOMENTS, Moment
from axiom_daemon.hosts import (
    claude,
    cline,
    codex,
    copilot,
    cursor,
    devin,
    gemini,
    opencode,
    standard,
    vscode,
    windsurf,
)
from axiom_daemon.hosts.delivery import BadPayload, Delivery, Message, parse_payload
from axiom_daemon.sessions.events import Event, Response

_READERS: dict[str, Callable[[Message], Event | None]] = {
    "claude": claude.read,
    "codex": codex.read,
    "gemini": gemini.read,
    "copilot": copilot.read,
    "opencode": opencode.read,
    "cline": cline.read,
    "cursor": cursor.read,
    "windsurf": windsurf.read,
    "devin": devin.read,
    "vscode": vscode.read,
}
_WRITERS: dict[str, Callable[[Event, Response], bytes]] = {
    "copilot": copilot.write,
    "opencode": opencode.write,
    "cline": cline.write,
    "cursor": cursor.write,
    "windsurf": windsurf.write,
}
# One table for all hosts, since a host that runs another's entries sends its own event names through them. A test
# checks that no two hosts give one name to different moments.
_MOMENT_OF = {name: moment for events in EVENTS.values() for name, moment in events.items()}


def _sender(delivery: Delivery, fields: dict[str, Any], name: str) -> str:
    """Work out which host sent a message. Several hosts run Claude Code's hook entries, and VS Code runs Copilot's.

    The payload decides before any variable does, since an agent started from another's shell inherits its variables.
    """
    if delivery.host == "copilot" and name[:1].isupper():
        return "vscode"
    if delivery.host != "claude":
        return delivery.host
    if "cursor_version" in fields:
        return "cursor"
    if name in EVENTS["gemini"] and name not in EVENTS["claude"]:
        return "gemini"
    if delivery.variables["DEVIN_PROJECT_DIR"] and "transcript_path" not in fields:
        return "devin"
    if "timestamp" in fields:
        return "copilot" if delivery.variables["COPILOT_CLI"] else "vscode"
    return "claude"


def _moment(delivery: Delivery, name: str) -> Moment | None:
    """Go by the event's name if the payload has one, or else by the hook entry. None for an unknown event."""
    if name:
        return _MOMENT_OF.get(name)
    return delivery.moment if delivery.moment in MOMENTS else None


def read(delivery: Delivery) -> Event | None:
    """Translate a delivery into an event, or return None if Axiom has no use for it. Raises BadPayload."""
    if delivery.host not in _READERS:
        raise BadPayload(f"this version has no adapter for the host `{delivery.host}`")
    fields = parse_payload(delivery.payload)
    name = first_text(fields, ("hook_event_name", "hookEventName", "agent_action_name"))
    moment = _moment(delivery, name)
    if moment is None:
        return None
    host = _sender(delivery, fields, name)
    read_message = _READERS[host]
    event = read_message(Message(delivery, host, name, moment, fields))
    if event is None or event.cwd:
        return event
    if host in ("cursor", "cline"):  # An editor's window may have no folder open.
        return None
    raise BadPayload("the host's message has no `cwd`")


def write(event: Event, response: Response) -> bytes:
    """Translate a response into the reply that the event's host expects."""
    if event.route == "claude":  # A host that runs Claude Code's entries takes the reply in Claude Code's form too.
        return standard.write(event, response)
    write_reply = _WRITERS.get(event.host, standard.write)
    return write_reply(event, response)
