"""All of a project's records at one moment, and each checkout's view of them."""

from typing import NamedTuple

from axiom_client.protocol.decisions import Problem
from axiom_daemon.projects.agent_edits import Author, Refusal
from axiom_daemon.projects.record import CheckRecord, DecisionRecord, Record, ReviewRecord, RulingRecord
from axiom_daemon.projects.stances import Stances
from axiom_daemon.projects.view import View, latest_rulings
from axiom_daemon.records import pack
from axiom_daemon.records.review import Review
from axiom_shims.location import Location


class CheckoutRecords(NamedTuple):
    location: Location
    on_disk: dict[str, Record]
    """By name under `.axiom/`, the last good record of each file."""
    in_force: dict[str, Record]
    """The same, without the changes in `refusals`."""
    refusals: list[Refusal]
    problems: list[Problem]
    format_problem: Problem | None

    def reviews(self) -> list[Review]:
        """Return the reviews in this checkout's own files."""
        return [record.review for record in self.in_force.values() if isinstance(record, ReviewRecord)]


class Snapshot(NamedTuple):
    """Nothing in it changes, so any thread may read it."""

    project_id: str
    version: int
    checkouts: dict[str, CheckoutRecords]
    """By root."""
    views: dict[str, View]
    stances: Stances
    authors: dict[str, Author]

    def author_of(self, record: DecisionRecord | CheckRecord) -> Author | None:
        """Return the session that wrote a decision's or a check's file itself, if one did."""
        author = self.authors.get(record.name)
        if author and (not author.keys or record.key in author.keys):
            return author
        return None

    def pack_rules(self, root: str) -> dict[str, str]:
        """Return the text of the rules of each pack that binds a checkout, by the pack's name."""
        view = self.views.get(root)
        return view.pack_rules if view else {}

    def is_by_agent(self, record: DecisionRecord) -> bool:
        return bool(record.decision.agent) or self.author_of(record) is not None


def build_views(checkouts: dict[str, CheckoutRecords], main_root: str, committed: frozenset[str]) -> dict[str, View]:
    """Return each checkout's view. `committed` names the records that the main checkout has committed."""
    all_rulings = []
    packs = {}
    for checkout in checkouts.values():
        for record in checkout.in_force.values():
            if isinstance(record, RulingRecord):
                all_rulings.append(record)
            elif isinstance(record, DecisionRecord) and record.pack:
                packs[record.id] = record.pack
    valid_rulings = [record for record in all_rulings if _may_rule(record, packs)]
    standing_rulings = latest_rulings(record.ruling for record in valid_rulings)
    ruling_ids = frozenset(record.id for record in all_rulings)

    views = {}
    for root, checkout in checkouts.items():
        records = list(checkout.in_force.values())
        if root != main_root and main_root in checkouts:
            records += _taken_from_main(checkouts[main_root].in_force, checkout.in_force, committed)
        rulings = standing_rulings
        if foreign := {record.name for record in valid_rulings if _is_of_another_copy(record, checkout.in_force)}:
            rulings = latest_rulings(record.ruling for record in valid_rulings if record.name not in foreign)
        views[root] = View(root, records, rulings, ruling_ids, checkout.problems)

    for view in views.values():
        for other in views.values():
            if other is not view:
                view.note_other_worktree(other)
    return views


def _taken_from_main(in_main: dict[str, Record], own: dict[str, Record], committed: frozenset[str]) -> list[Record]:
    """Return the records that the main checkout has not committed yet, which bind a worktree too.

    A pack goes by its pin, so that a worktree has all of the main checkout's copy or none of it.
    """
    uncommitted = in_main.keys() - committed - own.keys()
    names = {name for name in uncommitted if not pack.pack_of(name)}
    if new_packs := {pack.pack_of(name) for name in uncommitted if pack.split(name)[1] == pack.PIN} - {""}:
        names.update(name for name in in_main if pack.pack_of(name) in new_packs and name not in own)
    return [in_main[name] for name in sorted(names)]


def _is_of_another_copy(record: RulingRecord, own: dict[str, Record]) -> bool:
    """Say whether a ruling is in a pack of which a checkout has a copy without that ruling."""
    pack_name = pack.pack_of(record.name)
    return bool(pack_name) and pack.name_in(pack_name, pack.PIN) in own and record.name not in own


def _may_rule(record: RulingRecord, packs: dict[str, str]) -> bool:
    """Say whether a ruling counts. `packs` has the pack of each decision that is in one, by id.

    A pack rules only on its own decisions, and only an exception lets a project set one of those aside.
    """
    ruling = record.ruling
    if own_pack := pack.pack_of(record.name):
        return packs.get(ruling.a) == packs.get(ruling.b) == own_pack
    return ruling.outcome != "keep" or ruling.loser not in packs
