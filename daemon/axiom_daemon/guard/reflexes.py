"""Reflexes: before X, Y must have succeeded in this session."""

import re
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from axiom_client.protocol.rules import Reflex, Trigger
from axiom_daemon.checks.activity import Activity
from axiom_daemon.enforcement.policy import Policy
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.records import layout
from axiom_daemon.records.matching import CommandSet, is_named
from axiom_daemon.secrets import strings_in
from axiom_daemon.shell import gitcall, options
from axiom_daemon.shell.command import Command

_SUCCESSES_KEPT = 200
_MAX_VALUE_CHARACTERS = 2000
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_NOT_A_RUN = ("--help", "-h", "--version", "--collect-only", "--co", "--list", "--no-run", "--dry-run")


class Success(NamedTuple):
    at: float
    text: str


class History:
    """What has succeeded in one session. Only a host's report of a successful call adds to it."""

    def __init__(self) -> None:
        self.successes: defaultdict[str, deque[Success]] = defaultdict(lambda: deque(maxlen=_SUCCESSES_KEPT))
        self.edited_at = float("-inf")


def _occurrences(
    reflex: Reflex, trigger: Trigger, patterns: CommandSet[Reflex], activity: Activity
) -> Iterator[tuple[Command | None, list[str]]]:
    """Each part of the call that the trigger matches, with the values of its argument."""
    tool = activity.tool
    if is_named(tool.name, trigger.tools) and not is_named(tool.name, trigger.unless_tools):
        values = tool.arguments if trigger.argument == "*" else tool.arguments.get(trigger.argument)
        yield None, [str(values)] if isinstance(values, int) else list(strings_in(values))
    for command in activity.commands if trigger.commands else ():
        if reflex in patterns.matches(*gitcall.plain(command)) and not set(_NOT_A_RUN) & set(command.arguments):
            yield command, _values_in(command, trigger.argument)


def _values_in(command: Command, argument: str) -> list[str]:
    """For a command, the argument is an option such as `--env`, a position such as `-1`, or `*`."""
    words = command.arguments
    if re.fullmatch(r"-?[1-9]\d*", argument):
        index = int(argument) - (argument[0] != "-")
        return [words[index]] if -len(words) <= index < len(words) else []
    if argument == "*":
        return list(words)
    return options.parse(words, argument).values(argument)


def _last_edit(activity: Activity, context: CallContext, before: int | None = None) -> int | None:
    """The number of the call's last command that changes a file of the project, -1 for an edit tool, or None."""
    numbers = [
        access.command.number if access.command else -1
        for access in activity.accesses
        if access.mode != "read"
        and not (context.relative(access.path) or layout.FOLDER).startswith((layout.FOLDER, ".git/"))
        if not access.path.endswith(".log")
    ]
    return max((number for number in numbers if before is None or number < before), default=None)


def record(history: History, activity: Activity, context: CallContext, policy: Policy, *, succeeded: bool) -> None:
    """Note a finished call. One that failed may still have edited files, but proves nothing."""
    now, edit = time.time(), _last_edit(activity, context)
    if edit is not None:
        history.edited_at = now
    for reflex in policy.reflexes if succeeded else ():
        for command, values in _occurrences(reflex, reflex.require, policy.required, activity):
            is_outdated = reflex.since_last_edit and command is not None and edit is not None and edit > command.number
            if (command is None or command.number in activity.proven) and not is_outdated:
                history.successes[reflex.id].append(Success(now, "\n".join(values)[:_MAX_VALUE_CHARACTERS]))


def objections(
    history: History, activity: Activity, context: CallContext, policy: Policy, *, sees_commands: bool = True
) -> Iterator[Objection]:
    """`sees_commands` is whether the host says if a command succeeded."""
    for reflex in policy.reflexes:
        for command, values in _occurrences(reflex, reflex.before, policy.guarded, activity):
            evidence = _evidence(reflex, command, history, activity, context, policy)
            wanted = (
                [each for value in values for each in _ADDRESS.findall(value) or [value]]
                if reflex.before.argument
                else []
            )
            missing = [each for each in wanted if not any(_mentions(text, each) for text in evidence)]
            if missing or not evidence:
                target = ", ".join(missing) or (" ".join(command.words) if command else activity.tool.name)
                yield Objection(reflex.id, reflex.action, target, reflex.reason, _way_on(reflex, sees_commands))


def _evidence(
    reflex: Reflex, command: Command | None, history: History, activity: Activity, context: CallContext, policy: Policy
) -> list[str]:
    """The argument of each success that counts: earlier in the session, or earlier in a chain that this call depends on."""
    earliest = time.time() - reflex.within_minutes * 60 if reflex.within_minutes else float("-inf")
    edit = _last_edit(activity, context, command.number) if command and reflex.since_last_edit else None
    if reflex.since_last_edit:
        earliest = max(earliest, history.edited_at) if edit is None else float("inf")
    evidence = [success.text for success in list(history.successes.get(reflex.id, ())) if success.at >= earliest]
    for earlier, values in _occurrences(reflex, reflex.require, policy.required, activity) if command else ():
        if earlier and command and earlier.number in command.after and (edit is None or edit <= earlier.number):
            evidence.append("\n".join(values))
    return evidence


def _mentions(text: str, value: str) -> bool:
    """As a whole: a search for joann@example.com is no search for ann@example.com."""
    return re.search(rf"(?<![\w.+@-]){re.escape(value[:500])}(?![\w@-]|\.\w)", text, re.IGNORECASE) is not None


def _way_on(reflex: Reflex, sees_commands: bool) -> str:
    steps = " or ".join(f"`{each}`" for each in (*reflex.require.tools, *reflex.require.commands)[:3])
    more = " or the like" * (len(reflex.require.tools + reflex.require.commands) > 3)
    unmasked = " A pipe or `|| true` after it hides a failure, so it does not count." * bool(reflex.require.commands)
    if reflex.require.commands and not sees_commands:
        return (
            f"This host does not report a command's result, so run {steps}{more} and this one together, joined by `&&`."
        )
    return f"First run {steps}{more}, successfully.{unmasked}"
