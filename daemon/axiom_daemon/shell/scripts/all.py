"""What a command runs from a file in the checkout: a shell script, a package's script, or a target of `make` or `just`."""

import re

from axiom_daemon.shell import options
from axiom_daemon.shell.command import Command
from axiom_daemon.shell.runners import InnerCommand
from axiom_daemon.shell.scripts import just, make, packages
from axiom_daemon.shell.scripts.files import ProjectFiles

SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish")
SOURCING = ("source", ".")

_MAX_SCRIPT_BYTES = 32 << 10
# They only start the tool, and reading one would double the hook's time.
_GENERATED = ("gradlew", "mvnw")
_SHELL_SHEBANG = re.compile(r"#![^\n]*\b(?:ba|z|da|k|a)?sh\b")


def run_by(command: Command, files: ProjectFiles) -> list[InnerCommand]:
    """List the project's scripts that a command runs."""
    program = command.program
    if command.is_elsewhere or not program:
        return []
    if program == "node" and command.arguments[:1] == ("--run",):
        return [InnerCommand(("npm", "run", *command.arguments[1:]))]
    if program.startswith("npm:"):  # As `concurrently` names a script.
        return [InnerCommand(("npm", "run", command.words[0].removeprefix("npm:")))]
    if program in packages.PROGRAMS:
        return packages.run_by(command, files)
    if program in ("make", "gmake"):
        return make.run_by(command, files)
    if program == "just":
        return just.run_by(command, files)
    if program in SHELLS or program in SOURCING:
        parsed = options.parse(command.arguments, "-o -O", stop=True)
        words = parsed.operands or [redirect.path for redirect in command.redirects if redirect.operator == "<"]
        if not words or parsed.has("-c -n -s"):
            return []
        return _shell_script(command, words, files, needs_shebang=False)
    if "/" in command.words[0] and program not in _GENERATED:
        return _shell_script(command, list(command.words), files, needs_shebang=not program.endswith(".sh"))
    return []


def _shell_script(
    command: Command, words: list[str], files: ProjectFiles, *, needs_shebang: bool
) -> list[InnerCommand]:
    path = command.path(words[0])
    text = files.read(path, _MAX_SCRIPT_BYTES)
    if not text or (needs_shebang and not _SHELL_SHEBANG.match(text)):
        return []
    return [InnerCommand(tuple(words[1:]), text, shares_shell=command.program in SOURCING, file=path)]
