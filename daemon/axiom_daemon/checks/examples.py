"""Running a check's examples. Each is a short turn that happens in memory, and is judged as an agent's would be."""

import itertools
import os
from collections.abc import Collection
from typing import NamedTuple

from axiom_client.protocol.decisions import Problem
from axiom_daemon.checks import command_patterns, commits, engine, samples
from axiom_daemon.checks.activity import Activity, ToolCall, analyse
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.calls import PendingWrites, Workspace, check_call
from axiom_daemon.checks.change import Change, between
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.definition import Definition, Example
from axiom_daemon.checks.kinds import companion, must_run
from axiom_daemon.checks.kinds.must_run import Moment
from axiom_daemon.checks.result import CheckResult, combine
from axiom_daemon.records.reading import is_inside
from axiom_daemon.shell import committing
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import Command, is_known
from axiom_daemon.shell.gitcall import GitCall
from axiom_daemon.shell.staging import Staging

_DEFAULT_BRANCH = "work"


class Failure(NamedTuple):
    """An example that does not do what it is listed for."""

    name: str
    """As in "breaks example 2"."""
    example: Example | None
    """None if it could not be run."""
    breaches: list[Breach]
    """What the check found in a `keeps` example."""
    problem: str = ""
    """Why it could not be run, or checked in full."""


def failures(check: Check, definition: Definition, root: str) -> list[Failure]:
    """Run each example of a check, which has no exceptions or waivers, in the checkout `root`."""
    check_set = CheckSet([check])
    failed = []
    for key, examples in (("breaks", definition.breaks), ("keeps", definition.keeps)):
        for number, given in enumerate(examples, start=1):
            name = f"`{key}` example {number}"
            try:
                example = given if isinstance(given, Example) else samples.example_from(given, check)
            except samples.NeedsMore as error:
                failed.append(Failure(name, None, [], str(error)))
                continue
            result = _Turn(root, check_set, example).play()
            if result.unchecked:
                failed.append(Failure(name, example, [], result.unchecked[0].message))
            elif bool(result.breaches) != (key == "breaks"):
                failed.append(Failure(name, example, result.breaches))
    return failed


def activity_of(step: str, root: str) -> Activity:
    """Return what one of an example's commands, or a call such as `Skill(deploy)`, would do."""
    tool = ToolCall("Bash", {"command": step}, script=step)
    if tool_call := command_patterns.read_tool_call(step):
        tool = ToolCall(tool_call[0], {"argument": tool_call[1]})
    return analyse(tool, root, {"HOME": os.path.expanduser("~"), "TMPDIR": "/tmp"})


class _Turn(Workspace):
    """A checkout that has only the example's files, but for those that a check looks up, such as `tsconfig.json`."""

    def __init__(self, root: str, check_set: CheckSet, example: Example) -> None:
        super().__init__(root, check_set)
        self._example = example
        self._texts = dict(example.files)
        self._committed = dict(example.files)
        self._branch = example.branch or _DEFAULT_BRANCH
        self._on_branch: set[str] = set()
        self._since_commit: list[Command] = []
        self._texts_at_run: dict[str, str] | None = None
        self._is_triggered = False
        self._to_commit: list[Change] = []
        self.context.lookup.written.update(example.files)

    def exists(self, full_path: str) -> bool:
        return os.path.relpath(full_path, self.root) in self._texts

    def text_of(self, full_path: str) -> str | None:
        return self._texts.get(os.path.relpath(full_path, self.root), "")

    def list_uncommitted(self) -> list[Change]:
        return _changes(self._committed, self._texts)

    def branch_of(self, simple_command: Command, call: GitCall) -> str:
        return simple_command.branch or self._branch

    def changes_to(self, path: str) -> list[Change]:
        return [between(path, self._example.files.get(path), self._texts.get(path))]

    def changed(self, moment: Moment) -> Collection[str]:
        if moment == "commit":
            return [change.path for change in self._to_commit]
        if moment == "push":
            return self._on_branch | {change.path for change in self._to_commit}
        return [change.path for change in _changes(self._example.files, self._texts)]

    def changed_since_run(self, check: Check) -> Collection[str] | None:
        if self._texts_at_run is None:
            return None
        return [change.path for change in _changes(self._texts_at_run, self._texts)]

    def is_triggered(self, check: Check) -> bool:
        return self._is_triggered

    def play(self) -> CheckResult:
        """Make the writes in one call, run each command in a call of its own, and end the turn."""
        writes = [Access("write", f"{self.root}/{path}", text) for path, text in self._example.writes.items()]
        results = [self._call(Activity(ToolCall("Write", {}), [], writes, frozenset(), {}, is_complete=True))]
        results += [self._call(activity_of(step, self.root)) for step in self._example.run]
        in_turn = _changes(self._example.files, self._texts)
        results.append(engine.check(self.check_set, in_turn, self.context))
        results.append(companion.missing(self.check_set, in_turn, lambda: self.changed("end"), self.context))
        results.append(CheckResult(list(must_run.at_turn_end(self.check_set, self, self.context)), []))
        return combine(results)

    def _call(self, activity: Activity) -> CheckResult:
        if not activity.is_complete:
            return CheckResult([], [Problem("", None, "its command is too large to follow.")])
        self.forget_uncommitted()
        results = [check_call(activity, lambda folder: self if is_inside(self.root, folder) else None)]
        self._write(activity)
        self._since_commit += activity.commands
        makes_commit = any(map(committing.commit_in, activity.commands))
        self._to_commit = self._staged() if makes_commit else []
        not_run = must_run.before_call(self.check_set, activity, self, self.context)
        results.append(CheckResult(list(not_run), []))
        results += [self._follow_git(command, activity) for command in activity.commands]
        if must_run.triggered_by(self.check_set, activity, self.root):
            self._is_triggered = True
        if must_run.satisfied_by(self.check_set, activity, self.root):
            self._texts_at_run = dict(self._texts)
            self._is_triggered = False
        return combine(results)

    def _write(self, activity: Activity) -> None:
        for access in _with_sources_deleted_last(activity.accesses):
            if access.mode == "read" or not is_known(access.path) or not is_inside(self.root, access.path):
                continue
            path = os.path.relpath(access.path, self.root)
            if access.mode == "delete":
                self._texts = {name: text for name, text in self._texts.items() if not is_inside(path, name)}
                continue
            writes = PendingWrites(self)
            writes.change_by(access, path, exists=path in self._texts)
            text = writes.texts.get(path)
            if text is None:  # What it writes is not known, only that the file changes.
                text = self._texts.get(path, "") + "\n"
            self._texts[path] = text
            self.context.lookup.written[path] = self._texts[path]

    def _staged(self) -> list[Change]:
        """Return what `git add` has taken since the last commit or, if it has taken nothing, every change."""
        staging = Staging(self.root, self._since_commit, [])
        uncommitted = self.list_uncommitted()
        taken = [change for change in uncommitted if staging.takes(change.path, is_tracked=not change.is_new)]
        return taken or uncommitted

    def _follow_git(self, command: Command, activity: Activity) -> CheckResult:
        if branch := committing.branch_switched_to(command):
            self._branch = branch
        call = committing.commit_in(command)
        if call is None:
            return CheckResult([], [])
        commit = commits.of_changes(
            self._to_commit, committing.message_of(command, call, activity.scripts), self._branch
        )
        on_branch = set(self._on_branch)
        result = commits.check_pending(self.check_set, commit, self._to_commit, lambda: on_branch, tuple, self.context)
        for path in commit.paths:
            self._committed.pop(path, None)
            if path in self._texts:
                self._committed[path] = self._texts[path]
        self._on_branch.update(commit.paths)
        self._since_commit = []
        return result


def _with_sources_deleted_last(accesses: list[Access]) -> list[Access]:
    """Put the write of each move before its delete, so that the source is still there to read."""
    ordered = list(accesses)
    for index, (first, second) in enumerate(itertools.pairwise(accesses)):
        if first.mode == "delete" and second.source == first.path:
            ordered[index : index + 2] = [second, first]
    return ordered


def _changes(before: dict[str, str], after: dict[str, str]) -> list[Change]:
    paths = sorted(before.keys() | after.keys())
    return [between(path, before.get(path), after.get(path)) for path in paths if before.get(path) != after.get(path)]
