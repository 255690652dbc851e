"""Commands that run other commands."""

import re
from collections.abc import Sequence
from itertools import dropwhile

from axiom_daemon.shell import find, gitcall, inline, options, powershell, runners
from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import UNKNOWN, Command
from axiom_daemon.shell.runners import InnerCommand
from axiom_daemon.shell.scripts.all import SHELLS, SOURCING

_XARGS_VALUED = "-I -J -n -P -L -d -s -E -a -j --max-args --max-procs --delimiter --arg-file --jobs"
_MAX_XARGS_ITEMS = 64
_PLUS_OPTION = re.compile(r"^\+(?=[a-z])")


def inner_commands(command: Command, files: dict[str, str], budget: Budget) -> list[InnerCommand]:
    """List what the command itself runs. Raises TooComplex or GitError.

    `files` has the text of what the script has written so far, and of its process substitutions.
    """
    program = command.program
    if program in SHELLS or program in SOURCING:
        return _run_by_shell(command, files)
    if text := _text_of_program(command, files):
        return [InnerCommand(command.arguments, text)] if _is_shell_script(text) else []
    if program in ("pwsh", "powershell"):
        return _run_by_powershell(command, budget)
    if program in ("eval", "trap"):
        words = options.parse(command.arguments, stop=True).operands
        if program == "trap":
            words = words[:1]
        return [InnerCommand(script=" ".join(words), shares_shell=program == "eval")]
    if program in ("xargs", "parallel"):
        return _run_by_xargs(command, budget)
    if program == "find":
        return _run_by_find(command, budget)
    if call := gitcall.read(command):
        return _run_by_git(call, budget)
    if inline.is_interpreter(program):
        return _run_by_interpreter(command, files, budget)
    return runners.run_by(command)


def _text_of_program(command: Command, files: dict[str, str]) -> str | None:
    """Return the text of the file that the command runs, if the script wrote that file."""
    if not command.words or "/" not in command.words[0]:
        return None
    return files.get(command.path(command.words[0]))


def _is_shell_script(text: str) -> bool:
    return not text.startswith("#!") or "sh" in text.partition("\n")[0]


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
    if not script or script == UNKNOWN:
        return []
    words = operands if parsed.has("-s") else operands[1:]
    is_sourced = command.program in SOURCING
    return [InnerCommand(tuple(words), settings + script, shares_shell=is_sourced, inherits_input=False)]


def _run_by_powershell(command: Command, budget: Budget) -> list[InnerCommand]:
    rest = list(dropwhile(lambda word: word.lower() not in ("-c", "-command"), command.arguments))
    script = " ".join(rest[1:])
    budget.spend_steps(len(script) // 4)
    return [InnerCommand(script=powershell.as_posix(script))] if script else []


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
