"""Reflexes: before X, Y must have succeeded in this session."""

import math
import re
import time
from collections import defaultdict, deque
from collections.abc import Iterator
from typing import NamedTuple

from axiom_client.protocol.rules import Reflex, Trigger
from axiom_daemon.checks import steps
from axiom_daemon.checks.activity import Activity
from axiom_daemon.checks.command_patterns import CommandPatterns, Invocation
from axiom_daemon.enforcement.policy import Policy
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.records import layout
from axiom_daemon.records.matching import matches_any_glob
from axiom_daemon.secrets import strings_in
from axiom_daemon.shell import options
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import Command

_SUCCESSES_KEPT = 200
_MAX_VALUE_CHARACTERS = 2000
_MAX_SOUGHT_CHARACTERS = 500
_ADDRESS = re.compile(r"[\w.+'-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+")
_POSITION = re.compile(r"-?[1-9]\d*")


class Success(NamedTuple):
    """A call that did what a reflex requires."""

    at: float
    text: str
    """The values of the argument that the reflex names, one to a line."""


class SuccessHistory:
    """What has succeeded in one session. Only a host's report of a successful call adds to it."""

    def __init__(self) -> None:
        self.successes: defaultdict[str, deque[Success]] = defaultdict(lambda: deque(maxlen=_SUCCESSES_KEPT))
        """By the id of the reflex."""
        self.edited_at = -math.inf


class _Occurrence(NamedTuple):
    """A part of a call that a trigger matches."""

    command: Command | None
    """None if the trigger matches the tool itself."""
    values: list[str]
    """The values of the trigger's argument."""


def record(
    history: SuccessHistory, activity: Activity, context: CallContext, policy: Policy, *, succeeded: bool
) -> bool:
    """Note a finished call, and say whether a verdict may depend on that.

    A call that failed may still have edited files, but proves nothing.
    """
    now = time.time()
    edits = _edit_numbers(activity, context)
    if edits:
        history.edited_at = now
    is_relevant = bool(edits) and bool(history.successes)
    if not succeeded:
        return is_relevant
    for reflex in policy.reflexes:
        for command, values in _occurrences(reflex, reflex.require, policy.required, activity, context):
            if command and not steps.has_succeeded_in(command, activity, edits if reflex.since_last_edit else ()):
                continue
            text = "\n".join(values)[:_MAX_VALUE_CHARACTERS]
            history.successes[reflex.id].append(Success(now, text))
            is_relevant = True
    return is_relevant


def objections(
    history: SuccessHistory, activity: Activity, context: CallContext, policy: Policy, *, sees_commands: bool = True
) -> Iterator[Objection]:
    """Yield an objection for each part of the call that comes before what a reflex requires.

    `sees_commands` is whether the host says if a command succeeded.
    """
    for reflex in policy.reflexes:
        guarded = list(_occurrences(reflex, reflex.before, policy.guarded, activity, context))
        if not guarded:
            continue
        required = list(_occurrences(reflex, reflex.require, policy.required, activity, context))
        edits = _edit_numbers(activity, context) if reflex.since_last_edit else []
        for command, values in guarded:
            evidence = _evidence(reflex, command, history, required, edits)
            missing = _missing_values(values, evidence) if reflex.before.argument else []
            if evidence and not missing:
                continue
            whole_call = " ".join(command.words) if command else activity.tool.name
            target = ", ".join(missing) or whole_call
            yield Objection(reflex.id, reflex.action, target, reflex.reason, _advice(reflex.require, sees_commands))


def _occurrences(
    reflex: Reflex, trigger: Trigger, patterns: CommandPatterns[Reflex], activity: Activity, context: CallContext
) -> Iterator[_Occurrence]:
    tool = activity.tool
    if matches_any_glob(tool.name, trigger.tools) and not matches_any_glob(tool.name, trigger.unless_tools):
        argument = tool.arguments if trigger.argument == "*" else tool.arguments.get(trigger.argument)
        values = [str(argument)] if isinstance(argument, int) else list(strings_in(argument))
        yield _Occurrence(None, values)
    if not trigger.commands:
        return
    for command in activity.commands:
        if not steps.really_runs(command):
            continue
        if reflex in patterns.matches(Invocation(command, activity, context.location.root)):
            yield _Occurrence(command, _values_in(command, trigger.argument))


def _values_in(command: Command, argument: str) -> list[str]:
    """Return the values of `argument`, which is an option such as `--env`, a position such as `1` or `-1`, or `*`."""
    words = command.arguments
    if argument == "*":
        return list(words)
    if not _POSITION.fullmatch(argument):
        return options.parse(words, argument).values(argument)
    position = int(argument)
    if abs(position) > len(words):
        return []
    index = position - 1 if position > 0 else position
    return [words[index]]


def _edit_numbers(activity: Activity, context: CallContext) -> list[int]:
    """List the numbers of the call's commands that change a file of the project."""
    numbers = []
    for access in activity.accesses:
        if _is_edit(access, context):
            numbers.append(access.command.number if access.command else steps.BEFORE_ANY_COMMAND)
    return numbers


def _is_edit(access: Access, context: CallContext) -> bool:
    if access.mode == "read" or access.path.endswith(".log"):
        return False
    path = context.relative(access.path)
    return path is not None and not path.startswith((layout.FOLDER, ".git/"))


def _evidence(
    reflex: Reflex, command: Command | None, history: SuccessHistory, required: list[_Occurrence], edits: list[int]
) -> list[str]:
    """List the text of each success that counts: earlier in the session, or in a chain that `command` depends on."""
    if command is None:
        return _evidence_in_session(reflex, history)
    earlier_edits = [number for number in edits if number < command.number]
    evidence = [] if earlier_edits else _evidence_in_session(reflex, history)
    for earlier, values in required:
        if earlier and steps.has_succeeded_before(earlier, command, edits):
            evidence.append("\n".join(values))
    return evidence


def _evidence_in_session(reflex: Reflex, history: SuccessHistory) -> list[str]:
    earliest = -math.inf
    if reflex.within_minutes:
        earliest = time.time() - reflex.within_minutes * 60
    if reflex.since_last_edit:
        earliest = max(earliest, history.edited_at)
    # A copy, since another call of the session may be recorded meanwhile.
    successes = list(history.successes.get(reflex.id, ()))
    return [success.text for success in successes if success.at >= earliest]


def _missing_values(values: list[str], evidence: list[str]) -> list[str]:
    """List the values that no evidence mentions. A value that holds mail addresses stands for each of them."""
    wanted = []
    for value in values:
        wanted += _ADDRESS.findall(value) or [value]
    return [value for value in wanted if not any(_mentions(text, value) for text in evidence)]


def _mentions(text: str, value: str) -> bool:
    """Say whether `text` has `value` as a whole: a search for joann@example.com is no search for ann@example.com."""
    sought = re.escape(value[:_MAX_SOUGHT_CHARACTERS])
    return re.search(rf"(?<![\w.+@-]){sought}(?![\w@-]|\.\w)", text, re.IGNORECASE) is not None


def _advice(required: Trigger, sees_commands: bool) -> str:
    named = steps.named(required.tools + required.commands)
    if not required.commands:
        return f"First run {named}, successfully."
    if not sees_commands:
        return f"This host does not report a command's result, so run {named} and this one together, joined by `&&`."
    return f"First run {named}, successfully. A pipe or `|| true` after it hides a failure, so it does not count."
