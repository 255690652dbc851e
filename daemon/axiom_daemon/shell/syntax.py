"""Parsing a normalised script, and mending the shape of its tree."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import TooComplex

_BASH = Language(tree_sitter_bash.language())
_CHUNK_BYTES = 1 << 10
# The parser reports its progress after every 100 operations.
_STEPS_PER_REPORT = 10
_PIECE = re.compile(
    r"""'[^']*'|"(?:[^"\\]|\\.)*+"|\$\{[^}]*\}|&&|\|\||\d*[<>]+&?|[;&|\n(){}]|[^\s;&|(){}<>'"$]+|[ \t]+|."""
)
_KEYWORDS = re.compile(r"^\s*(?:(?:if|then|elif|else|fi|do|done|while|until|esac|!)(?:\s+|$))*")


class Script(NamedTuple):
    root: Node
    source: bytes

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")


class Stage(NamedTuple):
    body: Node | None
    redirects: list[Node]


def parse(text: str, budget: Budget) -> list[Script]:
    """The script's tree or, if it has errors, a tree for each simple command that can be picked out of it."""
    whole = _parse(text, budget)
    if not whole.root.has_error:
        return [whole]
    scripts = []
    for piece in _simple_commands(text):
        script = _parse(piece, budget)
        scripts.append(
            _parse(shlex.join(re.sub("['\"]", "", piece).split()), budget) if script.root.has_error else script
        )
    return scripts


def _parse(text: str, budget: Budget) -> Script:
    source = text.encode(errors="replace") + b"\n"
    budget.spend_steps()

    # The parser reads some texts again for each of their tokens, so it is fed in pieces that are counted.
    def read(offset: int, _: object) -> bytes:
        chunk = source[offset : offset + _CHUNK_BYTES]
        budget.characters -= len(chunk)
        return chunk if budget.characters >= 0 else b""

    def should_stop(_offset: int, _has_error: bool) -> bool:
        budget.steps -= _STEPS_PER_REPORT
        return budget.steps < 0

    try:
        tree = Parser(_BASH).parse(read, progress_callback=should_stop)
    except ValueError as error:  # The parser was stopped.
        raise TooComplex from error
    if budget.characters < 0:
        raise TooComplex
    return Script(tree.root_node, source)


def _simple_commands(text: str) -> Iterator[str]:
    pieces: list[str] = []
    for piece in (*_PIECE.findall(text), "\n"):
        if piece not in ("&&", "||", ";", "&", "\n", "(", ")", "{", "}"):
            pieces.append(piece)
            continue
        if command := _KEYWORDS.sub("", "".join(pieces)).strip("$| \t"):
            yield command
        pieces = []


def pipelines(node: Node) -> list[tuple[str, list[Stage]]]:
    """A statement as pipelines, each with the `&&` or `||` before it.

    The grammar hangs a redirection on everything to its left; in bash it belongs to the last command alone.
    """
    found: list[tuple[str, list[Stage]]] = [("", [])]
    waiting = [node]
    while waiting:
        item = waiting.pop()
        stages = found[-1][1]
        if item.type in ("list", "pipeline", "redirected_statement"):
            if item.type == "redirected_statement" and item.child_by_field_name("body") is None:
                stages.append(Stage(None, []))
            waiting += reversed(item.children)
        elif item.type in ("&&", "||"):
            found.append((item.type, []))
        elif item.type.endswith("_redirect"):
            stages[-1].redirects.append(item)
        elif item.is_named:
            stages.append(Stage(item, []))
    return found
