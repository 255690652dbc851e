import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from axiom_client.errors import AxiomError
from axiom_client.protocol.decision_requests import AddDecisions, Resolve, ShowDecision
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.envelope import AgentCall
from axiom_client.protocol.tools import AddDecision, Contradiction, QueryDecisions, ReviewDecision
from tests.support.sandbox import saved_id


def test_repeating_a_decision_adds_nothing(axiom):
    first = axiom.tool(AddDecision("Use C# for the decoder", rationale="One\r\nTwo"))
    again = axiom.tool(AddDecision("  Use C#  for the decoder ", rationale="One\nTwo\n"), "s2")
    assert "nothing was added" in again.text
    assert saved_id(again) == saved_id(first)
    assert len(list(axiom.project.glob(".axiom/decisions/*"))) == 1


def test_only_an_identical_decision_is_a_duplicate(axiom):
    titles = ["Use C# for the decoder", "Use C++ for the decoder", "使用数据库", "使用缓存"]
    axiom.call(AddDecisions([Draft(title=title) for title in titles]))
    assert axiom.titles() == titles


def test_eight_writers_never_share_an_id_or_a_file(axiom):
    titles = [f"使用{chr(0x4E00 + number)}" for number in range(80)]
    with ThreadPoolExecutor(8) as pool:
        ids = {each.id for each in pool.map(axiom.add, titles)}
    assert (len(ids), len(list(axiom.project.glob(".axiom/decisions/*"))), sorted(axiom.titles())) == (80, 80, titles)


def test_the_reply_lists_the_whole_log_while_it_fits_and_says_when_it_does_not(axiom):
    earlier = axiom.call(
        AddDecisions([Draft(title=f"Setting {n} of the service has its own fixed value") for n in range(60)])
    )
    reply = axiom.tool(AddDecision("One more")).text
    assert all(f"- {each.id}: {each.title}" in reply for each in earlier)

    axiom.call(AddDecisions([Draft(title=f"Filler {n} about something else entirely") for n in range(400)]))
    needle = axiom.add("Invoices are kept for seven years", created="2001-01-01")
    reply = axiom.tool(AddDecision("Closing an account erases its invoices")).text
    assert len(reply.encode()) <= 6000
    assert needle.id in reply
    assert "of 462" in reply


def test_a_review_opens_a_conflict_that_no_rule_could_find(axiom):
    old = axiom.add("Keep results for 30 days")
    new = saved_id(axiom.tool(AddDecision("The yearly report scans raw results")))
    assert axiom.call(ShowDecision(new)).checked == "pending"

    reply = axiom.tool(ReviewDecision(new, (Contradiction(old.id[:5], "A year is not kept."),)))
    assert "CONFLICT" in reply.text
    assert axiom.call(ShowDecision(new)).checked == "reviewed"
    axiom.tool(ReviewDecision(new, ()))
    assert [(each.a, each.b, each.reason, each.found_by) for each in axiom.conflicts()] == [
        (old.id, new, "A year is not kept.", "claude")
    ]


def test_a_review_with_an_invented_id_records_nothing(axiom):
    old, new = axiom.add("Old"), axiom.add("New")
    with pytest.raises(AxiomError, match="no decision `zzzz`"):
        axiom.tool(ReviewDecision(new.id, (Contradiction(old.id, "Real."), Contradiction("zzzz", "Invented."))))
    assert axiom.conflicts() == []
    assert axiom.call(ShowDecision(new.id)).checked == "rules only"


def test_an_agent_may_supersede_its_own_uncommitted_decision(axiom):
    old = saved_id(axiom.tool(AddDecision("First try")))
    axiom.tool(AddDecision("Second try", supersedes=old))
    assert axiom.statuses() == {"First try": "superseded", "Second try": "active"}


@pytest.mark.parametrize(("session", "is_committed"), [("s1", True), ("s2", False)])
@pytest.mark.parametrize("agrees", [True, False])
def test_superseding_a_standing_decision_waits_for_a_person(axiom, session, is_committed, agrees):
    old = saved_id(axiom.tool(AddDecision("Standing")))
    if is_committed:
        axiom.commit()
    new = saved_id(axiom.tool(AddDecision("Challenger", supersedes=(old,)), session))
    assert axiom.statuses() == {"Standing": "active", "Challenger": "proposed"}

    axiom.call(Resolve(axiom.conflicts()[0].id, "keep", new if agrees else old))
    assert axiom.titles() == ["Challenger" if agrees else "Standing"]
    assert axiom.conflicts() == []


def test_a_query_marks_what_is_no_longer_in_force(axiom):
    old = axiom.add("Invoices go out monthly")
    new = axiom.add("Invoices go out weekly", supersedes=(old.id,))
    reply = axiom.tool(QueryDecisions('invoice" OR (')).text
    assert f"{old.id} (SUPERSEDED, not in force; see {new.id})" in reply
    assert f"{new.id} (advisory; rules only): " in reply
    assert "keyword only" in reply


def test_a_call_with_no_hook_before_it_is_tied_by_the_host_process(axiom):
    axiom.hook("SessionStart", "before-clear")
    axiom.hook("SessionStart", "after-clear")
    axiom.call(AddDecision("Tied"), agent=AgentCall("claude-code", "b", "unannounced", (1, os.getpid())))
    axiom.call(AddDecision("Stranger"), agent=AgentCall("other-host", "b", "", (1,)))
    assert [(each["agent"], each["session"]) for each in axiom.json("decisions")] == [
        ("claude", "after-clear"),
        ("other-host", "mcp-b"),
    ]


def test_an_agent_with_no_hooks_records_in_the_project_that_it_calls_from(axiom):
    (other := axiom.home / "other").mkdir()
    axiom.ctl("init", cwd=other)
    for title, cwd in (("Here", None), ("There", other)):
        axiom.call(AddDecision(title), cwd, agent=AgentCall("test", "bridge", "", ()))
    assert (axiom.titles(), axiom.titles(other)) == (["Here"], ["There"])


def test_a_question_about_a_role_finds_what_fills_it(axiom):
    for title in ("Keep the readings in PostgreSQL", "Use React", "Dates are in UTC"):
        axiom.add(title)
    assert [each["title"] for each in axiom.json("search", "which database do we use?")] == [
        "Keep the readings in PostgreSQL"
    ]
    assert "Use React" in axiom.tool(QueryDecisions("frontend")).text
