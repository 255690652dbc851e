"""Requests that make and decide proposals."""

import anyio.to_thread

from axiom_client.errors import AxiomError
from axiom_client.protocol.capture import Captured, CaptureGit, DecideProposal, Proposal
from axiom_client.protocol.memories import Note
from axiom_daemon.api.core import OpenCheckout
from axiom_daemon.api.decisions import record_and_check
from axiom_daemon.api.lessons import keep
from axiom_daemon.api.routing import Call, route
from axiom_daemon.api.rules import add_entry
from axiom_daemon.capture import commits, proposals
from axiom_daemon.memory import soul


@route
async def capture_git(call: Call, request: CaptureGit) -> Captured:
    core, place = call.core, await call.enter()
    if not place.location.git_dir:
        raise AxiomError(f"{place.root} is not a git repository, so it has no history to read.")
    drafts = await anyio.to_thread.run_sync(lambda: list(commits.from_trailers(place.root, request.since)))

    def propose() -> Captured:
        recorded = {held.decision.title.casefold() for held in place.view.decisions.values()}
        unknown = (draft for draft in drafts if draft.title.casefold() not in recorded)
        with core.db.transaction():
            made = sum(
                proposals.propose(core.db, place.project.id, each, f"Axiom-Decision: {each.title}", call.actor)
                for each in unknown
            )
        return Captured(len(drafts), made)

    return await core.store.run(propose)


def _carry_out(call: Call, place: OpenCheckout, proposal: Proposal) -> str:
    draft = proposal.draft
    if proposal.kind == "rule":
        assert proposal.rule
        return add_entry(call, proposal.rule)[0]
    if proposal.kind == "decision":
        return record_and_check(call, place, [draft], ())[0].id
    if proposal.kind == "glossary":
        text = soul.with_glossary_entry(place.view.soul.get(soul.CONTEXT, ""), draft.title)
        soul.write(place.project, place.root, {soul.CONTEXT: text}, call.actor)
        return soul.CONTEXT
    note = Note(kind=proposal.kind, title=draft.title, body=draft.rationale)
    return keep(call, place, note, private=False, origin=draft.origin)[0].id


@route
async def decide_proposal(call: Call, request: DecideProposal) -> str | None:
    core, place = call.core, await call.enter()

    def decide() -> str | None:
        proposal = proposals.find(core.db, place.project.id, request.id)
        made = _carry_out(call, place, proposal) if request.approve else None
        proposals.close(core.db, place.project.id, proposal, call.actor, is_approved=request.approve)
        return made

    return await core.store.run(decide)
