"""What an agent leaves for a person stops none of its work, and stays in that person's sight."""

import shlex

import pytest

from axiom_client.protocol.decision_requests import Resolve
from axiom_client.protocol.tools import AddDecision, Contradiction, ResolveContradiction, ReviewDecision
from tests.support.gates import BAN, COMMIT, INSTALL, OPPOSITE, Agent, add_ban, is_denied_by
from tests.support.sandbox import CELERY, SQLITE, saved_id
from tests.support.terminal import on_terminal

WHY = "The workers only read"


@pytest.mark.parametrize(("enforcement", "count"), [("required", 1), ("advisory", 1), ("required", 2)])
def test_a_proposed_replacement_holds_up_no_commit_and_its_line_approves_it(axiom, enforcement, count):
    olds = [axiom.add(title, enforcement=enforcement) for title in (BAN, "Retry partner calls twice")[:count]]
    axiom.commit()
    agent = Agent(axiom)
    reply = agent.call(AddDecision(OPPOSITE, supersedes=tuple(old.id for old in olds)))

    assert agent.attempt(COMMIT).verdict == "pass"
    assert not reply.is_error
    assert "is stopped" not in reply.text
    assert is_denied_by(olds[0].id, agent.attempt(INSTALL)) == (enforcement == "required")
    axiom.commit()
    assert "waits for a person's approval" in axiom.ctl("ci").stdout

    (line,) = [line for line in reply.text.splitlines() if "axiomctl resolve" in line]
    assert all(old.title in line for old in olds)
    axiom.run(*shlex.split(line.split("`")[-2]))
    assert axiom.titles() == [OPPOSITE]


def flagged(axiom):
    axiom.add(SQLITE)
    axiom.commit()
    agent = Agent(axiom)
    reply = agent.call(AddDecision(CELERY))
    return agent, reply, axiom.conflicts()[0]


@pytest.mark.parametrize(
    ("keep", "state", "confirmation"), [("both", "cleared", "--dismiss"), ("", "deferred", "--defer")]
)
def test_what_an_agent_set_aside_is_shown_until_a_person_confirms_it(axiom, keep, state, confirmation):
    agent, _, conflict = flagged(axiom)
    assert not agent.call(ResolveContradiction(conflict.id, keep, WHY)).is_error
    assert agent.attempt(COMMIT).verdict == "pass"
    axiom.commit()

    for command in ("review", "status", "conflicts", "ci"):
        shown = axiom.ctl(command).stdout
        assert conflict.id in shown, command
        assert f"{state} by the agent claude" in shown, command
        assert WHY in shown, command
    assert "0 errors and 1 warning" in axiom.ctl("ci").stdout

    axiom.ctl("resolve", conflict.id, confirmation)
    for command in ("review", "status", "conflicts", "ci"):
        assert conflict.id not in axiom.ctl(command).stdout, command


def test_a_person_overturns_a_clearing_in_review_and_the_agent_cannot_repeat_it(axiom):
    agent, reply, conflict = flagged(axiom)
    assert f'resolve_contradiction(id="{conflict.id}", keep="both", note=' in reply.text
    agent.call(ResolveContradiction(conflict.id, "both", WHY))

    assert WHY in on_terminal("axiomctl", "review", typed="o\n\n")
    assert agent.call(ResolveContradiction(conflict.id, "both", WHY)).is_error
    assert [listed.state for listed in axiom.conflicts()] == ["open"]
    agent.call(ResolveContradiction(conflict.id))
    assert agent.call(ResolveContradiction(conflict.id, "both", WHY)).is_error


def test_clearing_takes_a_reason_and_does_not_outlast_a_reviewers_finding(axiom):
    agent, _, conflict = flagged(axiom)
    assert agent.call(ResolveContradiction(conflict.id, "both", " ")).is_error
    agent.call(ResolveContradiction(conflict.id, "both", WHY))
    Agent(axiom, "reader").call(ReviewDecision(conflict.b, (Contradiction(conflict.a, "They do write."),)))

    assert [(listed.state, listed.reason) for listed in axiom.conflicts()] == [("open", "They do write.")]
    refusal = agent.call(ResolveContradiction(conflict.id, "both", WHY))
    assert refusal.is_error
    assert 'keep="both"' not in refusal.text


def test_an_agent_clears_nothing_against_a_required_decision_nor_its_own_bid_to_replace_one(axiom):
    ban = add_ban(axiom)
    advisory = axiom.add(SQLITE)
    axiom.commit()
    agent = Agent(axiom)
    for request in (AddDecision(OPPOSITE), AddDecision("PostgreSQL as the database", supersedes=advisory.id)):
        reply = agent.call(request)
        assert 'keep="both"' not in reply.text
        (conflict,) = [conflict for conflict in axiom.conflicts() if conflict.b == saved_id(reply)]
        assert agent.call(ResolveContradiction(conflict.id, "both", WHY)).is_error

    assert [conflict.state for conflict in axiom.conflicts()] == ["open", "open"]
    assert is_denied_by(ban.id, agent.attempt(INSTALL))


def test_a_persons_own_deferral_is_not_put_in_front_of_them(axiom):
    agent, _, conflict = flagged(axiom)
    axiom.call(Resolve(conflict.id, "defer"))
    assert agent.call(ResolveContradiction(conflict.id, "both", WHY)).is_error
    assert axiom.conflicts() == []
