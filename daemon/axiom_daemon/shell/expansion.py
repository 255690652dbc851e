"""Expanding a word: quotes, variables, braces, tildes and command substitution."""

import fnmatch
import re
from collections.abc import Callable

from tree_sitter import Node

from axiom_daemon.records.scope import expand_braces
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import UNKNOWN, is_known
from axiom_daemon.shell.syntax import Script

BREAK = "\ue003"
"""Parts one word from the next, until the expansion is finished. A list variable holds its items between these."""
_MAX_TRIMMED_CHARACTERS = 1000
_PARAMETER = re.compile(r"\$\{(\w+|[@*])(?:\[([^\]]*)\])?(:?[-=?+]|##?|%%?|\}|.)", re.DOTALL)
_HIDE_BRACES = str.maketrans("{,}", "\ue004\ue005\ue006")
_SHOW_BRACES = str.maketrans("\ue004\ue005\ue006", "{,}")
_QUOTED = ("string", "raw_string", "ansi_c_string")
_SUBSTITUTIONS = ("command_substitution", "process_substitution")


class Expander:
    def __init__(
        self, script: Script, variables: dict[str, str], substitute: Callable[[Node], str], budget: Budget
    ) -> None:
        self._budget = budget
        self._script, self._variables, self._substitute = script, variables, substitute

    def words(self, node: Node) -> list[str]:
        parts = node.children if node.type in ("concatenation", "command_name") else [node]
        if len(parts) == 1 and parts[0].type == "concatenation":
            parts = parts[0].children
        text = "".join(self._part(part, is_first=index == 0) for index, part in enumerate(parts))
        words = [word.translate(_SHOW_BRACES) for each in expand_braces(text) for word in each.split(BREAK)]
        return [word for word in words if word] or [""] * any(part.type in _QUOTED for part in parts)

    def value(self, node: Node) -> str:
        """As on the right of an assignment, where nothing is split."""
        if node.type == "array":
            return BREAK.join(word for child in node.named_children for word in self.words(child))
        parts = node.children if node.type == "concatenation" else [node]
        return self._counted("".join(self._plain(part, is_first=index == 0) for index, part in enumerate(parts)))

    def _part(self, node: Node, *, is_first: bool) -> str:
        text = self._plain(node, is_first=is_first)
        if node.type == "word":
            return text
        is_split = node.type in ("expansion", "command_substitution")
        return (re.sub(r"[ \t\n]+", BREAK, text) if is_split else text).translate(_HIDE_BRACES)

    def _plain(self, node: Node, *, is_first: bool = False) -> str:
        if node.type in _SUBSTITUTIONS:
            return self._substitute(node)
        if node.type == "string":
            return self._between(node, node.start_byte + 1, node.end_byte - 1)
        text = self._script.text(node)
        if node.type == "raw_string":
            return text[1:-1]
        if node.type == "ansi_c_string":
            return re.sub(r"\\(.)", lambda escape: {"n": "\n", "t": "\t"}.get(escape[1], escape[1]), text[2:-1])
        if node.type == "expansion":
            return self._parameter(node, text.lstrip())
        if node.type in ("arithmetic_expansion", "simple_expansion", "brace_expression"):
            return UNKNOWN
        if node.type == "concatenation":
            return self.value(node)
        return self._tilde(text) if is_first else text

    def _tilde(self, text: str) -> str:
        if not text.startswith("~"):
            return text
        user, slash, rest = text[1:].partition("/")
        home = self._variables.get("PWD" if user == "+" else "HOME", UNKNOWN)
        return (home if user in ("", "+", self._variables.get("USER")) else f"/home/{user}") + slash + rest

    def _between(self, node: Node, start: int, end: int) -> str:
        """The source from `start` to `end`, with those of the node's children that lie there expanded."""
        parts = []
        for child in node.named_children:
            if child.start_byte >= start and child.type not in ("string_content", "word", "regex", "number"):
                # The grammar counts white space before an expansion as part of it.
                written = self._script.source[child.start_byte : child.end_byte]
                parts += [self._literal(start, child.end_byte - len(written.lstrip())), self._plain(child)]
                start = child.end_byte
        return self._counted("".join([*parts, self._literal(start, end)]))

    def _counted(self, text: str) -> str:
        self._budget.spend_characters(len(text))
        return text

    def _literal(self, start: int, end: int) -> str:
        return re.sub(r'\\([$`"\\])', r"\1", self._script.source[start:end].decode(errors="replace"))

    def _parameter(self, node: Node, text: str) -> str:
        match = _PARAMETER.match(text)
        if not match:
            return UNKNOWN
        name, index, operator = match.groups()
        value = self._variables.get("@" if name == "*" else name)
        if name.isdigit() and name != "0" and "@" in self._variables:
            value, index = self._variables["@"], str(int(name) - 1)
        if value is not None and index is not None and index not in ("@", "*"):
            items = value.split(BREAK)
            value = UNKNOWN if not index.isdigit() else items[int(index)] if int(index) < len(items) else ""
        if operator == "}":
            return UNKNOWN if value is None else value
        start = node.end_byte - len(text[match.end() :].encode())
        operand = self._tilde(self._between(node, start, node.end_byte - 1))
        if operator[-1] in "-=":
            return value or operand or (UNKNOWN if value is None else "")
        if value is None:
            return UNKNOWN
        if operator[-1] in "?+":
            return value if operator[-1] == "?" else operand * bool(value)
        return _trim(value, operator, operand) if operator[0] in "#%" else UNKNOWN


def _trim(value: str, operator: str, pattern: str) -> str:
    if not is_known(pattern) or len(value) + len(pattern) > _MAX_TRIMMED_CHARACTERS:
        return UNKNOWN
    cuts = range(len(value) + 1) if operator in ("#", "%%") else range(len(value), -1, -1)
    for cut in cuts:
        removed, kept = (value[:cut], value[cut:]) if operator[0] == "#" else (value[cut:], value[:cut])
        if fnmatch.fnmatchcase(removed, pattern):
            return kept
    return value
