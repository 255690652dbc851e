"""How much of each rule file is enforced, and what is left."""

import posixpath
from collections.abc import Callable, Container

from axiom_client.protocol.adoption import Adoption, RuleInfo, RuleState, SourceReport
from axiom_client.protocol.capture import Proposal
from axiom_client.protocol.decisions import Problem
from axiom_client.protocol.exchange import Progress
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.imports.batch import ImportBatch
from axiom_daemon.projects.record import DecisionRecord, by_age
from axiom_daemon.projects.view import View
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.services import disagreements, proposals
from axiom_daemon.services.adoption import sources


async def of(
    projects: OpenProjects,
    enforcer: Enforcer,
    checkout: OpenCheckout,
    batch: ImportBatch,
    report_progress: Callable[[Progress], None],
) -> Adoption:
    """Report on the rule files that `batch` has read, on the ADRs, and on the decisions that no file states."""
    view = checkout.view
    checked = (await in_pool(enforcer.checks, checkout.location)).decisions
    by_source: dict[str, list[RuleInfo]] = {path: [] for path in sorted(batch.proposals)}
    unreadable = {problem.path: problem for problem in batch.unreadable}
    for record in sorted(view.active.values(), key=by_age):
        if record.decision.enforcement != "informational":
            by_source.setdefault(_source_of(record), []).append(_of_decision(record, view, checked))
        if record.source_change and record.source_state == "unreadable":
            unreadable.setdefault(record.source_file, Problem(record.source_file, None, record.source_change.text))
    waiting = await projects.store.run(proposals.waiting_in, checkout)
    statements = [each for each in waiting if each.draft.stated_in and each.source in batch.proposals]
    described = await in_pool(lambda: [_of_proposal(enforcer, checkout, each) for each in statements])
    for proposal, rule in zip(statements, described, strict=True):
        by_source[proposal.source].append(rule)

    report_progress(Progress("Checking"))
    compared = {rule.id for rules in by_source.values() for rule in rules if rule.state != "skipped"}
    return Adoption(
        sources=[SourceReport(path, by_source[path]) for path in sorted(by_source, key=lambda path: not path)],
        unimported=await in_pool(sources.unimported_adr_folders, view),
        disagreements=await disagreements.find(projects, enforcer, checkout, compared),
        unreadable=list(unreadable.values()),
    )


def _source_of(record: DecisionRecord) -> str:
    link = record.decision.stated_in
    if link is None or link.text:
        return record.source_file
    return f"{posixpath.dirname(record.source_file) or '.'}/"


def _of_decision(record: DecisionRecord, view: View, checked: Container[str]) -> RuleInfo:
    state: RuleState = "left"
    if record.id in checked:
        state = "enforced"
    elif record.id in view.checks_by_decision:
        state = "reader"
    decision = record.decision
    return RuleInfo(
        id=record.id,
        title=decision.title_with_scope(),
        state=state,
        is_proposal=False,
        enforcement=decision.enforcement,
        origin=decision.origin,
        source_change=record.source_change,
    )


def _of_proposal(enforcer: Enforcer, checkout: OpenCheckout, proposal: Proposal) -> RuleInfo:
    state: RuleState = "left"
    if proposal.skipped:
        state = "skipped"
    elif proposal.checks or proposals.bans_of(enforcer, checkout, proposal):
        state = "ready"
    draft = proposal.draft
    return RuleInfo(
        id=proposal.id,
        title=draft.title_with_scope(),
        state=state,
        is_proposal=True,
        enforcement=draft.enforcement or "advisory",
        origin=draft.origin,
    )
