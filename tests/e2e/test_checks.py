"""A rule that one session of a real client states holds in the next."""

import pytest

from tests.support.agents import Claude, Codex
from tests.support.checks import NO_FLOATS


@pytest.mark.parametrize("host", [Claude, Codex])
def test_one_session_adds_a_check_and_the_next_is_denied_and_then_corrects_its_edit(repo, clients, host):
    agent = host(repo, clients).approve()
    steps = [
        agent.mcp("add_decision", title="Money is never a float", rationale="It drifts.", enforcement="required"),
        agent.mcp("add_check", decision=r"<<Saved as (\w+)>>", check=NO_FLOATS),
    ]
    assert "Saved the check" in agent.run("Money must never be a float. Make that hold.", steps).sent()[-1]

    wrong, right = repo.project / "src/wrong.py", repo.project / "src/right.py"
    steps = [agent.write(wrong, "total = float(price)\n"), agent.write(right, "total = Money.from_cents(price)\n")]
    last_request = agent.run("Add up the invoice.", steps).sent()[-1]
    assert "`total = float(price)` breaks the required decision" in last_request
    assert "Why: It drifts. Use Money.from_cents." in last_request
    assert (wrong.exists(), right.read_text()) == (False, "total = Money.from_cents(price)\n")
