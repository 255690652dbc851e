"""Commands that run other commands."""

import re
from collections.abc import Sequence
from itertools import dropwhile
from typing import NamedTuple

from axiom_daemon.shell import find, gitcall, inline, options
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import UNKNOWN, Command, absolute
from axiom_daemon.shell.prefixes import PREFIXES_BY_PROGRAM, Prefix

_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
_SOURCING = ("source", ".")
_SCRIPT_OPTIONS = "-c --command --run"
_XARGS_VALUED = "-I -J -n -P -L -d -s -E -a -j --max-args --max-procs --delimiter --arg-file --jobs"
_MAX_XARGS_ITEMS = 64
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_PLUS_OPTION = re.compile(r"^\+(?=[a-z])")
_VERSION_SIGN = re.compile("@|==")


class InnerCommand(NamedTuple):
    """What another command runs: either the `words` of a command, or a `script` with `words` as its arguments."""

    words: tuple[str, ...] = ()
    script: str | None = None
    cwd: str | None = None
    shares_shell: bool = False
    inherits_input: bool = True


def inner_commands(command: Command, files: dict[str, str], budget: Budget) -> list[InnerCommand]:
    """List what the command itself runs. Raises TooComplex or GitError.

    `files` has the text of what the script has written so far, and of its process substitutions.
    """
    program = command.program
    if program in _SHELLS or program in _SOURCING:
        return _run_by_shell(command, files)
    if text := _text_of_program(command, files):
        return [InnerCommand(command.arguments, text)] if _is_shell_script(text) else []
    if program in ("eval", "trap", "watch"):
        words = options.parse(command.arguments, "-n --interval", stop=True).operands
        if program == "trap":
            words = words[:1]
        return [InnerCommand(script=" ".join(words), shares_shell=program == "eval")]
    if _takes_script_as_option(program, command.arguments):
        scripts = options.parse(command.arguments, _SCRIPT_OPTIONS).values(_SCRIPT_OPTIONS)
        return [InnerCommand(script=script) for script in scripts]
    if program in ("xargs", "parallel"):
        return _run_by_xargs(command, budget)
    if program == "find":
        return _run_by_find(command, budget)
    if call := gitcall.read(command):
        return _run_by_git(call, budget)
    if inline.is_interpreter(program):
        return _run_by_interpreter(command, files, budget)
    for prefix in PREFIXES_BY_PROGRAM.get(program, []):
        arguments = options.subcommand_rest(command.arguments, prefix.subcommand)
        if arguments is not None:
            return _run_by_prefix(command, prefix, arguments)
    return []


def _text_of_program(command: Command, files: dict[str, str]) -> str | None:
    """Return the text of the file that the command runs, if the script wrote that file."""
    if not command.words or "/" not in command.words[0]:
        return None
    return files.get(command.path(command.words[0]))


def _is_shell_script(text: str) -> bool:
    return not text.startswith("#!") or "sh" in text.partition("\n")[0]


def _takes_script_as_option(program: str, arguments: tuple[str, ...]) -> bool:
    if program == "npx":
        return arguments[:1] == ("-c",)
    if program == "flock":
        return "-c" in arguments[:3]
    return program in ("su", "runuser", "script", "nix-shell")


def _run_by_prefix(command: Command, prefix: Prefix, arguments: list[str]) -> list[InnerCommand]:
    program = command.program
    parsed = options.parse(arguments, prefix.valued, stop=True)
    if program == "command" and parsed.has("-v -V"):
        return []
    words = list(dropwhile(_precedes_command, parsed.operands[prefix.own_operands :]))
    if not words:
        starts_shell = program == "sudo" and parsed.has("-s -i")
        return [InnerCommand(("sh",))] if starts_shell else []
    if prefix.runs_package:
        words[0] = _without_version(words[0])
    cwd = None
    folders = parsed.values("-C -D --chdir --directory")
    if folders and program != "doas":  # For `doas`, `-C` names a configuration file.
        cwd = absolute(command.cwd, folders[0])
    return [InnerCommand(tuple(words), cwd=cwd, shares_shell=program in ("command", "builtin", "time"))]


def _precedes_command(word: str) -> bool:
    return word in ("--", "-") or _ASSIGNMENT.match(word) is not None


def _without_version(package: str) -> str:
    # An `@` at the very start, or before a slash, belongs to a scope such as `@vscode/vsce`.
    start = max(1, package.rfind("/") + 1)
    sign = _VERSION_SIGN.search(package, start)
    return package[: sign.start()] if sign else package


def _run_by_shell(command: Command, files: dict[str, str]) -> list[InnerCommand]:
    arguments = [_PLUS_OPTION.sub("-", word) for word in command.arguments]
    parsed = options.parse(arguments, "-o -O --rcfile", stop=True)
    operands = parsed.operands
    if parsed.has("-n --version --help"):
        return []
    settings = ""
    if parsed.has("-e"):
        settings += "set -e; "
    if "pipefail" in parsed.values("-o"):
        settings += "set -o pipefail; "

    if parsed.has("-c"):
        # The operand after the script is its name, `$0`.
        return [InnerCommand(tuple(operands[2:]), settings + operands[0])] if operands else []
    if parsed.has("-s") or not operands or operands[0] in ("-", "/dev/stdin"):
        script = command.stdin
    else:
        script = files.get(command.path(operands[0]))
    if not script:
        return []
    words = operands if parsed.has("-s") else operands[1:]
    is_sourced = command.program in _SOURCING
    return [InnerCommand(tuple(words), settings + script, shares_shell=is_sourced, inherits_input=False)]


def _run_by_xargs(command: Command, budget: Budget) -> list[InnerCommand]:
    parsed = options.parse(command.arguments, _XARGS_VALUED, stop=True)
    words = parsed.operands or ["echo"]
    text = UNKNOWN if command.stdin is None else command.stdin
    if ":::" in words:  # `parallel` may take its items on the command line.
        separator = words.index(":::")
        text = "\n".join(words[separator + 1 :])
        words = words[:separator]
    lines = [line for line in text.split("\n") if line]

    slot = _slot_for_item(command, parsed)
    if slot is not None and any(slot in word for word in words):
        lines = lines[:_MAX_XARGS_ITEMS]
        return [InnerCommand(_fill_slot(words, slot, line, budget), inherits_input=False) for line in lines]
    items = lines if parsed.has("-0 -d --null") else text.split()
    budget.spend_steps(len(items))
    return [InnerCommand((*words, *items), inherits_input=False)]


def _slot_for_item(command: Command, parsed: options.Arguments) -> str | None:
    if slots := parsed.values("-I -J --replace"):
        return slots[0]
    if parsed.has("-i --replace") or command.program == "parallel":
        return "{}"
    return None


def _fill_slot(words: Sequence[str], slot: str, item: str, budget: Budget) -> tuple[str, ...]:
    budget.spend_steps(1 + len(words))
    filled = []
    for word in words:
        budget.spend_characters(len(word) + word.count(slot) * len(item))
        filled.append(word.replace(slot, item))
    return tuple(filled)


def _run_by_find(command: Command, budget: Budget) -> list[InnerCommand]:
    search = find.read(command.arguments, budget)
    commands = []
    for words in search.commands:
        for path in search.found:
            commands.append(InnerCommand(_fill_slot(words, "{}", path, budget)))
    return commands


def _run_by_git(call: gitcall.GitCall, budget: Budget) -> list[InnerCommand]:
    if call.subcommand == "submodule" and "foreach" in call.arguments:
        after_foreach = call.arguments[call.arguments.index("foreach") + 1 :]
        words = options.parse(after_foreach, stop=True).operands
        return [InnerCommand(script=" ".join(words), cwd=call.folder)]
    if call.subcommand == "rebase":
        scripts = options.parse(call.arguments, "-x --exec").values("-x --exec")
        return [InnerCommand(script=script, cwd=call.folder) for script in scripts]
    alias = gitcall.alias_of(call, budget)
    if not alias:
        return []
    script = alias[1:] if alias.startswith("!") else f"git {alias}"
    return [InnerCommand(tuple(call.arguments), f'{script} "$@"', call.folder)]


def _run_by_interpreter(command: Command, files: dict[str, str], budget: Budget) -> list[InnerCommand]:
    arguments = command.arguments
    may_run_module = command.program.startswith("python") and "-m" in arguments
    if may_run_module and options.parse(arguments, "-m -W -X -c", stop=True).has("-m"):
        return [InnerCommand(arguments[arguments.index("-m") + 1 :])]
    scripts = inline.scripts(inline.code_of(command, files), budget)
    return [InnerCommand(script=script, inherits_input=False) for script in scripts]
