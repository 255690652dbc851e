"""Respelling a PowerShell script as the POSIX script that does the same, so that every rule applies to it.

Commands, pipelines, strings, variables and the cmdlets in `powershell.toml` are read. Every block is taken to run.
"""

import functools
import re
import shlex
from collections.abc import Iterator

from msgspec import Struct

from axiom_daemon.shell import tables

_TOKEN = re.compile(
    r"""
      (?P<blank>[ \t\r,]+ | `\r?\n | <\#(?s:.*?)(?:\#>|\Z) | \#[^\n]*)
    | (?P<separator>&& | \|\| | \$?\( | @[({] | [;|\n){}])
    | (?P<redirect>[\d*]?>>?(?:&\d)?)
    | (?P<word>(?:Where-Object|where|\?)[ \t]*+\{[^{}]*+\}
        | @'\r?\n(?s:.*?)(?:\n'@|\Z) | @"\r?\n(?s:.*?)(?:\n"@|\Z)
        | (?:'(?:[^']|'')*+'? | "(?:[^"`]|`(?s:.)|"")*+"? | \$\{[^}]*+\} | `. | [^\s;|(){},'"`>])++)
    """,
    re.VERBOSE,
)
_PART = re.compile(r"""'((?:[^']|'')*+)'?|"((?:[^"`]|`(?s:.)|"")*+)"?|([^'"]+)""")
_SPECIAL = re.compile(r"(?i)`((?s:.))|\$\{?(?:env:)?(\w+)\}?|\$\([^()]*+\)")
_ASSIGNED = re.compile(r"(?i)\$(env:)?(\w+)(?:=(.*))?", re.DOTALL)
_EVERYTHING = re.compile(r"^'\*'$|/\*(?='$)")
_MEMBER = re.compile(r"\$[\w:]+\.\w+")
_PATH_LIKE = re.compile(r"[^\n]{1,500}")
_VARIABLES = {"userprofile": "HOME", "home": "HOME", "temp": "TMPDIR", "tmp": "TMPDIR", "pwd": "PWD"}
_POSITIONAL = "by position"
_VALUE_SIGNS = ("$", "'", '"', "@")
_ESCAPES = {"n": "\n", "t": "\t"}
_SWITCHES = (
    "force recurse raw confirm verbose passthru nonewline usebasicparsing append file directory hidden quiet".split()
)
_KEYWORDS = ("&", ".", "if", "else", "elseif", "try", "catch", "finally", "foreach", "while", "do")


class _Cmdlet(Struct, frozen=True):
    """An entry of `powershell.toml`. Parameters that it does not name are dropped."""

    names: tuple[str, ...]
    program: str
    operands: tuple[str, ...]
    """The parameters whose values are the program's operands, in that order."""
    switches: dict[str, str] = {}
    valued: dict[str, str] = {}
    """By parameter, the program's option."""
    input: str = ""
    """The parameter, second by position, whose value is the program's input."""
    takes_items: bool = False
    """Whether what is piped to it is its operands."""
    filters: tuple[str, ...] = ()
    """The parameters that narrow its operands to some names."""


class _Table(Struct, frozen=True):
    cmdlet: list[_Cmdlet]


@functools.cache
def _cmdlets() -> dict[str, _Cmdlet]:
    return {name.lower(): each for each in tables.load("powershell.toml", _Table).cmdlet for name in each.names}


def as_posix(script: str) -> str:
    """Return the POSIX script."""
    lines: list[str] = []
    for separator, words, redirects in _commands(script):
        command = _command(words, is_piped=separator == "|")
        if command or redirects:
            joint = separator if separator in ("&&", "||", "|") and lines else "\n"
            lines.append(f"{joint} {command} {' '.join(redirects)} ")
    return "".join(lines).strip()


def _commands(script: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """Yield the separator before each command, its words as written, and its redirections in POSIX form."""
    separator = ""
    words: list[str] = []
    redirects: list[str] = []
    awaits_target = False
    for token in _TOKEN.finditer(f"{script}\n"):
        text = token.group()
        if token["separator"]:
            if words or redirects:
                if awaits_target:
                    redirects.append("/dev/null")
                elif text == ")":  # Its output is a value.
                    redirects.append(">/dev/null")
                yield separator, words, redirects
                separator = text
            elif text in ("&&", "||", "|"):
                separator = text
            words, redirects, awaits_target = [], [], False
        elif token["redirect"]:
            redirects.append(text.lstrip("*"))
            awaits_target = "&" not in text
        elif token["word"] and awaits_target:
            redirects.append("/dev/null" if text.lower() == "$null" else _word(text))
            awaits_target = False
        elif token["word"]:
            words.append(text)
    if words:  # A string was never closed.
        yield separator, words, []


def _command(words: list[str], *, is_piped: bool) -> str:
    is_called = words[:1] == ["&"]
    if words and words[0].lower() in _KEYWORDS:
        words = words[1:]
    if not words or "-whatif" in map(str.lower, words):
        return ""
    assigned = _ASSIGNED.fullmatch(words[0])
    if assigned and (assigned[3] is not None or words[1:2] == ["="]):
        return _assignment(assigned, [assigned[3], *words[1:]] if assigned[3] else words[2:])
    if words[0].startswith(_VALUE_SIGNS) and not is_called:  # A value by itself is printed.
        return f"echo {_word(words[0])}" if len(words) == 1 and not _MEMBER.match(words[0]) else "true"
    name = words[0].lower()
    if re.match(r"(?:where-object|where|\?)(?:\W|$)", name):
        return "grep some"
    if name in ("iex", "invoke-expression"):
        return f"eval {_word(words[1])}" if words[1:] else "sh"
    if name == "out-null":
        return "cat >/dev/null"
    if name in _cmdlets():
        return _cmdlet_call(_cmdlets()[name], words[1:], is_piped=is_piped)
    program = re.sub(r"(?i)\.(?:exe|cmd|bat)(?=\W?$)", "", words[0])
    return " ".join(map(_word, [program, *words[1:]]))


def _assignment(variable: re.Match[str], words: list[str]) -> str:
    export = "export " if variable[1] else ""
    if len(words) == 1 and (words[0].startswith(_VALUE_SIGNS) or words[0].isdecimal()):
        return f"{export}{variable[2]}={_word(words[0])}"
    is_expression = not words or words[0].startswith(_VALUE_SIGNS)
    command = "" if is_expression else _command(words, is_piped=False)
    return f'{export}{variable[2]}="$({command or "unknown"})"'


def _cmdlet_call(cmdlet: _Cmdlet, words: list[str], *, is_piped: bool) -> str:
    given = _parameters(cmdlet, words)
    flags = [option for name, option in cmdlet.switches.items() if name in given]
    for name, option in cmdlet.valued.items():
        flags += [f"{option} {value}" for value in given.get(name, ())]
    operands: list[str] = []
    for name in (*cmdlet.operands[:1], _POSITIONAL, *cmdlet.operands[1:]):
        operands += given.get(name, ())
    if globs := [glob for name in cmdlet.filters for glob in given.get(name, ())]:
        folders = [_EVERYTHING.sub("", operand) or "." for operand in operands]
        action = "" if cmdlet.program == "ls" else "-delete"
        return f"find {' '.join(folders) or '.'} -name {globs[0]} {action}"
    if cmdlet.program == "ls":
        return _listing(operands)
    if cmdlet.input:
        texts = [*given.get(cmdlet.input, ()), *operands[1:]]
        here_string = ["<<<", texts[0]] if texts else []
        return " ".join([cmdlet.program, *flags, *operands[:1], *here_string, ">/dev/null"])
    prefix = ["xargs"] if cmdlet.takes_items and is_piped and not operands else []
    return " ".join([*prefix, cmdlet.program, *flags, *operands])


def _parameters(cmdlet: _Cmdlet, words: list[str]) -> dict[str, list[str]]:
    """Sort a cmdlet's words by parameter. A parameter's name may be cut short."""
    known = (*cmdlet.switches, *cmdlet.operands, *cmdlet.valued, *cmdlet.filters, cmdlet.input)
    given: dict[str, list[str]] = {}
    current = _POSITIONAL
    for word in words:
        typed = word[1:].partition(":")[0].lower()
        if not word.startswith("-") or typed in ("rf", "fr"):  # On Linux and macOS, `rm` is the system's own.
            given.setdefault(current, []).append(_word(word))
            if current not in cmdlet.operands[:1]:  # Only the first may be a list.
                current = _POSITIONAL
            continue
        name = next((name for name in known if name.lower().startswith(typed)), word)
        given.setdefault(name, [])
        is_switch = name in cmdlet.switches or (name == word and any(each.startswith(typed) for each in _SWITCHES))
        current = _POSITIONAL if is_switch else name
    return given


def _listing(operands: list[str]) -> str:
    """Return the command that prints the environment, or the paths in a folder."""
    folder = operands[0] if operands else "."
    drive, _, name = folder.strip("'").partition(":")
    if drive.lower() == "env":
        pattern = name.strip("/*")
        return f"env | grep {shlex.quote(pattern)}" if pattern else "env"
    return f"ls {folder}" if "*" in folder else f"ls {folder}/*"


def _word(written: str) -> str:
    """Respell one word, with its strings, variables and backslashes."""
    if written.startswith(("@'", '@"')):
        body = written[2:].removeprefix("\r").removeprefix("\n").removesuffix(f"\n{written[1]}@") + "\n"
        return shlex.quote(body) if written[1] == "'" else _expanded(body)
    if _PATH_LIKE.fullmatch(written):
        written = written.replace("\\", "/")
    parts = []
    for part in _PART.finditer(re.sub(r"^(['\"]?)~(?=/|['\"]?$)", r"$HOME\1", written)):
        if part[1] is not None:
            parts.append(shlex.quote(part[1].replace("''", "'")))
        else:
            parts.append(_expanded((part[2] or part[3] or "").replace('""', '"')))
    return "".join(parts)


def _expanded(text: str) -> str:
    parts = []
    position = 0
    for special in _SPECIAL.finditer(text):
        parts.append(shlex.quote(text[position : special.start()]))
        position = special.end()
        if special[1]:
            parts.append(shlex.quote(_ESCAPES.get(special[1], special[1])))
        else:
            name = special[2] or "_"
            parts.append(f'"${{{_VARIABLES.get(name.lower(), name)}}}"')
    parts.append(shlex.quote(text[position:]))
    return "".join(part for part in parts if part != "''") or "''"
