"""The files that any command touches, through its redirections and its arguments."""

import os
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from axiom_daemon.shell import find, gitcall, inline, options, patch
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import SOME, UNKNOWN, Command
from axiom_daemon.shell.files import copiers, git, searchers, transfers

# Programs whose operands are files to read, each with the options that take a value.
_READERS = options.valued_by_program(
    {
        "cat bat batcat tac nl less more most view strings xxd od hexdump hd base64 base32 rev fold fmt pr expand": "",
        "zcat gzcat bzcat xzcat zless diff sdiff colordiff delta vimdiff comm paste join uniq column iconv": "",
        "pbcopy xclip json.tool": "",
        "head tail": "-n -c --lines --bytes",
        "cut": "-d -f -c -b",
        "sort shuf": "-k -t -o -n",
        "gpg age": "-r -o --recipient --output",
    }
)
_EDITORS = ("vi", "vim", "nvim", "nano", "emacs", "code", "ed", "ex", "truncate", "shred", "sponge", "dos2unix")
_PASS_TEXT_ON = ("echo", "printf", "tee", "tr", "git", "sh", "bash", "zsh", ":", "true")
_DELETERS = ("rm", "unlink", "rimraf", "trash", "trash-put", "del-cli")


def accesses(command: Command, budget: Budget) -> Iterator[Access]:
    """Yield what the command does to files, with absolute paths. Raises TooComplex."""
    if command.is_elsewhere:  # Its files are not this machine's, but what it prints comes back.
        reads = (access for access in _by_program(command, budget) if access.mode == "read")
        yield from (replace(access, path=f"{UNKNOWN}/{access.path}", command=command) for access in reads)
        return
    yield from _by_redirects(command)
    for access in _by_program(command, budget):
        is_shown = access.is_shown and not command.is_captured
        yield replace(access, path=command.path(access.path), is_shown=is_shown, command=command)


def _by_redirects(command: Command) -> Iterator[Access]:
    for redirect in command.redirects:
        if redirect.operator == "<":
            is_shown = not command.is_captured and not _hides_its_input(command.program)
            yield Access("read", redirect.path, is_shown=is_shown, command=command)
        elif redirect.is_for_errors and not redirect.path.startswith("/dev/"):
            yield Access("write", redirect.path, appends=redirect.operator == ">>", command=command)
        elif not redirect.path.startswith("/dev/"):
            appends = redirect.operator == ">>"
            source = _file_copied_by_cat(command)
            yield Access("write", redirect.path, command.output, appends, source=source, command=command)


def is_generated(access: Access) -> bool:
    """Say whether a write takes the output of a program that makes its own text, as in `protoc … > api.py`."""
    command = access.command
    if command is None or not command.words or access.mode != "write" or access.text != UNKNOWN:
        return False
    if not any(os.path.realpath(redirect.path) == access.path for redirect in command.redirects):
        return False
    if inline.is_interpreter(command.program):
        return not inline.code_of(command, {})
    return not any(command.program in programs for programs in (_READERS, searchers.PROGRAMS, _PASS_TEXT_ON))


def _hides_its_input(program: str) -> bool:
    return program in ("wc", "source", "mapfile", "gh") or program.endswith("sum")


def _file_copied_by_cat(command: Command) -> str:
    if command.program == "cat" and len(command.words) == 2 and command.words[1]:
        return command.path(command.words[1])
    return ""


def _by_program(command: Command, budget: Budget) -> Iterable[Access]:
    """Return the accesses that the command's arguments ask for, with their paths as written."""
    program = command.program
    arguments = command.arguments
    if program in _READERS:
        return _by_reader(command)
    if program in searchers.PROGRAMS:
        return searchers.accesses(command, budget)
    if program in copiers.PROGRAMS:
        return copiers.accesses(command, budget)
    if program in transfers.PROGRAMS:
        return transfers.PROGRAMS[program](arguments)
    if program in _DELETERS:
        return _by_deleter(command)
    if program in _EDITORS:
        return [Access("write", path) for path in options.parse(arguments, "-s -c -n --size").operands]
    if program == "find":
        search = find.read(arguments, budget)
        return [Access("delete", path, is_recursive=True) for path in search.found] if search.deletes else []
    if program == "tee":
        parsed = options.parse(arguments)
        return [Access("write", path, command.output, parsed.has("-a --append")) for path in parsed.operands]
    if program in ("apply_patch", "applypatch"):
        text = arguments[0] if arguments else command.stdin
        return patch.accesses(text or "")
    if call := gitcall.read(command):
        return git.accesses(call)
    return []


def _by_reader(command: Command) -> Iterator[Access]:
    parsed = options.parse(command.arguments, _READERS[command.program])
    is_shown = not parsed.has("--brief")
    for path in parsed.operands:
        yield Access("read", path, is_shown=is_shown)
    for path in parsed.values("-o --output"):
        yield Access("write", path)


def _by_deleter(command: Command) -> Iterator[Access]:
    parsed = options.parse(command.arguments)
    is_recursive = parsed.has("-r -R --recursive") or command.program in ("rimraf", "del-cli")
    for operand in parsed.operands:
        if not operand:
            continue
        # `rm -r link` removes the link, but `rm -r link/` empties what the link points to.
        empties_link = operand.endswith("/") and os.path.islink(command.path(operand))
        path = f"{operand}*" if empties_link else operand
        # A search that feeds `rm` reaches as deep as `-r` does.
        yield Access("delete", path, is_recursive=is_recursive or SOME in path)
