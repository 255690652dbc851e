"""What happens in an agent's session, in no host's format, and what Axiom says back."""

from typing import Literal

from msgspec import Struct

from axiom_daemon.actor import Actor
from axiom_daemon.guard.activity import ToolCall

Moment = Literal[
    "session-start",
    "subagent-start",
    "prompt",
    "pre-tool",
    "post-tool",
    "turn-end",
    "subagent-end",
    "pre-compact",
    "session-end",
]


class Event(Struct, frozen=True, kw_only=True):
    moment: Moment
    host: str
    host_pid: int
    host_files: tuple[str, ...] = ()
    """Where the host keeps Axiom's hooks and server entry."""
    session: str
    subagent: str = ""
    cwd: str
    launch_folder: str = ""
    temp_folder: str = ""
    source: str = ""
    tool: ToolCall = ToolCall("", {})
    succeeded: bool = False
    failed: bool = False
    """A call that was cut short, or has only begun, has neither succeeded nor failed."""
    output: str = ""
    text: str = ""
    """The prompt, or the agent's last message."""
    agent_type: str = ""
    transcript: str = ""
    is_extended: bool = False
    """The turn is ending for a second time, after a hook made it go on."""

    @property
    def actor(self) -> Actor:
        return Actor(self.host, self.session, self.subagent)


class Response(Struct, frozen=True):
    context: str = ""
    """For the model."""
    notice: str = ""
    """For the person."""
    stop: Literal["", "deny", "ask", "continue"] = ""
    """Stop a tool call, ask about it, or keep a turn from ending."""
    reason: str = ""


SILENCE = Response()
