"""Dates as people write them."""

import re
import warnings
from datetime import UTC, datetime

from dateutil import parser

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


def has_date(text: str) -> bool:
    return _DATE.search(text) is not None


def without_dates(text: str) -> str:
    return _DATE.sub(" ", text)


def read_date(value: object) -> str:
    """The first date in a text, or a count of seconds or milliseconds since 1970. Raises ValueError."""
    text = re.sub("[\u2010-\u2015]", "-", one_line(str(value or "")[:300]))
    text = re.sub(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日일]", r"\1-\2-\3", text)
    if not text:
        return ""
    if re.fullmatch(r"\d{10}(?:\d{3})?(?:\.\d+)?", text):
        return clock.stamp(datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC))
    try:
        if not (found := _DATE.search(text)):
            raise ValueError
        with warnings.catch_warnings(action="ignore"):
            orders = (False, True) if found["numbers"] and found["sign"] != "." else (bool(found["numbers"]),)
            readings = {
                clock.stamp(parser.parse(found[0], default=_FIRST_OF_THE_MONTH, dayfirst=each)) for each in orders
            }
    except (ValueError, OverflowError) as error:
        raise ValueError(f"`{text[:40]}` is not a date. Write it as 2026-03-14.") from error
    if len(readings) > 1:
        raise ValueError(
            f"`{found[0]}` could be {' or '.join(sorted(each[:10] for each in readings))}. Write it that way."
        )
    return readings.pop()
