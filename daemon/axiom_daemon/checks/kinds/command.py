"""Command checks: a command that is never run, or never without an option or a wrapper."""

import os
from collections.abc import Callable, Iterator

from axiom_client.text import one_line
from axiom_daemon.checks import command_patterns, recommended
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.command_patterns import Invocation
from axiom_daemon.checks.conditions import ForbiddenCommand
from axiom_daemon.records.matching import any_matches
from axiom_daemon.records.scope import covers
from axiom_daemon.secrets import redact
from axiom_daemon.shell import options
from axiom_daemon.shell.command import UNKNOWN, is_known
from axiom_shims.spelling import real_path


def find(check_set: CheckSet, invocation: Invocation, list_changed: Callable[[], list[str]]) -> Iterator[Breach]:
    """Yield the checks that a command breaks. `list_changed` gives the files that are being worked on."""
    broken = set()
    for check, condition, pattern in check_set.commands.matches(invocation):
        if check in broken or not _applies(check, condition, invocation) or _is_excused(condition, invocation):
            continue
        if check.key and options.questions_in(invocation.command.arguments).difference(pattern.split(), ["-h"]):
            continue
        if _is_exempt(check, pattern, invocation) or recommended.is_allowed_way(check, pattern, invocation):
            continue
        if condition.unless_changed and any(covers(condition.unless_changed, path) for path in list_changed()):
            continue
        broken.add(check)
        what = "Running it" if pattern.startswith("/") else f"Running `{one_line(redact(pattern), 200)}`"
        yield Breach(check, " ".join(invocation.command.words), 0, what)


def _applies(check: Check, condition: ForbiddenCommand, invocation: Invocation) -> bool:
    """Tell whether the command is within the check's scope. At the checkout's top, any command is within its paths."""
    if condition.folders and not invocation.is_about(condition.folders):
        return False
    if not check.has_paths or real_path(invocation.command.cwd) == invocation.root:
        return True
    return all(invocation.is_about(globs) for globs in (check.paths, check.own_paths) if globs)


def _is_excused(condition: ForbiddenCommand, invocation: Invocation) -> bool:
    if any_matches(condition.unless_script, invocation.activity.tool.script):
        return True
    if not condition.unless:
        return False
    excuses = command_patterns.compiled(condition.unless)
    for each in (invocation, *invocation.wrappers):
        if any(command_patterns.has_folder_of(pattern, each) for pattern in excuses.matches(each)):
            return True
    return False


def _is_exempt(check: Check, pattern: str, invocation: Invocation) -> bool:
    """Tell whether all the files that a command names are exempt or, if it names none, the folder that it runs in."""
    command = invocation.command
    if not (check.exceptions or check.waivers) or not all(is_known(word) for word in command.arguments):
        return False
    operands = [word for word in command.arguments if not word.startswith("-") and word not in pattern.split()]
    named = [command.path(word) for word in operands if "/" in word or os.path.lexists(command.path(word))]
    for place in named or [command.cwd]:
        path = os.path.relpath(real_path(place), invocation.root)
        if os.path.isdir(place):
            path = f"{path}/{UNKNOWN}".removeprefix("./")
        if not check.exempts(path):
            return False
    return True
