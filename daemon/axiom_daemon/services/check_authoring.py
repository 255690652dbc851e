"""Proving a check, and saving, amending or removing its file."""

import contextlib
from collections.abc import Iterator
from functools import partial
from importlib import resources
from typing import Literal

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.checks import SaveCheck, SavedCheck
from axiom_daemon.actor import Actor
from axiom_daemon.checks import backtest, check_file
from axiom_daemon.checks.submitted import Submitted
from axiom_daemon.enforcement import proofs
from axiom_daemon.projects.record import CheckRecord, DecisionRecord
from axiom_daemon.projects.view import View
from axiom_daemon.records import ids, pack
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.records.scope import refuse_joined_globs
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.services import privacy

BACKTEST_SECONDS = 20.0
_MOST_FAILURES = 3
_EFFECTS = {
    "required": "From now on it stops what breaks it.",
    "advisory": "It only warns, since the decision is advisory.",
    "informational": "It only informs, since the decision is informational.",
}


async def save(projects: OpenProjects, cwd: str, request: SaveCheck, actor: Actor) -> SavedCheck:
    """Run a check's examples and its backtest, and save it if the examples pass. Raises AxiomError.

    The check of a personal decision is saved beside that, and backtested on the checkout that holds `cwd`, if any.
    """
    with _as_usage_error(request.source):
        submitted = await in_pool(Submitted, request.text)
    amended_id = request.amends or submitted.id
    checkout = await projects.enter_holder_of(cwd, amended_id or request.decision or submitted.decision)
    view = checkout.view
    amended = view.find_check(amended_id) if amended_id else None
    if amended:
        await require_own(projects, checkout, amended, actor)
        if request.digest_seen not in ("", amended.digest):
            raise AxiomError("The check has changed since you opened it. Nothing was saved; open it again.")
    decision = _decision_of(view, request.decision, submitted.decision, amended)
    # A check's id goes into the audit trail, which gets no personal decision's words.
    title = "personal" if checkout.project.is_personal else decision.decision.title
    name = amended.name if amended else check_file.new_name(title)
    with _as_usage_error(request.source):
        text, record = await in_pool(file_of, submitted, decision.id, name)
    refuse_joined_globs(record.definition.paths)
    is_personal = checkout.project.is_personal
    result = partial(
        SavedCheck,
        decision=decision.id,
        kind=record.definition.condition.kind,
        is_personal=is_personal,
        is_private=privacy.is_private(checkout.location),
    )
    for other in view.checks_by_decision.get(decision.id, ()):
        if other.definition == record.definition and amended in (None, other) and not request.is_trial:
            return result(id=other.id, file=checkout.shown(other.name), outcome="unchanged")

    tried = None
    if not record.is_for_a_reader:
        snapshot = checkout.project.snapshot
        proof = await in_pool(proofs.prove, record, snapshot, checkout.root)
        if proof.failures:
            return result(outcome="refused", failures=proof.failures[:_MOST_FAILURES])
        check = proofs.as_check(record, snapshot, checkout.root)
        location = projects.registry.locate_first([cwd])
        if location and request.runs_backtest:
            (tried,) = await in_pool(backtest.run, [check], location, BACKTEST_SECONDS)
    if request.is_trial:
        return result(outcome="tried", backtest=tried)

    project = checkout.project
    kind = "check.amended" if amended else "check.added"
    log = partial(project.audit, kind, actor, record.id, decision=decision.id, file=name)
    await projects.store.run(project.write, checkout.root, {name: text}, actor, log)
    outcome: Literal["added", "amended"] = "amended" if amended else "added"
    effect = _effect(record, decision, view)
    return result(id=record.id, file=checkout.shown(name), outcome=outcome, effect=effect, backtest=tried)


@contextlib.contextmanager
def _as_usage_error(source: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as error:
        raise UsageError(f"Nothing was saved. In {source}, line {error.line or 1}: {error}") from error


def _decision_of(view: View, given: str, in_text: str, amended: CheckRecord | None) -> DecisionRecord:
    named = {view.find(each).id for each in (given, in_text) if each}
    if not named and amended:
        named = {amended.definition.decision}
    if len(named) != 1:
        raise UsageError("Name the one decision that the check is for, as `decision: ID`.")
    decision_id = named.pop()
    if decision_id not in view.decisions:
        raise AxiomError(f"The decision {decision_id} is in another worktree. Add its check there.")
    if view.status(decision_id) not in ("active", "proposed"):
        raise AxiomError(
            f"The decision {decision_id} is {view.status(decision_id)}, so a check of it would do nothing."
        )
    return view.decisions[decision_id]


def file_of(submitted: Submitted, decision_id: str, name: str) -> tuple[str, CheckRecord]:
    """Return the text of a check's file, and its record. Raises Unreadable. Runs in the pool."""
    text = submitted.file_text(decision_id)
    return text, CheckRecord(check_file.parse(text), name, ids.file_digest(name, text))


def guide() -> str:
    return resources.files("axiom_daemon.checks").joinpath("guide.md").read_text("utf-8").strip()


def _effect(record: CheckRecord, decision: DecisionRecord, view: View) -> str:
    if record.is_for_a_reader:
        return "The decision is left to a reader."
    if decision.id not in view.active:
        return "It will hold once a person has approved the decision."
    return _EFFECTS[decision.decision.enforcement]


async def require_own(projects: OpenProjects, checkout: OpenCheckout, record: CheckRecord, actor: Actor) -> None:
    """Raise AxiomError if an agent is asking about any check but its own uncommitted one, or anyone about a pack's."""
    pack.refuse_change(record.name, f"The check {record.id}")
    if actor.is_person:
        return
    ownership = await projects.ownership(checkout, actor)
    if not await projects.store.run(ownership.is_own_check, record.name):
        raise AxiomError(
            f"The check {record.id} is committed, or is not this session's, so only a person may change or remove it. "
            "Ask the user, or add another check."
        )


async def remove(projects: OpenProjects, checkout: OpenCheckout, record: CheckRecord, actor: Actor) -> None:
    """Delete a check's file. Raises AxiomError."""
    await require_own(projects, checkout, record, actor)
    project = checkout.project
    log = partial(
        project.audit, "check.removed", actor, record.id, decision=record.definition.decision, file=record.name
    )
    await projects.store.run(project.delete, checkout.root, [record], log)
