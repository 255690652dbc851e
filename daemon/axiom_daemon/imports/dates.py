"""Dates as people write them."""

import re
import warnings
from datetime import UTC, datetime

from axiom_client.text import one_line
from axiom_daemon import clock

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_TIME = r"(?:(?:T|,? +(?:at +)?)\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?(?: ?(?:Z|UTC|GMT|[+-]\d\d:?\d\d))?)?"
_DATE = re.compile(
    r"(?i)(?<![\w/])(?:(?P<year_first>\d{4}[-/.]\d\d?[-/.]\d\d?|(?:19|20)\d{6}(?!\d))"
    r"|(?P<numbers>\d\d?(?P<sign>[-/.])\d\d?(?P=sign)(?:\d{4}|\d\d)(?!\d))"
    rf"|{_DAY}\.?[ /-]*(?:of )?{_MONTH}[ ,/-]*(?:\d{{4}}|(?<=-)\d\d)|\d{{4}}[ /-]{_MONTH}[ /-]{_DAY}"
    rf"|{_MONTH}[ -]+(?:{_DAY}[ ,-]+)?\d{{4}}|(?:19|20)\d\d-[01]\d(?![\d-])){_TIME}"
)
_FIRST_OF_THE_MONTH = datetime(2000, 1, 1, tzinfo=UTC)
_UNICODE_DASH = re.compile("[\u2010-\u2015]")
_EAST_ASIAN_DATE = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]")
_UNIX_TIME = re.compile(r"\d{10}(?:\d{3})?(?:\.\d+)?")
# A larger count of seconds would be after the year 5000, so it counts milliseconds.
_MOST_UNIX_SECONDS = 1e11


def has_date(text: str) -> bool:
    return _DATE.search(text) is not None


def without_dates(text: str) -> str:
    return _DATE.sub(" ", text)


def read_date(value: object) -> str:
    """Turn the first date in a text, or a count of seconds or milliseconds since 1970, into a time stamp.

    Returns "" for an empty value. Raises ValueError if there is no date, or if day and month could be either way round.
    """
    text = one_line(str(value or "")[:300])
    text = _UNICODE_DASH.sub("-", text)
    text = _EAST_ASIAN_DATE.sub(r"\1-\2-\3", text)
    if not text:
        return ""
    if _UNIX_TIME.fullmatch(text):
        return _from_unix_time(float(text))
    date = _DATE.search(text)
    readings = _readings(date) if date else set()
    if not date or not readings:
        raise ValueError(f"`{text[:40]}` is not a date. Write it as 2026-03-14.")
    if len(readings) > 1:
        days = sorted(reading[:10] for reading in readings)
        raise ValueError(f"`{date[0]}` could be {' or '.join(days)}. Write it that way.")
    return readings.pop()


def _from_unix_time(count: float) -> str:
    seconds = count / 1000 if count > _MOST_UNIX_SECONDS else count
    return clock.stamp(datetime.fromtimestamp(seconds, UTC))


def _readings(date: re.Match[str]) -> set[str]:
    """Return each time stamp that a date could mean. There is none for a day that does not exist."""
    try:
        if not date["numbers"]:
            return {_parse(date[0], is_day_first=False)}
        if date["sign"] == ".":  # Those who write dots put the day first.
            return {_parse(date[0], is_day_first=True)}
        return {_parse(date[0], is_day_first=False), _parse(date[0], is_day_first=True)}
    except (ValueError, OverflowError):
        return set()


def _parse(text: str, *, is_day_first: bool) -> str:
    from dateutil import parser  # It holds 1.5 MB for good, and many imports have no date to read.

    with warnings.catch_warnings(action="ignore"):
        return clock.stamp(parser.parse(text, default=_FIRST_OF_THE_MONTH, dayfirst=is_day_first))
