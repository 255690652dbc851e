"""The ruling file: `.axiom/rulings/CONFLICT-ID.md`."""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from axiom_client.protocol import loose
from axiom_client.protocol.decisions import Outcome
from axiom_client.protocol.loose import FieldError
from axiom_daemon.records import frontmatter
from axiom_daemon.records.ids import check_id, derived_id
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.records.tidying import tidy_time
from axiom_daemon.secrets import without_secrets

FOLDER = "rulings"
DISPUTED = "?"


def conflict_id(one: str, other: str) -> str:
    """Return the id of the conflict between two decisions, which is the same in every clone."""
    return derived_id(" ".join(sorted((one, other))))


class Ruling(Struct, frozen=True, kw_only=True):
    """How the conflict between the decisions `a` and `b`, at the given revisions, was settled."""

    id: str
    outcome: Outcome
    winner: str = ""
    a: str
    a_revision: str
    b: str
    b_revision: str
    round: int = 1
    """One more than the ruling on this pair that it replaces, so that their order does not rest on two clocks."""
    kind: str = ""
    reason: str = ""
    created: str = ""
    author: str = ""
    agent: str = ""
    note: str = ""

    @property
    def loser(self) -> str:
        return self.a if self.winner == self.b else self.b

    @property
    def is_disputed(self) -> bool:
        """Whether two rulings on the pair, made apart, disagree on the winner."""
        return self.winner == DISPUTED

    @property
    def order(self) -> tuple[int, str, str]:
        """The key that sorts the rulings on one pair, from the oldest."""
        return self.round, self.created, self.id


def file_name(ruling: Ruling) -> str:
    """Return the name of the ruling's file, relative to `.axiom/`."""
    return f"{FOLDER}/{conflict_id(ruling.a, ruling.b)}-{ruling.id}.md"


def render(ruling: Ruling) -> str:
    """Return the text of the ruling's file."""
    fields: dict[str, Any] = msgspec.to_builtins(ruling)
    kept = {name: value for name, value in fields.items() if value and name != "note"}
    return frontmatter.render(kept, ruling.note)


def from_fields(fields: dict[str, Any]) -> Ruling:
    """Build a ruling, in its one spelling and without secrets, from fields as a person typed them. Raises FieldError."""
    given = loose.convert(fields, Ruling)
    ruling = replace(
        given,
        id=check_id("id", given.id),
        a=check_id("a", given.a),
        b=check_id("b", given.b),
        winner=given.winner.strip().lower(),
        created=tidy_time(given.created),
    )
    if ruling.outcome == "keep" and ruling.winner not in (ruling.a, ruling.b):
        raise FieldError("winner", f"`winner` must be {ruling.a} or {ruling.b}.")
    return without_secrets(ruling)


def parse(name: str, text: str) -> Ruling:
    """Read a ruling. One without an id gets it from its file's name. Raises Unreadable."""
    document = frontmatter.parse(text)
    try:
        return from_fields({"id": derived_id(name), **document.fields, "note": document.body})
    except FieldError as error:
        raise Unreadable(str(error), document.lines.get(error.field, 1)) from error
