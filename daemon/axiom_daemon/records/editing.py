"""Changing a record's file from what is on disk now, so that a hand edit is kept or the change is refused."""

import contextlib
from collections.abc import Callable, Iterator

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Decision
from axiom_client.protocol.memories import Memory
from axiom_daemon.records import decision, frontmatter, layout, memory
from axiom_daemon.records.reading import Unreadable, read_text


@contextlib.contextmanager
def _current(root: str, name: str) -> Iterator[str]:
    path = layout.path_of(root, name)
    try:
        yield read_text(root, path)
    except Unreadable as error:
        raise AxiomError(f"Nothing was changed, because {path} must be mended first: {error}") from error


def with_fields(root: str, name: str, parse: Callable[[str, str], object], **fields: str) -> dict[str, str]:
    """The file with these fields set and its other lines untouched, ready for `Project.write`."""
    with _current(root, name) as found:
        text = found
        for field, value in fields.items():
            text = frontmatter.with_field(text, field, value)
        parse(name, text)
    return {name: text}


def rewritten(root: str, name: str, record: Decision | Memory) -> dict[str, str]:
    """The file holding `record` in place of what it has, with other tools' fields kept."""
    with _current(root, name) as text:
        (decision.parse if isinstance(record, Decision) else memory.parse)(name, text)
        fields = frontmatter.parse(text).fields
    foreign = {key: value for key, value in fields.items() if key.lower() not in record.__struct_fields__}
    return {name: decision.render(record, foreign) if isinstance(record, Decision) else memory.render(record, foreign)}
