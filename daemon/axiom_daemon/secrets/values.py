"""Reading the value that follows a lead-in such as `password=`: where it starts, and where it ends."""

import re
from typing import NamedTuple

# A value is judged by this much of it, so a text of nothing but lead-ins is still searched in linear time.
_JUDGED_CHARACTERS = 160
# Inside another string, a quote has backslashes before it.
QUOTE = r"""\\{0,3}["'`“‘]"""
_TYPE = r":[ ]?&?(?:str|[sS]tring|bytes|Final|SecretStr)[ ]?"
SEPARATOR = rf"(?:{QUOTE})?\]?(?:\*\*)?[ \t]{{0,40}}(?:(?:{_TYPE}|[:?])?=(?![=~])>?|:(?!:))(?:\*\*(?= ))?[ \t]{{0,40}}"
"""A pattern for what stands between a name and its value, in any of the usual languages."""
_OPENING = re.compile(rf"(?:[bru]?{QUOTE})?")
_QUOTED = re.compile(rf"[bru]?(?P<quote>\"{{3}}|'{{3}}|{QUOTE})(?P<text>(?:\\.|[^\\\n])*?)(?P=quote)")
_NEXT_SETTING = r" ?(?:[a-z]|[A-Za-z_]{2}[\w .-]{0,28})[=:]"
# A password may hold `;`, `&`, `,` or a backslash, but not where another setting or an escaped line break follows.
_BARE = re.compile(rf"""(?:[^\s"'`”’…\\;&,<\]]|\](?!\()|\\[^\snrt"'`]|(?!&&)[;&,](?!{_NEXT_SETTING}|\s|$)|<(?!/))*+""")
_CLOSING_PUNCTUATION = ".,;:)]}"


class Value(NamedTuple):
    """A span of a text that may be a secret."""

    text: str
    start: int
    end: int
    quote: str = ""

    @property
    def is_quoted(self) -> bool:
        return bool(self.quote)


def read_value(text: str, position: int, shape: re.Pattern[str] | None = None) -> Value:
    """Return the opening of the value at `position`, without its quotes. `shape` matches a value that has no quotes."""
    return _read(text, position, position + _JUDGED_CHARACTERS, shape)


def end_of_value(text: str, position: int, shape: re.Pattern[str] | None = None) -> int:
    """Return where the value at `position` ends, however long it is."""
    opening = read_value(text, position, shape)
    if opening.is_quoted:
        return opening.end
    return _read_bare(text, opening.start, len(text), shape).end


def _read(text: str, position: int, limit: int, shape: re.Pattern[str] | None) -> Value:
    if quoted := _QUOTED.match(text, position, limit):
        return Value(quoted["text"], quoted.start("text"), quoted.end("text"), quoted["quote"])
    opening = _OPENING.match(text, position)
    assert opening
    return _read_bare(text, opening.end(), limit, shape)


def _read_bare(text: str, start: int, limit: int, shape: re.Pattern[str] | None) -> Value:
    match = (shape or _BARE).match(text, start, limit)
    value = match[0] if match else ""
    if not value.endswith("..."):
        value = value.rstrip(_CLOSING_PUNCTUATION)
    return Value(value, start, start + len(value))
