"""What an ADR's file name says: its number, its words and its date."""

import os
import re

from axiom_client.text import slug
from axiom_daemon.imports.dates import read_date

_NUMBER = re.compile(r"(?:[a-z]{1,4}[-_ ]?)?(\d+)(?:[-_ .]+|$)")
_DOCUMENT_SUFFIX = re.compile(r"(?i)\.(?:md|mdx|markdown|rst|adoc|html)$")
_DATE = re.compile(r"\d{4}-?\d\d-?\d\d(?!\d)")


def stem_of(path: str) -> str:
    """Return a record's name in lower case, without its suffix. A README or an index has its folder's name."""
    if _DOCUMENT_SUFFIX.search(path):
        path = os.path.splitext(path)[0]
    folder, name = os.path.split(path.rstrip("/"))
    if name.lower() in ("readme", "index"):
        name = os.path.basename(folder)
    return name.lower()


def number_in(stem: str) -> int | None:
    """Return the number that a name starts with, as in `0007-dates` or `adr-7`."""
    number = _NUMBER.match(stem)
    return int(number[1]) if number else None


def is_numbered(stem: str) -> bool:
    return _NUMBER.match(stem) is not None


def words_in(stem: str) -> str:
    """Return a name without its number, as a slug."""
    if number := _NUMBER.match(stem):
        stem = stem[number.end() :]
    return slug(stem)


def date_in(stem: str) -> str:
    """Return the date that a name starts with as a time stamp, or "" if there is none."""
    date = _DATE.match(stem)
    if not date:
        return ""
    try:
        return read_date(date[0])
    except ValueError:
        return ""
