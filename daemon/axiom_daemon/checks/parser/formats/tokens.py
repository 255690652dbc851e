"""The calls in a build script of Groovy, Kotlin or Swift. Comments and strings are the same in all three."""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

_TOKEN = re.compile(
    r"""(?sx)
    //[^\n]* | /\* .*? (?:\*/|\Z) | \"\"\" .*? (?:\"\"\"|\Z) | ''' .*? (?:'''|\Z)
  | (?P<string> " (?:\$\{[^}\n]*\}|\\.|[^"\\\n])*+ " | ' (?:\\.|[^'\\\n])*+ ' )
  | (?P<word> \w[\w.]* )
  | (?P<mark> [^\s\w] | \n )
"""
)


class Token(NamedTuple):
    kind: str
    """`string`, `word` or `mark`."""
    text: str
    """A string's is without its quotes. A word's holds its dots, as `libs.gson` does."""
    offset: int


class Call(NamedTuple):
    name: str
    arguments: list[Token]
    """All its tokens, with those of any calls inside it."""

    def strings(self) -> list[Token]:
        return [token for token in self.arguments if token.kind == "string"]

    def labelled(self) -> dict[str, Token]:
        """Return the strings that are given as `label: "a"` or `label = "a"`, by label."""
        found: dict[str, Token] = {}
        for (label, mark), value in zip(pairwise(self.arguments), self.arguments[2:], strict=False):
            if mark.kind == "mark" and mark.text in ":=" and value.kind == "string":
                found.setdefault(label.text, value)
        return found


def calls_in(text: str, is_wanted: Callable[[str], object]) -> Iterator[Call]:
    """Yield the calls of the wanted functions, with or without parentheses. A name leaves out its receiver."""
    tokens = _tokens_in(text)
    for token in tokens:
        name = token.text.rpartition(".")[2]
        if token.kind == "mark" or not is_wanted(name):
            continue
        arguments = _take_arguments(tokens)
        if not arguments:
            continue
        # Gradle's Kotlin scripts call a string, as in `"implementation"("a:b")`.
        if arguments[0].text == "(" or token.kind == "word":
            yield Call(name, arguments)


def _tokens_in(text: str) -> Iterator[Token]:
    for match in _TOKEN.finditer(text):
        if match.lastgroup == "string":
            yield Token("string", match.group()[1:-1], match.start())
        elif match.lastgroup:
            yield Token(match.lastgroup, match.group(), match.start())


def _take_arguments(tokens: Iterator[Token]) -> list[Token]:
    """Take tokens up to the call's closing parenthesis, the end of its statement or the start of its block."""
    arguments: list[Token] = []
    depth = 0
    for token in tokens:
        mark = token.text if token.kind == "mark" else ""
        if not arguments and mark not in ("", "("):  # No call, as in `let package = Package(...)`.
            break
        if mark == "\n":
            if depth or arguments[-1].text == ",":
                continue
            break
        if mark in ("{", "}", ";") or (mark == ")" and depth <= 1):
            break
        if mark == "(":
            depth += 1
        elif mark == ")":
            depth -= 1
        arguments.append(token)
    return arguments
