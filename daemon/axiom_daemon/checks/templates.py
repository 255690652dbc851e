"""Filling in `$1`, `$name` and `$dir` in a check's path or pattern."""

import posixpath
import re
from collections.abc import Callable, Sequence

_SLOT = re.compile(r"(?<!\\)\$(?:([1-9]|name|dir)|\{([1-9]|name|dir)\})")


def fill(template: str, path: str, groups: Sequence[str | None], escape: Callable[[str], str] = str) -> str:
    """Put in a match's groups, the file's name up to its first dot, and its folder."""
    folder, name = posixpath.split(path)
    values = {"name": name.partition(".")[0] or name, "dir": folder}
    values.update((str(number), group or "") for number, group in enumerate(groups, start=1))

    def value_of(slot: re.Match[str]) -> str:
        value = values.get(slot[1] or slot[2])
        return slot[0] if value is None else escape(value)

    return _SLOT.sub(value_of, template)
