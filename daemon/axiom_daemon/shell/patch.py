"""The files that an `apply_patch` text changes. Codex and several other hosts edit this way, as a tool or a command."""

import re
from collections.abc import Iterator

from axiom_daemon.shell.access import Access, Replacement

_HEADER = re.compile(r"^[ \t]*\*\*\* (Add|Update|Delete) File: *(.*)", re.MULTILINE)
_MOVE = re.compile(r"^[ \t]*\*\*\* Move to: *(.*)", re.MULTILINE)
_HUNK_HEADER = re.compile(r"^@@.*", re.MULTILINE)
_TRAILING_BLANKS = " \t\r"


def accesses(patch: str) -> Iterator[Access]:
    """Yield what the patch does to each file, with the paths as the patch gives them."""
    # After any text before the first header come each file's action, path and body.
    _, *parts = _HEADER.split(patch)
    for start in range(0, len(parts), 3):
        action, path, body = parts[start : start + 3]
        path = path.rstrip(_TRAILING_BLANKS)
        if action == "Delete":
            yield Access("delete", path)
        elif action == "Add":
            added_lines = [f"{line[1:]}\n" for line in _lines(body) if line.startswith("+")]
            yield Access("write", path, "".join(added_lines))
        else:
            yield from _update(path, body)


def _update(path: str, body: str) -> Iterator[Access]:
    if move := _MOVE.search(body):
        yield Access("delete", path)
        path = move[1].rstrip(_TRAILING_BLANKS)
    replacements = []
    for hunk in _HUNK_HEADER.split(body):
        if lines := _lines(hunk):
            replacements.append(_replacement(lines))
    if replacements:
        new_text = "\n".join(replacement.new for replacement in replacements)
        yield Access("write", path, new_text, replacements=tuple(replacements))
    else:
        yield Access("write", path)


def _lines(hunk: str) -> list[str]:
    # A line of context that is blank may have lost its leading space, so only the blank lines at either end go.
    lines = [line.removesuffix("\r") for line in hunk.split("\n") if not line.startswith("*** ")]
    text = "\n".join(lines).strip("\n")
    return text.split("\n") if text else []


def _replacement(lines: list[str]) -> Replacement:
    old = "\n".join(line[1:] for line in lines if not line.startswith("+"))
    new = "\n".join(line[1:] for line in lines if not line.startswith("-"))
    return Replacement(old, new if old else f"{new}\n")
