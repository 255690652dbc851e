"""Telling a way round a rule from the way that the rule itself asks for.

"Never run `pytest`; use `make test`" must not stop `make test`, although that runs `pytest`.
"""

import re

from axiom_daemon.checks.check import Check
from axiom_daemon.checks.command_patterns import Invocation
from axiom_daemon.shell.command import Command

_RECOMMENDS = (
    r"(?i)(?<!never )(?<!not )(?<!n't )\b(?:use|run|prefer|call|try|through|via|with)\b"
    r"(?:(?!\b(?:not|never|instead)\b)[^;\n]){0,80}?(?<![\w-])"
)
_ABOUT_TYPING_IT = re.compile(r"(?i)\b(?:directly|by hand|manually|bare|raw)\b")
_ABOUT_WHERE = re.compile(r"(?i)\b(?:docker|containers?|compose|on the host|locally|ssh)\b")
_MAX_CHARACTERS = 2000


def is_allowed_way(check: Check, pattern: str, invocation: Invocation) -> bool:
    """Say whether a command that fits a pattern does so only indirectly, and in a way that the rule is not against."""
    command = invocation.command
    program = pattern.split()[0].rpartition("/")[2]
    is_respelled = command.program != program and not pattern.startswith("/")
    if not (is_respelled or command.script_file or command.is_elsewhere):
        return False
    text = f"{check.title}\n{check.why}\n{check.message}"[:_MAX_CHARACTERS].replace(pattern, "")
    if command.is_elsewhere and (_ABOUT_WHERE.search(text) or _ABOUT_TYPING_IT.search(text)):
        return True
    # A decision against a whole program chooses what to type. The project's scripts are free to use that program.
    if command.script_file and (_ABOUT_TYPING_IT.search(text) or (check.key and pattern == program)):
        return True
    ways = [each.command for each in invocation.wrappers]
    if is_respelled and any(way.program == program for way in ways if not command.script_file):
        return True  # The pattern fits that runner itself, which is where it is reported.
    if is_respelled:
        ways.append(command)
    return any(re.search(_RECOMMENDS + _name_of(way, program), text) for way in ways if way.words)


def _name_of(command: Command, forbidden_program: str) -> str:
    """Return a regex for how a rule would name a command: by its script, by its first words, or as a program."""
    program = re.escape(command.program[:100])
    operands = [word for word in command.arguments if not word.startswith("-") and word not in ("run", "exec")]
    first = re.escape(operands[0][:100]) if operands else "$^"
    names = [rf"{program} (?:run |exec )?{first}"]
    if "/" in command.words[0]:
        names.append(program)
    elif operands and "/" in operands[0]:
        names.append(re.escape(operands[0].rpartition("/")[2][:100]))
    if command.program != forbidden_program:
        names.append(rf"{program}(?=[`,.]|$| (?:instead|not|for|only)\b)")
    return rf"(?:{'|'.join(names)})(?![\w-])"
