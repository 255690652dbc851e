"""Finding what an agent's call did to the records and the rules, where the guard could not see it beforehand.

A script on disk can write or delete anything. So the files are compared before and after each call. A new decision is
noted as the agent's, and a change that would loosen a required decision or a rule is refused: it does not count.
"""

import contextlib
import time
from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from axiom_daemon import stamps
from axiom_daemon.enforcement import attribution, loosening
from axiom_daemon.enforcement.enforcer import EVERY_FILE, Enforcer
from axiom_daemon.enforcement.loosening import RecordChange
from axiom_daemon.enforcement.policies import Policies, home_of_rules, rules_stamp
from axiom_daemon.enforcement.policy import RULES_FILE, Policy
from axiom_daemon.git import history, moves
from axiom_daemon.git.errors import GitError
from axiom_daemon.projects import stored
from axiom_daemon.projects.agent_edits import DELETED, AgentEdits, Author, Refusal
from axiom_daemon.projects.record import CatalogueRecord, DecisionRecord, encode
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.records import layout
from axiom_daemon.records.ids import derived_id
from axiom_daemon.secrets import redact
from axiom_shims.location import Location

# About 3 ms. In a larger project only the files that bind are compared, and the others once the hook has replied.
_FILES_COMPARED_AFTER_A_CALL = 1000


class Baseline(NamedTuple):
    """How things stood when a call was let through."""

    location: Location
    snapshot: Snapshot
    policy: Policy
    positions: dict[str, moves.Position]
    """By root, for the session's checkout and for the main one, some of whose files bind a worktree too."""
    taken_at: float
    file_time: float
    """The same moment, to compare with the times of files."""

    def is_same_as(self, other: "Baseline | None") -> bool:
        """Say whether nothing that a comparison looks at has changed between the two."""
        if other is None or self.snapshot is not other.snapshot or self.policy is not other.policy:
            return False
        return self.positions == other.positions

    @property
    def has_too_many_files(self) -> bool:
        """Whether comparing all the files after a call would hold up its hook."""
        checkouts = [self.snapshot.checkouts[root] for root in self.positions]
        return any(len(checkout.on_disk) > _FILES_COMPARED_AFTER_A_CALL for checkout in checkouts)


class FinishedCall(NamedTuple):
    session: str
    merged: Collection[str]
    """What it gave to `git merge` or `git cherry-pick`."""
    roots: Collection[str]
    """The checkouts that it is known to have worked in."""
    may_edit_records: bool


def baseline(enforcer: Enforcer, policy: Policy, location: Location) -> Baseline:
    taken_at = time.time()
    file_time = stamps.file_time()
    snapshot = enforcer.snapshot(location)
    git_cache = enforcer.readers.of(location).git
    positions = {}
    for root in {location.root, location.project} & snapshot.checkouts.keys():
        positions[root] = moves.Position()
        checkout = snapshot.checkouts[root].location
        if checkout.git_dir:
            with contextlib.suppress(GitError):
                positions[root] = moves.position(checkout.git_dir, partial(git_cache.head_commit, checkout))
    return Baseline(location, snapshot, policy, positions, taken_at, file_time)


def account_for_call(
    enforcer: Enforcer, policies: Policies, call: FinishedCall, before: Baseline, *, compares_all: bool = False
) -> list[Refusal]:
    """Note what a finished call did to the records and rules, and return the changes that are refused."""
    reader = enforcer.readers.of(before.location)
    if reader.edits is None:
        return []
    if compares_all:
        after = reader.read(compare_up_to=EVERY_FILE)
    elif call.may_edit_records:  # The watcher may not have reported an edit in place yet.
        for root in before.positions:
            binding_names = before.snapshot.views[root].binding_names
            reader.compare_at_next_read(root, binding_names, if_more_than=_FILES_COMPARED_AFTER_A_CALL)
        after = reader.read(compare_up_to=_FILES_COMPARED_AFTER_A_CALL)
    else:
        after = reader.read()
    reader.drop_lapsed_refusals(of_deleted_files=True)
    policy = policies.of(before.location).policy
    if after is before.snapshot and policy is before.policy and not reader.edits.read().refusals:
        return []
    refusals: list[Refusal] = []
    for root in sorted(before.positions.keys() & after.checkouts.keys()):
        new_edits = _Comparison(enforcer, call, before, after, root, reader.edits.read()).new_edits(policy)
        reader.edits.add(new_edits)
        refusals += new_edits.refusals.values()
    return refusals


class _Comparison:
    """One checkout, before and after a call."""

    def __init__(
        self, enforcer: Enforcer, call: FinishedCall, before: Baseline, after: Snapshot, root: str, edits: AgentEdits
    ) -> None:
        self._enforcer = enforcer
        self._reader = enforcer.readers.of(before.location)
        self._call = call
        self._before = before
        self._after = after
        self._root = root
        self._edits = edits
        self._permitted = self._reader.permitted_since(before.taken_at)

    def new_edits(self, policy: Policy) -> AgentEdits:
        """Return what there is to note about the call, after which `policy` is in force."""
        changes = self._record_changes()
        weakens_rules = self._weakens_rules(policy)
        may_have_committed_a_refusal = self._call.may_edit_records and bool(self._edits.refusals)
        if not (changes or weakens_rules or may_have_committed_a_refusal):
            return AgentEdits()

        source_files = [refusal.source for refusal in self._edits.refusals.values()]
        source_files += [change.removed_from for change in changes]
        moved = self._moves("." if any(source_files) else layout.FOLDER)
        changes = [
            change
            for change in changes
            if not self._is_gits_own(change.name, _digest_after(change), moved, change.removed_from)
        ]
        refused = self._loosening(changes, moved)
        refusals = [self._refusal_of(change) for change in refused]
        if weakens_rules and not self._is_gits_own(RULES_FILE, derived_id(policy.text), moved):
            refusals.append(self._refusal_of_rules(policy))

        refused_names = {change.name for change in refused}
        accepted = [change for change in changes if change.name not in refused_names]
        committed = {
            refusal.name: refusal.digest
            for refusal in (*self._edits.refusals.values(), *refusals)
            if refusal.root == self._root and refusal.file in moved.committed
        }
        return AgentEdits(
            authors=self._authors_of(accepted),
            refusals={refusal.code: refusal for refusal in refusals},
            committed_refusals=committed,
            displaced=tuple(attribution.displaced_by(accepted, self._before.snapshot)),
        )

    def _record_changes(self) -> list[RecordChange]:
        """Return the changes to record files that may be this call's, and that nothing has accounted for."""
        return [
            change
            for change in loosening.changes_between(self._before.snapshot, self._after, self._root)
            if self._may_be_the_calls(change) and not self._is_accounted_for(change.name)
        ]

    def _may_be_the_calls(self, change: RecordChange) -> bool:
        """Say whether a change is where the call worked, or binds the session there. A person may be at work elsewhere."""
        if self._root in self._call.roots or isinstance(change.before or change.after, CatalogueRecord):
            return True
        own_root = self._before.location.root
        return change.name not in self._before.snapshot.checkouts[own_root].in_force

    def _is_accounted_for(self, name: str) -> bool:
        return name in self._permitted or self._is_refused(name)

    def _is_refused(self, name: str) -> bool:
        """Say whether a call that began earlier has had the file refused. That call saw the text which must stay."""
        refusal = self._edits.refusal_of(self._root, name)
        if refusal is None or refusal.call_began > self._before.taken_at:
            return False
        stamp = rules_stamp(self._root) if name == RULES_FILE else self._reader.stamp_of(self._root, name)
        return refusal.stamp == stamp

    def _weakens_rules(self, policy: Policy) -> bool:
        if policy.file.keeps_all_of(self._before.policy.file) or self._root != home_of_rules(self._before.location):
            return False
        return not self._is_accounted_for(RULES_FILE)

    def _moves(self, folder: str) -> moves.Moves:
        git_dir = self._after.checkouts[self._root].location.git_dir
        if git_dir:
            with contextlib.suppress(GitError):  # A git that does not work has brought nothing either.
                start = self._before.positions[self._root]
                return moves.since(self._root, git_dir, start, folder, self._call.merged)
        return moves.Moves(set(), set())

    def _is_gits_own(self, name: str, digest: str, moved: moves.Moves, source: str = "") -> bool:
        """Say whether a switch, pull or merge brought a change, other than one that an agent had committed."""
        path = source or layout.shown(name)
        if path not in moved.brought:
            return False
        if self._edits.committed_refusals.get(name) != digest:
            return True
        # A branch from before the file was made lacks it too.
        return digest == DELETED and path not in history.deleted_paths(self._root)

    def _loosening(self, changes: list[RecordChange], moved: moves.Moves) -> list[RecordChange]:
        """Return those of the changes that loosen a required decision, other than a draft of the session's own."""
        if not changes:
            return []
        before = self._before.snapshot
        weakened = loosening.weakened_between(before.views[self._root], self._after.views[self._root])
        for change in changes:
            if loosening.weakens_a_check(change, before.views[self._root]):
                weakened[change.name] = []
        if weakened:
            location = before.checkouts[self._root].location
            # What a commit has just deleted is no longer in HEAD, but was.
            committed = {stored.name_of(path) for path in moved.committed}
            for own_draft in self._enforcer.own_drafts(location, before, self._call.session, weakened, committed):
                del weakened[own_draft]
        ids = set(weakened).union(*weakened.values())
        return [change for change in changes if loosening.loosens(change, ids, before, self._after, self._root)]

    def _refusal_of(self, change: RecordChange) -> Refusal:
        stamp = self._reader.stamp_of(self._root, change.name)
        earlier = encode(change.before).decode() if change.before else None
        digest = _digest_after(change)
        return Refusal(self._root, change.name, stamp, digest, earlier, self._before.taken_at, change.removed_from)

    def _refusal_of_rules(self, policy: Policy) -> Refusal:
        stamp = rules_stamp(self._root)
        earlier = redact(self._before.policy.text)
        return Refusal(self._root, RULES_FILE, stamp, derived_id(policy.text), earlier, self._before.taken_at)

    def _authors_of(self, changes: list[RecordChange]) -> dict[str, Author]:
        displaced = set(self._edits.displaced)
        database_path = self._enforcer.readers.database_path
        authors = {}
        for change in changes:
            if isinstance(change.after, DecisionRecord) and change.after.key in displaced:  # It is a person's again.
                continue
            if author := attribution.author_for(change, self._after, self._call.session, database_path):
                authors[change.name] = author
        return authors


def _digest_after(change: RecordChange) -> str:
    return change.after.digest if change.after else DELETED
