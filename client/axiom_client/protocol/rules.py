"""A project's guard rules, and requests about the guard."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from axiom_client.protocol.decisions import Problem
from axiom_client.protocol.envelope import Request

Action = Literal["deny", "ask", "warn"]


class Strict(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """Base of what `rules.toml` holds. A misspelt key must be an error, not a rule that never fires."""


class Example(Strict, frozen=True, kw_only=True):
    """A tool call that a rule must stop, or must pass."""

    tool: str
    input: dict[str, Any] = {}


class Rule(Strict, frozen=True, kw_only=True):
    """A project's own rule: the calls that the guard stops, and why."""

    id: str
    reason: str
    action: Action = "deny"
    commands: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    read_only: tuple[str, ...] = ()
    content: tuple[str, ...] = ()
    within: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    stops: tuple[str | Example, ...] = ()
    passes: tuple[str | Example, ...] = ()


# The calls that one side of a reflex matches. A docstring here would become part of an MCP tool's schema.
class Trigger(Strict, frozen=True, kw_only=True):
    tools: tuple[str, ...] = ()
    unless_tools: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    argument: str = ""


class Reflex(Strict, frozen=True, kw_only=True):
    """A rule that a call matching `require` must succeed before any call matching `before`."""

    id: str
    reason: str
    action: Action = "deny"
    before: Trigger
    require: Trigger
    within_minutes: Annotated[float, Meta(gt=0)] | None = None
    since_last_edit: bool = False


RuleSource = Literal["default", "project", "pack", "recipe", "decision"]


class RuleInfo(Struct, frozen=True):
    """A rule of any source, and whether it is on for this user."""

    id: str
    source: RuleSource
    action: str
    on: bool
    reason: str


class RuleList(Struct, frozen=True):
    rules: list[RuleInfo]
    problems: list[Problem]


class ListRules(Request[RuleList], frozen=True):
    """List the default rules and this project's own."""

    with_decisions: bool = False
    """Also list the decisions whose checks this user has switched off."""


class SwitchRules(Request[list[str]], frozen=True):
    """Switch rules on or off, for this user in this project. Answers with a line for each change."""

    ids: tuple[str, ...]
    on: bool


class ApplySoloPreset(Request[list[str]], frozen=True):
    """Switch off the rules that only a team needs, such as the one on a push to main. Answers as `SwitchRules` does."""


class Explanation(Struct, frozen=True):
    """What the guard would do with a command, and which rules would make it do so."""

    verdict: Literal["pass", "warn", "ask", "deny"]
    rules: list[str]
    objections: list[str]
    commands: list[str]
    """What the guard understood the script to run."""
    problems: list[Problem]


class ExplainCommand(Request[Explanation], frozen=True):
    """Find out what the guard would do with a shell command, without running the command."""

    command: str


class ExampleReport(Struct, frozen=True):
    """How many examples the project's rules have, and a line for each example that failed."""

    examples: int
    failures: list[str]
    problems: list[Problem]


class RunExamples(Request[ExampleReport], frozen=True):
    """Test each of the project's rules against its own `stops` and `passes`."""


class Allow(Request[str], frozen=True):
    """Allow the blocked call that has this code. Answers with what the call was stopped for."""

    code: str
