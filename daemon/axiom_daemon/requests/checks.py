"""Requests to list, prove, add and remove checks, and to waive a decision."""

import math

import msgspec

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.checks import (
    Backtest,
    BacktestChecks,
    CheckInfo,
    CheckList,
    KeepCheck,
    ListChecks,
    Proof,
    Proofs,
    ProveChecks,
    RemoveCheck,
    SaveCheck,
    SavedCheck,
)
from axiom_client.protocol.decisions import Problem
from axiom_client.protocol.tools import AddCheck, ToolReply
from axiom_client.protocol.upkeep import CheckDocument, GetCheckGuide, ReadCheck
from axiom_client.text import counted
from axiom_daemon.browsing.checks import KEPT, describe_waiver, waivers_of, with_text
from axiom_daemon.checks import backtest, check_file
from axiom_daemon.decisions.lines import full_line, lines_that_fit
from axiom_daemon.enforcement import proofs
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.projects.record import CheckRecord, DecisionRecord
from axiom_daemon.records import layout, pack, waiver
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.services import check_authoring, check_listing
from axiom_daemon.store import audit

_MOST_OFFERED = 10
_OFFER_BYTES = 4000
_DECISION_BYTES = 500
_ADOPTING = "adopt_rules also goes through the rule files and ADRs, in batches."
_IF_NOISY = (
    "Old code is not blocked. If any of these keeps the decision, narrow the check and send it again with `id: {id}`."
)


@route(Role.ANYONE)
async def add_check(caller: Caller, request: AddCheck, projects: OpenProjects, enforcer: Enforcer) -> ToolReply:
    """Prove and save a check; or, without one, give the guide or the decisions that lack a check."""
    if not request.check:
        checkout = await projects.enter_holder_of(caller.cwd, request.decision)
        if request.decision:
            return ToolReply(_guide_for(checkout, checkout.view.find(request.decision)))
        return ToolReply(await in_pool(_decisions_without_a_check, enforcer, checkout))
    text = request.check if isinstance(request.check, str) else msgspec.json.encode(request.check).decode()
    saved = await check_authoring.save(projects, caller.cwd, SaveCheck(text, request.decision), caller.actor)
    lines = saved.lines()
    if saved.backtest and (saved.backtest.hits or saved.backtest.commits_stopped):
        lines.append(_IF_NOISY.format(id=saved.id))
    return ToolReply("\n".join(lines), is_error=saved.outcome == "refused")


def _guide_for(checkout: OpenCheckout, record: DecisionRecord) -> str:
    lines = [full_line(record.decision, _DECISION_BYTES * 2)]
    if files := checkout.view.checks_by_decision.get(record.id):
        lines.append(f"It has {', '.join(checkout.shown(file.name) for file in files[:_MOST_OFFERED])}.")
    return "\n".join([*lines, "", check_authoring.guide()])


def _decisions_without_a_check(enforcer: Enforcer, checkout: OpenCheckout) -> str:
    waiting = check_listing.without_a_check(enforcer, checkout)
    if not waiting:
        return f"Every required or advisory decision has a check, or is left to a reader. {_ADOPTING}"
    offered = (full_line(record.decision, _DECISION_BYTES) for record in waiting[:_MOST_OFFERED])
    lines = lines_that_fit(offered, _OFFER_BYTES)
    heading = f"Without a check: {counted(len(waiting), 'decision')}. The next {len(lines)}:"
    advice = 'add_check(decision="ID") gives the guide. If no program can check one, send check="reader: WHY".'
    return "\n".join([heading, *lines, advice, _ADOPTING])


@route(Role.ANYONE)
async def save_check(caller: Caller, request: SaveCheck, projects: OpenProjects) -> SavedCheck:
    return await check_authoring.save(projects, caller.cwd, request, caller.actor)


@route(Role.ANYONE)
async def remove_check(caller: Caller, request: RemoveCheck, projects: OpenProjects) -> CheckInfo:
    checkout = await projects.enter_holder_of(caller.cwd, request.id)
    record = checkout.view.find_check(request.id)
    described = check_listing.describe(record, checkout)
    await check_authoring.remove(projects, checkout, record, caller.actor)
    return described


@route(Role.ANYONE)
async def list_checks(caller: Caller, request: ListChecks, projects: OpenProjects) -> CheckList:
    checkout = await projects.enter_holder_of(caller.cwd, request.decision)
    view = checkout.view
    records = [record for _, record in sorted(view.checks.items())]
    waivers = [record for _, record in sorted(view.waivers.items())]
    if request.decision:
        decision_id = view.find(request.decision).id
        records = view.checks_by_decision.get(decision_id, [])
        waivers = [record for record in waivers if record.waiver.decision == decision_id]
    checks = await check_listing.describe_all(projects, checkout, records, finds_gone_paths=True)
    if not request.decision:
        personal = await projects.open(projects.personal_location)
        checks += await check_listing.describe_all(projects, personal, list(personal.view.checks.values()))
    return CheckList(checks, [describe_waiver(record, view) for record in waivers], _problems(checkout))


@route(Role.ANYONE)
async def read_check(caller: Caller, request: ReadCheck, projects: OpenProjects) -> CheckDocument:
    checkout = await projects.enter_holder_of(caller.cwd, request.id)
    view = checkout.view
    record = view.find_check(request.id)
    (info,) = await check_listing.describe_all(projects, checkout, [record], finds_gone_paths=True)
    text = await projects.store.run(check_listing.text_in_force, checkout, record)
    return CheckDocument(with_text(record, info, text), waivers_of(info.decision, view))


@route(Role.ANYONE)
async def get_check_guide(caller: Caller, request: GetCheckGuide) -> str:
    return check_authoring.guide()


@route(Role.PERSON)
async def keep_check(caller: Caller, request: KeepCheck, projects: OpenProjects) -> None:
    checkout = await projects.enter_holder_of(caller.cwd, request.id)
    record = checkout.view.find_check(request.id)
    details = {"decision": record.definition.decision, "checks": [record.key]}
    await projects.store.run(
        audit.record, projects.store.db, caller.project_id, KEPT, caller.actor, record.id, **details
    )


def _problems(checkout: OpenCheckout) -> list[Problem]:
    """Return what is wrong with the files of checks and waivers, or with all of the records."""
    places = tuple(map(checkout.shown, (check_file.FOLDER, waiver.FOLDER, pack.FOLDER, layout.CONFIG)))
    return [problem for problem in checkout.problems if problem.path.startswith(places)]


def _chosen(
    checkout: OpenCheckout, personal: OpenCheckout, ids: tuple[str, ...]
) -> list[tuple[OpenCheckout, CheckRecord]]:
    """Return the checks that are named, or else all that are in force, each with what holds it."""
    chosen = []
    if not ids:
        for holder in (checkout, personal):
            chosen += [(holder, record) for record in proofs.in_force(holder.project.snapshot, holder.root)]
    for prefix in ids:
        is_personal = personal.view.has_id_starting(prefix) and not checkout.view.has_id_starting(prefix)
        holder = personal if is_personal else checkout
        record = holder.view.find_check(prefix)
        chosen.append((holder, record))
        if record.is_for_a_reader:
            raise UsageError(f"{record.id} leaves its decision to a reader, so there is nothing to run.")
        if record.definition.decision not in holder.view.decisions:
            raise AxiomError(f"The decision of {record.id} is not here. Mend its `decision`, or delete its file.")
    return chosen


@route(Role.ANYONE)
async def prove_checks(caller: Caller, request: ProveChecks, projects: OpenProjects) -> Proofs:
    checkout = await projects.enter(caller.cwd)
    personal = await projects.open(projects.personal_location)
    chosen = _chosen(checkout, personal, request.ids)

    def prove() -> list[Proof]:
        return [proofs.prove(record, holder.project.snapshot, holder.root) for holder, record in chosen]

    return Proofs(await in_pool(prove), _problems(checkout) + _problems(personal))


@route(Role.ANYONE)
async def backtest_checks(caller: Caller, request: BacktestChecks, projects: OpenProjects) -> list[Backtest]:
    checkout = await projects.enter(caller.cwd)
    chosen = _chosen(checkout, await projects.open(projects.personal_location), request.ids)

    def run() -> list[Backtest]:
        checks = [proofs.as_check(record, holder.project.snapshot, holder.root) for holder, record in chosen]
        return backtest.run(checks, checkout.location, math.inf, request.commits)

    return await in_pool(run)
