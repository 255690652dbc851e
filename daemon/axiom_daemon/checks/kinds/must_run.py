"""Must-run checks: after these files change, this command succeeds before a commit, a push or the end of the turn.

Axiom never runs the command. It goes by the host's reports of what the agent ran.
"""

import os
from collections.abc import Collection, Iterator
from typing import Literal, Protocol

from axiom_daemon.checks import added_matches, command_patterns, steps
from axiom_daemon.checks.activity import Activity
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.change import Change
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.command_patterns import Invocation
from axiom_daemon.checks.conditions import MustRun
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.parser.pool import ParseFailed
from axiom_daemon.git import files as git_files
from axiom_daemon.records import layout
from axiom_daemon.records.reading import is_inside
from axiom_daemon.shell import gitcall
from axiom_daemon.shell.command import UNKNOWN, Command, is_known

Moment = Literal["commit", "push", "end", "command"]

_ADVICE = "Run it unpiped and in the foreground, or put it first with `&&`."


class History(Protocol):
    """What has happened in a checkout."""

    def changed(self, moment: Moment) -> Collection[str]:
        """Return the files whose changes are at stake: those being committed or pushed, or else the turn's."""

    def changes_to(self, path: str) -> list[Change]:
        """Return the changes to one of those files whose contents are known."""

    def changed_since_run(self, check: Check) -> Collection[str] | None:
        """Return the files that differ from when the check's command last succeeded, or None if it never has."""

    def is_triggered(self, check: Check) -> bool:
        """Say whether a command in the check's `after` has run since then."""


def _invocations(activity: Activity, root: str) -> Iterator[Invocation]:
    """Yield the commands that do their work in a checkout, for all that can be told."""
    for command in activity.commands:
        git_call = gitcall.read(command)
        folder = git_call.folder if git_call else command.cwd
        if steps.really_runs(command) and (is_inside(root, folder) or not is_known(folder)):
            yield Invocation(command, activity, root)


def _runs_of(condition: MustRun, activity: Activity, root: str) -> list[Command]:
    runs = []
    for invocation in _invocations(activity, root):
        if not command_patterns.compiled(condition.run).matches(invocation):
            continue
        if not condition.folders or invocation.is_about(condition.folders):
            runs.append(invocation.command)
    return runs


def _edits(check: Check, activity: Activity, root: str) -> dict[int, str]:
    """Return a file that the check is about, by the number of each command that is known to change one."""
    written = []
    for access in activity.accesses:
        if access.mode == "read" or access.command is None or not is_inside(root, access.path):
            continue
        path = os.path.relpath(access.path, root)
        if is_work(path) and not path.endswith(".log") and check.applies_to(path):
            written.append((access.command.number, path))
    ignored = git_files.ignored_among(root, {path for _, path in written})
    return {number: path for number, path in written if path not in ignored}


def is_work(path: str) -> bool:
    return not path.startswith((f"{layout.FOLDER}/", ".git/"))


def satisfied_by(check_set: CheckSet, activity: Activity, root: str) -> list[Check]:
    """Return the checks whose command a successful call has run, after the last of its own edits and triggers."""
    satisfied = []
    for check, condition in check_set.of_kind(MustRun):
        runs = _runs_of(condition, activity, root)
        if runs:
            later_steps = [*_edits(check, activity, root), *_triggers(condition, activity, root)]
            runs = [run for run in runs if steps.has_succeeded_in(run, activity, later_steps)]
        if runs or command_patterns.compiled(condition.run).matches_tool(activity.tool):
            satisfied.append(check)
    return satisfied


def triggered_by(check_set: CheckSet, activity: Activity, root: str) -> list[Check]:
    """Return the checks that a successful call has made due, by running a command in their `after`."""
    triggered = []
    for check, condition in check_set.of_kind(MustRun):
        if not condition.after:
            continue
        patterns = command_patterns.compiled(condition.after)
        if _triggers(condition, activity, root) or patterns.matches_tool(activity.tool):
            triggered.append(check)
    return triggered


def _triggers(condition: MustRun, activity: Activity, root: str) -> list[int]:
    if not condition.after:
        return []
    patterns = command_patterns.compiled(condition.after)
    return [each.command.number for each in _invocations(activity, root) if patterns.matches(each)]


def guarding(check_set: CheckSet, activity: Activity, root: str) -> dict[tuple[Check, MustRun], list[Command | None]]:
    """Return, for each check, the parts of a call that its command must come before. None stands for the tool itself."""
    guarded: dict[tuple[Check, MustRun], list[Command | None]] = {}
    if not check_set.has_any(MustRun):
        return guarded
    for each in check_set.guarded_steps.matches_tool(activity.tool):
        guarded.setdefault(each, []).append(None)
    for invocation in _invocations(activity, root):
        if not is_known(invocation.command.cwd):  # It may be another project's.
            continue
        for check, condition in check_set.guarded_steps.matches(invocation):
            if not command_patterns.compiled(condition.run).matches(invocation):
                guarded.setdefault((check, condition), []).append(invocation.command)
    return guarded


def _moment_of(command: Command | None) -> Moment:
    git_call = gitcall.read(command) if command else None
    if git_call and git_call.subcommand == "commit":
        return "commit"
    if git_call and git_call.subcommand == "push":
        return "push"
    return "command"


def before_call(check_set: CheckSet, activity: Activity, history: History, context: Context) -> Iterator[Breach]:
    """Yield the checks whose command has to be run before this call."""
    root = context.root
    for (check, condition), guarded in guarding(check_set, activity, root).items():
        if _is_met_already(condition, context.lookup):
            continue
        all_edits = _edits(check, activity, root)
        all_triggers = _triggers(condition, activity, root)
        runs = _runs_of(condition, activity, root)
        for command in guarded:
            number = command.number if command else steps.BEFORE_ANY_COMMAND
            edits = {edit: path for edit, path in all_edits.items() if edit < number}
            triggers = [trigger for trigger in all_triggers if trigger < number]
            if command and any(steps.has_succeeded_before(run, command, [*edits, *triggers]) for run in runs):
                continue
            if condition.after:
                cause = _named_trigger(condition) if triggers or history.is_triggered(check) else None
            else:
                edited = [path for path in edits.values() if _makes_it_due(condition, path, history, context)]
                cause = edited[0] if edited else _cause(check, condition, _moment_of(command), history, context)
            if cause is not None:
                shown = " ".join(command.words[:2]) if command else activity.tool.name
                yield _breach(check, condition, shown, "Going on", cause)
                break


def at_turn_end(check_set: CheckSet, history: History, context: Context) -> Iterator[Breach]:
    """Yield the checks whose command has to be run before the turn ends."""
    for check, condition in check_set.of_kind(MustRun):
        if "end" not in condition.before or _is_met_already(condition, context.lookup):
            continue
        if condition.after:
            cause = _named_trigger(condition) if history.is_triggered(check) else None
        else:
            cause = _cause(check, condition, "end", history, context)
        if cause is not None:
            yield _breach(check, condition, "the end of the turn", "Ending the turn", cause)


def _makes_it_due(condition: MustRun, path: str, history: History, context: Context) -> bool:
    """Say whether the change to a file adds what the check's `when` asks for. A file that cannot be read may have."""
    if not condition.when:
        return True
    try:
        return any(added_matches.find(condition.when, change, context) for change in history.changes_to(path))
    except (OSError, ParseFailed):
        return True


def _is_met_already(condition: MustRun, lookup: FileLookup) -> bool:
    return any(map(lookup.exists, condition.unless_exists))


def _named_trigger(condition: MustRun) -> str:
    return steps.named(condition.after[:1])


def _cause(check: Check, condition: MustRun, moment: Moment, history: History, context: Context) -> str | None:
    """Return a changed file that makes the command due; nothing if it is due with no change; or None if it is not due."""
    at_stake = sorted(path for path in history.changed(moment) if is_work(path) and check.applies_to(path))
    at_stake = [path for path in at_stake if _makes_it_due(condition, path, history, context)]
    is_always_due = moment == "command" and not (check.has_paths or condition.when) and not check.exempts(UNKNOWN)
    if not at_stake and not is_always_due:
        return None
    since_run = history.changed_since_run(check)
    if since_run is None:
        return at_stake[0] if at_stake else ""
    return next((path for path in at_stake if path in since_run), None)


def _breach(check: Check, condition: MustRun, subject: str, doing: str, cause: str) -> Breach:
    what = f"{doing} without a successful {steps.named(condition.run)}"
    if condition.folders:
        what += f" in {condition.folders[0].removesuffix('/**')}"
    if condition.after:
        what += f" after {cause}"
    elif cause:
        what += f" since {cause} changed"
    is_command = any(command_patterns.read_tool_call(pattern) is None for pattern in condition.run)
    return Breach(check, subject, 0, what, advice=_ADVICE if is_command else "")
