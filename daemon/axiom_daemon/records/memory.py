"""The memory file, `.axiom/memory/SLUG-ID.md`, and the two files of the soul."""

from typing import Any, TypeVar, get_args

import msgspec
from msgspec.structs import replace

from axiom_client.protocol import loose
from axiom_client.protocol.loose import FieldError
from axiom_client.protocol.memories import Memory, Note, SoulFile
from axiom_client.text import slug
from axiom_daemon.records import frontmatter
from axiom_daemon.records.ids import check_id, derived_id, revision
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.records.tidying import tidy_line, tidy_lines, tidy_paths, tidy_prose, tidy_time, tidy_title
from axiom_daemon.secrets import without_secrets

FOLDER = "memory"
SOUL_FOLDER = "soul"
SOUL_NAMES = tuple(f"{SOUL_FOLDER}/{name}" for name in get_args(SoulFile))

AnyNote = TypeVar("AnyNote", bound=Note)


def tidy(note: AnyNote) -> AnyNote:
    """The one spelling of a memory, without secrets. Raises FieldError."""
    note = without_secrets(note)
    tags = tidy_lines("tags", tuple(part.lower() for tag in note.tags for part in tag.split(",")))
    short = {"url": tidy_line(note.url), "reference_type": tidy_line(note.reference_type)}
    return replace(
        note, title=tidy_title(note.title), body=tidy_prose(note.body), tags=tags, paths=tidy_paths(note.paths), **short
    )


def revision_of(note: Note) -> str:
    return revision(note, Note.__struct_fields__)


def file_name(memory: Memory) -> str:
    return f"{FOLDER}/{slug(memory.title) or memory.kind}-{memory.id}.md"


def render(memory: Memory, foreign: dict[str, Any] | None = None) -> str:
    fields: dict[str, Any] = {"id": memory.id} | msgspec.json.decode(msgspec.json.encode(memory))
    kept = {name: value for name, value in fields.items() if value and name != "body"}
    return frontmatter.render(kept | (foreign or {}), memory.body)


def parse(name: str, text: str) -> Memory:
    document = frontmatter.parse(text)
    fields = {key.lower(): value for key, value in document.fields.items()}
    try:
        memory = loose.convert({**fields, "id": fields.get("id") or derived_id(name), "body": document.body}, Memory)
        times = {field: tidy_time(getattr(memory, field), field) for field in ("created", "last_verified")}
        return tidy(
            replace(
                memory,
                id=check_id("id", memory.id),
                created=times["created"],
                last_verified=times["last_verified"][:10],
            )
        )
    except FieldError as error:
        raise Unreadable(str(error), document.lines.get(error.field, 1)) from error
