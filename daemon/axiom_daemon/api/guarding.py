"""The hooks around a tool call."""

import contextlib
import time
from functools import partial

import anyio.to_thread

from axiom_client.errors import AxiomError
from axiom_daemon.api import continuity, enforcing
from axiom_daemon.api.core import Core
from axiom_daemon.api.informing import STORE_SECONDS, is_strict, keep_informed
from axiom_daemon.conflicts import authority
from axiom_daemon.decisions.lines import conflict_line
from axiom_daemon.guard import blocks, reflexes
from axiom_daemon.guard.decisions import objection_to
from axiom_daemon.guard.situation import Objection
from axiom_daemon.guard.verdict import Case
from axiom_daemon.projects.project import project_id
from axiom_daemon.sessions import handoffs
from axiom_daemon.sessions.audience import Audience
from axiom_daemon.sessions.events import Event, Response
from axiom_daemon.sessions.judging import case_of, stopping
from axiom_daemon.sessions.roster import Session
from axiom_daemon.shell import gitcall
from axiom_daemon.store import audit
from axiom_daemon.store.database import StoreError

_GATE_SECONDS = 0.7


async def before_tool(core: Core, event: Event, session: Session) -> Response:
    audience = session.audience(event.subagent)
    if event.tool.is_exempt:
        if event.tool.axiom_tool != "get_project_context":
            await keep_informed(core, event, session)
        return Response(audience.take())
    case, objections = await anyio.to_thread.run_sync(_examine, core, event, session)
    await keep_informed(core, event, session)
    session.has_acted |= event.tool.may_change_things
    if _commits(case):
        await core.attempt(_GATE_SECONDS, lambda: objections.extend(_commit_gate(core, event, session)))
    if is_strict(core, session) and not audience.is_briefed:
        reason = "This project wants its decisions read before any other tool is used."
        objections.append(
            Objection("context-gate", "deny", event.tool.name, reason, "Call get_project_context, then try again.")
        )
    verdict, notice = case.verdict(objections), _report_problems(case, session, audience)
    if verdict.stopping and core.allowances.pop(verdict.code, 0) > time.time():
        project = project_id(session.location.project)
        await core.attempt(
            STORE_SECONDS, partial(audit.record, core.db, project, "guard.let-through", event.actor, verdict.code)
        )
    elif verdict.stopping:
        await core.attempt(STORE_SECONDS, partial(_audit_block, core, blocks.block_of(case, verdict, event.actor)))
        return stopping(verdict, notice)
    session.tolerated.update(f"{each.rule} {each.topic}" for each in verdict.objections)
    for warning in (each for each in verdict.objections if each.action == "warn"):
        if audience.is_new(f"{warning.rule} {warning.topic or warning.target[:200]}"):
            audience.send(f"Axiom warns: {warning}")
    return Response(audience.take(), notice)


def _examine(core: Core, event: Event, session: Session) -> tuple[Case, list[Objection]]:
    case = case_of(core.guard, event, session.location, session.own_decisions.copy())
    objections = [*case.objections(), *enforcing.objections(core, case)]
    objections += reflexes.objections(session.history, case.activity, case.situation, case.policy)
    if _commits(case):
        with contextlib.suppress(AxiomError):  # The turn's end looks again, and reports a failure.
            objections += map(objection_to, enforcing.slipped_in(core, session))
    enforcing.tell_what_binds(core, case, event, session.audience(event.subagent))
    return case, objections


def _commits(case: Case) -> bool:
    calls = filter(None, map(gitcall.read, case.activity.commands))
    project = case.situation.location.project
    return any(
        call.subcommand == "commit" and (call.repository or case.situation.location).project == project
        for call in calls
    )


def _commit_gate(core: Core, event: Event, session: Session) -> list[Objection]:
    place = core.open(session.location)
    return [
        Objection(
            "conflict-gate",
            "deny",
            "git commit",
            f"Your decision is in an open conflict. {conflict_line(conflict)[2:]}",
            way_out,
        )
        for conflict in place.ledger.open_conflicts(place.view)
        if (way_out := authority.gate_exit(place.project, place.root, conflict, event.actor))
    ]


def _report_problems(case: Case, session: Session, audience: Audience) -> str:
    """Tell the agent and the person of a broken rules file, once each."""
    for problem in case.problems:
        audience.send(f"Axiom could not read {problem}" * audience.is_new(str(problem)))
    return " ".join(
        f"Axiom could not read {each}" for each in case.problems if session.audience("").is_new(f"person {each}")
    )


def _audit_block(core: Core, block: blocks.Block) -> None:
    try:
        block.audit(core.db)
    except StoreError:
        blocks.keep(block)


async def after_tool(core: Core, event: Event, session: Session) -> Response:
    session.has_acted = True

    def note() -> Case:
        case = case_of(core.guard, event, session.location)
        reflexes.record(session.history, case.activity, case.situation, case.policy, succeeded=event.succeeded)
        if event.succeeded:
            enforcing.remind_to_record(core, case, session, session.audience(event.subagent))
        return case

    case = await anyio.to_thread.run_sync(note)
    if event.succeeded and _commits(case):
        session.audience(event.subagent).is_lapsed = True
        await continuity.update(core, session, continuity.from_git(session))
    if event.tool.may_change_things:
        await continuity.update(core, session, lambda handoff: handoffs.note_tool(handoff, case, event))
    if not event.tool.is_exempt:
        await keep_informed(core, event, session)
    return Response(session.audience(event.subagent).take())
