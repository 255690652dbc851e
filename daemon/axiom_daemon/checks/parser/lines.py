"""Finding the line of an import or a dependency: by its offset or, since JSON and TOML give none, by its name."""

import bisect
import re
from collections import defaultdict

_WORD = re.compile(r"\w+")
_INDENT_AND_QUOTE = re.compile(r"""[ \t]*["']?""")
_NAME_START = re.compile(r"(?<![\w/@-])")
_NAME_END = re.compile(r"(?![\w/-])")
_DECLARATION_END = re.compile(r"""(?![\w/-])(?:["']?[ \t]*[:=<>~\[,.v]|["']?$)""")


class LineNumbers:
    """The line of each offset in a text."""

    def __init__(self, text: str) -> None:
        self._line_ends = [match.start() for match in re.finditer("\n", text)]

    def at(self, offset: int) -> int:
        return bisect.bisect_left(self._line_ends, offset) + 1

    def start_of(self, line: int) -> int:
        """Return the offset at which a line starts."""
        return self._line_ends[line - 2] + 1 if line > 1 else 0


class LineFinder:
    """A text's lines, indexed by their words so that looking up every name takes linear time in all."""

    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        self._numbers_by_word: defaultdict[str, list[int]] = defaultdict(list)
        for number, line in enumerate(self._lines, start=1):
            for word in set(_WORD.findall(line)):
                self._numbers_by_word[word].append(number)

    def line_of(self, name: str) -> int:
        """Return the first line that declares `name`, or else that mentions it outside a comment, or else 1."""
        numbers_of_words = [self._numbers_by_word[word] for word in _WORD.findall(name)]
        candidates: list[int] = min(numbers_of_words, key=len, default=[])
        for is_match in (_declares, _mentions):
            for number in candidates:
                if is_match(self._lines[number - 1], name):
                    return number
        return 1


def _declares(line: str, name: str) -> bool:
    opening = _INDENT_AND_QUOTE.match(line)
    start = opening.end() if opening else 0
    return line.startswith(name, start) and _DECLARATION_END.match(line, start + len(name)) is not None


def _mentions(line: str, name: str) -> bool:
    code = line.partition("#")[0]
    start = code.find(name)
    while start >= 0:
        if _NAME_START.match(code, start) and _NAME_END.match(code, start + len(name)):
            return True
        start = code.find(name, start + 1)
    return False
