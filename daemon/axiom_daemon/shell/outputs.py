"""What a command prints, where that can be known or where it matters that it came from the network."""

import os
import re

from axiom_daemon.shell import find, gitcall, options
from axiom_daemon.shell.command import DOWNLOADED, SOME, UNKNOWN, Command, is_known

_DOWNLOADERS = ("curl", "wget", "wget2", "fetch", "http", "https", "xh", "aria2c")
_SELECTING = ("grep", "egrep", "rg", "head", "tail", "sort", "uniq", "tee", "tac", "tr", "pv")
_TRANSFORMING = ("sed", "gunzip", "gzip", "zcat", "xz", "xzcat", "base64", "envsubst", "awk", "cut", "dos2unix")
_MAX_PRINTF_ARGUMENTS = 256


def output_of(command: Command, files: dict[str, str], temp: str) -> str:
    program, arguments = command.program, command.arguments
    if program == "echo":
        count = next((i for i, word in enumerate(arguments) if not re.fullmatch("-[neE]+", word)), len(arguments))
        flags, text = "".join(arguments[:count]), " ".join(arguments[count:])
        return (_unescape(text) if "e" in flags else text) + "\n" * ("n" not in flags)
    if program == "printf":
        return _printf(arguments[arguments[:1] == ("--",) :])
    if program in ("", ":", "true", "cd", "set"):
        return ""
    if program in _DOWNLOADERS or (program == "gh" and arguments[:1] == ("api",)):
        return DOWNLOADED
    if program == "cat":
        names = options.parse(arguments).operands or ["-"]
        return "".join((command.stdin if name == "-" else files.get(command.path(name))) or UNKNOWN for name in names)
    if program == "tee":
        return command.stdin or UNKNOWN
    if program in (*_SELECTING, *_TRANSFORMING) and command.stdin:
        if DOWNLOADED in command.stdin:
            return DOWNLOADED
        # Some of a search's results are still somewhere under its root, but no longer all that is there.
        is_listing = program in _SELECTING and (SOME in command.stdin or "*" in command.stdin)
        narrowed = (
            re.sub(rf"(?:/{SOME})?/\*$", f"/{SOME}", "./*" if line == "*" else line)
            for line in command.stdin.split("\n")
        )
        return "\n".join(narrowed) if is_listing else UNKNOWN
    if call := gitcall.read(command):
        return _git(call, command)
    return _paths(command, temp)


def _unescape(text: str) -> str:
    return re.sub(r"\\([nt0\\])", lambda escape: {"t": "\t", "\\": "\\"}.get(escape[1], "\n"), text)


def _printf(arguments: tuple[str, ...]) -> str:
    if not arguments or len(arguments) > _MAX_PRINTF_ARGUMENTS:
        return UNKNOWN
    values, parts = list(arguments[1:]), []
    while True:
        before = len(values)
        template = _unescape(arguments[0])
        parts.append(
            re.sub(
                r"%[-\d.]*[a-z%]", lambda slot: "%" if slot[0] == "%%" else values.pop(0) if values else "", template
            )
        )
        if not values or len(values) == before:
            return "".join(parts)


def _git(call: gitcall.GitCall, command: Command) -> str:
    given = set(call.arguments)
    if call.subcommand == "rev-parse" and "--show-toplevel" in given:
        return call.repository.root if call.repository else UNKNOWN
    asks_for_branch = (
        (call.subcommand == "branch" and "--show-current" in given)
        or (call.subcommand == "rev-parse" and {"--abbrev-ref", "HEAD"} <= given)
        or (call.subcommand == "symbolic-ref" and {"--short", "HEAD"} <= given)
    )
    if asks_for_branch:
        return gitcall.branch_at(call, command.branch)
    return f"./{SOME}" if call.subcommand == "ls-files" or given & {"--name-only", "--porcelain"} else UNKNOWN


def _paths(command: Command, temp: str) -> str:
    program = command.program
    parsed = options.parse(
        command.arguments, {"mktemp": "-p --suffix", "fd": "-e -t -E -d", "rg": "-g -t"}.get(program, "")
    )
    first = parsed.operands[0] if parsed.operands else ""
    if program == "pwd":
        return command.cwd
    if program == "mktemp":
        is_here = first and not parsed.has("-t -p --tmpdir")
        return (
            command.path(first)
            if is_here
            else command.path(f"{next(iter(parsed.values('-p --tmpdir')), temp)}/tmp.XXXXXX")
        )
    if program == "dirname" and first:
        return os.path.dirname(first.rstrip("/")) or ("." if is_known(first) else UNKNOWN)
    if program == "basename" and len(parsed.operands) == 1:
        return os.path.basename(first.rstrip("/"))
    if program in ("realpath", "readlink") and first:
        return command.path(first)
    if program == "find":
        return "\n".join(find.read(command.arguments).found)
    if program == "ls":
        return "\n".join(
            each if parsed.has("-d") or "*" in each else "*" if each == "." else f"./{SOME}"
            for each in parsed.operands or ["."]
        )
    if program == "fd" or (program in ("grep", "rg") and parsed.has("-l --files-with-matches")):
        return "\n".join(f"{root}/{SOME}" for root in parsed.operands[1:] or ["."])
    return UNKNOWN
