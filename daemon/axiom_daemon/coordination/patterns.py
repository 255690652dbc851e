"""The files that a lease covers, in one spelling, and whether two leases can cover the same file.

Only `*`, `?` and `**` are special. Brackets are not, since web frameworks put them in the names of files.
"""

import functools
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Sequence

from axiom_client.errors import UsageError
from axiom_client.text import one_line
from axiom_daemon.records.reading import is_inside
from axiom_daemon.records.scope import expand_braces

_WILD = re.compile(r"[*?]")
_MAX_CHARACTERS = 500


def folded(path: str) -> str:
    """macOS takes names that differ in case or in Unicode form for the same file."""
    return unicodedata.normalize("NFC", path).casefold() if sys.platform == "darwin" else path


def is_plain(pattern: str) -> bool:
    return not _WILD.search(pattern)


def canonical(typed: str, folder: str, root: str) -> list[str]:
    """Patterns from the checkout's root, for a path or glob given from `folder`. Raises UsageError."""
    if not typed.strip() or len(typed) > _MAX_CHARACTERS or "\0" in typed:
        raise UsageError(f"`{one_line(typed, 60)}` is not a path or a glob of up to {_MAX_CHARACTERS} characters.")
    found = [_canonical(each, folder, root) for each in expand_braces(typed.strip())]
    # A glob whose last part has no extension may mean folders. With one, `*.py` and `*.ts` would always meet.
    return found + [
        f"{each}/**" for each in found if not (is_plain(each) or each.endswith("**") or "." in each.rpartition("/")[2])
    ]


def _canonical(typed: str, folder: str, root: str) -> str:
    if "/" not in typed and not is_plain(typed):  # As in .gitignore, it matches at any depth.
        typed = f"**/{typed}"
    parts = os.path.expanduser(typed).split("/")
    fixed = next((number for number, part in enumerate(parts) if not is_plain(part)), len(parts))
    start = os.path.realpath(os.path.join(folder, "/".join([*parts[:fixed], ""])))
    rest = [part for part in parts[fixed:] if part not in ("", ".")]
    if not is_inside(folded(root), folded(start)) or ".." in rest:
        raise UsageError(f"`{one_line(typed, 200)}` is outside this checkout, {root}.")
    is_folder = parts[-1] in ("", "*") or (not rest and os.path.isdir(start))
    return "/".join([*filter(None, [start[len(root) + 1 :]]), *rest, *["**"] * is_folder])


@functools.lru_cache(maxsize=4096)
def intersect(one: str, other: str) -> bool:
    """Whether some path matches both."""
    return _meet(folded(one).split("/"), folded(other).split("/"), "**", _names_meet)


def _names_meet(one: str, other: str) -> bool:
    if is_plain(one) and is_plain(other):
        return one == other
    return _meet(one, other, "*", lambda a, b: a == b or "?" in (a, b))


def _meet(one: Sequence[str], other: Sequence[str], star: str, agree: Callable[[str, str], bool]) -> bool:
    """Walk both at once. A star may end here, or take up the other's next item."""
    waiting, seen = [(0, 0)], set()
    while waiting:
        if (at := waiting.pop()) in seen:
            continue
        seen.add(at)
        i, j = at
        a, b = one[i] if i < len(one) else None, other[j] if j < len(other) else None
        if a is None and b is None:
            return True
        if star in (a, b):
            waiting += [(i + 1, j)] * (a is not None) + [(i, j + 1)] * (b is not None)
        elif a is not None and b is not None and agree(a, b):
            waiting.append((i + 1, j + 1))
    return False
