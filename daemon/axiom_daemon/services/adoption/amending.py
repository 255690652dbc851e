"""An agent's second thoughts on the strength or the paths of a rule that it has just adopted."""

from collections.abc import Container

from msgspec.structs import replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.tools import RuleAnswer, as_tuple
from axiom_daemon.actor import Actor
from axiom_daemon.decisions import recording
from axiom_daemon.projects.view import View
from axiom_daemon.records import decision as decision_file
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects


def is_amendment(view: View, answer: RuleAnswer, waiting_ids: Container[str]) -> bool:
    """Say whether an answer gives only a new strength or new paths, for a decision that waits for no answer."""
    if answer.id not in view.active or answer.id in waiting_ids:
        return False
    return not (answer.check or answer.reader or answer.skip or answer.title)


async def amend(
    projects: OpenProjects, checkout: OpenCheckout, answers: list[RuleAnswer], actor: Actor
) -> tuple[list[str], dict[str, str]]:
    """Change those of the decisions that are the session's own drafts. Returns their ids, and why each other stays."""
    amended = []
    refused = {}
    for answer in answers:
        try:
            await _amend(projects, checkout, answer, actor)
        except AxiomError as error:
            refused[answer.id] = str(error)
        else:
            amended.append(answer.id)
    return amended, refused


async def _amend(projects: OpenProjects, checkout: OpenCheckout, answer: RuleAnswer, actor: Actor) -> None:
    ownership = await projects.ownership(checkout, actor)
    if not await projects.store.run(ownership.is_own_draft, answer.id):
        raise AxiomError("It is committed, or is not this session's, so only a person may change it.")
    record = checkout.view.find(answer.id)
    decision = record.decision
    if answer.enforcement:
        decision = replace(decision, enforcement=answer.enforcement)
    if answer.paths is not None:
        decision = replace(decision, paths=as_tuple(answer.paths))
    decision = decision_file.tidy(decision)
    await projects.store.run(recording.rewrite, checkout.project, checkout.root, record, decision, actor)
