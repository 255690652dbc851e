"""One spelling for each kind of field, whether it came from a request or a file."""

import re
import unicodedata
from datetime import datetime

from axiom_client.protocol.loose import FieldError
from axiom_daemon import clock
from axiom_daemon.records.scope import check_globs

MAX_TITLE_CHARACTERS = 1000
MAX_LIST_ITEMS = 200
PASTED_CODES = re.compile(r"\x1b\[[0-9;]*m|\x00")
"""A terminal's colour codes, and NULs."""
_YEAR_FIRST = re.compile(r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)\b")
_LONG_RUN_OF_MARKS = re.compile(r"([^\w\s\x00-\x7f]{200})")


def _normalise(text: str) -> str:
    if text.isascii():
        return text
    # Ordering a run of combining marks takes quadratic time, so one far longer than any script's is done in pieces.
    return "".join(unicodedata.normalize("NFC", piece) for piece in _LONG_RUN_OF_MARKS.split(text))


def tidy_line(text: str) -> str:
    """Put the text on one line, with single spaces."""
    words = PASTED_CODES.sub("", text).split()
    return _normalise(" ".join(words))


def tidy_title(text: str) -> str:
    """Tidy a title. Raises FieldError if it is empty or too long."""
    title = tidy_line(text)
    if not title:
        raise FieldError("title", "The title is empty. Say it in one line.")
    if len(title) > MAX_TITLE_CHARACTERS:
        raise FieldError(
            "title", f"The title is over {MAX_TITLE_CHARACTERS:,} characters. Move detail to the rationale or body."
        )
    return title


def tidy_lines(name: str, items: tuple[str, ...]) -> tuple[str, ...]:
    """Tidy the items of the field `name`, and drop the empty and the repeated. Raises FieldError for too many."""
    if len(items) > MAX_LIST_ITEMS:
        raise FieldError(name, f"`{name}` has over {MAX_LIST_ITEMS} items. Split the record.")
    lines = [tidy_line(item) for item in items]
    return tuple(dict.fromkeys(line for line in lines if line))


def tidy_paths(globs: tuple[str, ...]) -> tuple[str, ...]:
    """Tidy a record's `paths`. Raises FieldError for a glob that cannot be used."""
    paths = tuple(_without_leading_dot(glob) for glob in tidy_lines("paths", globs))
    check_globs("paths", paths)
    return paths


def _without_leading_dot(glob: str) -> str:
    return "**" if glob in (".", "./") else glob.removeprefix("./")


def tidy_prose(text: str) -> str:
    """Give the text Unix line ends, and no white space at the end of a line or around the whole."""
    lines = [line.rstrip() for line in text.splitlines()]
    return _normalise("\n".join(lines)).strip()


def tidy_time(text: str, field: str = "created") -> str:
    """Turn a date or a time, as a person might type it, into a stamp. Raises FieldError."""
    if not text:
        return ""
    padded = _YEAR_FIRST.sub(_as_iso_date, text.strip().upper(), count=1)
    try:
        return clock.stamp(datetime.fromisoformat(padded))
    except (ValueError, OverflowError) as error:
        raise FieldError(field, f"`{field}` must be a date such as 2026-03-14, not `{text[:40]}`.") from error


def _as_iso_date(date: re.Match[str]) -> str:
    year, month, day = date.groups()
    return f"{year}-{month:0>2}-{day:0>2}"
