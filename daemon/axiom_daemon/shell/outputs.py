"""What a command prints, where that can be known or where it matters that it came from the network."""

import os
import re
from collections import deque

from axiom_daemon.shell import find, gitcall, options, taints
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import DOWNLOADED, SOME, UNKNOWN, Command, is_known

_SILENT = ("", ":", "true", "cd", "set")
_DOWNLOADERS = ("curl", "wget", "wget2", "fetch", "http", "https", "xh", "aria2c")
_SELECTING = ("grep", "egrep", "rg", "head", "tail", "sort", "uniq", "tac", "tr", "pv")
_TRANSFORMING = ("sed", "gunzip", "gzip", "zcat", "xz", "xzcat", "base64", "envsubst", "awk", "cut", "dos2unix")
_SEARCH_VALUED = {"fd": "-e -t -E -d", "rg": "-g -t", "grep": ""}
_MAX_PRINTF_ARGUMENTS = 256

_ECHO_OPTION = re.compile("-[neE]+")
_PRINTF_SLOT = re.compile(r"%[-\d.]*[a-z%]")
_ESCAPE = re.compile(r"\\([nt0\\])")
# A NUL parts the items of a list, as a new line does.
_ESCAPED_CHARACTERS = {"n": "\n", "0": "\n", "t": "\t", "\\": "\\"}
_EVERYTHING_HERE = re.compile(r"^\*$", re.MULTILINE)
_EVERYTHING_IN_FOLDER = re.compile(rf"(?:/{SOME})?/\*$", re.MULTILINE)


def output_of(command: Command, files: dict[str, str], temp: str, budget: Budget) -> str:
    """Return what the command prints. `files` has what the script wrote. Raises TooComplex or GitError."""
    program = command.program
    arguments = command.arguments
    if printed := taints.printed_by(command):
        return UNKNOWN + printed
    if program in _SILENT:
        return ""
    if program == "echo":
        return _echo(arguments)
    if program == "printf":
        return _printf(arguments, budget)
    if program in _DOWNLOADERS or (program == "gh" and arguments[:1] == ("api",)):
        return DOWNLOADED
    if program == "cat":
        return _cat(command, files, budget)
    if program == "tee":
        return command.stdin or UNKNOWN
    if command.stdin and (program in _SELECTING or program in _TRANSFORMING):
        return _filter(program, command.stdin)
    if call := gitcall.read(command):
        return _git(call, command)
    if program == "pwd":
        return command.cwd
    if program == "mktemp":
        return _mktemp(command, temp)
    if program in ("dirname", "basename", "realpath", "readlink"):
        return _part_of_path(command)
    if program == "find":
        return "\n".join(find.read(arguments, budget).found)
    if program == "ls":
        return _ls(arguments)
    if program in _SEARCH_VALUED:
        return _search_results(command)
    return UNKNOWN


def _echo(arguments: tuple[str, ...]) -> str:
    words = deque(arguments)
    flags = ""
    while words and _ECHO_OPTION.fullmatch(words[0]):
        flags += words.popleft()
    text = " ".join(words)
    if "e" in flags:
        text = _unescape(text)
    return text if "n" in flags else f"{text}\n"


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda escape: _ESCAPED_CHARACTERS[escape[1]], text)


def _printf(arguments: tuple[str, ...], budget: Budget) -> str:
    if arguments[:1] == ("--",):
        arguments = arguments[1:]
    if not arguments or len(arguments) > _MAX_PRINTF_ARGUMENTS:
        return UNKNOWN
    template = _unescape(arguments[0])
    values = deque(arguments[1:])

    def fill(slot: re.Match[str]) -> str:
        budget.spend_steps()
        if slot.group() == "%%":
            return "%"
        return values.popleft() if values else ""

    # The template is used again for as long as it takes values and some are left.
    parts = []
    while True:
        budget.spend_characters(len(template))
        count_before = len(values)
        parts.append(_PRINTF_SLOT.sub(fill, template))
        if not values or len(values) == count_before:
            return "".join(parts)


def _cat(command: Command, files: dict[str, str], budget: Budget) -> str:
    texts = []
    for name in options.parse(command.arguments).operands or ["-"]:
        text = command.stdin if name == "-" else files.get(command.path(name))
        texts.append(text or UNKNOWN)
    budget.spend_characters(sum(map(len, texts)))
    return "".join(texts)


def _filter(program: str, stdin: str) -> str:
    if DOWNLOADED in stdin:
        return DOWNLOADED
    is_listing = SOME in stdin or "*" in stdin
    if program not in _SELECTING or not is_listing:
        return UNKNOWN
    # Some of a search's results are still somewhere under its root, but no longer all that is there.
    listing = _EVERYTHING_HERE.sub("./*", stdin)
    return _EVERYTHING_IN_FOLDER.sub(f"/{SOME}", listing)


def _git(call: gitcall.GitCall, command: Command) -> str:
    given = set(call.arguments)
    if call.subcommand == "rev-parse" and "--show-toplevel" in given:
        repository = call.repository
        return repository.root if repository else UNKNOWN
    asks_for_branch = (
        (call.subcommand == "branch" and "--show-current" in given)
        or (call.subcommand == "rev-parse" and given.issuperset({"--abbrev-ref", "HEAD"}))
        or (call.subcommand == "symbolic-ref" and given.issuperset({"--short", "HEAD"}))
    )
    if asks_for_branch:
        return gitcall.branch_at(call, command.branch)
    lists_files = call.subcommand == "ls-files" or "--name-only" in given or "--porcelain" in given
    return f"./{SOME}" if lists_files else UNKNOWN


def _mktemp(command: Command, temp: str) -> str:
    parsed = options.parse(command.arguments, "-p --suffix")
    template = parsed.operands[0] if parsed.operands else ""
    if template and not parsed.has("-t -p --tmpdir"):
        return command.path(template)
    folders = parsed.values("-p --tmpdir") or [temp]
    return command.path(f"{folders[0]}/tmp.XXXXXX")


def _part_of_path(command: Command) -> str:
    operands = options.parse(command.arguments).operands
    path = operands[0] if operands else ""
    if command.program == "basename":
        return os.path.basename(path.rstrip("/")) if len(operands) == 1 else UNKNOWN
    if not path:
        return UNKNOWN
    if command.program != "dirname":
        return command.path(path)
    if folder := os.path.dirname(path.rstrip("/")):
        return folder
    return "." if is_known(path) else UNKNOWN


def _ls(arguments: tuple[str, ...]) -> str:
    parsed = options.parse(arguments)
    lines = []
    for operand in parsed.operands or ["."]:
        if parsed.has("-d") or "*" in operand:
            lines.append(operand)
        elif operand == ".":
            lines.append("*")
        else:
            lines.append(f"./{SOME}")
    return "\n".join(lines)


def _search_results(command: Command) -> str:
    parsed = options.parse(command.arguments, _SEARCH_VALUED[command.program])
    if command.program != "fd" and not parsed.has("-l --files-with-matches"):
        return UNKNOWN
    roots = parsed.operands[1:] or ["."]
    return "\n".join(f"{root}/{SOME}" for root in roots)
