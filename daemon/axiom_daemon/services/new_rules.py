"""Recording decisions together with their checks."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec.structs import asdict

from axiom_client.errors import UsageError
from axiom_client.protocol.decision_requests import AddedDecision
from axiom_client.protocol.decisions import Decision, Draft
from axiom_daemon.actor import Actor
from axiom_daemon.checks import check_file
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.submitted import Submitted
from axiom_daemon.enforcement import proofs, stated
from axiom_daemon.projects.record import CheckRecord, DecisionRecord
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.services import check_authoring
from axiom_daemon.services.decisions import record_and_check

_NO_ID_YET = "new"


class NewCheck(NamedTuple):
    """A check that has passed its examples. Its record names no real decision until it is saved."""

    submitted: Submitted
    record: CheckRecord
    check: Check


class NewRule(NamedTuple):
    decision: Draft | DecisionRecord
    """A record is one that is there already, and only gains the checks."""
    checks: list[NewCheck]


def with_checks(
    checkout: OpenCheckout, given: Draft | DecisionRecord, texts: Iterable[str], *, are_derived: bool = False
) -> NewRule:
    """Read and prove the checks of one decision. Raises UsageError, saying why one fails. Runs in the pool."""
    decision = given.decision if isinstance(given, DecisionRecord) else Decision(**asdict(given), id=_NO_ID_YET)
    checks = []
    for text in texts:
        name = check_file.new_name(decision.title, is_derived=are_derived)
        try:
            submitted = Submitted(text)
            _, record = check_authoring.file_of(submitted, decision.id, name)
        except Unreadable as error:
            raise UsageError(f"In its check, line {error.line or 1}: {error}") from error
        check = stated.from_file(record, decision, checkout.project.snapshot.stances.catalogue)
        if failures := proofs.failures_of(check, record, checkout.root):
            raise UsageError(failures[0])
        checks.append(NewCheck(submitted, record, check))
    return NewRule(given, checks)


async def save(
    projects: OpenProjects, checkout: OpenCheckout, rules: Sequence[NewRule], actor: Actor
) -> list[AddedDecision]:
    """Write the decisions that are drafts, and then all the checks. Returns the former. Raises AxiomError."""
    drafts = [rule.decision for rule in rules if isinstance(rule.decision, Draft)]
    labels = tuple(draft.origin or draft.title for draft in drafts)
    added = await projects.store.run(record_and_check, checkout, drafts, actor, labels) if drafts else []
    new_ids = iter(decision.id for decision in added)
    decision_ids = [next(new_ids) if isinstance(rule.decision, Draft) else rule.decision.id for rule in rules]
    files = await in_pool(_check_files, checkout, rules, decision_ids)
    project = checkout.project

    def log() -> None:
        for _, record in files:
            project.audit("check.added", actor, record.id, decision=record.definition.decision, file=record.name)

    if files:
        texts = {record.name: text for text, record in files}
        await projects.store.run(project.write, checkout.root, texts, actor, log)
    return added


def _check_files(
    checkout: OpenCheckout, rules: Sequence[NewRule], decision_ids: list[str]
) -> list[tuple[str, CheckRecord]]:
    """Return the text and the record of each check that its decision does not have yet."""
    files = []
    for rule, decision_id in zip(rules, decision_ids, strict=True):
        known = [record.definition for record in checkout.view.checks_by_decision.get(decision_id, ())]
        for new in rule.checks:
            text, record = check_authoring.file_of(new.submitted, decision_id, new.record.name)
            if record.definition not in known:
                files.append((text, record))
    return files
