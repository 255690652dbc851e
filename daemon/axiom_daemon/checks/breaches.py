"""The places in a file that break a ban, and which of them a change adds."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from axiom_client.protocol.enforcement import Violation
from axiom_client.text import one_line
from axiom_daemon.checks import imports, manifests
from axiom_daemon.checks.check import Ban
from axiom_daemon.checks.check_set import Book
from axiom_daemon.checks.uses import Use
from axiom_daemon.records import layout
from axiom_daemon.records.scope import covers
from axiom_daemon.secrets import redact

_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")
_MOST_MATCHES = 1000


class Breach(NamedTuple):
    ban: Ban
    path: str
    line: int
    what: str
    is_counted: bool = True
    """False where a second one in the same file adds no dependency."""

    def __str__(self) -> str:
        why = f" Why not: {self.ban.why}" if self.ban.why else ""
        return f"{self.what} breaks the {self.ban.enforcement} decision {self.ban.decision} “{self.ban.title}”.{why}"

    def violation(self) -> Violation:
        ban = self.ban
        return Violation(ban.decision, self.path, self.line, ban.title, ban.enforcement, self.what, str(self))


def is_checked(book: Book, path: str) -> bool:
    """Whether the file's content could break any ban."""
    is_code = bool(book.needles) and (imports.is_source(path) or manifests.is_manifest(path))
    return not path.startswith(f"{layout.FOLDER}/") and (is_code or (bool(book.patterns) and not path.endswith(_PROSE)))


def breaches_in(book: Book, root: str, path: str, content: bytes) -> list[Breach]:
    """`path` is relative to the checkout `root`."""
    if not is_checked(book, path):
        return []
    uses = imports.imports_in(path, content, book.needles) if imports.is_source(path) and book.needles else []
    if manifests.is_manifest(path):
        uses += manifests.dependencies_in(path, content.decode("utf-8-sig", errors="replace"))
    found = {
        (ban, use.line): Breach(ban, path, use.line, describe(use), use.how == "import")
        for use in reversed(uses)
        for ban in book.against(use, path)
        if ban.kind == "import" or not _is_own_module(root, path, use)
    }
    return sorted([*found.values(), *_pattern_breaches(book, path, content)], key=lambda breach: breach.line)


def describe(use: Use) -> str:
    verb = {"import": "Importing", "path": "Using", "manifest": "Depending on", "install": "Installing"}[use.how]
    return f"{verb} {one_line(use.name, 100)}"


def _is_own_module(root: str, path: str, use: Use) -> bool:
    """`import queue` may mean the project's own `queue.py`."""
    top = use.name.partition(".")[0]
    places = (f"{root}/{folder}/{top}" for folder in (".", "src", os.path.dirname(path)))
    is_itself = os.path.basename(path) == f"{top}.py"
    return (
        use.ecosystem == "pypi"
        and use.how == "import"
        and not is_itself
        and any(os.path.isfile(f"{each}.py") or os.path.isfile(f"{each}/__init__.py") for each in places)
    )


def _pattern_breaches(book: Book, path: str, content: bytes) -> Iterator[Breach]:
    if book.patterns and not path.endswith(_PROSE) and b"\0" not in content[:4096]:
        text = content.decode(errors="replace")
        for regex, ban in book.patterns.matches(text):
            for match in islice(regex.finditer(text), _MOST_MATCHES) if covers(ban.paths, path) else ():
                yield Breach(
                    ban, path, text.count("\n", 0, match.start()) + 1, f"`{one_line(redact(match.group()), 80)}`"
                )


def path_breaches(book: Book, path: str) -> list[Breach]:
    return [Breach(ban, path, 1, f"Writing {path}") for ban in book.paths if covers((ban.name,), path)]


def added(book: Book, root: str, path: str, before: Callable[[], bytes], after: bytes) -> list[Breach]:
    """The breaches in `after` beyond those that the file had. The old content is fetched only if there are any."""
    if not (now := breaches_in(book, root, path, after)):
        return []
    old = before()
    had, old_lines, new_lines = breaches_in(book, root, path, old), set(old.splitlines()), after.splitlines()
    room = Counter(breach.ban for breach in had if breach.is_counted)
    known, new = {breach.ban for breach in had}, []
    # Lines that were there before use up the allowance first, so that the one reported is the one added.
    for breach in sorted(now, key=lambda each: new_lines[min(each.line, len(new_lines)) - 1] not in old_lines):
        room[breach.ban] -= breach.is_counted
        if breach.ban not in known or (breach.is_counted and room[breach.ban] < 0):
            new.append(breach)
    return sorted(new, key=lambda breach: breach.line)
