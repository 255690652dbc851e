"""`axiomd --once ci`: check a checkout with no daemon, no `init` and no model, and leave nothing behind."""

import os
import sys

import msgspec

from axiom_client.errors import AxiomError
from axiom_client.protocol.enforcement import CiReport, RunCi
from axiom_daemon.checks import changes, tree
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.result import CheckResult
from axiom_daemon.conflicts.finder import ConflictFinder
from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.enforcement.builder import CheckBuilder
from axiom_daemon.enforcement.disputes import with_undisputed_choices
from axiom_daemon.enforcement.policies import Policies
from axiom_daemon.git import history
from axiom_daemon.projects import sparse
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.reader import RecordReader
from axiom_daemon.records import layout
from axiom_daemon.store.database import Database
from axiom_shims.location import Location, find_repository


def main() -> None:
    """Read a request from standard input, and write the report."""
    request = msgspec.json.decode(sys.stdin.buffer.read(), type=RunCi)
    sys.stdout.buffer.write(msgspec.json.encode(_report(request)))


def _report(request: RunCi) -> CiReport:
    location = _this_checkout()
    root = location.root
    reader = RecordReader(root, edits=None)
    reader.add_checkout(location)
    snapshot = reader.read()
    view = snapshot.views[root]

    db = Database(":memory:")
    conflict_log = ConflictLog(Project(db, reader))
    ConflictFinder(conflict_log, on_checked=lambda conflict_log, keys: None).advance(view)
    conflicts = conflict_log.open_conflicts(view)
    check_set = with_undisputed_choices(CheckBuilder(snapshot.stances).build(snapshot, root), db, snapshot, root)

    result = _check_code(request, check_set, location)
    violations = [breach.violation() for breach in result.breaches if breach.check.enforcement != "informational"]
    problems = [*view.problems, *Policies(may_write=False).of(location).problems, *result.unchecked]
    files = {}
    for conflict in conflicts:
        for side in (conflict.a, conflict.b):
            files[side] = layout.shown(view.find(side).name)
    return CiReport(violations, conflicts, problems, files, len(view.active))


def _this_checkout() -> Location:
    """Return the checkout as a project of its own, so that other worktrees' uncommitted records play no part."""
    repository = find_repository(os.curdir)
    root = repository.root if repository else os.path.realpath(os.curdir)
    location = repository._replace(project=root) if repository else Location(root, root)
    sparse.refresh(location)
    if not sparse.has_folder(root):
        raise AxiomError(f"{root} has no {layout.FOLDER}/ folder, so there is nothing to check against. Commit it.")
    return location


def _check_code(request: RunCi, check_set: CheckSet, location: Location) -> CheckResult:
    root = location.root
    if request.staged:
        index = os.path.abspath(os.environ.get("GIT_INDEX_FILE") or f"{location.git_dir}/index")
        return changes.check(check_set, root, changes.since(root, target=changes.Target(index)))
    if not request.base:
        return tree.check_tree(check_set, location)
    merge_base = history.merge_base(root, request.base)
    if not merge_base:
        raise AxiomError(
            f"`{request.base}` is not here, or shares no history with HEAD. Fetch it; in GitHub Actions, set `fetch-depth: 0`."
        )
    return changes.check(check_set, root, changes.since(root, merge_base))
