"""The ruling file: `.axiom/rulings/CONFLICT-ID.md`.

An exception and an amendment are dismissals with more fields, and an agent's clearing is a deferral with one more. So a
version that does not know those fields still keeps both decisions in force, and lifts nothing that they list in `forbids`.
"""

from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from axiom_client.protocol import loose
from axiom_client.protocol.decisions import ConflictState, Outcome, Rewording
from axiom_client.protocol.loose import FieldError
from axiom_daemon.records import frontmatter
from axiom_daemon.records.ids import check_id, derived_id
from axiom_daemon.records.narrowing import includes
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.records.scope import check_globs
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
    exception: str = ""
    """The side that stands as an exception to the other, within `paths`."""
    paths: tuple[str, ...] = ()
    amended: str = ""
    """The side that was reworded so that both hold."""
    before: Rewording | None = None
    """What the excepted or amended side said before the ruling changed it."""
    clears_flag: bool = False
    """Whether the agent that deferred the conflict holds the rule's flag to be false."""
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
    def state(self) -> ConflictState:
        """The state that the ruling gives its conflict, for as long as it holds."""
        if self.outcome == "keep":
            return "resolved"
        if self.outcome == "undo":
            return "open"
        if self.outcome == "defer":
            return "cleared" if self.clears_flag else "deferred"
        if self.exception and not self.agent:
            return "excepted"
        return "amended" if self.amended else "dismissed"

    def other_side(self, side: str) -> str:
        return self.a if side == self.b else self.b

    def excepted_paths(self, paths_now: tuple[str, ...]) -> tuple[str, ...]:
        """Return where the exception holds, given its decision's paths today. It narrows with them, and never widens."""
        if includes(self.paths, paths_now):
            return paths_now
        if includes(paths_now, self.paths):
            return self.paths
        if any(glob.startswith("!") for glob in self.paths):  # Such globs cannot be taken one at a time.
            return ()
        return tuple(glob for glob in self.paths if includes(paths_now, (glob,)))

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


def to_fields(ruling: Ruling) -> dict[str, Any]:
    """Return the ruling as plain values, with lists for its tuples."""
    fields: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(ruling))
    return fields


def render(ruling: Ruling) -> str:
    """Return the text of the ruling's file."""
    return frontmatter.render_record(ruling, "note")


def from_fields(fields: dict[str, Any]) -> Ruling:
    """Build a ruling, in its one spelling and without secrets, from fields as a person typed them. Raises FieldError."""
    given = loose.convert(fields, Ruling)
    ruling = replace(
        given,
        id=check_id("id", given.id),
        a=check_id("a", given.a),
        b=check_id("b", given.b),
        winner=given.winner.strip().lower(),
        exception=given.exception.strip().lower(),
        amended=given.amended.strip().lower(),
        created=tidy_time(given.created),
    )
    if ruling.outcome == "keep" and ruling.winner not in (ruling.a, ruling.b):
        raise FieldError("winner", f"`winner` must be {ruling.a} or {ruling.b}.")
    for field, side in (("exception", ruling.exception), ("amended", ruling.amended)):
        if side not in ("", ruling.a, ruling.b):
            raise FieldError(field, f"`{field}` must be {ruling.a} or {ruling.b}.")
    if ruling.exception and not ruling.paths:
        raise FieldError("exception", "An exception needs `paths`.")
    check_globs("paths", ruling.paths)
    return without_secrets(ruling)


def parse(name: str, text: str) -> Ruling:
    """Read a ruling. One without an id gets it from its file's name. Raises Unreadable."""
    document = frontmatter.parse(text)
    try:
        return from_fields({"id": derived_id(name), **document.fields, "note": document.body})
    except FieldError as error:
        raise Unreadable(str(error), document.lines.get(error.field, 1)) from error
