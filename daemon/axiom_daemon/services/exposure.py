"""Finding the files under `.axiom/` that hold a secret. Axiom redacts what it reads, and never rewrites them."""

import contextlib
import os

from axiom_client.protocol.daemon import ExposedFile
from axiom_daemon.enforcement.policy import RULES_FILE
from axiom_daemon.projects.record import Record, Searchable
from axiom_daemon.records import layout
from axiom_daemon.records.reading import Unreadable, read_text
from axiom_daemon.secrets import MARKER, lines_with_secrets, redact


def exposed_files(root: str, records: dict[str, Record], *, is_private: bool) -> list[ExposedFile]:
    """Return those of a checkout's records, and its rules, that hold a secret. It reads every file."""
    exposed = []
    for name in (*sorted(records), RULES_FILE):
        # A file that cannot be read is among the checkout's problems.
        with contextlib.suppress(Unreadable):
            if lines := _lines_of(root, name):
                shown = _name_without_secret(name, records.get(name))
                exposed.append(ExposedFile(layout.path_of(root, shown) if is_private else layout.shown(shown), lines))
    return exposed


def _lines_of(root: str, name: str) -> list[int]:
    path = layout.path_of(root, name)
    return lines_with_secrets(read_text(root, path)) if os.path.exists(path) else []


def _name_without_secret(name: str, record: Record | None) -> str:
    """Return a file's name, or a glob for it if the name was made from a title that holds a secret."""
    if isinstance(record, Searchable) and MARKER in record.searched[0] and name.endswith(f"-{record.id}.md"):
        return f"{os.path.dirname(name)}/*-{record.id}.md"
    return redact(name)
