"""Making the state files that name a checkout's folder follow it when it moves. Each such file has a line here."""

from msgspec.structs import replace

from axiom_daemon.enforcement import policies, saved
from axiom_daemon.enforcement.open_breaches import WorkFile
from axiom_daemon.enforcement.policy import RULES_FILE
from axiom_daemon.guard.disabled_rules import DisabledRules
from axiom_daemon.projects import sparse
from axiom_daemon.projects.agent_edits import AgentEdits, AgentEditsFile, Refusal
from axiom_daemon.projects.registry import Move
from axiom_daemon.records.ids import derived_id, file_digest
from axiom_daemon.records.reading import Unreadable


def follow(disabled_rules: DisabledRules, move: Move) -> None:
    """Give the new folder what the old one had. Raises AxiomError or OSError."""
    AgentEditsFile(move.project_id).update(lambda edits: _with_moved_refusals(edits, move))
    WorkFile().move(move.old, move.new)
    policies.move_last_good(move.old, move.new)
    saved.forget(move.old)
    if rules := disabled_rules.in_project(move.old):
        disabled_rules.set_for_project(move.new, rules)
        disabled_rules.set_for_project(move.old, frozenset())


def _with_moved_refusals(edits: AgentEdits, move: Move) -> AgentEdits:
    refusals = {}
    for refusal in edits.refusals.values():
        moved = _moved_refusal(refusal, move.new) if refusal.root == move.old else refusal
        refusals[moved.code] = moved
    return replace(edits, refusals=refusals)


def _moved_refusal(refusal: Refusal, root: str) -> Refusal:
    """Keep a refusal in force while the file holds the agent's text, though a move between disks changes its stamp."""
    moved = replace(refusal, root=root)
    try:
        text = sparse.text_or_nothing(root, refusal.name)
    except Unreadable:
        return moved
    digest = derived_id(text) if refusal.name == RULES_FILE else file_digest(refusal.name, text)
    if digest != refusal.digest:
        return moved
    return replace(moved, stamp=sparse.stamp(root, refusal.name))
