"""Recognising the everyday commands that only look at files, and so cannot have changed a record."""

from axiom_daemon.checks.activity import Activity
from axiom_daemon.shell import gitcall
from axiom_daemon.shell.command import Command, is_known

_PROGRAMS = frozenset("cat cd echo grep head ls pwd rg tail wc".split())
_GIT_SUBCOMMANDS = frozenset("blame diff log ls-files rev-parse show status".split())
_OPTIONS_THAT_WRITE_OR_RUN = ("--output", "--pre", "--ext-diff")


def only_reads(activity: Activity) -> bool:
    """Say whether a call is a script whose every command is known to write nothing and to run nothing else."""
    if not activity.tool.script or not activity.is_complete:
        return False
    if any(access.mode != "read" and access.path != "/dev/null" for access in activity.accesses):
        return False
    return all(_only_reads(command) for command in activity.commands)


def _only_reads(command: Command) -> bool:
    if any(not is_known(word) or word.startswith(_OPTIONS_THAT_WRITE_OR_RUN) for word in command.words):
        return False
    if command.words and "/" in command.words[0]:  # It may be any script of that name.
        return False
    if git_call := gitcall.read(command):
        return git_call.subcommand in _GIT_SUBCOMMANDS and not git_call.settings
    return command.program in _PROGRAMS
