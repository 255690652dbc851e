"""The acceptance file: `.axiom/acceptances/SUBJECT-ID.md`."""

from msgspec import Struct
from msgspec.structs import replace

from axiom_client.protocol import loose
from axiom_client.protocol.loose import FieldError
from axiom_client.text import slug
from axiom_daemon.records import frontmatter
from axiom_daemon.records.ids import check_id
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.secrets import without_secrets

FOLDER = "acceptances"


class Acceptance(Struct, frozen=True, kw_only=True):
    """A person's consent to one loosening, which `before` and `after` pin."""

    id: str
    subject: str
    title: str = ""
    losses: tuple[str, ...] = ()
    before: str
    after: str
    created: str = ""
    author: str = ""
    reason: str = ""


def file_name(acceptance: Acceptance) -> str:
    """Return the name of the acceptance's file, relative to `.axiom/`."""
    return f"{FOLDER}/{slug(acceptance.subject)}-{acceptance.id}.md"


def render(acceptance: Acceptance) -> str:
    """Return the text of the acceptance's file, without secrets."""
    return frontmatter.render_record(without_secrets(acceptance), "reason")


def parse(text: str) -> Acceptance:
    """Read an acceptance. Raises Unreadable."""
    document = frontmatter.parse(text)
    if not document.body:
        raise Unreadable("the reason is missing. Write it under the front matter.")
    try:
        given = loose.convert({**document.fields, "reason": document.body}, Acceptance)
        return without_secrets(replace(given, id=check_id("id", given.id)))
    except FieldError as error:
        raise Unreadable(str(error), document.lines.get(error.field, 1)) from error
