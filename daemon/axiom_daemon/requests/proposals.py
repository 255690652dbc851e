"""A person's requests to approve, reject and edit what is proposed."""

import os
from collections.abc import Container
from typing import NamedTuple

from msgspec.structs import asdict, replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.adoption import AllDecided, DecideAll, Decided, Editable, EditProposal, GetEditable
from axiom_client.protocol.capture import Proposal
from axiom_client.protocol.decisions import Content, Draft
from axiom_daemon.actor import Actor
from axiom_daemon.capture import proposals as stored_proposals
from axiom_daemon.decisions import recording
from axiom_daemon.guard.guard import Guard
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records import ids
from axiom_daemon.records.reading import is_inside
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.rulefiles.links import keeps_the_words_of
from axiom_daemon.runtime.pool import import_in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services import proposals
from axiom_shims.spelling import real_path

_LISTING = "`axiomctl review` lists them."


class _Chosen(NamedTuple):
    captured: list[Proposal]
    proposed: list[DecisionRecord]
    reworded: list[DecisionRecord]
    left: int = 0


@route(Role.PERSON)
async def decide_all(
    caller: Caller, request: DecideAll, projects: OpenProjects, sessions: LiveSessions, guard: Guard, tasks: Tasks
) -> AllDecided:
    store = projects.store
    actor = caller.actor
    async with tasks.importing:  # Of two requests at once, only the first carries a proposal out.
        checkout = await projects.enter_to_write(caller.cwd)
        unapproved = (await projects.personal_decisions_in(checkout)).unapproved if request.approve else {}
        chosen = await store.run(_choose, checkout, request, caller.cwd, unapproved)
        if request.approve:
            result = await proposals.approve(projects, guard, checkout, chosen.captured, actor)
        else:
            result = AllDecided(await store.run(proposals.reject, checkout, chosen.captured, actor))
        decided = list(result.decided)
        for record in chosen.proposed:
            decided.append(
                await store.run(proposals.decide_proposed, checkout, record, actor, is_approved=request.approve)
            )
        for record in chosen.reworded:
            decided.append(
                await _decide_rewording(projects, sessions, checkout, record, actor, takes_it=request.approve)
            )
    return AllDecided(decided, result.conflicts, chosen.left)


async def _decide_rewording(
    projects: OpenProjects,
    sessions: LiveSessions,
    checkout: OpenCheckout,
    record: DecisionRecord,
    actor: Actor,
    *,
    takes_it: bool,
) -> Decided:
    await import_in_pool("axiom_daemon.services.rewordings")
    from axiom_daemon.services import rewordings

    if takes_it:
        return await rewordings.take(projects, sessions, checkout, record, actor)
    return await rewordings.keep(projects, checkout, record, actor)


def _choose(checkout: OpenCheckout, request: DecideAll, cwd: str, unapproved: Container[str]) -> _Chosen:
    """Return what a request names. A replacement, a rewording or what an agent skipped is approved only by its id."""
    view = checkout.view
    captured = proposals.waiting_in(checkout)
    if request.ids:
        proposed = [record for record in view.decisions.values() if view.status(record.id) == "proposed"]
        for decision_id, revision in request.revisions_seen.items():
            recording.require_revision(view.find(decision_id), revision)
        in_force = [
            record for record in view.active.values() if record.id in unapproved or record.id in request.revisions_seen
        ]
        proposed += [record for record in in_force if record not in view.reworded]
        known = {each.id for kind in (captured, proposed, view.reworded) for each in kind}
        named = {ids.complete(prefix, known, "proposal", _LISTING) for prefix in request.ids}
        return _Chosen(
            [proposal for proposal in captured if proposal.id in named],
            [record for record in proposed if record.id in named],
            [record for record in view.reworded if record.id in named],
        )

    def is_chosen(source: str) -> bool:
        return request.all or _is_from(source, request.source, checkout.root, cwd)

    captured = [proposal for proposal in captured if is_chosen(proposal.source)]
    proposed = [record for record in proposals.proposed_on_their_own(view) if is_chosen(record.source_file)]
    if not (captured or proposed or request.all):
        raise AxiomError(f"No proposal from {request.source} is waiting. {_LISTING}")
    taken = [proposal for proposal in captured if not (request.approve and proposal.skipped)]
    left = len(captured) - len(taken) + sum(is_chosen(record.source_file) for record in view.reworded)
    left += len({new_id for _, new_id in view.replacements if is_chosen(view.find(new_id).source_file)})
    return _Chosen(taken, proposed, [], left)


def _is_from(source: str, typed: str, root: str, cwd: str) -> bool:
    """Say whether a source is the one that `review` names so, or is in the file or folder at that path."""
    if source.casefold() == typed.casefold():
        return True
    return bool(source and typed) and is_inside(real_path(os.path.join(cwd, typed)), f"{root}/{source}")


@route(Role.ANYONE)
async def get_editable(caller: Caller, request: GetEditable, projects: OpenProjects) -> Editable:
    checkout = await projects.enter_holder_of(caller.cwd, request.id)
    view = checkout.view
    captured = {proposal.id: proposal for proposal in await projects.store.run(proposals.waiting_in, checkout)}
    listing = "`axiomctl decisions` and `axiomctl review` list them."
    found = ids.complete(request.id, {*captured, *view.decisions}, "decision or proposal", listing)
    if found in captured:
        return Editable(found, _content_of(captured[found].draft))
    return Editable(found, _content_of(view.decisions[found].decision), view.decisions[found].revision)


def _content_of(draft: Draft) -> Content:
    return Content(**{name: getattr(draft, name) for name in Content.__struct_fields__})


@route(Role.PERSON)
async def edit_proposal(caller: Caller, request: EditProposal, projects: OpenProjects) -> None:
    checkout = await projects.enter(caller.cwd)
    project = checkout.project

    def edit() -> None:
        proposal = stored_proposals.find(project.db, project.id, request.id)
        draft = recording.prepare(checkout.view, replace(proposal.draft, **asdict(request.content)))
        checks = proposal.checks if keeps_the_words_of(draft.title, proposal.draft.title) else ()
        edited = replace(proposal, draft=draft, checks=checks, is_edited=True, skipped="")
        with project.db.transaction():
            stored_proposals.update(project.db, project.id, edited)
            project.audit("proposal.edited", caller.actor, proposal.id)

    await projects.store.run(edit)
