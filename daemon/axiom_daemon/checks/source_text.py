"""A file's text, and the matches of a regular expression in its code, comments, strings or prose."""

import bisect
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any

from axiom_client.text import one_line
from axiom_daemon.checks import languages
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.parser import pool
from axiom_daemon.checks.parser.pool import ParseFailed
from axiom_daemon.secrets import redacted_opening

MAX_PARSED_CHARACTERS = 2 << 20
EVERY_PLACE = frozenset(("code", "comments", "strings", "prose", "samples"))
"""A sample is a block of code in a document."""

# In these a value means the same with quotes as without.
_DATA_EXTENSIONS = frozenset("json jsonc yaml yml toml ini cfg env xml html htm config csproj props plist".split())
_MAX_QUOTED_CHARACTERS = 10_000
_QUOTE_BYTES = 120


class SourceText:
    def __init__(self, path: str, text: str, context: Context) -> None:
        self.path = path
        self.text = text
        self.context = context
        self.is_prose = languages.is_prose(path)

    def parse(self, job: str, grammar: str, text: str, *arguments: tuple[str, ...]) -> list[tuple[Any, ...]]:
        """Run a job on the file's text, or a part of it, in a parser process. Raises ParseFailed."""
        if len(text) > MAX_PARSED_CHARACTERS:
            raise ParseFailed(f"it is over the parser's limit of {MAX_PARSED_CHARACTERS >> 20} MB")
        return pool.run(job, (grammar, text, *arguments), self.context.budget)

    def line_at(self, offset: int) -> int:
        return bisect.bisect_right(self._line_starts, offset)

    def lines(self, first: int, last: int) -> str:
        """Return the text of the lines from `first` to `last`, without the last line's end."""
        starts = self._line_starts
        end = starts[last] - 1 if last < len(starts) else len(self.text)
        return self.text[starts[first - 1] : end]

    def quote(self, line: int, offset: int = 0) -> str:
        """Return a line for a message, without secrets. A long one is quoted from the `offset` in the text."""
        start = self._line_starts[min(line, len(self._line_starts)) - 1]
        if offset - start > _QUOTE_BYTES:
            start = offset
        rest = self.text[start : start + _MAX_QUOTED_CHARACTERS].partition("\n")[0]
        return one_line(redacted_opening(rest, _MAX_QUOTED_CHARACTERS), _QUOTE_BYTES)

    def matches(self, regex: Any, places: Collection[str]) -> Iterator[Any]:
        """Yield the matches that start in one of the places. Raises ParseFailed.

        A match that starts in code does not count if it needs the text of a comment.
        """
        possible = {"prose", "samples"} if self.is_prose else {"code", "comments", "strings"}
        if possible.isdisjoint(places):
            return
        for match in regex.finditer(self.text):
            if possible.issubset(places) or self._is_in(match, regex, places):
                yield match

    def place_at(self, offset: int) -> str:
        """Return what the character at an offset is part of. Raises ParseFailed."""
        starts, places = self._regions
        place = places[bisect.bisect_right(starts, offset) - 1]
        if self.is_prose:
            return "samples" if place == "code" else "prose"
        return place or "code"

    def _is_in(self, match: Any, regex: Any, places: Collection[str]) -> bool:
        place = self.place_at(start_of(match))
        if place == "strings" and languages.extension_of(self.path) in _DATA_EXTENSIONS and "code" in places:
            return True
        if place not in places:
            return False
        if "comments" in places or self.is_prose:
            return True
        without_comments = self._without_comments(match.start(), match.end())
        return without_comments == match.group() or regex.search(without_comments) is not None

    def _without_comments(self, start: int, end: int) -> str:
        starts, places = self._regions
        parts = []
        index = bisect.bisect_right(starts, start) - 1
        while start < end:
            stop = min(starts[index + 1], end) if index + 1 < len(starts) else end
            parts.append(" " if places[index] == "comments" else self.text[start:stop])
            start = stop
            index += 1
        return "".join(parts)

    @cached_property
    def _line_starts(self) -> list[int]:
        starts = [0]
        for line in self.text.split("\n")[:-1]:
            starts.append(starts[-1] + len(line) + 1)
        return starts

    @cached_property
    def _regions(self) -> tuple[list[int], list[str]]:
        """The offsets at which the place changes, and the place from each on. Outside any region that is nothing."""
        starts = [0]
        places = [""]
        enclosing: list[tuple[int, str]] = []
        for start, end, place in [*self._nested_regions(), (len(self.text) + 1, 0, "")]:
            while enclosing and enclosing[-1][0] <= start:
                starts.append(enclosing.pop()[0])
                places.append(enclosing[-1][1] if enclosing else "")
            starts.append(start)
            places.append(place)
            enclosing.append((end, place))
        return starts, places

    def _nested_regions(self) -> list[tuple[int, int, str]]:
        grammar = languages.grammar_of(self.path)
        if self.is_prose and grammar != "markdown":
            return []
        if not grammar and self.text.lstrip().startswith("<") and not self.path.endswith((".vue", ".svelte")):
            grammar = "html"
        if grammar:
            return list(self.parse("regions.by_grammar", grammar, self.text)[0][1])
        return list(self.parse("regions.by_file_name", self.path.rpartition("/")[2], self.text)[0][1])


def start_of(match: Any) -> int:
    """Return the offset of a match's first character that is no white space, or else of its first."""
    matched: str = match.group()
    spaces = len(matched) - len(matched.lstrip())
    return int(match.start()) + (spaces if spaces < len(matched) else 0)
