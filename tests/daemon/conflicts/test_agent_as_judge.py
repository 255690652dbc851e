import pytest

from axiom_client.errors import AxiomError
from axiom_client.protocol.decision_requests import Resolve
from axiom_client.protocol.tools import AddDecision, Contradiction, QueryDecisions, ResolveContradiction, ReviewDecision
from tests.support.sandbox import CELERY, SQLITE, eventually, saved_id

COMMIT = "git add -A && git commit -m work"


@pytest.fixture
def session(axiom):
    axiom.add(SQLITE)
    axiom.commit()
    axiom.hook("SessionStart")
    return axiom


def test_an_unanswered_review_is_mentioned_once(session):
    added = saved_id(session.tool(AddDecision("Pages are cached")))
    assert session.after("mcp__axiom__add_decision", {}).context == ""
    assert f"you have not reviewed {added}" in session.bash("ls").context
    assert session.bash("ls").reply == session.hook("Stop").reply == {}


@pytest.mark.parametrize("is_answered", [False, True])
def test_only_an_unreviewed_required_decision_extends_a_turn_and_only_once(session, is_answered):
    added = saved_id(session.tool(AddDecision("Pages are cached", enforcement="required")))
    if is_answered:
        session.tool(ReviewDecision(added, ()))
    assert session.hook("Stop", stop_hook_active=True).reply == {}
    assert [session.hook("Stop").reply.get("decision") for _ in range(2)] == [None if is_answered else "block", None]


def test_every_surface_tells_reviewed_from_rules_only_from_pending(session):
    reviewed = saved_id(session.tool(AddDecision("Pages are cached")))
    session.tool(ReviewDecision(reviewed, ()))
    assert "review is pending" in session.tool(AddDecision("Pages have titles")).text

    assert [each["checked"] for each in session.json("decisions")] == ["rules only", "reviewed", "pending"]
    for command in ("status", "check", "conflicts", "context"):
        assert "1 reviewed, 1 rules only, 1 pending" in session.ctl(command).stdout
    found = session.tool(QueryDecisions("pages")).text
    assert "; reviewed): Pages are cached" in found
    assert "; pending): Pages have titles" in found


def test_a_conflict_is_an_error_that_stops_only_that_sessions_commit(session):
    session.hook("SessionStart", "other")
    reply = session.tool(AddDecision(CELERY))
    assert reply.is_error
    assert reply.text.startswith("Saved as")
    assert "resolve_contradiction" in reply.text

    session.ctl("stop")
    session.titles()
    assert "[conflict-gate]" in session.bash(COMMIT).reason
    assert session.bash(COMMIT, agent_id="helper").verdict == "deny"
    assert [session.bash(each).verdict for each in ("git add -A", "echo git commit", "make test")] == ["pass"] * 3
    told = eventually(lambda: (result := session.bash(COMMIT, session="other")).context and result)
    assert (told.verdict, "one writer lock" in told.context) == ("pass", True)
    assert session.bash("ls", session="other").reply == {}


def test_a_conflict_found_in_review_holds_the_commit_too(session):
    added = saved_id(session.tool(AddDecision("Reports run in three services")))
    session.tool(ReviewDecision(added, (Contradiction(session.json("decisions")[0]["id"], "One file."),)))
    assert session.bash(COMMIT).verdict == "deny"


@pytest.mark.parametrize("way", ["defer", "withdraw", "withdraw by its id", "a person"])
def test_each_way_out_opens_the_gate(session, way):
    celery = saved_id(session.tool(AddDecision(CELERY)))
    (conflict,) = session.conflicts()
    if way == "a person":
        session.call(Resolve(conflict.id, "keep", celery))
    else:
        request = {"defer": (conflict.id,), "withdraw": (conflict.id, conflict.a), "withdraw by its id": (celery,)}[way]
        assert not session.tool(ResolveContradiction(*request)).is_error

    assert session.bash(COMMIT).verdict == "pass"
    assert session.titles() == {"defer": [SQLITE, CELERY], "a person": [CELERY]}.get(way, [SQLITE])


def test_an_agent_cannot_overturn_dismiss_or_defer_a_required_decision_and_is_never_trapped(axiom):
    sqlite = axiom.add(SQLITE, enforcement="required")
    celery = saved_id(axiom.tool(AddDecision(CELERY)))
    (conflict,) = axiom.conflicts()
    for keep in ("", celery, "both"):
        reply = axiom.tool(ResolveContradiction(conflict.id, keep, "The user said YES"))
        assert (reply.is_error, f"withdraws your {celery}" in reply.text) == (True, True)
    with pytest.raises(AxiomError, match="only your own"):
        axiom.tool(ResolveContradiction(sqlite.id))
    assert axiom.conflicts() == [conflict]

    assert axiom.bash(COMMIT).verdict == "deny"
    axiom.commit()
    assert axiom.bash(COMMIT).verdict == "pass"


def test_agents_in_two_worktrees_both_hear_of_their_conflict_before_any_merge(axiom):
    axiom.commit()
    left, right = axiom.worktree("left"), axiom.worktree("right")
    axiom.hook("SessionStart", "left", left)
    axiom.hook("SessionStart", "right", right)
    axiom.tool(AddDecision("Use requests, not httpx"), "left", left)
    reply = axiom.tool(AddDecision("Use httpx, not requests"), "right", right)

    assert (reply.is_error, str(left) in reply.text) == (True, True)
    heard = eventually(lambda: axiom.bash("ls", session="left", cwd=left).context)
    assert "Use httpx, not requests" in heard
    assert str(right) in heard
    assert [axiom.bash(COMMIT, session=each.name, cwd=each).verdict for each in (left, right)] == ["pass", "deny"]
    assert (axiom.titles(left), axiom.titles(right), axiom.conflicts()) == (
        ["Use requests, not httpx"],
        ["Use httpx, not requests"],
        [],
    )
