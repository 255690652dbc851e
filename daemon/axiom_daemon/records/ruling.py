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
    """A pair of decisions has one conflict id, the same in every clone."""
    return derived_id(" ".join(sorted((one, other))))


class Ruling(Struct, frozen=True, kw_only=True):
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
        return self.winner == DISPUTED

    @property
    def order(self) -> tuple[int, str, str]:
        return self.round, self.created, self.id


def file_name(ruling: Ruling) -> str:
    return f"{FOLDER}/{conflict_id(ruling.a, ruling.b)}-{ruling.id}.md"


def render(ruling: Ruling) -> str:
    fields: dict[str, Any] = msgspec.to_builtins(ruling)
    return frontmatter.render({name: value for name, value in fields.items() if value and name != "note"}, ruling.note)


def from_fields(fields: dict[str, Any]) -> Ruling:
    """Raises FieldError."""
    ruling = loose.convert(fields, Ruling)
    ids = {field: check_id(field, getattr(ruling, field)) for field in ("id", "a", "b")}
    ruling = replace(ruling, winner=ruling.winner.strip().lower(), created=tidy_time(ruling.created), **ids)
    if ruling.outcome == "keep" and ruling.winner not in (ruling.a, ruling.b):
        raise FieldError("winner", f"`winner` must be {ruling.a} or {ruling.b}.")
    return without_secrets(ruling)


def parse(name: str, text: str) -> Ruling:
    document = frontmatter.parse(text)
    try:
        return from_fields({"id": derived_id(name), **document.fields, "note": document.body})
    except FieldError as error:
        raise Unreadable(str(error), document.lines.get(error.field, 1)) from error
