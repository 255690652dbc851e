"""An agent takes back a decision that was to replace another."""

import contextlib
import random

import pytest

from axiom_client.errors import AxiomError
from axiom_client.protocol.decision_requests import ListDecisions
from axiom_client.protocol.tools import AddDecision, Contradiction, ResolveContradiction, ReviewDecision
from tests.support.gates import BAN, OPPOSITE, Agent, add_ban, is_in_force
from tests.support.sandbox import saved_id


def test_withdrawing_a_replacement_puts_back_what_it_replaced(axiom):
    old = saved_id(axiom.tool(AddDecision(BAN, enforcement="required")))
    new = saved_id(axiom.tool(AddDecision(OPPOSITE, supersedes=old)))
    assert f"In force again: {old}" in axiom.tool(ResolveContradiction(new)).text
    assert axiom.statuses() == {BAN: "active", OPPOSITE: "rejected"}


def test_a_proposal_to_replace_a_required_decision_lifts_nothing_and_alarms_nobody_when_withdrawn(axiom):
    ban = add_ban(axiom)
    agent = Agent(axiom)
    axiom.hook("SessionStart")
    proposal = saved_id(axiom.tool(AddDecision(OPPOSITE, supersedes=ban.id)))
    heard = [axiom.after("Bash", {"command": "ls"}), axiom.hook("UserPromptSubmit", prompt="Go on")]
    assert not [result for result in heard if "no longer in force" in (result.notice + result.context).lower()]
    agent.call(ResolveContradiction(proposal))
    assert is_in_force(axiom, ban)


def test_retiring_a_proposed_replacement_leaves_the_decision_in_force(axiom):
    ban = add_ban(axiom)
    proposal = saved_id(axiom.tool(AddDecision(OPPOSITE, supersedes=ban.id)))
    axiom.ctl("retire", proposal, expect=None)
    assert is_in_force(axiom, ban)


def test_replacing_its_own_proposal_lets_no_agent_end_what_that_proposed_to_replace(axiom):
    ban = add_ban(axiom)
    proposal = saved_id(axiom.tool(AddDecision(OPPOSITE, supersedes=ban.id)))
    axiom.tool(AddDecision("Log partners' replies in JSON", supersedes=proposal))
    assert is_in_force(axiom, ban)


def any_call(axiom, pick, number):
    """One of the calls with which an agent changes the log, on any of the decisions and conflicts that there are."""
    ids = [decision.id for decision in axiom.call(ListDecisions(all=True)).decisions]
    conflicts = axiom.conflicts(everything=True)
    title = pick.choice([OPPOSITE, BAN, "Call partners with got, not undici", "Log in JSON"])
    calls = [
        AddDecision(title, f"Reason {number}", supersedes=tuple(pick.sample(ids, pick.randint(0, min(2, len(ids)))))),
        AddDecision(title, f"Reason {number}", supersedes=pick.choice(ids), enforcement="required"),
        ResolveContradiction(pick.choice(ids)),
        ReviewDecision(pick.choice(ids), (Contradiction(pick.choice(ids), "They disagree."),)),
    ]
    for conflict in pick.sample(conflicts, min(3, len(conflicts))):
        calls.append(ResolveContradiction(conflict.id, pick.choice([conflict.a, conflict.b, "both", ""]), "Why"))
    return pick.choice(calls)


@pytest.mark.parametrize("seed", range(3))
def test_no_run_of_an_agents_calls_ends_a_persons_required_decision(axiom, seed):
    ban = add_ban(axiom)
    pick = random.Random(seed)
    made = []
    for number in range(25):
        made.append(any_call(axiom, pick, number))
        with contextlib.suppress(AxiomError):
            axiom.tool(made[-1])
        assert is_in_force(axiom, ban), made
