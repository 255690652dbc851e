"""`axiomd --once ci`: check a checkout with no daemon, no `init` and no model, and leave nothing behind."""

import os
import sys

import msgspec

from axiom_client.errors import AxiomError
from axiom_client.protocol.enforcement import CiReport, RunCi
from axiom_daemon.checks import tree
from axiom_daemon.conflicts.finder import ConflictFinder
from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.enforcement.builder import CheckBuilder
from axiom_daemon.enforcement.policy import Policies
from axiom_daemon.git import run as git
from axiom_daemon.projects.project import Project
from axiom_daemon.records import layout
from axiom_daemon.store.database import Database
from axiom_shims.location import Location, find_repository


def _merge_base(root: str, base: str) -> str:
    if found := git.ask(root, "merge-base", "--end-of-options", base, "HEAD"):
        return found.strip()
    raise AxiomError(
        f"`{base}` is not here, or shares no history with HEAD. Fetch it; in GitHub Actions, set `fetch-depth: 0`."
    )


def _check(request: RunCi) -> CiReport:
    repository = find_repository(os.curdir)
    root = repository.root if repository else os.path.realpath(os.curdir)
    if not os.path.isdir(layout.path_of(root)):
        raise AxiomError(f"{root} has no {layout.FOLDER}/ folder, so there is nothing to check against. Commit it.")
    # As a project of its own, so that other worktrees' uncommitted records play no part.
    location = repository._replace(project=root) if repository else Location(root, root)
    project = Project(Database(":memory:"), root)
    project.refresh()
    view, conflict_log = project.views[root], ConflictLog(project)
    checker = ConflictFinder(conflict_log, lambda *_: None)
    checker.advance(view)
    conflicts = conflict_log.open_conflicts(view)
    check_set = CheckBuilder().check_set(view, checker.rules, conflicts)
    if request.staged:
        index = os.path.abspath(os.environ.get("GIT_INDEX_FILE") or f"{location.git_dir}/index")
        found = tree.check_changes(check_set, root, tree.changes(root, index=index))
    elif request.base:
        found = tree.check_changes(check_set, root, tree.changes(root, _merge_base(root, request.base)))
    else:
        found = tree.check_tree(check_set, location)
    violations = [each.violation() for each in found.breaches if each.check.enforcement != "informational"]
    problems = [*found.unchecked, *view.problems, *checker.problems, *Policies(may_write=False).of(location)[1]]
    files = {side: f"{layout.FOLDER}/{view.find(side).name}" for each in conflicts for side in (each.a, each.b)}
    return CiReport(violations, conflicts, problems, files, len(view.active))


def main() -> None:
    sys.stdout.buffer.write(msgspec.json.encode(_check(msgspec.json.decode(sys.stdin.buffer.read(), type=RunCi))))
