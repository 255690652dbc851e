"""Trying checks on a checkout's files and recent commits, to show what they would stop before they stop anyone."""

import time
from collections import defaultdict

from axiom_client.protocol.checks import BACKTEST_COMMITS, Backtest, Hit
from axiom_daemon.checks import changes, commits, engine, tree
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import CommitForm, Companion, ForbiddenCommand, ForbiddenPath, MustRun
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.kinds import companion
from axiom_daemon.checks.result import CheckResult, combine
from axiom_daemon.git import log
from axiom_daemon.records import layout
from axiom_shims.location import Location

_MOST_SAMPLES = 5
_MOST_UNCHECKED = 5
# A larger commit is an import or a reformatting.
_MAX_FILES_A_COMMIT = 500


def run(
    checks: list[Check], location: Location, seconds: float, most_commits: int = BACKTEST_COMMITS
) -> list[Backtest]:
    """Return each check's hits, as far as they can be found in about `seconds`. Raises GitError."""
    began = time.monotonic()
    of_files = [check for check in checks if _judges_files(check)]
    in_tree = tree.check_tree(CheckSet(of_files), location, seconds * 2 / 3)
    of_commits = CheckSet([check for check in checks if _judges_commits(check)])
    in_commits: defaultdict[Check, list[Hit]] = defaultdict(list)
    unchecked = list(in_tree.unchecked)
    commits_read = 0
    recent = log.recent(location.root, most_commits) if location.git_dir and of_commits.checks else []
    for logged in recent:
        if time.monotonic() - began > seconds:
            break
        if not logged.parent or len(logged.paths) > _MAX_FILES_A_COMMIT:
            continue
        result = _check_commit(of_commits, logged, location.root)
        commits_read += 1
        unchecked += result.unchecked
        for check, breach in {breach.check: breach for breach in reversed(result.breaches)}.items():
            in_commits[check].append(_hit(breach, logged.short_id))

    by_check: defaultdict[Check, list[Breach]] = defaultdict(list)
    for breach in in_tree.breaches:
        by_check[breach.check].append(breach)
    backtests = []
    for check in checks:
        breaches = by_check[check]
        backtests.append(
            Backtest(
                id=check.id,
                decision=check.decision,
                kind=check.condition.kind,
                reads_files=_judges_files(check),
                hits=len(breaches),
                files=len({breach.path for breach in breaches}),
                samples=[_hit(breach) for breach in _spread(breaches)],
                is_whole_tree=in_tree.is_complete,
                commits=commits_read if _judges_commits(check) else 0,
                commits_stopped=len(in_commits[check]),
                commit_samples=in_commits[check][:_MOST_SAMPLES],
                unchecked=[problem for problem in unchecked if check.applies_to(problem.path)][:_MOST_UNCHECKED],
            )
        )
    return backtests


def _judges_files(check: Check) -> bool:
    return not isinstance(check.condition, ForbiddenCommand | MustRun | Companion | CommitForm | ForbiddenPath)


def _judges_commits(check: Check) -> bool:
    condition = check.condition
    if isinstance(condition, ForbiddenPath):
        return not condition.by_hand and not condition.ask
    return not isinstance(condition, ForbiddenCommand | MustRun)


def _check_commit(check_set: CheckSet, logged: log.Logged, root: str) -> CheckResult:
    if all(path.startswith(f"{layout.FOLDER}/") for path in logged.paths) and not check_set.has_any(CommitForm):
        return CheckResult([], [])
    context = Context(root)
    changed = changes.since(root, logged.parent, changes.Target(commit=logged.id))
    return combine(
        [
            engine.check(check_set, changed, context),
            companion.missing(check_set, changed, lambda: logged.paths, context),
            CheckResult(commits.check_form(check_set, commits.of_logged(logged)), []),
        ]
    )


def _spread(breaches: list[Breach]) -> list[Breach]:
    """Pick a few breaches at even steps through the files, since those of one folder tend to be alike."""
    one_a_file = list({breach.path: breach for breach in reversed(breaches)}.values())[::-1]
    candidates = one_a_file if len(one_a_file) >= _MOST_SAMPLES else breaches
    step = max(1, len(candidates) // _MOST_SAMPLES)
    return candidates[::step][:_MOST_SAMPLES]


def _hit(breach: Breach, commit: str = "") -> Hit:
    return Hit(breach.path if breach.line else "", breach.line, breach.what, commit)
