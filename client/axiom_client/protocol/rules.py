"""A project's guard rules, and requests about the guard."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from axiom_client.protocol.decisions import Problem
from axiom_client.protocol.envelope import Request

Action = Literal["deny", "ask", "warn"]


class Strict(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    """A misspelt key in a rule must be an error, not a rule that never fires."""


class Example(Strict, frozen=True, kw_only=True):
    tool: str
    input: dict[str, Any] = {}


class Rule(Strict, frozen=True, kw_only=True):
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


class Trigger(Strict, frozen=True, kw_only=True):
    tools: tuple[str, ...] = ()
    unless_tools: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    argument: str = ""


class Reflex(Strict, frozen=True, kw_only=True):
    id: str
    reason: str
    action: Action = "deny"
    before: Trigger
    require: Trigger
    within_minutes: Annotated[float, Meta(gt=0)] | None = None
    since_last_edit: bool = False


class RuleInfo(Struct, frozen=True):
    id: str
    source: Literal["default", "project", "recipe", "decision"]
    action: str
    on: bool
    reason: str


class RuleList(Struct, frozen=True):
    rules: list[RuleInfo]
    problems: list[Problem]


class ListRules(Request[RuleList], frozen=True):
    with_decisions: bool = False
    """Also the required decisions that forbid something."""


class SwitchRules(Request[list[str]], frozen=True):
    """For this user and project. Answers with the changes, one line each."""

    ids: tuple[str, ...]
    on: bool


class ApplySoloPreset(Request[list[str]], frozen=True):
    pass


class Explanation(Struct, frozen=True):
    verdict: Literal["pass", "warn", "ask", "deny"]
    rules: list[str]
    objections: list[str]
    commands: list[str]
    """What the guard understood the script to run."""
    problems: list[Problem]


class ExplainCommand(Request[Explanation], frozen=True):
    command: str


class ExampleReport(Struct, frozen=True):
    examples: int
    failures: list[str]
    problems: list[Problem]


class RunExamples(Request[ExampleReport], frozen=True):
    pass


class Allow(Request[str], frozen=True):
    """Answers with what the call was stopped for."""

    code: str
