"""The hooks around a tool call."""

import contextlib
import time
from functools import partial

import anyio.to_thread

from axiom_client.errors import AxiomError
from axiom_daemon.api import continuity, enforcing, leasing
from axiom_daemon.api.core import STORE_SECONDS, Core
from axiom_daemon.api.informing import is_strict, keep_informed
from axiom_daemon.conflicts import authority
from axiom_daemon.coordination.leases import Target
from axiom_daemon.decisions.lines import conflict_line
from axiom_daemon.guard import blocks, reflexes
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.decisions import objection_to
from axiom_daemon.guard.verdict import ParsedCall
from axiom_daemon.hosts import installed
from axiom_daemon.projects.project import project_id
from axiom_daemon.sessions import handoffs
from axiom_daemon.sessions.events import SILENCE, Event, Response
from axiom_daemon.sessions.inbox import Inbox
from axiom_daemon.sessions.judging import case_of, stopping, verdict_on
from axiom_daemon.sessions.session import Session
from axiom_daemon.shell import gitcall
from axiom_daemon.store import audit
from axiom_daemon.store.database import StoreError

_GATE_SECONDS = 0.7


async def before_tool(core: Core, event: Event, session: Session) -> Response:
    audience = session.audience(event.subagent)
    leasing.notice_changes(core, event, session)
    if event.tool.is_exempt:
        if event.tool.axiom_tool != "get_project_context":
            await keep_informed(core, session, event.actor, may_brief=event.carries_context, may_remind=False)
        return SILENCE
    case, objections, targets = await anyio.to_thread.run_sync(_examine, core, event, session)
    await keep_informed(core, session, event.actor, may_brief=event.carries_context)
    session.has_acted |= event.tool.may_change_things
    if _commits(case):
        await core.attempt(_GATE_SECONDS, lambda: objections.extend(_commit_gate(core, event, session)))
    if session.is_halted:
        reason = "The user ended this session from Axiom."
        objections.append(
            Objection("session-ended", "deny", event.tool.name, reason, "Stop here, and wait for their next prompt.")
        )
    if is_strict(core, session) and not audience.is_briefed:
        reason = "This project wants its decisions read before any other tool is used."
        objections.append(
            Objection("context-gate", "deny", event.tool.name, reason, "Call get_project_context, then try again.")
        )
    await leasing.end_committed(
        core, [lease for target in targets for lease in core.leases.against(target, session.id)]
    )
    # Nothing is awaited between looking at the leases and taking them.
    verdict = verdict_on(case, event, [*objections, *leasing.objections(core, event, targets)])
    is_allowed = verdict.stopping and core.allowances.pop(verdict.code, 0) > time.time()
    if verdict.action != "deny" or is_allowed:
        leasing.take(core, event, session, targets)
    notice = _report_problems(case, session, audience)
    if is_allowed:
        project = project_id(session.location.project)
        await core.attempt(
            STORE_SECONDS, partial(audit.record, core.db, project, "guard.let-through", event.actor, verdict.code)
        )
    elif verdict.stopping:
        await core.attempt(STORE_SECONDS, partial(_audit_block, core, blocks.block_of(case, verdict, event.actor)))
        if event.abilities.denial_ends_run:  # The model is not given the reason, and would try the same again.
            audience.send(verdict.message)
        return stopping(verdict, notice)
    session.tolerated.update(f"{each.rule} {each.topic}" for each in verdict.objections)
    for warning in (each for each in verdict.objections if each.action == "warn"):
        if audience.is_new(f"{warning.rule} {warning.topic or warning.target[:200]}"):
            audience.send(f"Axiom warns: {warning}")
    return Response(notice=notice)


def answer_probe(core: Core, event: Event) -> Response:
    """The guard's own verdict, whatever has been switched off."""
    case = case_of(core.guard, event, core.registry.require(event.cwd), frozenset())._replace(off=frozenset())
    return stopping(verdict) if (verdict := verdict_on(case, event, case.objections())).stopping else SILENCE


def _examine(core: Core, event: Event, session: Session) -> tuple[ParsedCall, list[Objection], list[Target]]:
    case = case_of(core.guard, event, session.location, installed.current().files, session.own_decisions.copy())
    objections = [*case.objections(), *enforcing.objections(core, case)]
    objections += reflexes.objections(
        session.history, case.activity, case.context, case.policy, sees_commands=event.abilities.reports_exit_codes
    )
    if _commits(case):
        with contextlib.suppress(AxiomError):  # The turn's end looks again, and reports a failure.
            objections += map(objection_to, enforcing.slipped_in(core, session))
    if event.abilities.context_at:
        enforcing.tell_what_binds(core, case, event, session.audience(event.subagent))
    return case, objections, leasing.targets_of(core, case)


def _commits(case: ParsedCall) -> bool:
    calls = filter(None, map(gitcall.read, case.activity.commands))
    project = case.context.location.project
    return any(
        call.subcommand == "commit" and (call.repository or case.context.location).project == project for call in calls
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
        for conflict in place.conflict_log.open_conflicts(place.view)
        if (way_out := authority.gate_exit(place.project, place.root, conflict, event.actor))
    ]


def _report_problems(case: ParsedCall, session: Session, audience: Inbox) -> str:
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

    def note() -> tuple[ParsedCall, list[Target]]:
        case = case_of(core.guard, event, session.location, frozenset())
        reflexes.record(session.history, case.activity, case.context, case.policy, succeeded=event.succeeded)
        if event.succeeded:
            enforcing.remind_to_record(core, case, session, session.audience(event.subagent))
        return case, leasing.targets_of(core, case)

    case, targets = await anyio.to_thread.run_sync(note)
    leasing.confirm(core, event, session, targets)
    leasing.notice_changes(core, event, session)
    if event.succeeded and _commits(case):
        core.leases.end_edits(session.id)
        session.audience(event.subagent).is_lapsed = True
        await continuity.update(core, session, continuity.from_git(session))
    if event.tool.may_change_things:
        await continuity.update(core, session, lambda handoff: handoffs.note_tool(handoff, case, event))
    await keep_informed(
        core, session, event.actor, may_brief=event.carries_context, may_remind=not event.tool.is_exempt
    )
    return SILENCE
