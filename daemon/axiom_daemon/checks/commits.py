"""Judging a commit as a whole: its message and branch, and which files it has together."""

from collections.abc import Iterable

from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.change import Change
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.kinds import commit as commit_kind
from axiom_daemon.checks.kinds import companion
from axiom_daemon.checks.kinds.commit import Commit
from axiom_daemon.checks.kinds.companion import ListPaths
from axiom_daemon.checks.result import CheckResult, combine
from axiom_daemon.git.log import Logged


def of_changes(changed: Iterable[Change], message: str = "", branch: str = "") -> Commit:
    """Return the commit that would hold these changes."""
    is_deleted = {}
    for change in changed:
        is_deleted[change.old_path] = True
        is_deleted[change.path] = change.is_deleted
    return Commit(message, branch, tuple(is_deleted), tuple(filter(is_deleted.get, is_deleted)))


def of_logged(logged: Logged) -> Commit:
    return Commit(logged.message, "", logged.paths, logged.deleted, f"commit {logged.short_id}")


def check_form(check_set: CheckSet, commit: Commit, list_earlier: ListPaths = tuple) -> list[Breach]:
    """Find the breaches that the commit's names and message show. `list_earlier` gives its branch's files so far."""
    return [*commit_kind.find(check_set, commit), *companion.kept_apart(check_set, commit.paths, list_earlier)]


def check_pending(
    check_set: CheckSet,
    commit: Commit,
    changed: list[Change],
    on_branch: ListPaths,
    earlier: ListPaths,
    context: Context,
) -> CheckResult:
    """Find the breaches in a commit that is about to be made. A companion may be in its branch, or an `earlier` file."""

    def list_alongside() -> set[str]:
        return {*commit.paths, *on_branch(), *earlier()}

    by_form = CheckResult(check_form(check_set, commit, on_branch), [])
    return combine([by_form, companion.missing(check_set, changed, list_alongside, context)])
