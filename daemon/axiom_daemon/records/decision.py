"""The decision file: `.axiom/decisions/SLUG-ID.md`."""

import sys
from typing import Any, TypeVar

import msgspec
from msgspec.structs import astuple, replace

from axiom_client.protocol import loose
from axiom_client.protocol.decisions import Content, Decision, Draft, Forbids
from axiom_client.protocol.loose import FieldError
from axiom_client.text import slug
from axiom_daemon.records import frontmatter
from axiom_daemon.records.ids import check_id, derived_id, revision
from axiom_daemon.records.matching import BadPattern, CommandSet, RegexSet
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.records.scope import check_globs
from axiom_daemon.records.tidying import tidy_lines, tidy_paths, tidy_prose, tidy_time, tidy_title
from axiom_daemon.secrets import without_secrets

FOLDER = "decisions"
_ORDER = (
    *("id", "title", "status", "type", "enforcement", "confidence", "paths", "alternatives", "constraints"),
    *("forbids", "supersedes", "created", "author", "agent", "session", "branch", "origin", "imported"),
)
_OFTEN_REPEATED = ("status", "type", "enforcement", "author", "agent", "session", "branch")
_NOTHING = Forbids()

AnyDraft = TypeVar("AnyDraft", bound=Draft)


def tidy(draft: AnyDraft) -> AnyDraft:
    """The one spelling of a decision, without secrets, whether it came from a request or a file. Raises FieldError."""
    draft = without_secrets(draft)
    return replace(
        draft,
        title=tidy_title(draft.title),
        rationale=tidy_prose(draft.rationale),
        alternatives=tidy_lines("alternatives", draft.alternatives),
        constraints=tidy_lines("constraints", draft.constraints),
        paths=tidy_paths(draft.paths),
        supersedes=tidy_lines("supersedes", tuple(map(str.lower, draft.supersedes))),
        forbids=_tidy_forbids(draft.forbids) if draft.forbids != _NOTHING else _NOTHING,
        created=tidy_time(draft.created),
    )


def _tidy_forbids(given: Forbids) -> Forbids:
    # White space means something in a pattern.
    forbids = replace(
        Forbids(*(tidy_lines("forbids", each) for each in astuple(given))), patterns=tuple(filter(None, given.patterns))
    )
    check_globs("forbids", forbids.paths)
    try:
        RegexSet((each, None) for each in forbids.patterns)
        CommandSet((each, None) for each in forbids.commands)
    except BadPattern as error:
        raise FieldError("forbids", f"In `forbids`, {error}.") from error
    return forbids


def revision_of(content: Content) -> str:
    """A hash of what the decision says. Its status and provenance are no part of it."""
    return revision(content, Content.__struct_fields__)


def file_name(decision: Decision) -> str:
    return f"{FOLDER}/{slug(decision.title) or 'decision'}-{decision.id}.md"


def render(decision: Decision, foreign: dict[str, Any] | None = None) -> str:
    fields: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(decision))
    kept = {name: fields[name] for name in _ORDER if fields[name] not in ("", None, [], {})}
    return frontmatter.render(kept | (foreign or {}), decision.rationale)


def parse(name: str, text: str) -> Decision:
    """Read a decision. One without an id gets it from its file's name, so that every clone agrees."""
    document = frontmatter.parse(text)
    fields = {key.lower(): value for key, value in document.fields.items()}
    try:
        decision = loose.convert({**fields, "id": fields.get("id") or derived_id(name)}, Decision)
        rationale = "\n\n".join(filter(None, (decision.rationale, document.body)))
        shared: dict[str, Any] = {field: sys.intern(getattr(decision, field)) for field in _OFTEN_REPEATED}
        return tidy(replace(decision, id=check_id("id", decision.id), rationale=rationale, **shared))
    except FieldError as error:
        raise Unreadable(str(error), document.lines.get(error.field, 1)) from error
