"""`axiomd --once ci`: check a checkout with no daemon, no `init` and no model, and leave nothing behind."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import msgspec

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import ConflictInfo
from axiom_client.protocol.enforcement import CiReport, Judged, Loosening, RunCi, Violation
from axiom_daemon.catalogue.stance import read_traits
from axiom_daemon.checks import changes, check_file, commits, engine, tree
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.change import Change
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.result import CheckResult, combine
from axiom_daemon.conflicts.finder import ConflictFinder
from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.enforcement import proofs, pull_requests
from axiom_daemon.enforcement.base import state
from axiom_daemon.enforcement.base.comparison import Base, compare, read_base, view_after_merge
from axiom_daemon.enforcement.policies import Policies
from axiom_daemon.forked import in_a_fork
from axiom_daemon.git import head
from axiom_daemon.projects import sparse
from axiom_daemon.projects.files import CheckoutFiles
from axiom_daemon.projects.listing import list_files
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.reader import RecordReader, reader_of_checkout_alone
from axiom_daemon.projects.record import CheckRecord, DecisionRecord, Record
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.projects.stances import Stances
from axiom_daemon.projects.view import View
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import layout
from axiom_daemon.services.agents_section import stale_section
from axiom_daemon.store.database import Database
from axiom_shims.location import Location, find_repository

_FEWEST_WORTH_A_FORK = 500


class _PullRequest(NamedTuple):
    base: Base
    changed: list[Change]


class _Checked(NamedTuple):
    code: CheckResult
    loosenings: list[Loosening]
    decisions: int
    judged: Judged | None
    to_prove: list[CheckRecord]


def main() -> None:
    """Read a request from standard input, and write the report."""
    request = msgspec.json.decode(sys.stdin.buffer.read(), type=RunCi)
    sys.stdout.buffer.write(msgspec.json.encode(_report(request)))


def _report(request: RunCi) -> CiReport:
    root = os.path.realpath(os.curdir)
    repository = find_repository(root) or Location(root, root)
    with ThreadPoolExecutor(max_workers=1) as executor:  # Git walks the checkout while the records are read.
        reading_git = executor.submit(_read_pull_request, repository.root, request)
        reader = reader_of_checkout_alone(repository, _parse_on_two_cores(repository))
        snapshot = reader.read()
        view = snapshot.views[repository.root]
        _read_stances_on_two_cores(snapshot.stances, list(view.live.values()))
    location = snapshot.checkouts[repository.root].location
    pull_request = reading_git.result()
    merged_view = view_after_merge(snapshot, location.root, pull_request.base) if pull_request else view
    with in_a_fork(lambda: _waiting_conflicts(reader, merged_view)) as find_waiting:
        if pull_request:
            checked = _check_against_base(snapshot, location.root, pull_request, asks_judge=request.judge)
        else:
            checked = _check_by_the_checkout(snapshot, location, is_staged=request.staged, asks_judge=request.judge)
        waiting = find_waiting()

    unconfirmed = [conflict for conflict in waiting if conflict.set_aside_by or conflict.proposal]
    conflicts = [conflict for conflict in waiting if conflict not in unconfirmed]
    files = {}
    for conflict in waiting:
        for side in (conflict.a, conflict.b):
            files[side] = layout.shown(merged_view.find(side).name)

    breaches = [breach for breach in checked.code.breaches if breach.check.enforcement != "informational"]
    violations = [_violation(breach, view) for breach in breaches]
    proved = [proofs.prove(record, snapshot, location.root) for record in checked.to_prove]
    rules = Policies(lambda _: view.pack_rules, may_write=False).of(location)
    problems = [*view.problems, *rules.problems, *checked.code.unchecked]
    return CiReport(
        violations,
        conflicts,
        problems,
        files,
        checked.decisions,
        checked.loosenings,
        unconfirmed=unconfirmed,
        judged=checked.judged,
        failed_examples=proofs.problems_in(proved),
        stale_section=stale_section(view, location.root),
    )


def _parse_on_two_cores(location: Location) -> list[tuple[int, Record]]:
    """Return the stamps and records of a large log's decisions and checks. The reader does the rest, and reports."""
    names = sorted(list_files(location.root).names)
    checks = [name for name in names if name.startswith(f"{check_file.FOLDER}/")]
    decisions = [name for name in names if name.startswith(f"{decision_file.FOLDER}/")]
    files = CheckoutFiles(location, known=(), find_parsed=lambda name, digest: None)
    if len(decisions) < _FEWEST_WORTH_A_FORK or files.find_format_problem():
        return []

    def parse(some_names: list[str]) -> list[tuple[int, Record]]:
        files.read(some_names)
        return [(files.stamps[name], files.records[name]) for name in some_names if name in files.records]

    # The checks stay in this process: reading one may ask the parser, whose pipe a fork would share.
    kept = max(len(decisions) // 2 - len(checks), 0)
    with in_a_fork(lambda: parse(decisions[kept:])) as others:
        return parse(checks + decisions[:kept]) + others()


def _read_stances_on_two_cores(stances: Stances, records: list[DecisionRecord]) -> None:
    """Read what both the checks and the conflict rules need, once, before those go their ways on a core each."""
    catalogue = stances.catalogue
    with in_a_fork(lambda: [read_traits(record.decision, catalogue) for record in records]) as all_traits:
        for record in records:
            stances.of(record)
        for record, traits in zip(records, all_traits(), strict=True):
            stances.keep_traits(record, traits)


def _read_pull_request(root: str, request: RunCi) -> _PullRequest | None:
    if not request.base or request.staged:
        return None
    base = read_base(root, request.base)
    return _PullRequest(base, changes.since(root, base.merge_base))


def _waiting_conflicts(reader: RecordReader, view: View) -> list[ConflictInfo]:
    conflict_log = ConflictLog(Project(Database(":memory:"), reader))
    ConflictFinder(conflict_log, on_checked=lambda conflict_log, keys: None).advance(view)
    return [conflict for conflict in conflict_log.conflicts(view) if conflict.waits_for_a_person]


def _require_records(root: str) -> None:
    if not sparse.has_folder(root):
        raise AxiomError(f"{root} has no {layout.FOLDER}/ folder, so there is nothing to check against. Commit it.")


def _check_by_the_checkout(snapshot: Snapshot, location: Location, *, is_staged: bool, asks_judge: bool) -> _Checked:
    root = location.root
    _require_records(root)
    checkout = state.of_checkout(snapshot, root)
    judged = None
    if is_staged:
        # These import the whole guard, which a pull request does not need.
        from axiom_daemon.enforcement.open_breaches import Work
        from axiom_daemon.services.whole_work import WholeWork

        index = os.path.abspath(os.environ.get("GIT_INDEX_FILE") or f"{location.git_dir}/index")
        staged = changes.since(root, target=changes.Target(index))
        whole_work = WholeWork(checkout.check_set, location, Work())
        commit = commits.of_changes(staged, branch=head.branch(location.git_dir))
        code = engine.check(checkout.check_set, staged, Context(root))
        if not head.is_replaying(location):
            code = combine([code, whole_work.check_pending(commit, staged)])
        if asks_judge:
            judged = _judge(root, staged, list(checkout.view.active.values()), [checkout.view])
    else:
        code = tree.check_tree(checkout.check_set, location)
    return _Checked(code, [], len(checkout.view.active), judged, proofs.in_force(snapshot, root))


def _check_against_base(snapshot: Snapshot, root: str, pull_request: _PullRequest, *, asks_judge: bool) -> _Checked:
    base, changed = pull_request
    comparison = compare(snapshot, root, base)
    if not comparison.base_has_records:
        _require_records(root)
    branch = _branch_under_review(snapshot.checkouts[root].location)
    by_merge = pull_requests.check(comparison.check_set, changed, comparison.merge_base, branch, Context(root))
    by_base = pull_requests.check(comparison.base_check_set, changed, comparison.merge_base, branch, Context(root))
    merged = comparison.merged_view
    judged = None
    if asks_judge:
        from_base = [record for record in comparison.base_view.active.values() if record.id in comparison.held_to_base]
        judged = _judge(root, changed, [*merged.active.values(), *from_base], [merged, comparison.base_view])
    to_prove = proofs.changed_from(comparison.base_view, snapshot, root)
    return _Checked(_each_breach_once(by_merge, by_base), comparison.loosenings, len(merged.active), judged, to_prove)


def _branch_under_review(location: Location) -> str:
    """Return the pull request's branch. A runner checks out its commit, with no branch."""
    named = os.environ.get("GITHUB_HEAD_REF") or os.environ.get("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME")
    return named or head.branch(location.git_dir)


def _violation(breach: Breach, view: View) -> Violation:
    """Return a breach for the report. One that is in no file is shown at its check's, since an annotation needs one."""
    if not breach.line:
        record = view.checks.get(breach.check.id)
        what = breach.what if breach.path.startswith("git ") else f"{breach.what} of {breach.path}"
        breach = breach._replace(path=layout.shown(record.name) if record else layout.FOLDER, line=1, what=what)
    return breach.violation()


def _judge(root: str, changed: list[Change], decisions: list[DecisionRecord], views: list[View]) -> Judged:
    from axiom_daemon.services import judged_pull_request  # A commit's hook need not wait for its imports.

    return judged_pull_request.judge(root, changed, decisions, views)


def _each_breach_once(by_merge: CheckResult, by_base: CheckResult) -> CheckResult:
    """Combine the results, with the base's version of a decision speaking for a place that breaks both versions."""
    places = {(breach.check.decision, breach.path, breach.line) for breach in by_base.breaches}
    others = [breach for breach in by_merge.breaches if (breach.check.decision, breach.path, breach.line) not in places]
    return combine([by_merge._replace(breaches=others), by_base])
