"""Changing a record's file from what is on disk now, so that a hand edit is kept or the change is refused."""

import contextlib
from collections.abc import Callable, Iterator

from axiom_client.errors import AxiomError
from axiom_daemon.records import frontmatter, layout
from axiom_daemon.records.reading import Unreadable, read_text


@contextlib.contextmanager
def current(root: str, name: str) -> Iterator[str]:
    """The file's text. If reading it, or the block, finds it unreadable, that becomes an AxiomError that names it."""
    path = layout.path_of(root, name)
    try:
        yield read_text(root, path)
    except Unreadable as error:
        raise AxiomError(f"Nothing was changed, because {path} must be mended first: {error}") from error


def with_fields(root: str, name: str, parse: Callable[[str, str], object], **fields: str) -> dict[str, str]:
    """The file with these fields set and its other lines untouched, ready for `Project.write`."""
    with current(root, name) as found:
        text = found
        for field, value in fields.items():
            text = frontmatter.with_field(text, field, value)
        parse(name, text)
    return {name: text}
