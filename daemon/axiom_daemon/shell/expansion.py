"""Expanding a word: quotes, variables, braces, tildes and command substitution."""

import fnmatch
import re
from collections.abc import Callable

from tree_sitter import Node

from axiom_daemon.records.scope import MAX_GLOB_CHARACTERS, expand_braces
from axiom_daemon.secrets.names import names_a_secret
from axiom_daemon.shell.budget import Budget, TooComplex
from axiom_daemon.shell.command import CREDENTIAL, FOR_TESTS, UNKNOWN, as_number, is_known
from axiom_daemon.shell.syntax import Script

BREAK = "\ue003"
"""Parts one word from the next, until the expansion is finished. A list variable holds its items between these."""

_MAX_TRIMMED_CHARACTERS = 1000
# `expand_braces` stops at 256 words, which eight pairs of braces make.
_MAX_EXPANDED_BRACES = 8
_PARAMETER = re.compile(r"\$\{(\w+|[@*])(?:\[([^\]]*)\])?(:?[-=?+]|##?|%%?|\}|.)", re.DOTALL)
_SHOWS_THE_VALUE = ("}", "-", ":-", "?", ":?")
_BLANKS = re.compile(r"[ \t\n]+")
_ESCAPE_IN_DOUBLE_QUOTES = re.compile(r'\\([$`"\\])')
_ANSI_ESCAPE = re.compile(r"\\(.)")
_ANSI_CHARACTERS = {"n": "\n", "t": "\t"}
# The bound keeps a line of unclosed `${` from costing the square of its length.
_EXPANSION_IN_HEREDOC = re.compile(
    r"\\[$`\\]|\$\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)|`[^`]*+`|\$\{[^}\n]{0,1000}+\}|\$[A-Za-z_]\w*"
)
# Braces and commas expand only where they are written bare, so the others are hidden until that is done.
_STAND_INS = {"{": "\ue004", ",": "\ue005", "}": "\ue006"}
_QUOTED_TYPES = ("string", "raw_string", "ansi_c_string")
_LITERAL_TYPES = ("string_content", "word", "regex", "number")


class Expander:
    """Expands the words of one script with one shell's variables. Any method may raise TooComplex.

    `substitute` runs a command or process substitution, and returns the text that takes its place.
    """

    def __init__(
        self, script: Script, variables: dict[str, str], substitute: Callable[[Node], str], budget: Budget
    ) -> None:
        self._script = script
        self._variables = variables
        self._substitute = substitute
        self._budget = budget

    def words(self, node: Node) -> list[str]:
        """Return the words that one written word becomes."""
        parts = node.children if node.type in ("concatenation", "command_name") else [node]
        if len(parts) == 1 and parts[0].type == "concatenation":
            parts = parts[0].children
        texts = [self._part_of_word(part, is_first=index == 0) for index, part in enumerate(parts)]
        words = []
        for alternative in self._expand_braces("".join(texts)):
            self._budget.spend_steps(alternative.count(BREAK))
            words += [word for word in _show_braces(alternative).split(BREAK) if word]
        if not words and any(part.type in _QUOTED_TYPES for part in parts):
            return [""]
        return words

    def all_words(self, nodes: list[Node]) -> list[str]:
        """Return the words that several written words become."""
        words = []
        for node in nodes:
            words += self.words(node)
        return words

    def value(self, node: Node) -> str:
        """Expand the right side of an assignment, where nothing is split."""
        if node.type == "array":
            return BREAK.join(self.all_words(node.named_children))
        parts = node.children if node.type == "concatenation" else [node]
        return "".join(self._expand(part, is_first=index == 0) for index, part in enumerate(parts))

    def as_written(self, node: Node) -> str:
        """Return the node's text, with nothing expanded."""
        self._budget.spend_characters(node.end_byte - node.start_byte)
        return self._script.text(node)

    def _expand_braces(self, text: str) -> list[str]:
        if "{" not in text or "," not in text:
            return [text]
        if len(text) > MAX_GLOB_CHARACTERS:  # `expand_braces` would leave the words hidden in the braces.
            raise TooComplex
        copies = 2 ** min(text.count("{"), _MAX_EXPANDED_BRACES)
        self._budget.spend_characters(len(text) * text.count(",") * copies)
        alternatives = expand_braces(text)
        self._budget.spend_steps(len(alternatives))
        return alternatives

    def _part_of_word(self, node: Node, *, is_first: bool) -> str:
        text = self._expand(node, is_first=is_first)
        if node.type == "word":
            return text
        if node.type in ("expansion", "command_substitution"):
            text = _BLANKS.sub(BREAK, text)
        return _hide_braces(text)

    def _expand(self, node: Node, *, is_first: bool = False) -> str:
        self._budget.spend_steps()
        kind = node.type
        if kind in ("command_substitution", "process_substitution"):
            return self._substitute(node)
        if kind == "string":
            return self._expand_between(node, node.start_byte + 1, node.end_byte - 1)
        if kind == "concatenation":
            return self.value(node)
        if kind == "expansion":
            return self._expand_parameter(node)
        if kind in ("arithmetic_expansion", "simple_expansion", "brace_expression"):
            return UNKNOWN
        text = self.as_written(node)
        if kind == "raw_string":
            return text[1:-1]
        if kind == "ansi_c_string":
            return _ANSI_ESCAPE.sub(lambda escape: _ANSI_CHARACTERS.get(escape[1], escape[1]), text[2:-1])
        return self._expand_tilde(text) if is_first else text

    def _expand_tilde(self, text: str) -> str:
        if not text.startswith("~"):
            return text
        user, slash, rest = text[1:].partition("/")
        if user == "+":
            folder = self._variables.get("PWD", UNKNOWN)
        elif user in ("", self._variables.get("USER")):
            folder = self._variables.get("HOME", UNKNOWN)
        else:
            folder = f"/home/{user}"
        self._budget.spend_characters(len(folder))
        return folder + slash + rest

    def _expand_between(self, node: Node, start: int, end: int) -> str:
        """Return the source from `start` to `end`, with those of the node's children that lie there expanded."""
        # Each line of a string is a child, and passing over one is a small part of a step.
        self._budget.spend_steps(node.named_child_count // 10)
        parts = []
        for child in node.named_children:
            if child.start_byte < start or child.type in _LITERAL_TYPES:
                continue
            # The grammar counts white space before an expansion as part of it.
            written = self._script.source[child.start_byte : child.end_byte]
            parts.append(self._literal(start, child.end_byte - len(written.lstrip())))
            parts.append(self._expand(child))
            start = child.end_byte
        parts.append(self._literal(start, end))
        return "".join(parts)

    def _literal(self, start: int, end: int) -> str:
        text = self._script.source[start:end].decode(errors="replace")
        self._budget.spend_characters(len(text))
        return _ESCAPE_IN_DOUBLE_QUOTES.sub(r"\1", text)

    def _expand_parameter(self, node: Node) -> str:
        """Expand `${name}`, with any index and any operator such as `:-` or `%`."""
        text = self.as_written(node).lstrip()
        match = _PARAMETER.match(text)
        if not match:
            return UNKNOWN
        name, index, operator = match.groups()
        value = self._look_up(name, index)
        if value is None and operator == "}" and "TEST" in name.split("_"):
            return UNKNOWN + FOR_TESTS
        if value is None and operator in _SHOWS_THE_VALUE and names_a_secret(name):
            return UNKNOWN + CREDENTIAL
        if operator == "}":
            return UNKNOWN if value is None else value
        operand_start = node.end_byte - len(text[match.end() :].encode())
        with self._budget.nested():
            operand = self._expand_between(node, operand_start, node.end_byte - 1)
        return self._apply_operator(value, operator, self._expand_tilde(operand))

    def _look_up(self, name: str, index: str | None) -> str | None:
        """Return the value of a variable, an argument or an item of a list, or None if the variable is not known."""
        position = as_number(name)
        if position and "@" in self._variables:
            name = "@"
            index = str(position - 1)
        value = self._variables.get("@" if name == "*" else name)
        if value is None:
            return None
        self._budget.spend_characters(len(value))
        if index is None or index in ("@", "*"):
            return value
        number = as_number(index)
        if number is None:
            return UNKNOWN
        items = value.split(BREAK)
        return items[number] if number < len(items) else ""

    def _apply_operator(self, value: str | None, operator: str, operand: str) -> str:
        gives_default = operator.endswith(("-", "="))
        if gives_default and operand and not value:
            return operand
        if value is None:
            return UNKNOWN
        if gives_default or operator.endswith("?"):
            return value
        if operator.endswith("+"):
            return operand if value else ""
        if operator.startswith(("#", "%")):
            return self._trim(value, operator, operand)
        return UNKNOWN

    def _trim(self, value: str, operator: str, pattern: str) -> str:
        """Remove the shortest or longest prefix (`#`, `##`) or suffix (`%`, `%%`) that the pattern matches."""
        if not is_known(pattern) or len(value) + len(pattern) > _MAX_TRIMMED_CHARACTERS:
            return UNKNOWN
        # The pattern is compiled, and then tried at each cut.
        self._budget.spend_steps(len(pattern) + len(value) // 10 + len(value) * len(pattern) // 100)
        cuts = list(range(len(value) + 1))
        if operator in ("##", "%"):
            cuts.reverse()
        for cut in cuts:
            prefix = value[:cut]
            suffix = value[cut:]
            if operator[0] == "#" and fnmatch.fnmatchcase(prefix, pattern):
                return suffix
            if operator[0] == "%" and fnmatch.fnmatchcase(suffix, pattern):
                return prefix
        return value


def expand_heredoc(body: str, evaluate: Callable[[str], str], budget: Budget) -> str:
    """Expand a here-document's body. `evaluate` gives the value of one variable or substitution. Raises TooComplex."""

    def expand(match: re.Match[str]) -> str:
        written = match.group()
        return written[1] if written.startswith("\\") else evaluate(written)

    budget.spend_characters(len(body))
    budget.spend_steps(body.count("$") + body.count("\\"))
    return _EXPANSION_IN_HEREDOC.sub(expand, body)


def _hide_braces(text: str) -> str:
    for character, stand_in in _STAND_INS.items():
        text = text.replace(character, stand_in)
    return text


def _show_braces(text: str) -> str:
    if text.isascii():
        return text
    for character, stand_in in _STAND_INS.items():
        text = text.replace(stand_in, character)
    return text
