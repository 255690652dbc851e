"""One spelling for each kind of field, whether it came from a request or a file. Each raises FieldError."""

import re
import unicodedata
from datetime import datetime

from axiom_client.protocol.loose import FieldError
from axiom_daemon import clock
from axiom_daemon.records.scope import check_globs

MAX_TITLE_CHARACTERS = 1000
MAX_LIST_ITEMS = 200
PASTED_CODES = re.compile(r"\x1b\[[0-9;]*m|\x00")
_YEAR_FIRST = re.compile(r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)\b")


def tidy_line(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(PASTED_CODES.sub("", text).split()))


def tidy_title(text: str) -> str:
    if not (title := tidy_line(text)):
        raise FieldError("title", "The title is empty. Say it in one line.")
    if len(title) > MAX_TITLE_CHARACTERS:
        raise FieldError(
            "title", f"The title is over {MAX_TITLE_CHARACTERS:,} characters. Move detail to the rationale or body."
        )
    return title


def tidy_lines(name: str, items: tuple[str, ...]) -> tuple[str, ...]:
    if len(items) > MAX_LIST_ITEMS:
        raise FieldError(name, f"`{name}` has over {MAX_LIST_ITEMS} items. Split the record.")
    return tuple(dict.fromkeys(filter(None, map(tidy_line, items))))


def tidy_paths(globs: tuple[str, ...]) -> tuple[str, ...]:
    paths = tuple("**" if path in (".", "./") else path.removeprefix("./") for path in tidy_lines("paths", globs))
    check_globs("paths", paths)
    return paths


def tidy_prose(text: str) -> str:
    return unicodedata.normalize("NFC", "\n".join(line.rstrip() for line in text.splitlines())).strip()


def tidy_time(text: str, field: str = "created") -> str:
    if not text:
        return ""
    padded = _YEAR_FIRST.sub(lambda date: f"{date[1]}-{date[2]:0>2}-{date[3]:0>2}", text.strip().upper(), count=1)
    try:
        return clock.stamp(datetime.fromisoformat(padded))
    except (ValueError, OverflowError) as error:
        raise FieldError(field, f"`{field}` must be a date such as 2026-03-14, not `{text[:40]}`.") from error
