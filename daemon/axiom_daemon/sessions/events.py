"""What happens in an agent's session, in no host's format, and what Axiom says back."""

from typing import Literal

from msgspec import Struct

from axiom_client.protocol.hosts import Moment
from axiom_daemon.actor import Actor
from axiom_daemon.checks.activity import ToolCall
from axiom_daemon.records.ids import derived_id


class Abilities(Struct, frozen=True, kw_only=True):
    """What a host does with a hook's reply."""

    context_at: frozenset[Moment] = frozenset({"session-start", "subagent-start", "prompt", "pre-tool", "post-tool"})
    """The moments at which text reaches the model. What is due at another waits for the next of these."""
    can_ask: bool = False
    can_extend_turn: bool = True
    denial_ends_run: bool = False
    starts_after_compaction: bool = False
    reports_exit_codes: bool = True
    is_one_process: bool = True
    """Whether its hooks and its MCP servers are known to descend from the same process."""


NO_HOOKS = Abilities(context_at=frozenset(), can_extend_turn=False)


class Event(Struct, frozen=True, kw_only=True):
    moment: Moment
    host: str
    abilities: Abilities
    route: str
    """The host that the hook entry was written for, which may be another."""
    hook_name: str
    """The host's own name for the moment."""
    parent_pid: int
    session: str
    subagent: str = ""
    cwd: str
    launch_folders: tuple[str, ...] = ()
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
    """Whether the turn is ending for a second time, after a hook made it go on."""

    @property
    def actor(self) -> Actor:
        return Actor(self.host, self.session, self.subagent)

    @property
    def carries_context(self) -> bool:
        """Whether text in the reply to this hook reaches the model."""
        return self.moment in self.abilities.context_at

    @property
    def call_key(self) -> str:
        """The same at a call's pre-tool and post-tool hooks, even if the call changed the working directory."""
        return derived_id(ascii((self.subagent, self.tool.script or self.tool.name)))


class Response(Struct, frozen=True):
    context: str = ""
    """For the model."""
    notice: str = ""
    """For the person."""
    stop: Literal["", "deny", "ask", "continue"] = ""
    """Stop a tool call, ask about it, or keep a turn from ending."""
    reason: str = ""


SILENCE = Response()
