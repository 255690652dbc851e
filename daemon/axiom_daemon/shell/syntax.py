"""Parsing a normalised script, and mending the shape of its tree."""

import re
import shlex
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from axiom_daemon.shell.budget import Budget, TooComplex

WORD_TYPES = frozenset(
    {"word", "string", "raw_string", "concatenation", "expansion", "command_substitution", "number", "variable_name"}
)

_BASH = Language(tree_sitter_bash.language())
_CHUNK_BYTES = 1 << 10
# The parser reports its progress after every 100 operations.
_STEPS_PER_REPORT = 10
# A syntax error in a pipeline costs time and memory by the square of the pipeline's length, between two reports:
# 250 MB for 4,000 stages. A text with more bars than this may take only a few reports, which is enough if they are quoted.
_MANY_BARS = 2000
_MAX_STEPS_WITH_MANY_BARS = 150 * _STEPS_PER_REPORT

_ASCII_ONLY = bytes(range(128)) + b"\x7f" * 128
_HEREDOC_OPERATOR = re.compile(rb"<{4,}|(?<!<)<<(?!<)")

_TOKEN = re.compile(
    r"""'[^']*+'|"(?:[^"\\]++|\\.)*+"|\$\{[^}]*+\}|&&|\|\||\d*+[<>]+&?|[;&|\n(){}]|[^\s;&|(){}<>'"$]+|[ \t]+|."""
)
_SEPARATORS = ("&&", "||", ";", "&", "\n", "(", ")", "{", "}")
_LEADING_KEYWORDS = re.compile(r"^\s*(?:(?:if|then|elif|else|fi|do|done|while|until|esac|!)(?:\s+|$))*")


class Script(NamedTuple):
    """A syntax tree, with the text that it was parsed from."""

    root: Node
    source: bytes

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def is_in_background(self, statement: Node) -> bool:
        """Say whether an `&` follows the statement."""
        following = self.source[statement.end_byte : statement.end_byte + 2]
        return following.strip().startswith(b"&")


class Stage(NamedTuple):
    """One command of a pipeline."""

    body: Node | None
    """None for redirections that stand alone."""
    redirects: list[Node]


class Pipeline(NamedTuple):
    """Commands joined by `|`, or a single command."""

    operator: str
    """The `&&` or `||` before the pipeline. Empty for the first of a statement."""
    stages: list[Stage]


def parse(text: str, budget: Budget) -> list[Script]:
    """Return the script's tree or, if it has errors, a tree for each simple command that can be picked out of it.

    Raises TooComplex.
    """
    whole = _parse(text, budget)
    if not whole.root.has_error:
        return [whole]
    scripts = []
    for command in _simple_commands(text, budget):
        script = _parse(command, budget)
        if script.root.has_error:
            words = command.replace("'", "").replace('"', "").split()
            script = _parse(shlex.join(words), budget)
        scripts.append(script)
    return scripts


def _parse(text: str, budget: Budget) -> Script:
    budget.spend_steps()
    source = text.encode(errors="replace") + b"\n"
    masked = _mask_for_scanner(source)
    fewest_steps_left = 0
    if source.count(b"|") > _MANY_BARS:
        fewest_steps_left = max(0, budget.steps - _MAX_STEPS_WITH_MANY_BARS)

    # The parser's callbacks must not raise, so they count for themselves.
    def read(offset: int, _point: object) -> bytes:
        # The parser reads some texts again for each of their tokens, so it is fed in small pieces.
        chunk = masked[offset : offset + _CHUNK_BYTES]
        budget.characters -= len(chunk)
        return chunk if budget.characters >= 0 else b""

    def should_stop(_offset: int, _has_error: bool) -> bool:
        budget.steps -= _STEPS_PER_REPORT
        return budget.steps < fewest_steps_left

    try:
        tree = Parser(_BASH).parse(read, progress_callback=should_stop)
    except ValueError as error:  # The parser was stopped.
        raise TooComplex from error
    if budget.characters < 0:
        raise TooComplex
    return Script(tree.root_node, source)


def _mask_for_scanner(source: bytes) -> bytes:
    """Replace what is unsafe in the grammar's C scanner by bytes that parse alike. Every offset stays the same.

    The scanner gives the character after a `{` to `isdigit`, which crashes on a high code point. It also keeps open
    here-documents in a buffer of 1 KB. They have been lifted out, so any `<<` that is left is a shift, text or a mistake.
    """
    masked = source.translate(_ASCII_ONLY)
    if b"<<" not in masked:
        return masked
    # Like a shift, `**` is an operator in arithmetic. Elsewhere it is only part of a word.
    return _HEREDOC_OPERATOR.sub(lambda operator: b"*" * len(operator.group()), masked)


def _simple_commands(text: str, budget: Budget) -> Iterator[str]:
    """Cut a script that does not parse at its separators."""
    tokens: list[str] = []
    for match in _TOKEN.finditer(text + "\n"):
        budget.spend_steps()
        token = match.group()
        if token in ("'", '"') or (token == "$" and text.startswith("{", match.end())):
            # The rest of the text was searched in vain for the closing quote or brace.
            budget.spend_characters(len(text) - match.start())
        if token not in _SEPARATORS:
            tokens.append(token)
            continue
        command = _LEADING_KEYWORDS.sub("", "".join(tokens)).strip("$| \t")
        if command:
            yield command
        tokens = []


def pipelines(statement: Node) -> list[Pipeline]:
    """Flatten a statement into its pipelines.

    The grammar hangs a redirection on everything to its left; in bash it belongs to the last command alone.
    """
    found = [Pipeline("", [])]
    waiting = [statement]
    while waiting:
        node = waiting.pop()
        kind = node.type
        stages = found[-1].stages
        if kind in ("list", "pipeline", "redirected_statement"):
            if kind == "redirected_statement" and node.child_by_field_name("body") is None:
                stages.append(Stage(None, []))
            waiting += reversed(node.children)
        elif kind in ("&&", "||"):
            found.append(Pipeline(kind, []))
        elif is_redirect(node):
            stages[-1].redirects.append(node)
        elif node.is_named:
            stages.append(Stage(node, []))
    return found


def is_redirect(node: Node) -> bool:
    return node.type.endswith("_redirect")


def tokens_in(expression: Node, budget: Budget) -> list[Node]:
    """List the words, operators and brackets of a test such as `[ -f a ]`, in order. Raises TooComplex."""
    words = []
    waiting = [expression]
    while waiting:
        budget.spend_steps()
        node = waiting.pop()
        if node.type in WORD_TYPES or not node.children:
            words.append(node)
        else:
            waiting += reversed(node.children)
    return words


def test_and_body(clause: Node) -> tuple[list[Node], list[Node]]:
    """Return the statements before and after the `then` of an `if` or an `elif`. An `else` has only a body."""
    kinds = [child.type for child in clause.children]
    split = kinds.index("then") if "then" in kinds else 0
    test = [child for child in clause.children[:split] if child.is_named]
    body = [child for child in clause.children[split:] if child.is_named and not child.type.endswith("_clause")]
    return test, body
