"""The places in a file that break a ban, and which of them a change adds."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

from axiom_client.protocol.enforcement import Violation
from axiom_client.text import one_line
from axiom_daemon.checks import imports, manifests
from axiom_daemon.checks.check import CodeCheck
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.uses import Use
from axiom_daemon.records import layout
from axiom_daemon.records.scope import covers
from axiom_daemon.secrets import redact

_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")
_MOST_MATCHES = 1000


class Breach(NamedTuple):
    check: CodeCheck
    path: str
    line: int
    what: str
    is_counted: bool = True
    """False where a second one in the same file adds no dependency."""

    def __str__(self) -> str:
        why = f" Why not: {self.check.why}" if self.check.why else ""
        return (
            f"{self.what} breaks the {self.check.enforcement} decision {self.check.decision} “{self.check.title}”.{why}"
        )

    def violation(self) -> Violation:
        check = self.check
        return Violation(check.decision, self.path, self.line, check.title, check.enforcement, self.what, str(self))


def is_checked(check_set: CheckSet, path: str) -> bool:
    """Whether the file's content could break any ban."""
    is_code = bool(check_set.needles) and (imports.is_source(path) or manifests.is_manifest(path))
    return not path.startswith(f"{layout.FOLDER}/") and (
        is_code or (bool(check_set.patterns) and not path.endswith(_PROSE))
    )


def breaches_in(check_set: CheckSet, root: str, path: str, content: bytes) -> list[Breach]:
    """`path` is relative to the checkout `root`."""
    if not is_checked(check_set, path):
        return []
    uses = imports.imports_in(path, content, check_set.needles) if imports.is_source(path) and check_set.needles else []
    if manifests.is_manifest(path):
        uses += manifests.dependencies_in(path, content.decode("utf-8-sig", errors="replace"))
    found = {
        (check, use.line): Breach(check, path, use.line, describe(use), use.how == "import")
        for use in reversed(uses)
        for check in check_set.against(use, path)
        if check.kind == "import" or not _is_own_module(root, path, use)
    }
    return sorted([*found.values(), *_pattern_breaches(check_set, path, content)], key=lambda breach: breach.line)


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


def _pattern_breaches(check_set: CheckSet, path: str, content: bytes) -> Iterator[Breach]:
    if check_set.patterns and not path.endswith(_PROSE) and b"\0" not in content[:4096]:
        text = content.decode(errors="replace")
        for regex, check in check_set.patterns.matches(text):
            for match in islice(regex.finditer(text), _MOST_MATCHES) if covers(check.paths, path) else ():
                yield Breach(
                    check, path, text.count("\n", 0, match.start()) + 1, f"`{one_line(redact(match.group()), 80)}`"
                )


def path_breaches(check_set: CheckSet, path: str) -> list[Breach]:
    return [Breach(check, path, 1, f"Writing {path}") for check in check_set.paths if covers((check.name,), path)]


def added(check_set: CheckSet, root: str, path: str, before: Callable[[], bytes], after: bytes) -> list[Breach]:
    """The breaches in `after` beyond those that the file had. The old content is fetched only if there are any."""
    if not (now := breaches_in(check_set, root, path, after)):
        return []
    old = before()
    had, old_lines, new_lines = breaches_in(check_set, root, path, old), set(old.splitlines()), after.splitlines()
    room = Counter(breach.check for breach in had if breach.is_counted)
    known, new = {breach.check for breach in had}, []
    # Lines that were there before use up the allowance first, so that the one reported is the one added.
    for breach in sorted(now, key=lambda each: new_lines[min(each.line, len(new_lines)) - 1] not in old_lines):
        room[breach.check] -= breach.is_counted
        if breach.check not in known or (breach.is_counted and room[breach.check] < 0):
            new.append(breach)
    return sorted(new, key=lambda breach: breach.line)
