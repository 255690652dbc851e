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
from axiom_daemon.secrets import without_keys, without_secrets

FOLDER = "memory"
SOUL_FOLDER = "soul"
SOUL_NAMES = tuple(f"{SOUL_FOLDER}/{name}" for name in get_args(SoulFile))

AnyNote = TypeVar("AnyNote", bound=Note)


def tidy(note: AnyNote) -> AnyNote:
    """Give a memory that is to be written its one spelling, without secrets. Raises FieldError."""
    return _respell(without_secrets(note))


def _respell(note: AnyNote) -> AnyNote:
    tags = tuple(tag.lower() for listed in note.tags for tag in listed.split(","))
    return replace(
        note,
        tags=tidy_lines("tags", tags),
        title=tidy_title(note.title),
        body=tidy_prose(note.body),
        paths=tidy_paths(note.paths),
        url=tidy_line(note.url),
        reference_type=tidy_line(note.reference_type),
    )


def revision_of(note: Note) -> str:
    """Hash what the memory says. Its id and provenance are no part of the hash."""
    return revision(note, Note.__struct_fields__)


def file_name(memory: Memory) -> str:
    """Return the name of a new memory's file, relative to `.axiom/`."""
    return f"{FOLDER}/{slug(memory.title) or memory.kind}-{memory.id}.md"


def render(memory: Memory, foreign: dict[str, Any] | None = None) -> str:
    """Return the text of the memory's file. `foreign` holds other tools' fields, which follow Axiom's."""
    fields: dict[str, Any] = {"id": memory.id}  # So that it comes first.
    fields.update(msgspec.json.decode(msgspec.json.encode(memory)))
    kept = {name: value for name, value in fields.items() if value and name != "body"}
    return frontmatter.render(kept | (foreign or {}), memory.body)


def parse(name: str, text: str) -> Memory:
    """Read a memory as its revision is hashed, which may leave secrets in it. Raises Unreadable.

    One without an id gets it from its file's name.
    """
    document = frontmatter.parse(text)
    fields = {key.lower(): value for key, value in document.fields.items()}
    fields["id"] = fields.get("id") or derived_id(name)
    fields["body"] = document.body
    try:
        memory = loose.convert(fields, Memory)
        created = tidy_time(memory.created)
        verified_day = tidy_time(memory.last_verified, "last_verified").partition("T")[0]
        memory = replace(memory, id=check_id("id", memory.id), created=created, last_verified=verified_day)
        return _respell(without_keys(memory))
    except FieldError as error:
        raise Unreadable(str(error), document.lines.get(error.field, 1)) from error
