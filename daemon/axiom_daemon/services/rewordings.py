"""A person's answer when the rule that a decision is linked to has been reworded."""

from msgspec.structs import replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.adoption import Decided
from axiom_client.protocol.capture import Proposal
from axiom_client.protocol.decisions import Decision, SourceLink
from axiom_daemon.actor import Actor
from axiom_daemon.checks import check_file
from axiom_daemon.decisions import recording
from axiom_daemon.imports import sources as import_sources
from axiom_daemon.projects import sources
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import layout
from axiom_daemon.rulefiles import places
from axiom_daemon.rulefiles.links import wording_of
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.services import check_authoring, new_rules
from axiom_daemon.services.adoption.sources import refresh_proposals
from axiom_daemon.services.importing import ImportRun


async def keep(projects: OpenProjects, checkout: OpenCheckout, record: DecisionRecord, actor: Actor) -> Decided:
    """Leave a decision as it is, and link it to the new wording. Raises AxiomError."""
    link = await in_pool(_new_link, checkout, record)
    await _rewrite(projects, checkout, record, replace(record.decision, stated_in=link), actor)
    return Decided(id=record.id, title=record.decision.title_with_scope(), outcome="kept", record=record.id)


async def take(
    projects: OpenProjects, sessions: LiveSessions, checkout: OpenCheckout, record: DecisionRecord, actor: Actor
) -> Decided:
    """Give a decision its source's new words, and the checks that they yield in place of those that the old did."""
    link = await in_pool(_new_link, checkout, record)
    if link.text:
        await _take_sentence(projects, checkout, record, link, actor)
    else:
        await _take_document(projects, sessions, checkout, record, link, actor)
    view = checkout.view
    checks = view.checks_by_decision.get(record.id, [])
    written = [layout.shown(check.name) for check in checks if not check_file.is_derived(check.id)]
    return Decided(
        id=record.id,
        title=view.find(record.id).decision.title_with_scope(),
        outcome="reworded",
        record=record.id,
        checks=sum(not check.is_for_a_reader for check in checks),
        notes=tuple(f"{name} was written for the old words. See that it still fits." for name in written),
    )


async def _take_sentence(
    projects: OpenProjects, checkout: OpenCheckout, record: DecisionRecord, link: SourceLink, actor: Actor
) -> None:
    if _shares_its_source(checkout, record):
        raise AxiomError(
            f"{record.id} is one of several decisions that one sentence states, so it cannot take all of its words. "
            f"Mend it with `axiomctl edit {record.id}`, then run `axiomctl reject {record.id}` to keep it so."
        )
    batch = await refresh_proposals(projects, checkout, actor)
    statements = [proposal for proposal, _ in batch.proposals.get(link.file, ())]
    proposal = next((each for each in statements if _states(each, link)), None)
    checks = checkout.view.checks_by_decision.get(record.id, ())
    reworded = replace(record.decision, title=f"{link.under} {link.text}".strip(), stated_in=link)
    if proposal:
        reworded = _as_proposed(reworded, proposal, record.decision.stated_in, has_checks=bool(checks))
    reworded = decision_file.tidy(reworded)
    texts = proposal.checks if proposal else ()
    rule = await in_pool(new_rules.with_checks, checkout, replace(record, decision=reworded), texts, are_derived=True)

    await _rewrite(projects, checkout, record, reworded, actor)
    for check in checks:
        if check_file.is_derived(check.id):
            await check_authoring.remove(projects, checkout, check, actor)
    await new_rules.save(projects, checkout, [rule], actor)


def _as_proposed(decision: Decision, proposal: Proposal, old_link: SourceLink | None, *, has_checks: bool) -> Decision:
    """Return a decision in a proposal's words. Its reason and the strength of its checks may be a person's, and stay."""
    draft = proposal.draft
    decision = replace(
        decision, title=draft.title, rationale=decision.rationale or draft.rationale, origin=draft.origin
    )
    if old_link and places.are_for_different_folders(old_link.file, proposal.source):
        decision = replace(decision, paths=draft.paths)
    if proposal.checks and not has_checks:
        decision = replace(decision, enforcement="required")
    return decision


async def _take_document(
    projects: OpenProjects,
    sessions: LiveSessions,
    checkout: OpenCheckout,
    record: DecisionRecord,
    link: SourceLink,
    actor: Actor,
) -> None:
    """Import an ADR again, with its folder so that its links can be followed. A rule drawn from it keeps its words."""
    if record.decision.imported:
        folder = f"{checkout.root}/{link.file}".rpartition("/")[0]
        batch = await in_pool(import_sources.read, checkout.root, [folder], lambda progress: None)
        batch.decisions = {key: read for key, read in batch.decisions.items() if read[0].stated_in == link}
        batch.proposals = {}
        await ImportRun(projects, sessions, checkout, actor, lambda progress: None, is_dry_run=False).record(batch)
    record = checkout.view.find(record.id)
    if record.decision.stated_in != link:
        await _rewrite(projects, checkout, record, replace(record.decision, stated_in=link), actor)


def _shares_its_source(checkout: OpenCheckout, record: DecisionRecord) -> bool:
    others = (other for other in checkout.view.active.values() if other.id != record.id)
    return any(other.decision.stated_in == record.decision.stated_in for other in others)


def _states(proposal: Proposal, link: SourceLink) -> bool:
    its_link = proposal.draft.stated_in
    return its_link is not None and wording_of(its_link.text, its_link.under) == wording_of(link.text, link.under)


def _new_link(checkout: OpenCheckout, record: DecisionRecord) -> SourceLink:
    change = record.source_change
    assert change is not None
    if link := sources.fresh_link(checkout.location, SourceLink(change.file, change.text, change.under)):
        return link
    raise AxiomError(f"{change.file} has just changed again. Look at it, and try again.")


async def _rewrite(
    projects: OpenProjects, checkout: OpenCheckout, record: DecisionRecord, decision: Decision, actor: Actor
) -> None:
    await projects.store.run(recording.rewrite, checkout.project, checkout.root, record, decision, actor)
    await projects.open(checkout.location)
