"""Claude Code."""

from axiom_client.nested import dig, table_at
from axiom_daemon.hosts import standard
from axiom_daemon.hosts.delivery import Message
from axiom_daemon.sessions.events import Abilities, Event

_ABILITIES = Abilities(can_ask=True, starts_after_compaction=True)
_UNFINISHED = ("interrupted", "isError", "is_error", "backgroundTaskId", "returnCodeInterpretation")


def read(message: Message) -> Event:
    """A failed call has an event of its own. The other also reports calls that were cut short or have only begun."""
    fields = message.fields
    if message.name == "PostToolUseFailure":
        return standard.read(message, _ABILITIES, outcome=False)
    is_unfinished = dig(fields, "tool_input", "run_in_background") or any(
        map(table_at(fields, "tool_response").get, _UNFINISHED)
    )
    return standard.read(message, _ABILITIES, outcome=None if is_unfinished else True)
