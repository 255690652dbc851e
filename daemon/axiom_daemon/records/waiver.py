"""The waiver file: `.axiom/waivers/DECISION-ID.md`."""

from msgspec import Struct
from msgspec.structs import replace

from axiom_client.protocol import loose
from axiom_client.protocol.loose import FieldError
from axiom_daemon import clock
from axiom_daemon.records import frontmatter
from axiom_daemon.records.ids import check_id, derived_id
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.records.scope import covers
from axiom_daemon.records.tidying import tidy_paths, tidy_time
from axiom_daemon.secrets import without_secrets

FOLDER = "waivers"


class Waiver(Struct, frozen=True, kw_only=True):
    """A person's leave for some files to break a decision's checks."""

    id: str = ""
    decision: str
    paths: tuple[str, ...]
    until: str = ""
    """The last day on which it holds, in UTC. Without one it holds until its file is deleted."""
    created: str = ""
    author: str = ""
    reason: str = ""

    @property
    def has_expired(self) -> bool:
        return bool(self.until) and self.until < clock.today()

    def covers(self, path: str) -> bool:
        return not self.has_expired and covers(self.paths, path)


def tidy(waiver: Waiver) -> Waiver:
    """Return the waiver with each field in its one spelling, and without secrets. Raises FieldError."""
    paths = tidy_paths(waiver.paths)
    if not paths:
        raise FieldError("paths", "A waiver needs `paths`. For every file, give `**`.")
    until = tidy_time(waiver.until, "until")[:10]
    decision = check_id("decision", waiver.decision)
    return without_secrets(replace(waiver, id=check_id("id", waiver.id), decision=decision, paths=paths, until=until))


def file_name(waiver: Waiver) -> str:
    """Return the name of the waiver's file, relative to `.axiom/`."""
    return f"{FOLDER}/{waiver.decision}-{waiver.id}.md"


def render(waiver: Waiver) -> str:
    return frontmatter.render_record(waiver, "reason")


def parse(name: str, text: str) -> Waiver:
    """Read a waiver. Raises Unreadable."""
    document = frontmatter.parse(text)
    if not document.body:
        raise Unreadable("the reason is missing. Write it under the front matter.")
    try:
        given = loose.convert({**document.fields, "reason": document.body}, Waiver)
        return tidy(replace(given, id=given.id or derived_id(name)))
    except FieldError as error:
        raise Unreadable(str(error), document.lines.get(error.field, 1)) from error
