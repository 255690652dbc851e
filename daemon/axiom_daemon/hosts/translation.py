"""Telling which host sent a hook's message, and handing it to that host's adapter."""

from collections.abc import Callable
from typing import Any

from axiom_client.nested import text_at
from axiom_client.protocol.hosts import EVENTS, MOMENTS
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
_MOMENT_OF = {name: moment for events in EVENTS.values() for name, moment in events.items()}


def _sender(delivery: Delivery, fields: dict[str, Any], name: str) -> str:
    """Several hosts run Claude Code's hook entries, and VS Code runs Copilot's.

    The payload decides before any variable does, since an agent started from another's shell inherits its variables.
    """
    if delivery.host == "copilot" and name[:1].isupper():
        return "vscode"
    if delivery.host != "claude":
        return delivery.host
    if "cursor_version" in fields:
        return "cursor"
    if name in EVENTS["gemini"].keys() - EVENTS["claude"].keys():
        return "gemini"
    if delivery.variables["DEVIN_PROJECT_DIR"] and "transcript_path" not in fields:
        return "devin"
    if "timestamp" in fields:
        return "copilot" if delivery.variables["COPILOT_CLI"] else "vscode"
    return "claude"


def read(delivery: Delivery) -> Event | None:
    """The event, or None for one that Axiom has no use for. Raises BadPayload."""
    if delivery.host not in _READERS:
        raise BadPayload(f"this version has no adapter for the host `{delivery.host}`")
    fields = parse_payload(delivery.payload)
    name = (
        text_at(fields, "hook_event_name") or text_at(fields, "hookEventName") or text_at(fields, "agent_action_name")
    )
    moment = _MOMENT_OF.get(name) if name else next((each for each in MOMENTS if each == delivery.moment), None)
    host = _sender(delivery, fields, name)
    event = _READERS[host](Message(delivery, host, name, moment, fields)) if moment else None
    if event and not event.cwd and host not in ("cursor", "cline"):  # An editor's window may have no folder open.
        raise BadPayload("the host's message has no `cwd`")
    return event if event and event.cwd else None


def write(event: Event, response: Response) -> bytes:
    """A host that runs Claude Code's entries takes the reply in Claude Code's form too."""
    return (standard.write if event.route == "claude" else _WRITERS.get(event.host, standard.write))(event, response)
