"""Changing a record's file from what is on disk now, so that a hand edit is kept or the change is refused."""

import contextlib
from collections.abc import Callable, Iterator

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Decision
from axiom_client.protocol.memories import Memory
from axiom_daemon.records import decision, frontmatter, layout, memory
from axiom_daemon.records.reading import Unreadable, read_text


@contextlib.contextmanager
def _refusing_if_unreadable(path: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise AxiomError(f"Nothing was changed, because {path} must be mended first: {error}") from error


def with_fields(root: str, name: str, parse: Callable[[str, str], object], **fields: str) -> dict[str, str]:
    """Return the file with these fields set and its other lines untouched, ready for `Project.write`.

    Raises AxiomError if `parse` could not read the result.
    """
    path = layout.path_of(root, name)
    with _refusing_if_unreadable(path):
        text = read_text(root, path)
        for field, value in fields.items():
            text = frontmatter.with_field(text, field, value)
        parse(name, text)
    return {name: text}


def with_record(root: str, name: str, record: Decision | Memory) -> dict[str, str]:
    """Return the file with `record` in place of what it holds, and with other tools' fields kept.

    Raises AxiomError if the file on disk cannot be read.
    """
    path = layout.path_of(root, name)
    parse = decision.parse if isinstance(record, Decision) else memory.parse
    with _refusing_if_unreadable(path):
        text = read_text(root, path)
        parse(name, text)
        fields = frontmatter.parse(text).fields
    foreign = {key: value for key, value in fields.items() if key.lower() not in record.__struct_fields__}
    if isinstance(record, Decision):
        return {name: decision.render(record, foreign)}
    return {name: memory.render(record, foreign)}
