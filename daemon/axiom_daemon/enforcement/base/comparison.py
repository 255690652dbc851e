"""What a checkout loosens against a base, and the checks that its code is held to.

The base's tip is compared with what merging the checkout into it would leave. So what the tip has added since the fork
binds the change, what the tip has loosened is not laid to it, and a runner's merge commit gets the same answer.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from axiom_client.errors import AxiomError
from axiom_client.protocol.enforcement import Loosening
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.enforcement.base import decisions, packs, reviews, rules, state
from axiom_daemon.enforcement.base.difference import Difference
from axiom_daemon.enforcement.base.state import State
from axiom_daemon.enforcement.builder import CheckBuilder
from axiom_daemon.git import history
from axiom_daemon.projects import stored
from axiom_daemon.projects.record import AcceptanceRecord
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.projects.stored import StoredFile
from axiom_daemon.projects.view import View
from axiom_daemon.records import layout
from axiom_daemon.records.acceptance import Acceptance
from axiom_daemon.records.reading import Unreadable

# A new kind of loosening is a module beside this one, listed here.
_KINDS: tuple[Callable[[State, State], Iterator[Difference]], ...] = (
    decisions.differences,
    rules.differences,
    reviews.differences,
    packs.differences,
)


class Base(NamedTuple):
    """What git holds of a base: the commit that the checkout forked from, its tip, and the files of `.axiom/` in each."""

    merge_base: str
    fork_files: dict[str, StoredFile]
    tip_commit: str
    tip_files: dict[str, StoredFile]


class Comparison(NamedTuple):
    merge_base: str
    base_has_records: bool
    loosenings: list[Loosening]
    check_set: CheckSet
    """The checks that will be in force after the merge."""
    base_check_set: CheckSet
    """The base's version of each required decision that differs there, unless a person has accepted the difference."""
    merged_view: View
    base_view: View
    held_to_base: set[str]
    """The subjects whose version in the base still binds the change."""


def read_base(root: str, base: str) -> Base:
    """Read the revision `base` from git. Raises AxiomError."""
    merge_base = history.merge_base(root, base)
    if not merge_base:
        raise AxiomError(
            f"`{base}` is not here, or shares no history with HEAD. Fetch it; in GitHub Actions, set `fetch-depth: 0`."
        )
    fork_files = stored.in_commit(root, merge_base, known={})
    tip_commit = history.commit_of(root, base)
    tip_files = fork_files if tip_commit == merge_base else stored.in_commit(root, tip_commit, known=fork_files)
    _check_format(tip_files, base)
    return Base(merge_base, fork_files, tip_commit, tip_files)


def compare(snapshot: Snapshot, root: str, base: Base, builder: CheckBuilder | None = None) -> Comparison:
    """Compare a checkout's files with a base, with what a `builder` has already worked out. Raises AxiomError."""
    fork, tip, merged = _states(snapshot, root, base, builder)
    acceptances = _new_acceptances(tip, merged)
    loosenings = []
    held_to_base = set()
    for difference in _differences_made(fork, tip, merged):
        acceptance = acceptances.get((difference.subject, difference.before, difference.after))
        if difference.losses:
            loosenings.append(_loosening(difference, acceptance))
        if difference.is_required and not acceptance:
            held_to_base.add(difference.subject)
    base_checks = [check for check in tip.check_set.checks if check.decision in held_to_base]
    base_check_set = CheckSet(base_checks, tip.check_set.choices)
    has_records = bool(base.fork_files or base.tip_files)
    return Comparison(
        base.merge_base, has_records, loosenings, merged.check_set, base_check_set, merged.view, tip.view, held_to_base
    )


def view_after_merge(snapshot: Snapshot, root: str, base: Base) -> View:
    """Return a checkout's records together with the changes that the base has had since the fork. Raises AxiomError."""
    if base.tip_files == base.fork_files:
        return snapshot.views[root]
    _, _, merged = _states(snapshot, root, base, None)
    return merged.view


def _states(snapshot: Snapshot, root: str, base: Base, builder: CheckBuilder | None) -> tuple[State, State, State]:
    """Return the states of the fork, of the base's tip, and of the checkout merged into that."""
    head = state.of_checkout(snapshot, root, builder)
    fork = state.of_commit(base.merge_base, base.fork_files, head)
    tip = fork
    if base.tip_commit != base.merge_base:
        tip = state.of_commit(base.tip_commit, base.tip_files, head, earlier=fork)
    return fork, tip, state.merged(fork, tip, head)


def loosenings_between(before: State, after: State) -> list[Loosening]:
    """Return what binds less in one state than in another, whether or not anyone has accepted it."""
    found = [difference for differences in _KINDS for difference in differences(before, after)]
    return [_loosening(difference) for difference in found if difference.losses]


def _check_format(files: dict[str, StoredFile], base: str) -> None:
    if layout.CONFIG not in files:
        return
    try:
        layout.check_config(files[layout.CONFIG].text())
    except layout.NewerFormat as error:
        raise AxiomError(f"In `{base}`, {error}") from error
    except Unreadable:
        return  # The change may be what mends it.


def _differences_made(fork: State, tip: State, merged: State) -> Iterator[Difference]:
    """Yield how the merge differs from the tip, without the losses that come of lacking what the tip has added."""
    if merged.records == tip.records and merged.rules == tip.rules:
        return
    for differences in _KINDS:
        lacked = {}
        if fork is not tip:
            lacked = {difference.subject: difference.losses for difference in differences(tip, fork)}
        for difference in differences(tip, merged):
            losses = [loss for loss in difference.losses if loss not in lacked.get(difference.subject, ())]
            yield difference._replace(losses=losses)


def _new_acceptances(tip: State, merged: State) -> dict[tuple[str, str, str], Acceptance]:
    """Return the change's own acceptances by subject and pins. One that the base has too was used when it was merged."""
    used = {record.id for record in tip.records.values() if isinstance(record, AcceptanceRecord)}
    acceptances = {}
    for record in merged.records.values():
        if isinstance(record, AcceptanceRecord) and record.id not in used:
            acceptance = record.acceptance
            acceptances[acceptance.subject, acceptance.before, acceptance.after] = acceptance
    return acceptances


def _loosening(difference: Difference, acceptance: Acceptance | None = None) -> Loosening:
    return Loosening(
        subject=difference.subject,
        title=difference.title,
        path=layout.shown(difference.name),
        losses=tuple(loss.text for loss in difference.losses),
        needs_acceptance=difference.is_required and any(loss.is_certain for loss in difference.losses),
        before=difference.before,
        after=difference.after,
        paths=difference.paths,
        accepted_by=acceptance.author if acceptance else "",
        reason=acceptance.reason if acceptance else "",
    )
