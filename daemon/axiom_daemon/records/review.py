"""The review file: `.axiom/reviews/DECISION-ID.md`."""

import re
from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from axiom_client.protocol import loose
from axiom_client.protocol.loose import FieldError
from axiom_client.text import one_line
from axiom_daemon.records import frontmatter
from axiom_daemon.records.ids import check_id, random_id
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.secrets import redact

FOLDER = "reviews"
_REASON_BYTES = 600
_REVISION = re.compile(r"[0-9a-f]{16}")

Reviewer = Literal["agent", "judge"]


class Claim(Struct, frozen=True, gc=False):
    """A conflict that a review found, with the revision whose key is `other`."""

    other: str = field(name="with")
    reason: str


class Clearing(Struct, frozen=True, gc=False):
    """The end of a claim that another `revision` of the reviewed decision conflicts with the key `other`."""

    revision: str
    other: str = field(name="with")


class Review(Struct, frozen=True, kw_only=True, gc=False, omit_defaults=True):
    """A verdict on one revision of a decision. A project can have thousands, so who and when are left to git."""

    key: str = field(name="decision")
    reviewer: Reviewer = "agent"
    compared: tuple[str, ...] = ()
    """For a spot check, the ids of the only decisions that the reviewer was shown."""
    conflicts: tuple[Claim, ...] = ()
    clears: tuple[Clearing, ...] = ()


def new_file_name(review: Review) -> str:
    """Return a name for the review's file, relative to `.axiom/`.

    It is random, since git refuses to pull a file over an untracked one of that name, even if the two are the same.
    """
    decision_id, _, _ = review.key.partition(":")
    return f"{FOLDER}/{decision_id}-{random_id()}.md"


def render(review: Review) -> str:
    """Return the text of the review's file."""
    return frontmatter.render(msgspec.json.decode(msgspec.json.encode(review)), "")


def tidy_reason(reason: str) -> str:
    """Return a reviewer's reason as one short line, without secrets."""
    return one_line(redact(reason), _REASON_BYTES)


def from_fields(fields: dict[str, Any]) -> Review:
    """Build a review, in its one spelling and without secrets, from fields as a person typed them. Raises FieldError."""
    given = loose.convert({name: _as_entries(name, value) for name, value in fields.items()}, Review)
    key = _check_key("decision", given.key)
    claims = [Claim(_check_key("conflicts", claim.other), tidy_reason(claim.reason)) for claim in given.conflicts]
    for claim in claims:
        if claim.other.partition(":")[0] == key.partition(":")[0]:
            raise FieldError("conflicts", "a decision cannot conflict with itself. Name the other one in `with`.")
    clears = [
        Clearing(_check_revision("clears", clearing.revision), _check_key("clears", clearing.other))
        for clearing in given.clears
    ]
    compared = [check_id("compared", decision_id) for decision_id in given.compared]
    return Review(
        key=key, reviewer=given.reviewer, compared=tuple(compared), conflicts=tuple(claims), clears=tuple(clears)
    )


def parse(text: str) -> Review:
    """Read a review. Raises Unreadable."""
    document = frontmatter.parse(text)
    try:
        return from_fields(document.fields)
    except FieldError as error:
        raise Unreadable(str(error), document.lines.get(error.field, 1)) from error


def _as_entries(name: str, value: Any) -> Any:
    """Make a list of a list field's value, with the names in its entries in lower case."""
    if name.strip().lower() not in ("compared", "conflicts", "clears") or not value:
        return value
    items = value if isinstance(value, list) else [value]
    entries = []
    for item in items:
        if isinstance(item, dict):
            entries.append({inner_name.lower(): text for inner_name, text in item.items()})
        else:
            entries.append(item)
    return entries


def _check_key(field_name: str, text: str) -> str:
    decision_id, _, revision = text.partition(":")
    return f"{check_id(field_name, decision_id)}:{_check_revision(field_name, revision)}"


def _check_revision(field_name: str, text: str) -> str:
    revision = text.strip().lower()
    if not _REVISION.fullmatch(revision):
        message = f"`{field_name}` must name a decision as ID:REVISION. `axiomctl show ID --json` gives the revision."
        raise FieldError(field_name, message)
    return revision
