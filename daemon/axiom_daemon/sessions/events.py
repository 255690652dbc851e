"""What happens in an agent's session, in no host's format, and what Axiom says back."""

from typing import Any, Literal

from msgspec import Struct

Moment = Literal["session-start", "subagent-start", "pre-tool", "session-end"]


class ToolCall(Struct, frozen=True):
    name: str
    arguments: dict[str, Any]
    use_id: str = ""
    axiom_tool: str = ""
    """The tool's own name, when the call is to Axiom's MCP server."""


class Event(Struct, frozen=True, kw_only=True):
    moment: Moment
    host: str
    host_pid: int
    session: str
    subagent: str = ""
    cwd: str
    launch_folder: str = ""
    source: str = ""
    tool: ToolCall | None = None


class Response(Struct, frozen=True):
    context: str = ""
    """For the model."""
    notice: str = ""
    """For the person."""


SILENCE = Response()
