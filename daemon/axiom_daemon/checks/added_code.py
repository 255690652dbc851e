"""The lines that changes add, for whatever reads them as prose: the ranking, and the judge."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from axiom_daemon.checks import disk, listing
from axiom_daemon.checks.change import Change
from axiom_daemon.records import layout
from axiom_daemon.records.reading import decode

# A larger file is generated, or data.
MAX_FILE_BYTES = 256 << 10
_LOCK_FILE_ENDINGS = (
    ".lock",
    "-lock.json",
    "-lock.yaml",
    ".lock.json",
    ".lock.hcl",
    ".lockfile",
    ".sum",
    "npm-shrinkwrap.json",
    "pylock.toml",
    "Package.resolved",
)
_GENERATED_ENDINGS = (*_LOCK_FILE_ENDINGS, ".min.js", ".min.css", ".map", ".svg")


class AddedCode(NamedTuple):
    path: str
    """From the top of the checkout."""
    lines: list[tuple[int, str]]
    """Each new line that is not blank, after its number."""

    @property
    def text(self) -> str:
        return "\n".join(line for _, line in self.lines)


def is_own_work(path: str) -> bool:
    """Say whether a file is of a kind that people and agents write themselves, other than a record."""
    return not (
        path.startswith((f"{layout.FOLDER}/", ".git/"))
        or path.endswith(_GENERATED_ENDINGS)
        or listing.is_vendored(path)
    )


def added_between(path: str, before: str, after: str) -> AddedCode:
    """Return the lines of `after` that `before` has nowhere, however indented."""
    old_lines = {line.strip() for line in before.split("\n")} | {""}
    numbered = enumerate(after[:MAX_FILE_BYTES].split("\n"), start=1)
    return AddedCode(path, [(number, line) for number, line in numbered if line.strip() not in old_lines])


def added_by(changes: Iterable[Change]) -> Iterator[AddedCode]:
    """Yield what each change adds. A file that is deleted, binary, large or unreadable has no lines. Raises GitError."""
    for change in changes:
        if not is_own_work(change.path):
            continue
        after = b""
        if not change.is_deleted:
            with contextlib.suppress(OSError):
                after = change.after()
        if not after or len(after) > MAX_FILE_BYTES or disk.is_binary(after):
            yield AddedCode(change.path, [])
        else:
            yield added_between(change.path, decode(change.before().content), decode(after))
