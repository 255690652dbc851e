"""Devin's CLI and local agent, from their documentation."""

from axiom_client.nested import dig
from axiom_daemon.hosts import standard
from axiom_daemon.hosts.delivery import Message
from axiom_daemon.sessions.events import Abilities, Event

_ABILITIES = Abilities(context_at=frozenset({"session-start", "prompt", "post-tool"}), is_one_process=False)


def read(message: Message) -> Event:
    fields = message.fields
    variables = message.delivery.variables
    return standard.read(
        message,
        _ABILITIES,
        outcome=dig(fields, "tool_response", "success"),
        cwd=fields.get("cwd") or variables["DEVIN_PROJECT_DIR"] or variables["PWD"],
    )
