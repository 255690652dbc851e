"""Turning an agent's or the judge's answers into decisions and checks. An item is saved whole, or not at all."""

from collections.abc import Iterable
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.capture import Proposal
from axiom_client.protocol.checks import Backtest
from axiom_client.protocol.decision_requests import AddedDecision
from axiom_client.protocol.decisions import Draft, Enforcement
from axiom_client.protocol.tools import RuleAnswer, as_tuple
from axiom_client.text import counted, one_line
from axiom_daemon.actor import Actor
from axiom_daemon.capture import proposals as stored_proposals
from axiom_daemon.checks import backtest
from axiom_daemon.decisions import recording
from axiom_daemon.decisions.lines import conflict_line
from axiom_daemon.projects.record import CheckRecord, DecisionRecord
from axiom_daemon.records import ids
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.services import new_rules, proposals
from axiom_daemon.services.adoption import amending
from axiom_daemon.services.adoption.items import Item
from axiom_daemon.services.check_authoring import BACKTEST_SECONDS
from axiom_daemon.services.new_rules import NewRule

MOST_ANSWERS = 100
_MOST_SAMPLES = 3
_MOST_CONFLICTS = 5
_FAILURE_BYTES = 1500
# With nobody to read its backtest, a check that would have stopped this many recent commits only warns.
_NOISY_COMMITS = 2
_IF_NOISY = (
    "Old code is not blocked. If a hit keeps the rule, narrow that check and send it to add_check with its `id:`. If "
    "the team does not follow the rule, answer {id: DECISION, enforcement: advisory}."
)


class Outcome(NamedTuple):
    lines: list[str]
    """For whoever answered."""
    failures: dict[str, str]
    """Why each item was not saved, by its id."""
    added: list[AddedDecision]


class _Plan(NamedTuple):
    item: Item
    rules: list[NewRule]
    skipped: str = ""


async def carry_out(
    projects: OpenProjects,
    checkout: OpenCheckout,
    answers: Iterable[RuleAnswer],
    waiting: list[Item],
    actor: Actor,
    *,
    is_unattended: bool = False,
) -> Outcome:
    """Prove, backtest and save what the answers say of the `waiting` items. Raises AxiomError."""
    single = _one_for_each_id(answers)
    waiting_ids = {item.id for item in waiting}
    amendments = [answer for answer in single if amending.is_amendment(checkout.view, answer, waiting_ids)]
    amended, refused = await amending.amend(projects, checkout, amendments, actor)
    plans, failures = await in_pool(_plan_all, checkout, [each for each in single if each not in amendments], waiting)
    rules = [rule for plan in plans for rule in plan.rules]
    checks = [new.check for rule in rules for new in rule.checks if not new.record.is_for_a_reader]
    backtests = await in_pool(backtest.run, checks, checkout.location, BACKTEST_SECONDS) if checks else []
    if is_unattended:
        noisy = {tried.id for tried in backtests if tried.commits_stopped >= _NOISY_COMMITS}
        rules = [_as_advisory(rule) if any(new.record.id in noisy for new in rule.checks) else rule for rule in rules]
    added = await new_rules.save(projects, checkout, rules, actor)
    await projects.store.run(_close_proposals, checkout, plans, actor)

    lines = [_receipt(plans)] if plans else []
    if amended:
        lines.append(f"Changed: {', '.join(amended)}.")
    checks_now = checkout.view.checks
    noise = []
    for tried in backtests:
        if tried.id in checks_now:
            noise += _hits_of(tried, checks_now[tried.id])
    if noise:
        lines += [*noise, _IF_NOISY]
    conflicts = list({conflict.id: conflict for decision in added for conflict in decision.conflicts}.values())
    if conflicts:
        lines.append(f"{counted(len(conflicts), 'conflict')} for resolve_contradiction. Keep both if both can hold:")
        lines += map(conflict_line, conflicts[:_MOST_CONFLICTS])
    return Outcome(lines, refused | failures, added)


def _one_for_each_id(answers: Iterable[RuleAnswer]) -> list[RuleAnswer]:
    """Split each answer that lists several ids. One that has no id stays, so that it is reported."""
    single = []
    for answer in answers:
        item_ids = answer.id.replace(",", " ").split() or [""]
        single += [replace(answer, id=item_id) for item_id in item_ids]
    return single


def _plan_all(
    checkout: OpenCheckout, answers: Iterable[RuleAnswer], waiting: list[Item]
) -> tuple[list[_Plan], dict[str, str]]:
    by_id = {item.id: item for item in waiting}
    answers_by_id: dict[str, list[RuleAnswer]] = {}
    failures = {}
    for answer in answers:
        try:
            item_id = ids.complete(
                answer.id, by_id, "waiting item", "For a check of one that is saved, call add_check."
            )
        except AxiomError as error:
            failures[one_line(answer.id, 70)] = str(error)
        else:
            answers_by_id.setdefault(item_id, []).append(answer)
    plans = []
    for item_id, its_answers in answers_by_id.items():
        try:
            plans.append(_plan(checkout, by_id[item_id], its_answers))
        except AxiomError as error:
            failures[item_id] = str(error).encode()[:_FAILURE_BYTES].decode(errors="ignore")
    return plans, failures


def _plan(checkout: OpenCheckout, item: Item, answers: list[RuleAnswer]) -> _Plan:
    """Return the rules that the answers make of one item, with their checks proved. Raises AxiomError."""
    kept = [answer for answer in answers if not answer.skip]
    if isinstance(item, Proposal) and not kept:
        return _Plan(item, [], one_line(answers[0].skip, 200))
    by_title: dict[str, list[RuleAnswer]] = {}
    for answer in kept:
        by_title.setdefault(answer.title.strip(), []).append(answer)
    rules = [_rule(checkout, item, title, parts) for title, parts in by_title.items()]
    if isinstance(item, Proposal) and item.checks and not item.is_edited and not any(map(_is_enforced, rules)):
        raise UsageError("Its derived check would stop what breaks it. Take that, write a better one, or `skip` it.")
    if isinstance(item, DecisionRecord) and "" not in by_title:
        why = "Its rules are decisions of their own." if kept else answers[0].skip
        rules.append(new_rules.with_checks(checkout, item, [_note_for_a_reader(why)]))
    return _Plan(item, rules)


def _is_enforced(rule: NewRule) -> bool:
    is_required = isinstance(rule.decision, Draft) and rule.decision.enforcement == "required"
    return is_required and _has_a_check(rule)


def _has_a_check(rule: NewRule) -> bool:
    return not all(new.record.is_for_a_reader for new in rule.checks)


def _rule(checkout: OpenCheckout, item: Item, title: str, answers: list[RuleAnswer]) -> NewRule:
    checks = [_text_of(answer.check) for answer in answers if answer.check]
    notes = [_note_for_a_reader(answer.reader) for answer in answers if answer.reader]
    derived = item.checks if isinstance(item, Proposal) and not (checks or notes) else ()
    if not (checks or notes or derived):
        raise UsageError("Give it `check`, `reader` or `skip`.")
    paths = next((as_tuple(answer.paths) for answer in answers if answer.paths is not None), None)
    enforcement: Enforcement | None = next((answer.enforcement for answer in answers if answer.enforcement), None)
    if isinstance(item, DecisionRecord) and not title:
        if paths not in (None, item.decision.paths) or enforcement not in (None, item.decision.enforcement):
            raise UsageError(
                "It is recorded, so give `paths` in its check, or give a `title` to draw a rule out of it."
            )
        return new_rules.with_checks(checkout, item, checks or notes[:1])

    draft = _draft_of(checkout, item)
    if isinstance(item, Proposal) and item.is_edited:
        if title or paths is not None or enforcement:
            raise UsageError("The user has edited it, so give no `title`, `paths` or `enforcement`.")
        enforcement = draft.enforcement
    draft = replace(
        draft,
        title=title or draft.title,
        paths=draft.paths if paths is None else paths,
        enforcement=enforcement or ("required" if checks else draft.enforcement),
    )
    draft = recording.prepare(checkout.view, draft)
    return new_rules.with_checks(checkout, draft, derived or checks or notes[:1], are_derived=bool(derived))


def _draft_of(checkout: OpenCheckout, item: Item) -> Draft:
    """Return what a rule that is drawn from an item starts from."""
    if isinstance(item, Proposal):
        if draft := proposals.linked_draft(checkout.location, item):
            return draft
        raise AxiomError("It is no longer in its file.")
    decision = item.decision
    return Draft(
        title=decision.title,
        rationale=f"It follows from “{decision.title}” ({decision.id}).",
        paths=decision.paths,
        enforcement=decision.enforcement,
        origin=decision.origin,
        stated_in=decision.stated_in,
    )


def _text_of(check: object) -> str:
    return check if isinstance(check, str) else msgspec.json.encode(check).decode()


def _note_for_a_reader(why: str) -> str:
    return f"reader: {msgspec.json.encode(one_line(why, 300)).decode()}\n"


def _as_advisory(rule: NewRule) -> NewRule:
    if isinstance(rule.decision, DecisionRecord):
        return rule
    return rule._replace(decision=replace(rule.decision, enforcement="advisory"))


def _close_proposals(checkout: OpenCheckout, plans: list[_Plan], actor: Actor) -> None:
    project = checkout.project
    with project.db.transaction():
        for item, _, skipped in plans:
            if not isinstance(item, Proposal):
                continue
            if skipped:
                stored_proposals.update(
                    project.db, project.id, replace(item, skipped=skipped, skipped_in=actor.session)
                )
                project.audit("proposal.skipped", actor, item.id, why=skipped)
            else:
                stored_proposals.close(project.db, project.id, item, actor, is_approved=True)


def _receipt(plans: list[_Plan]) -> str:
    rules = [rule for plan in plans for rule in plan.rules]
    checked = [rule for rule in rules if _has_a_check(rule)]
    receipt = f"Saved: {len(checked)} with a check, {len(rules) - len(checked)} for a reader"
    if skipped := sum(bool(plan.skipped) for plan in plans):
        receipt += f", {skipped} skipped"
    recorded = [rule.decision for rule in checked if isinstance(rule.decision, DecisionRecord)]
    if warning_only := [record.id for record in recorded if not record.is_required]:
        receipt += f". These are not required, so their checks only warn: {', '.join(warning_only)}"
    return f"{receipt}."


def _hits_of(tried: Backtest, record: CheckRecord) -> list[str]:
    """Word a backtest that found anything, or could not look at everything."""
    found = []
    if tried.commits_stopped:
        found.append(f"would have stopped {tried.commits_stopped} of the last {counted(tried.commits, 'commit')}")
    if tried.hits:
        found.append(f"has {counted(tried.hits, 'hit')} in {counted(tried.files, 'file')}")
    if tried.reads_files and not tried.is_whole_tree:
        found.append("was tried on only part of the files")
    if not found:
        return []
    samples = [*tried.commit_samples, *tried.samples][:_MOST_SAMPLES]
    opening = f"The check {tried.id}, of the decision {record.definition.decision}, {', and '.join(found)}."
    return [opening, *(f"- {hit}" for hit in samples)]
