"""Making one decision of two that say the same. All of it runs on the store's thread."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from axiom_daemon.actor import Actor
from axiom_daemon.checks import check_file
from axiom_daemon.checks.submitted import Submitted
from axiom_daemon.conflicts import settling
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records import ids
from axiom_daemon.records import waiver as waiver_file
from axiom_daemon.runtime.projects import OpenCheckout
from axiom_daemon.services.check_authoring import file_of
from axiom_daemon.services.check_listing import text_in_force


def merge(checkout: OpenCheckout, pair_id: str, keep: str, actor: Actor) -> DecisionRecord:
    """Merge a pair, and give the result the checks and waivers of both. Raises AxiomError."""
    pair = checkout.conflict_log.find(checkout.view, pair_id)
    merged_id = settling.merge(checkout.conflict_log, checkout.root, pair, settling.side_of(pair, keep), actor)
    merged = checkout.view.find(merged_id)
    project = checkout.project
    for side_id in sorted({pair.a, pair.b} - {merged_id}):
        for kind, record_id, name, text in _copies(checkout, side_id, merged):
            log = partial(project.audit, kind, actor, record_id, decision=merged_id, file=name)
            project.write(checkout.root, {name: text}, actor, log)
    return merged


def _copies(checkout: OpenCheckout, side_id: str, merged: DecisionRecord) -> Iterator[tuple[str, str, str, str]]:
    """Yield the kind of event, the id, the file's name and the text of each record that the merged decision lacks."""
    view = checkout.view
    present = [check.definition for check in view.checks_by_decision.get(merged.id, ())]
    for check in view.checks_by_decision.get(side_id, ()):
        name = check_file.new_name(merged.decision.title)
        text, copy = file_of(Submitted(text_in_force(checkout, check)), merged.id, name)
        if copy.definition not in present:
            yield "check.added", copy.id, name, text
    for waiver in view.waivers_by_decision.get(side_id, ()):
        if not waiver.has_expired:
            renamed = replace(waiver, id=ids.random_id(), decision=merged.id)
            yield "waiver.added", renamed.id, waiver_file.file_name(renamed), waiver_file.render(renamed)
