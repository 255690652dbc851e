"""The files that a lease covers, in one spelling, and whether two leases can cover the same file.

Only `*`, `?` and `**` are special. Brackets are not, since web frameworks put them in the names of files.
"""

import functools
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Sequence
from itertools import takewhile

from axiom_client.errors import UsageError
from axiom_client.text import one_line
from axiom_daemon.records.reading import is_inside
from axiom_daemon.records.scope import expand_braces
from axiom_shims.spelling import real_path

_WILDCARD = re.compile(r"[*?]")
_MAX_CHARACTERS = 500


def folded(path: str) -> str:
    """Spell a path as the file system compares it. macOS ignores differences of case and of Unicode form."""
    return unicodedata.normalize("NFC", path).casefold() if sys.platform == "darwin" else path


def is_plain(pattern: str) -> bool:
    """Say whether the pattern has no wildcard."""
    return not _WILDCARD.search(pattern)


def canonical(typed: str, folder: str, root: str) -> list[str]:
    """Turn a path or glob that was typed in `folder` into patterns from the checkout's root. Raises UsageError."""
    if not typed.strip() or len(typed) > _MAX_CHARACTERS or "\0" in typed:
        raise UsageError(f"`{one_line(typed, 60)}` is not a path or a glob of up to {_MAX_CHARACTERS} characters.")
    patterns = [_from_root(alternative, folder, root) for alternative in expand_braces(typed.strip())]
    folder_contents = [f"{pattern}/**" for pattern in patterns if _may_mean_folders(pattern)]
    return patterns + folder_contents


def _may_mean_folders(pattern: str) -> bool:
    if is_plain(pattern) or pattern.endswith("**"):
        return False
    # If a glob with an extension could mean folders too, `*.py` and `*.ts` would always intersect.
    return "." not in os.path.basename(pattern)


def _from_root(typed: str, folder: str, root: str) -> str:
    if "/" not in typed and not is_plain(typed):  # As in .gitignore, such a glob matches at any depth.
        typed = f"**/{typed}"
    parts = os.path.expanduser(typed).split("/")
    plain_parts = list(takewhile(is_plain, parts))
    glob_parts = [part for part in parts[len(plain_parts) :] if part not in ("", ".")]
    plain_prefix = "".join(f"{part}/" for part in plain_parts)
    start = real_path(os.path.join(folder, plain_prefix))
    if not is_inside(folded(root), folded(start)) or ".." in glob_parts:
        raise UsageError(f"`{one_line(typed, 200)}` is outside this checkout, {root}.")

    start_from_root = start[len(root) + 1 :]
    pattern_parts = [start_from_root, *glob_parts] if start_from_root else list(glob_parts)
    is_folder = not glob_parts and os.path.isdir(start)
    if is_folder or parts[-1] in ("", "*"):
        pattern_parts.append("**")
    return "/".join(pattern_parts)


@functools.lru_cache(maxsize=4096)
def intersect(first: str, second: str) -> bool:
    """Say whether some path matches both patterns."""
    return _sequences_intersect(folded(first).split("/"), folded(second).split("/"), "**", _names_intersect)


def _names_intersect(first: str, second: str) -> bool:
    if is_plain(first) and is_plain(second):
        return first == second
    return _sequences_intersect(first, second, "*", _characters_intersect)


def _characters_intersect(first: str, second: str) -> bool:
    return first == second or "?" in (first, second)


def _sequences_intersect(
    first: Sequence[str], second: Sequence[str], star: str, items_intersect: Callable[[str, str], bool]
) -> bool:
    """Walk both sequences at once, and say whether some walk reaches the end of both. `star` matches any run of items."""
    pending = [(0, 0)]
    visited = set()
    while pending:
        position = pending.pop()
        if position in visited:
            continue
        visited.add(position)
        i, j = position
        first_item = first[i] if i < len(first) else None
        second_item = second[j] if j < len(second) else None
        if first_item is None and second_item is None:
            return True
        if star in (first_item, second_item):
            # The star may end here, or take up the other sequence's next item.
            if first_item is not None:
                pending.append((i + 1, j))
            if second_item is not None:
                pending.append((i, j + 1))
        elif first_item is not None and second_item is not None and items_intersect(first_item, second_item):
            pending.append((i + 1, j + 1))
    return False
