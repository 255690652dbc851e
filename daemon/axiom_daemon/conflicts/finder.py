"""Running the conflict rules over each decision that has come into force in a checkout, once."""

from collections.abc import Callable, Iterable
from itertools import islice

from axiom_daemon.actor import DAEMON
from axiom_daemon.catalogue.settings import read_setting
from axiom_daemon.catalogue.subjects import read_subject
from axiom_daemon.conflicts.findings import RULES, Finding, FindingIndex, finding
from axiom_daemon.conflicts.log import ConflictLog, stored_findings
from axiom_daemon.conflicts.rules import ConflictRules
from axiom_daemon.conflicts.teammates import Teammates
from axiom_daemon.projects.record import DecisionRecord, id_in
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.projects.view import View
from axiom_daemon.records.ruling import conflict_id
from axiom_daemon.store import findings as table
from axiom_daemon.store.database import Database

# More than this from one decision is one cause repeated. The rest come up as these are settled.
_MOST_FINDINGS_EACH = 5


class ConflictFinder:
    """Used on the store's thread.

    What is left to do is whatever is live and not recorded as checked, so a kill at any moment loses no check.
    """

    def __init__(self, conflict_log: ConflictLog, on_checked: Callable[[ConflictLog, list[str]], None]) -> None:
        self._log = conflict_log
        self._project = conflict_log.project
        self._db = conflict_log.db
        self._on_checked = on_checked
        self._finished: dict[str, View] = {}
        self.rules = ConflictRules(self._project.snapshot.stances)
        self.teammates = Teammates()
        self._load_progress()

    def advance(self, view: View, limit: int | None = None) -> bool:
        """Check up to `limit` decisions, or all that wait. Returns True when none is left."""
        self._follow_catalogue()
        if self._finished.get(view.root) is view:
            return True
        self._forget_departed(view)
        keys_without_stance = view.live.keys() - self.rules.stances.keys()
        for key in islice(keys_without_stance, limit):
            self.rules.learn(view.live[key])
        if limit is not None and len(keys_without_stance) > limit:
            return False
        waiting = view.live.keys() - self._log.checked[view.root]
        batch = sorted(islice(waiting, limit))
        if batch:
            self._check(view, batch)
        if len(batch) < len(waiting):
            return False
        self._finished[view.root] = view
        read_setting.cache_clear()
        read_subject.cache_clear()
        return True

    def backlog(self, view: View) -> int:
        """Count the decisions that wait to be checked."""
        return len(view.live.keys() - self._log.checked[view.root])

    def start_over(self) -> None:
        """Make every decision wait to be checked again."""
        table.forget_checks(self._db, self._project.id)
        self._log.checked.clear()
        self._finished.clear()

    def forget_removed_checkouts(self) -> None:
        """Drop what was kept for worktrees that are gone. Some people make one for each task."""
        for root in self._log.checked.keys() - self._project.views.keys():
            table.forget_checks(self._db, self._project.id, root)
            del self._log.checked[root]
            self._finished.pop(root, None)

    def _follow_catalogue(self) -> None:
        stances = self._project.snapshot.stances
        if stances is not self.rules.source:
            self.rules = ConflictRules(stances)
            self._finished.clear()
            self._load_progress()

    def _load_progress(self) -> None:
        if table.has_checks_by_other_rules(self._db, self._project.id, self.rules.fingerprint):
            self._log.withdraw(_made_by_rules(self._log))
            self.start_over()
        for root, key in table.checked(self._db, self._project.id):
            self._log.checked[root].add(key)

    def _check(self, view: View, keys: list[str]) -> None:
        findings = []
        cleared: set[tuple[str, str]] = set()
        for key in keys:
            findings += _findings_by_rule(self.rules, view, view.live[key], cleared)
        self._log.add(findings, DAEMON)
        self._on_checked(self._log, keys)
        table.mark_checked(self._db, self._project.id, view.root, keys, self.rules.fingerprint)
        self._log.checked[view.root].update(keys)

    def _forget_departed(self, view: View) -> None:
        """Have a decision that has left checked again when it returns, and each one that was in conflict with it now."""
        checked = self._log.checked[view.root]
        departed = checked - view.live.keys()
        outdated = set(departed)
        for key in departed:
            for found in self._log.findings(id_in(key)):
                outdated.update(checked.intersection((found.a, found.b)))
        if outdated:
            table.mark_unchecked(self._db, self._project.id, view.root, outdated)
            checked.difference_update(outdated)


def current_findings(db: Database, snapshot: Snapshot, root: str, records: Iterable[DecisionRecord]) -> FindingIndex:
    """Return the stored findings, and what the rules say of any of `records` that the finder has not come to yet.

    This gives a hook, on its own thread and connection, the answer that it would get by waiting for the store's.
    """
    view = snapshot.views[root]
    rules = ConflictRules(snapshot.stances)
    # In this order, since the finder stores a decision's findings before it marks the decision as checked.
    unchecked = [
        record
        for record in records
        if record.key in view.live
        and not table.is_checked(db, snapshot.project_id, root, record.key, rules.fingerprint)
    ]
    is_outdated = bool(unchecked) and table.has_checks_by_other_rules(db, snapshot.project_id, rules.fingerprint)
    index = FindingIndex(stored_findings(db, snapshot.project_id))
    if unchecked:
        if is_outdated:
            index.forget(_made_by_rules(index))
        for record in view.live.values():
            rules.learn(record)
    for record in unchecked:
        index.remember(_findings_by_rule(rules, view, record, set()))
    return index


def _made_by_rules(index: FindingIndex) -> list[Finding]:
    return [found for found in index.findings() if found.found_by == RULES]


def _findings_by_rule(
    rules: ConflictRules, view: View, record: DecisionRecord, cleared: set[tuple[str, str]]
) -> list[Finding]:
    findings = []
    for flag in rules.flags(record, view.live, cleared):
        if not _one_replaces_the_other(view, record, flag.other):
            findings.append(finding(record, flag.other, flag.kind, flag.reason, RULES))
        if len(findings) == _MOST_FINDINGS_EACH:
            break
    return findings


def _one_replaces_the_other(view: View, one: DecisionRecord, other: DecisionRecord) -> bool:
    """Say whether both are live only because the replacement has not reached this checkout yet."""
    is_linked = one.id in other.decision.supersedes or other.id in one.decision.supersedes
    return is_linked and one.pack == other.pack and conflict_id(one.id, other.id) not in view.rulings
