"""The MCP tools. Each request's fields are the tool's arguments, and its schema is made from them."""

import hashlib
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from axiom_client.protocol.coordination import DEFAULT_LOCK_MINUTES, Priority
from axiom_client.protocol.decision_requests import Resolve
from axiom_client.protocol.decisions import Confidence, DecisionType, Enforcement, Forbids
from axiom_client.protocol.envelope import Request
from axiom_client.protocol.memories import MemoryKind, SoulFile, Tier
from axiom_client.protocol.rules import Action, Trigger


class Question(Struct, frozen=True):
    """A question for the person, which the bridge puts through the host. Each answer has the request that carries it out."""

    message: str
    answers: dict[str, Resolve]
    root: str
    fingerprint: str
    """Changes if either decision does, so that an answer never applies to text that the person did not see."""


class ToolReply(Struct, frozen=True):
    """What a tool says to the agent."""

    text: str
    is_error: bool = False
    question: Question | None = None
    """With a question, `text` is what to say if no person answers."""


class Tool(Request[ToolReply], frozen=True, forbid_unknown_fields=True):
    """Base of the MCP tools. A subclass's docstring is the description that agents read."""


class GetProjectContext(Tool, frozen=True):
    """This project's briefing and whole soul or, given a path, the decisions that bind one file."""

    path: str = ""


class AddDecision(Tool, frozen=True):
    """Record a choice that later sessions must follow: a technology, design, limit or convention. Call it when the
    choice is made. The reply lists earlier decisions to compare it with; answer that with review_decision."""

    title: Annotated[str, Meta(description="The choice in one line, e.g. 'Validate with Zod, not Joi'")]
    rationale: Annotated[str, Meta(description="Why")] = ""
    alternatives: Annotated[tuple[str, ...], Meta(description="Options rejected, each 'name' or 'name: why not'")] = ()
    constraints: Annotated[tuple[str, ...], Meta(description="What must stay true from now on")] = ()
    paths: Annotated[tuple[str, ...], Meta(description="gitignore-style globs that it governs; none: everywhere")] = ()
    type: DecisionType = "technical"
    enforcement: Annotated[
        Enforcement | None,
        Meta(
            description="'required' only if the user made it a hard rule. Default: advisory, or required if it supersedes one"
        ),
    ] = None
    confidence: Confidence | None = None
    supersedes: Annotated[tuple[str, ...] | str, Meta(description="Ids of the decisions that it replaces")] = ()
    forbids: Forbids = Forbids()


# One finding of a review. A docstring here would become part of an MCP tool's schema.
class Contradiction(Struct, frozen=True, forbid_unknown_fields=True):
    other: Annotated[str, Meta(description="The other decision's id")] = field(name="with")
    reason: Annotated[str, Meta(description="Why both cannot hold, in one sentence")]


class ReviewDecision(Tool, frozen=True):
    """Give your verdict on a decision: which of the listed decisions it contradicts. An empty list means none.
    Leave `conflicts` out to get the list."""

    id: str
    conflicts: tuple[Contradiction, ...] | None = None


class ResolveContradiction(Tool, frozen=True):
    """Get out of a conflict. Without `keep` it is deferred. Keeping the other side withdraws your own uncommitted
    decision. 'both', with a `note` of why, clears a rule's false flag against a decision that is not required.
    Anything else is put to the user, who alone can overturn a standing decision."""

    id: Annotated[str, Meta(description="The conflict's id, or your own decision's to withdraw it")]
    keep: Annotated[str, Meta(description="A decision's id, 'both' or 'ask'")] = ""
    note: str = ""


class QueryDecisions(Tool, frozen=True):
    """Search the project's decisions and memories by topic or by plan. Use it before choosing a library or a design."""

    query: str


class AddRule(Tool, frozen=True):
    """Turn "never do that again" into a rule that hooks enforce in every session. For "always do Y before X", give
    `before` and `require` instead. Only a person can lift it, so keep it narrow."""

    reason: Annotated[str, Meta(description="Shown when it fires: why, and what to do instead")]
    action: Action = "deny"
    commands: Annotated[tuple[str, ...], Meta(description="e.g. 'terraform destroy', 'git commit --no-verify'")] = ()
    paths: Annotated[tuple[str, ...], Meta(description="Globs never to read or write")] = ()
    read_only: tuple[str, ...] = ()
    content: Annotated[tuple[str, ...], Meta(description="RE2 patterns never to write")] = ()
    within: Annotated[tuple[str, ...], Meta(description="Globs that limit `content`")] = ()
    tools: Annotated[tuple[str, ...], Meta(description="Tool name globs")] = ()
    stops: Annotated[tuple[str, ...], Meta(description="Example commands; checked")] = ()
    passes: tuple[str, ...] = ()
    before: Trigger | None = None
    require: Trigger | None = None
    since_last_edit: bool = False


class AddCheck(Tool, frozen=True):
    """Make a decision hold: hooks and CI enforce its check. Without `check` it returns the guide to writing one, and
    without either, the decisions that lack a check."""

    decision: str = ""
    check: Annotated[str | dict[str, Any], Meta(description="YAML, as in the guide")] = ""


# The answer on one item of a batch. A docstring here would become part of an MCP tool's schema.
class RuleAnswer(Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    check: str | dict[str, Any] = ""
    reader: str = ""
    skip: str = ""
    title: str = ""
    paths: tuple[str, ...] | str | None = None
    enforcement: Literal["required", "advisory"] | None = None


class AdoptRules(Tool, frozen=True):
    """When asked to adopt the project's rules: turn its rule files, ADRs and decisions into checks, in batches. Start or
    resume with no arguments; the reply says how to answer."""

    answers: tuple[RuleAnswer, ...] = ()


class Remember(Tool, frozen=True):
    """Save a lesson for later sessions: feedback (a mistake and its correction), a pattern, a procedure, or a reference
    (a ticket, thread or URL). Saying one again marks it as still true."""

    kind: MemoryKind
    title: str
    body: str = ""
    tags: tuple[str, ...] = ()
    paths: Annotated[tuple[str, ...], Meta(description="Globs of the files that it is about")] = ()
    url: str = ""
    reference_type: str = ""
    tier: Annotated[
        Tier, Meta(description="core: in every briefing, so rarely; topic: when relevant; search: on request")
    ] = "topic"
    private: Annotated[bool, Meta(description="About this user, in all their projects; kept out of the repository")] = (
        False
    )


class UpdateProjectSoul(Tool, frozen=True):
    """Replace context.md (goals, architecture, shared contracts, glossary) or conventions.md. Read it with
    get_project_context first, and send the whole new text."""

    filename: SoulFile
    content: str


class CompleteSession(Tool, frozen=True):
    """Leave a handoff for the next session when you finish or stop. Files, commits and tests are noted for you."""

    summary: str = ""
    next_steps: tuple[str, ...] | str = ()
    blockers: tuple[str, ...] | str = ()
    open_questions: tuple[str, ...] | str = ()


class Jobs(Tool, frozen=True):
    """The job board that all agents share. `claim` without an id takes the next ready job; nobody else then gets it.
    `post` with an id amends that job."""

    action: Literal["post", "claim", "complete", "release", "cancel", "list"]
    id: str = ""
    title: str = ""
    description: str | None = None
    priority: Priority | None = None
    depends_on: Annotated[tuple[str, ...] | str | None, Meta(description="Ids of jobs that must be done first")] = None
    outcome: Annotated[str, Meta(description="What was done, or why not")] = ""


class Locks(Tool, frozen=True):
    """Keep other sessions out of files for longer than a turn; all or nothing. A plain edit needs no lock."""

    action: Literal["claim", "release", "list"]
    paths: Annotated[tuple[str, ...] | str, Meta(description="Files, folders or globs, from the checkout's root")] = ()
    intent: Annotated[str, Meta(description="Why; shown to whoever is stopped")] = ""
    minutes: int = DEFAULT_LOCK_MINUTES


class Notepad(Tool, frozen=True):
    """Send a note to the other sessions in this project or, without text, read the latest activity."""

    text: str = ""


TOOLS: dict[str, type[Tool]] = {
    "get_project_context": GetProjectContext,
    "add_decision": AddDecision,
    "review_decision": ReviewDecision,
    "resolve_contradiction": ResolveContradiction,
    "query_decisions": QueryDecisions,
    "remember": Remember,
    "update_project_soul": UpdateProjectSoul,
    "add_check": AddCheck,
    "adopt_rules": AdoptRules,
    "add_rule": AddRule,
    "complete_session": CompleteSession,
    "jobs": Jobs,
    "locks": Locks,
    "notepad": Notepad,
}
READ_ONLY = ("get_project_context", "query_decisions")


def own_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    """Drop the null arguments, and the argument that Gemini adds to every tool for its own scheduler."""
    return {name: value for name, value in arguments.items() if value is not None and name != "wait_for_previous"}


def signature(tool: str, arguments: dict[str, Any]) -> str:
    """Hash a tool call, so that the call that a hook saw can be matched with the call that the bridge gets."""
    encoded = msgspec.json.encode([tool, own_arguments(arguments)], order="sorted")
    return hashlib.sha256(encoded).hexdigest()[:32]


def as_tuple(items: tuple[str, ...] | str) -> tuple[str, ...]:
    """Return the items that are not empty. Models often give a single item with no list around it."""
    if isinstance(items, str):
        items = (items,)
    return tuple(item for item in items if item)
