"""A verdict follows a conflict as it opens and closes, with no restart."""

import pytest

from axiom_client.protocol.tools import AddDecision, Contradiction, ReviewDecision
from tests.support.gates import COMMIT, frozen, is_denied_by
from tests.support.sandbox import saved_id

INSTALL = "npm i wire-old"


@pytest.fixture
def required(axiom):
    """A required decision that forbids wire-old only because it superseded the choice of it."""
    old = axiom.add("Use `wire-old` for partner calls")
    new = axiom.add("Use `wire-new` for partner calls", enforcement="required", supersedes=(old.id,))
    axiom.commit()
    return new


@pytest.fixture
def disputed(required, agent):
    """The id of the agent's choice of wire-old, which it has reviewed as against the required decision."""
    added = saved_id(agent.call(AddDecision("Use `wire-old` for thumbnails")))
    agent.call(ReviewDecision(added, (Contradiction(required.id, "It was replaced."),)))
    assert_both_are_denied(agent, required)
    return added


def assert_both_are_denied(agent, required):
    assert is_denied_by(required.id, agent.attempt(INSTALL))
    assert is_denied_by("conflict-gate", agent.attempt(COMMIT))


def assert_both_pass(agent):
    assert agent.attempt(INSTALL).verdict == "pass"
    assert agent.attempt(COMMIT).verdict == "pass"


def edit_and_clear(box, agent, required, decision_id):
    (path,) = box.project.glob(f".axiom/decisions/*-{decision_id}.md")
    agent.write(path, path.read_text() + "\nThumbnails are not partner calls.\n")
    assert len(box.conflicts()) == 1
    assert_both_are_denied(agent, required)
    agent.call(ReviewDecision(decision_id, ()))
    assert box.conflicts() == []


def test_a_review_that_clears_the_conflict_lifts_the_inferred_check_at_once(axiom, agent, required, disputed):
    edit_and_clear(axiom, agent, required, disputed)
    assert_both_pass(agent)
    agent.call(ReviewDecision(disputed, (Contradiction(required.id, "It was replaced after all."),)))
    assert_both_are_denied(agent, required)


def test_the_fallback_knows_that_the_conflict_was_cleared(axiom, agent, required, disputed):
    edit_and_clear(axiom, agent, required, disputed)
    with frozen(axiom):
        assert axiom.bash(f"{INSTALL} && {COMMIT}").verdict == "pass"


def test_a_ruling_and_its_undoing_each_count_at_once(axiom, agent, required, disputed):
    (conflict,) = axiom.conflicts()
    axiom.ctl("resolve", conflict.id, "--dismiss")
    assert_both_pass(agent)
    axiom.ctl("resolve", conflict.id, "--undo")
    assert_both_are_denied(agent, required)
