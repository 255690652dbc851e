"""Claude Code."""

from axiom_client.nested import dig, table_at
from axiom_daemon.hosts import standard
from axiom_daemon.hosts.delivery import Message
from axiom_daemon.sessions.events import Abilities, Event

_ABILITIES = Abilities(can_ask=True, starts_after_compaction=True)
_UNFINISHED_FLAGS = ("interrupted", "isError", "is_error", "backgroundTaskId", "returnCodeInterpretation")


def read(message: Message) -> Event:
    return standard.read(message, _ABILITIES, outcome=_outcome(message))


def _outcome(message: Message) -> bool | None:
    """A failed call has an event of its own. `PostToolUse` also reports calls that were cut short or have only begun."""
    if message.name == "PostToolUseFailure":
        return False
    if dig(message.fields, "tool_input", "run_in_background"):
        return None
    response = table_at(message.fields, "tool_response")
    if any(response.get(flag) for flag in _UNFINISHED_FLAGS):
        return None
    return True
