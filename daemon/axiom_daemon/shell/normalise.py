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
_DELIMITER = re.compile(r"""[ \t]*+(?:'[^'\n]*+'|"[^"\n]*+"|\\.|[^\s;&|<>()'"\\]++)++""")
_QUOTING = re.compile(r"""['"\\]""")
_SINGLE_QUOTED = re.compile(r"[^']*'?")
_ANSI_QUOTED = re.compile(r"(?:[^'\\]+|\\[\s\S])*+'?")
_REST_OF_LINE = re.compile(r"[^\n]*")
# Arithmetic takes two entries, one for each of its closing parentheses. The `))` marks it as arithmetic.
_CLOSERS = {"$(": [")"], "(": [")"], "$((": [")", "))"], "((": [")", "))"], "${": ["}"]}
_STEPS_PER_HEREDOC = 10


class Heredoc(NamedTuple):
    """A here-document that was lifted out of a script."""

    body: str
    is_quoted: bool
    """Whether the delimiter was quoted, which keeps the body from being expanded."""


class _PendingHeredoc(NamedTuple):
    """A here-document whose body starts on the next line."""

    number: int
    delimiter: str
    skips_tabs: bool


def normalise(script: str, heredocs: list[Heredoc], budget: Budget) -> str:
    """Return the respelled script. Raises TooComplex.

    Each here-document is added to `heredocs`, and the respelled script reads it from HEREDOC_PATH and its index.
    """
    budget.spend_characters(len(script))
    return _Normaliser(script, heredocs, budget).run()


class _Normaliser:
    def __init__(self, script: str, heredocs: list[Heredoc], budget: Budget) -> None:
        self._script = script
        self._heredocs = heredocs
        self._budget = budget
        self._position = 0
        self._closers: list[str] = []
        """What would close each quote or bracket that is open, the innermost last."""
        self._pending: list[_PendingHeredoc] = []

    def run(self) -> str:
        parts = []
        while special := _SPECIAL.search(self._script, self._position):
            self._budget.spend_steps()
            parts.append(self._script[self._position : special.start()])
            self._position = special.end()
            parts.append(self._respell(special.group()))
        parts.append(self._script[self._position :])
        return "".join(parts)

    def _take(self, pattern: re.Pattern[str]) -> str:
        """Move past the text that `pattern` matches here, and return that text."""
        match = pattern.match(self._script, self._position)
        if not match:
            return ""
        self._position = match.end()
        return match.group()

    def _respell(self, token: str) -> str:
        closer = self._closers[-1] if self._closers else ""
        is_in_text = closer in ('"', "}")
        if token[0] == "\\":
            return _respell_escape(token, is_in_text=is_in_text)
        if token in ('"', "`"):
            return self._open_or_close_quote(token, closer)
        if token in _CLOSERS and (token[0] == "$" or not is_in_text):
            self._closers += _CLOSERS[token]
            return token
        if token[0] == "$":
            return self._respell_dollar(token, is_quoted=closer == '"')
        if closer == '"':
            return token
        if token == closer[:1]:
            self._closers.pop()
            return token
        if token == "'":
            return token + self._take(_SINGLE_QUOTED)
        is_in_arithmetic = "))" in self._closers[-3:]
        if is_in_text or is_in_arithmetic:
            return token
        return self._respell_in_code(token)

    def _open_or_close_quote(self, quote: str, closer: str) -> str:
        if quote == closer:
            self._closers.pop()
            return " )" if quote == "`" else quote
        self._closers.append(quote)
        return "$( " if quote == "`" else quote

    def _respell_dollar(self, token: str, *, is_quoted: bool) -> str:
        if token in ("$", "$'") and is_quoted:
            return f"\\{token}"
        if token == "$'":
            return token + self._take(_ANSI_QUOTED)
        if token == "$":
            starts_translated_string = self._script.startswith('"', self._position)
            return "" if starts_translated_string else "'$'"
        name = token[1:]
        if name[0].isalnum() or name[0] in "_@*":
            return "${" + name + "}"
        return "${_}"  # Like `$?` and `$$`, its value is never known.

    def _respell_in_code(self, token: str) -> str:
        if token == "#" and self._is_at_start_of_word():
            self._take(_REST_OF_LINE)
            return ""
        if token in ("<<", "<<-"):
            return self._open_heredoc(token)
        if token == "\n":
            self._read_heredoc_bodies()
        return "<" if token == "<>" else token

    def _is_at_start_of_word(self) -> bool:
        start = self._position - 1
        return start == 0 or self._script[start - 1] in " \t\n;&|("

    def _open_heredoc(self, operator: str) -> str:
        written = self._take(_DELIMITER).strip()
        if not written:
            return operator
        # The delimiter is compiled into a pattern.
        self._budget.spend_steps(_STEPS_PER_HEREDOC + len(written))
        delimiter = _QUOTING.sub("", written)
        number = len(self._heredocs)
        self._pending.append(_PendingHeredoc(number, delimiter, skips_tabs=operator == "<<-"))
        self._heredocs.append(Heredoc("", is_quoted=delimiter != written))
        return f"< {HEREDOC_PATH}{number} "

    def _read_heredoc_bodies(self) -> None:
        for pending in self._pending:
            start = self._position
            if last_line := self._last_line_pattern(pending).search(self._script, start):
                body = self._script[start : last_line.start()]
                self._position = last_line.end()
            else:
                body = self._script[start:]
                self._position = len(self._script)
            self._heredocs[pending.number] = self._heredocs[pending.number]._replace(body=body)
        self._pending.clear()

    def _last_line_pattern(self, pending: _PendingHeredoc) -> re.Pattern[str]:
        # Like bash, try the line without all its leading tabs, and as it is.
        indent = r"(?:\t*+)?" if pending.skips_tabs else ""
        # Inside `$(…)`, the closing parenthesis may follow the delimiter.
        ending = r"(?=\)|$)" if self._closers else "$"
        return re.compile(rf"^{indent}{re.escape(pending.delimiter)}{ending}\n?", re.MULTILINE)


def _respell_escape(escape: str, *, is_in_text: bool) -> str:
    character = escape[1]
    if character == "\n":
        return ""
    if is_in_text:
        return escape
    quote = '"' if character == "'" else "'"
    return quote + character + quote
