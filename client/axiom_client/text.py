"""Showing other people's text without letting it pose as ours or steer a terminal."""

import itertools
import os
import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime

# Control characters other than tab and newline, and the marks that reverse the direction of what follows.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("", text)


def one_line(text: str, max_bytes: int | None = None) -> str:
    """`text` on a single line, cut with an ellipsis if it passes `max_bytes` of UTF-8."""
    line = printable(" ".join(text.split()))
    if max_bytes is None or len(encoded := line.encode()) <= max_bytes:
        return line
    return encoded[: max_bytes - 3].decode(errors="ignore").rstrip() + "…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun if number == 1 else re.sub('(?<=[^aeo])y$', 'ie', noun) + 's'}"


def ago(stamp: str) -> str:
    seconds = (datetime.now(UTC) - datetime.fromisoformat(stamp)).total_seconds()
    units = ((86400, "day"), (3600, "hour"), (60, "minute"))
    return next((f"{counted(int(seconds // size), unit)} ago" for size, unit in units if seconds >= size), "just now")


def abbreviations(ids: Iterable[str]) -> dict[str, str]:
    """Each id's shortest unique start, of at least 8 characters. Some hosts' ids open with the time."""
    ordered = sorted(set(ids))
    shared = [0, *(len(os.path.commonprefix(pair)) for pair in itertools.pairwise(ordered)), 0]  # noqa: RUF071 - not paths
    return {each: each[: max(7, *shared[number : number + 2]) + 1] for number, each in enumerate(ordered)}


def slug(title: str) -> str:
    plain = unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall(r"[a-z0-9]+", plain))[:48].strip("-")
