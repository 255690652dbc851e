"""Judging a pull request: each of its files, each of its commits, and which files it has together."""

from axiom_daemon.checks import commits, engine
from axiom_daemon.checks.change import Change
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import CommitForm, Companion
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.kinds import commit as commit_kind
from axiom_daemon.checks.kinds import companion
from axiom_daemon.checks.result import CheckResult, combine
from axiom_daemon.git import log


def check(check_set: CheckSet, changed: list[Change], base: str, branch: str, context: Context) -> CheckResult:
    """Find the breaches in all that has changed since the commit `base`. Raises GitError."""
    return combine([engine.check(check_set, changed, context), _check_whole(check_set, changed, base, branch, context)])


def _check_whole(check_set: CheckSet, changed: list[Change], base: str, branch: str, context: Context) -> CheckResult:
    if not check_set.has_any(CommitForm, Companion):
        return CheckResult([], [])
    paths = commits.of_changes(changed).paths
    breaches = list(commit_kind.in_branch_name(check_set, branch))
    for logged in reversed(log.between(context.root, base, "HEAD")):
        breaches += commits.check_form(check_set, commits.of_logged(logged))
    found = {breach.check for breach in breaches}
    by_branch = [check for check, condition in check_set.of_kind(Companion) if condition.per == "branch"]
    breaches += companion.kept_apart(CheckSet([check for check in by_branch if check not in found]), paths, tuple)
    missing = companion.missing(check_set, changed, lambda: paths, context)
    return combine([CheckResult(list(dict.fromkeys(breaches)), []), missing])
