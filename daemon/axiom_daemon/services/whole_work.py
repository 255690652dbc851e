"""The checks that judge an agent's work as a whole: must-run, companion and commit checks.

Their breaches are not kept open, since each commit, push and turn is judged afresh. It runs git, so use it in the pool.
"""

import logging
import os
from collections.abc import Collection, Iterator
from functools import cache, cached_property, partial

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Problem
from axiom_daemon.checks import changes, commits, disk
from axiom_daemon.checks.activity import Activity
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.calls import PendingWrites, Workspace
from axiom_daemon.checks.change import Change, absent, content_hash
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import CommitForm, Companion, MustRun
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.kinds import companion, must_run
from axiom_daemon.checks.kinds.commit import Commit
from axiom_daemon.checks.kinds.must_run import Moment
from axiom_daemon.checks.result import CheckResult, combine
from axiom_daemon.enforcement import runs
from axiom_daemon.enforcement.open_breaches import Work
from axiom_daemon.enforcement.work_scan import WorkScan
from axiom_daemon.git import files as git_files
from axiom_daemon.git import head, log, moves, own_commits
from axiom_daemon.guard import decisions
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.guard import Guard
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.records.reading import is_inside
from axiom_daemon.services import turn_changes
from axiom_daemon.sessions.events import Event
from axiom_daemon.shell import committing, gitcall, pushes
from axiom_daemon.shell.command import Command, is_known
from axiom_daemon.shell.staging import Staging
from axiom_shims.location import Location

_log = logging.getLogger(__name__)
# All that these write is known beforehand.
_PREDICTABLE = frozenset("cat cd echo git grep ls printf pwd".split())
_NOTHING = CheckResult([], [])


class WholeWork(runs.RecordedRuns):
    """One look at a checkout, before a call or without one. Its methods raise GitError."""

    def __init__(
        self,
        check_set: CheckSet,
        location: Location,
        work: Work,
        session: str = "",
        activity: Activity | None = None,
        scan: WorkScan | None = None,
    ) -> None:
        """A `scan` of the same moment spares git another listing of the changes."""
        super().__init__(location, session)
        self._scan = scan or WorkScan(check_set, location, work)
        self._check_set = check_set
        self._root = location.root
        self._work = work
        self._activity = activity
        self._context = Context(location.root)

    @cached_property
    def uncommitted(self) -> list[Change]:
        return self._scan.uncommitted if self._location.git_dir else []

    @cached_property
    def _in_turn(self) -> list[Change]:
        mark = self._work.unchecked_since
        if mark is None:
            return []
        persons = self._work.persons_files
        touched = turn_changes.since(self._location, mark, self.uncommitted)
        return [each for each in touched if each.path not in persons or persons[each.path] != content_hash(each)]

    @cached_property
    def _turns_commits(self) -> list[log.Logged]:
        mark = self._work.unchecked_since
        git_dir = self._location.git_dir
        if mark is None or git_dir is None or not moves.has_moved(git_dir, mark.position):
            return []
        spans = own_commits.made_since(self._root, git_dir, mark.position, mark.time)
        return [commit for span in spans if not span.merged for commit in log.between(self._root, span.base, span.last)]

    @cached_property
    def _on_branch(self) -> set[str]:
        return log.paths_in(log.only_on_branch(self._root, head.branch(self._location.git_dir)))

    @cached_property
    def _since_trunk(self) -> set[str]:
        return log.paths_in(log.since_trunk(self._root))

    @cached_property
    def _to_commit(self) -> list[Change]:
        """What the call's commit would surely hold."""
        activity = self._activity
        if activity is None or not self._location.git_dir or head.is_replaying(self._location):
            return []
        staging = Staging(self._root, activity.commands, activity.accesses)
        staged = changes.since(self._root, target=changes.Target(f"{self._location.git_dir}/index"))
        held = {change.path: change for change in staged if not staging.replaces(change.path)}
        for change in (*self._forced(staging), *self.uncommitted, *self._written(activity)):
            if staging.takes(change.path, is_tracked=change.is_tracked) and not staging.restores(change.path):
                held[change.path] = change
        return list(held.values())

    def _forced(self, staging: Staging) -> Iterator[Change]:
        for path in staging.forced:
            if os.path.isfile(f"{self._root}/{path}") and git_files.is_ignored(self._root, path):
                after = partial(disk.read_to_check, self._root, path)
                yield Change(path, path, False, partial(absent, path), after, is_tracked=False, is_new=True)

    def _written(self, activity: Activity) -> Iterator[Change]:
        """Yield what the call itself is known to write, in files that git does not ignore."""
        writes = PendingWrites(Workspace(self._root, self._check_set))
        for access in activity.accesses:
            if access.mode != "write" or not is_known(access.path) or not is_inside(self._root, access.path):
                continue
            path = os.path.relpath(access.path, self._root)
            exists = os.path.lexists(access.path)
            change = writes.change_by(access, path, exists=exists)
            if change and not git_files.is_ignored(self._root, path):
                yield change._replace(is_tracked=exists)

    def changed(self, moment: Moment) -> Collection[str]:
        """Return the files whose changes are at stake: those being committed or pushed, or else the turn's."""
        if moment == "end":
            return turn_changes.paths_of(self._in_turn)
        if moment == "command":
            return turn_changes.paths_of([*self._in_turn, *self.uncommitted])
        commits_first = self._activity is not None and any(map(committing.commit_in, self._activity.commands))
        to_commit = turn_changes.paths_of(self._to_commit) if commits_first else []
        return to_commit if moment == "commit" else {*to_commit, *self._unpushed}

    def changes_to(self, path: str) -> list[Change]:
        """Return what the turn, the uncommitted work and the call itself do to a file."""
        return [change for change in (*self._in_turn, *self.uncommitted, *self._to_commit) if change.path == path]

    @cached_property
    def _unpushed(self) -> set[str]:
        return log.paths_in(log.unpushed(self._root)) if self._location.git_dir else set()

    def before_commits(self) -> CheckResult:
        """Judge the commits that the call would make. Another command in it may be about to write a companion."""
        assert self._activity is not None
        if not self._check_set.has_any(CommitForm, Companion):
            return _NOTHING
        made = [(command, call) for command in self._activity.commands if (call := committing.commit_in(command))]
        made = [(command, call) for command, call in made if self._is_surely_here(command, call)]
        if head.is_replaying(self._location):
            return _NOTHING
        results = []
        for command, call in made:
            message = committing.message_of(command, call, self._activity.scripts)
            branch = gitcall.branch_at(call, command.branch)
            commit = commits.of_changes(self._to_commit, message, branch if is_known(branch) else "")
            earlier = self._activity.commands[: command.number]
            may_write_more = any(other.words and other.program not in _PREDICTABLE for other in earlier)
            result = self.check_pending(commit, [] if may_write_more else self._to_commit, call.arguments)
            if len(made) > 1:  # Which of them holds which file is not known, until they have been made.
                result = result._replace(breaches=[each for each in result.breaches if not _is_kept_apart(each)])
            results.append(result)
        return combine(results)

    def _is_surely_here(self, command: Command, call: gitcall.GitCall) -> bool:
        """Say whether a commit is this checkout's. One that cannot be placed is judged once it exists."""
        assert self._activity is not None
        repository = call.repository
        return bool(repository and repository.root == self._root) and committing.is_place_known(
            command, self._activity.commands
        )

    def check_pending(self, commit: Commit, changed: list[Change], arguments: Collection[str] = ()) -> CheckResult:
        """Judge a commit that is about to be made, with the arguments that git is given."""

        @cache
        def earlier() -> set[str]:
            amended = log.recent(self._root, 1) if "--amend" in arguments else []
            return log.paths_in([*self._turns_commits, *amended]) | self._since_trunk

        return commits.check_pending(self._check_set, commit, changed, lambda: self._on_branch, earlier, self._context)

    def in_commits_made(self) -> list[Breach]:
        """Return the breaches in the commits that were made during the turn, and that some branch still has."""
        if not self._check_set.has_any(CommitForm, Companion):
            return []
        return [breach for logged in self._turns_commits for breach in self._in_commit(logged)]

    def before_push(self) -> CheckResult:
        """Judge the turn's commits that the call would push, unless it may rewrite them first."""
        assert self._activity is not None
        git_calls = filter(None, map(gitcall.read, self._activity.commands))
        may_rewrite = any(call.subcommand in ("reset", "rebase") for call in git_calls)
        if may_rewrite or not self._check_set.has_any(CommitForm, Companion) or not self._turns_commits:
            return _NOTHING
        revisions = pushes.pushed_from(self._root, self._activity.commands).revisions
        sent = {logged.id for revision in revisions for logged in log.unpushed(self._root, revision)}
        to_judge = [logged for logged in self._turns_commits if logged.id in sent]
        return CheckResult([breach for logged in to_judge for breach in self._in_commit(logged)], [])

    def _in_commit(self, logged: log.Logged) -> list[Breach]:
        commit = commits.of_logged(logged)
        if any(condition.never_on for _, condition in self._check_set.of_kind(CommitForm)):
            commit = commit._replace(branch=own_commits.branch_made_on(self._root, logged.id))
        found = commits.check_form(self._check_set, commit)
        if not found or not own_commits.branches_holding(self._root, logged.id):
            return []
        advice = f"It is in commit {logged.short_id}. Amend or move that, unless it has been pushed."
        return [breach._replace(advice=advice) for breach in found]

    def before_call(self) -> list[Breach]:
        """Return the must-run checks that stand in the way of the call."""
        assert self._activity is not None
        return list(must_run.before_call(self._check_set, self._activity, self, self._context))

    def at_turn_end(self) -> CheckResult:
        """Return what the turn has left undone, or has committed in the wrong form."""
        if not self._check_set.has_any(MustRun, Companion, CommitForm):
            return _NOTHING

        @cache
        def alongside() -> set[str]:
            return {*turn_changes.paths_of([*self._in_turn, *self.uncommitted]), *self._on_branch, *self._since_trunk}

        missing = companion.missing(self._check_set, self._in_turn, alongside, self._context)
        not_run = list(must_run.at_turn_end(self._check_set, self, self._context))
        runs.forget_triggers(self._root, self._session)
        return combine([missing, CheckResult(not_run + self.in_commits_made(), [])])


def _is_kept_apart(breach: Breach) -> bool:
    condition = breach.check.condition
    return isinstance(condition, Companion) and bool(condition.never_with) and condition.per == "commit"


def _checkouts_of(call: ParsedCall) -> set[Location]:
    """Return the checkouts in which a call's commands run, or the session's own for another tool."""
    if not call.activity.commands:
        return {call.context.location}
    folders = {command.cwd for command in call.activity.commands}
    folders.update(git_call.folder for git_call in map(gitcall.read, call.activity.commands) if git_call)
    own = call.context.location
    located = (call.checkouts.locate(folder) if is_known(folder) else own for folder in folders)
    return {location for location in located if location}


def must_run_objections(guard: Guard, session: str, call: ParsedCall) -> Iterator[Objection]:
    """Yield the must-run checks that stand in the way of a call. Only the daemon asks this."""
    for location in sorted(_checkouts_of(call)):
        check_set = call.checkouts.checks(location)
        if not must_run.guarding(check_set, call.activity, location.root):
            continue
        try:
            breaches = WholeWork(
                check_set, location, guard.work.of(location.root), session, call.activity
            ).before_call()
        except AxiomError as error:
            yield decisions.unchecked(Problem("git", None, str(error)))
        else:
            yield from decisions.objections_to(breaches, location.root)


def must_run_ids(call: ParsedCall) -> list[str]:
    """Return the ids of the must-run checks that could stand in the way of a call."""
    ids = []
    for location in sorted(_checkouts_of(call)):
        guarding = must_run.guarding(call.checkouts.checks(location), call.activity, location.root)
        ids += [check.id for check, _ in guarding if check.decision not in call.off]
    return ids


def ids_needing_git(guard: Guard, location: Location) -> list[str]:
    """Return the ids of the checks that go by what has changed, which only git can tell."""
    check_set = guard.enforcer.checks(location)
    return [check.id for check, _ in (*check_set.of_kind(MustRun), *check_set.of_kind(Companion))]


def record_runs(guard: Guard, event: Event, call: ParsedCall) -> None:
    """Note what a finished call has run. Where a host never says how a command ended, it counts as a success."""
    if not event.succeeded and (event.failed or event.abilities.reports_exit_codes):
        return
    for location in _checkouts_of(call):
        check_set = guard.enforcer.checks(location)
        satisfied = must_run.satisfied_by(check_set, call.activity, location.root)
        triggered = must_run.triggered_by(check_set, call.activity, location.root)
        if not satisfied and not triggered:
            continue
        try:
            runs.record(
                location, event.session, satisfied, triggered, {check.key for check, _ in check_set.of_kind(MustRun)}
            )
        except AxiomError as error:
            _log.error("A command's success could not be stored: %s", error)
