"""Showing other people's text without letting it pose as ours or steer a terminal."""

import re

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
    return f"{number:,} {noun}" + ("" if number == 1 else "s")
