"""Respelling a script so that tree-sitter-bash reads it as bash does.

The grammar loses the next command when a here-document's first line goes on, joins a line that starts with a
backslash to the one before, and cuts words apart at `\\ ` and in `$a/$b`. So here-documents are lifted out, escapes
become quotes, variables get braces, backticks become `$(…)` and comments go.
"""

import re
from typing import NamedTuple

from axiom_daemon.shell.budget import Budget

HEREDOC_PATH = "/dev/heredoc/"
_SPECIAL = re.compile(r"""\\[\s\S]|\$\(\(|\(\(|\$[({']|\$[A-Za-z_]\w*|\$[0-9@*#?$!-]?|<<<|<<-?|<>|['"`()}#\n]""")
_DELIMITER = re.compile(r"""[ \t]*((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\\])+)""")
_SINGLE_QUOTED = re.compile(r"[^']*'?")
_ANSI_QUOTED = re.compile(r"(?:[^'\\]+|\\[\s\S])*+'?")
_REST_OF_LINE = re.compile(r"[^\n]*")
_CLOSED_BY = {"$(": ")", "(": ")", "$((": "))", "((": "))", "${": "}"}


class Heredoc(NamedTuple):
    body: str
    is_quoted: bool


class Normaliser:
    def __init__(self, script: str, heredocs: list[Heredoc], budget: Budget) -> None:
        self._script, self._heredocs, self._budget = script, heredocs, budget
        self._position = 0
        self._closers: list[str] = []
        self._opened: list[tuple[int, str, bool]] = []

    def run(self) -> str:
        """The respelled script. Each here-document is added to the list, and read from HEREDOC_PATH and its index."""
        self._budget.spend_characters(len(self._script))
        parts = []
        while special := _SPECIAL.search(self._script, self._position):
            self._budget.spend_steps()
            parts.append(self._script[self._position : special.start()])
            self._position = special.end()
            parts.append(self._respell(special.group()))
        return "".join([*parts, self._script[self._position :]])

    def _take(self, pattern: re.Pattern[str]) -> str:
        match = pattern.match(self._script, self._position)
        self._position = match.end() if match else self._position
        return match.group() if match else ""

    def _respell(self, token: str) -> str:
        inside = self._closers[-1] if self._closers else ""
        if token[0] == "\\":
            if token[1] == "\n":
                return ""
            return token if inside in ('"', "}") else '"\'"' if token[1] == "'" else f"'{token[1]}'"
        if token in ('"', "`"):
            self._closers.pop() if inside == token else self._closers.append(token)
            return token if token == '"' else " )" if inside == token else "$( "
        if token in ("$(", "$((", "${") or (token in _CLOSED_BY and inside not in ('"', "}")):
            self._closers += [")", "))"] if token.endswith("((") else [_CLOSED_BY[token]]
            return token
        if token[0] == "$":
            return self._dollar(token, is_quoted=inside == '"')
        if inside == '"':
            return token
        if token == inside[:1]:
            self._closers.pop()
        elif token == "'":
            return token + self._take(_SINGLE_QUOTED)
        elif inside != "}" and "))" not in self._closers[-3:]:
            return self._in_code(token)
        return token

    def _dollar(self, token: str, *, is_quoted: bool) -> str:
        if token == "$'":
            return "\\$'" if is_quoted else token + self._take(_ANSI_QUOTED)
        if token == "$":
            return "\\$" if is_quoted else "" if self._script.startswith('"', self._position) else "'$'"
        return f"${{{token[1:]}}}" if token[1].isalnum() or token[1] in "_@*" else "${_}"

    def _in_code(self, token: str) -> str:
        if token == "#" and self._script[self._position - 2 : self._position - 1] in " \t\n;&|(":
            self._take(_REST_OF_LINE)
            return ""
        if token in ("<<", "<<-") and (delimiter := self._take(_DELIMITER).strip()):
            plain = re.sub(r"""['"\\]""", "", delimiter)
            self._opened.append((len(self._heredocs), plain, token == "<<-"))
            self._heredocs.append(Heredoc("", plain != delimiter))
            return f"< {HEREDOC_PATH}{len(self._heredocs) - 1} "
        if token == "\n":
            self._read_bodies()
        return "<" if token == "<>" else token

    def _read_bodies(self) -> None:
        for index, delimiter, skips_tabs in self._opened:
            indent = r"\t*" * skips_tabs
            closing = r"(?=\)|$)" if self._closers else "$"
            end = re.compile(rf"^{indent}{re.escape(delimiter)}{closing}\n?", re.MULTILINE).search(
                self._script, self._position
            )
            body = self._script[self._position : end.start() if end else None]
            self._position = end.end() if end else len(self._script)
            self._heredocs[index] = self._heredocs[index]._replace(body=body)
        self._opened.clear()
