"""The files that an `apply_patch` text changes. Codex and several other hosts edit this way, as a tool or a command."""

import re
from collections.abc import Iterator

from axiom_daemon.shell.access import Access, Replacement

_HEADER = re.compile(r"(?m)^[ \t]*\*\*\* (Add|Update|Delete) File: *(.*?)[ \t\r]*$")
_MOVE = re.compile(r"(?m)^[ \t]*\*\*\* Move to: *(.*?)[ \t\r]*$")
_HUNK = re.compile(r"(?m)^@@.*$")


def accesses(patch: str) -> Iterator[Access]:
    _, *parts = _HEADER.split(patch)
    for action, path, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if action == "Delete":
            yield Access("delete", path)
        elif action == "Add":
            yield Access("write", path, "".join(f"{line[1:]}\n" for line in _lines(body) if line.startswith("+")))
        else:
            replacements = tuple(_replacement(lines) for hunk in _HUNK.split(body) if (lines := _lines(hunk)))
            added = "\n".join(each.new for each in replacements)
            if moved := _MOVE.search(body):
                yield Access("delete", path)
            target = moved[1] if moved else path
            yield Access("write", target, added, replacements=replacements) if replacements else Access("write", target)


def _lines(hunk: str) -> list[str]:
    """A line of context that is blank may have lost its leading space."""
    kept = (line.removesuffix("\r") for line in hunk.split("\n") if not line.startswith("*** "))
    text = "\n".join(kept).strip("\n")
    return text.split("\n") if text else []


def _replacement(lines: list[str]) -> Replacement:
    old, new = ("\n".join(line[1:] for line in lines if not line.startswith(other)) for other in "+-")
    return Replacement(old, new if old else f"{new}\n")
