import os
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from axiom_client.errors import AxiomError
from axiom_client.protocol.coordination import ChangeJob, ListJobs
from axiom_client.protocol.envelope import AgentCall
from axiom_client.protocol.tools import Jobs
from tests.support import mcp_client
from tests.support.sandbox import eventually


def post(box, title, **fields):
    return box.call(ChangeJob("post", title=title, **fields)).id


def states(box):
    return {each.title: each.state for each in box.call(ListJobs(all=True))}


def test_32_clients_claim_1000_jobs_each_exactly_once(axiom):
    posted = [post(axiom, f"Job {number}") for number in range(1000)]

    def work(number):
        agent, claimed = AgentCall("test", f"bridge{number}", "", (), os.getpid()), []
        while found := re.match(r"Claimed (\w+)", axiom.call(Jobs("claim"), agent=agent).text):
            claimed.append(found[1])
        return claimed

    with ThreadPoolExecutor(32) as pool:
        shares = list(pool.map(work, range(32)))
    assert sorted(each for share in shares for each in share) == sorted(posted)
    assert {each.id: each.session for each in axiom.call(ListJobs())} == {
        each: f"mcp-bridge{number}" for number, share in enumerate(shares) for each in share
    }


def test_jobs_go_out_by_priority_then_age_once_their_dependencies_are_done(axiom):
    schema = post(axiom, "Schema", priority="low")
    post(axiom, "API", priority="critical", depends_on=(schema,))
    post(axiom, "Docs"), post(axiom, "Tests")
    replies = [axiom.tool(Jobs("claim"), f"s{number}").text.splitlines()[0] for number in range(4)]
    assert [each.rpartition(": ")[2] for each in replies] == ["Docs", "Tests", "Schema", "No job is ready."]
    axiom.tool(Jobs("complete", outcome="Three tables"), "s2")
    assert ": API" in axiom.tool(Jobs("claim"), "s3").text
    assert axiom.json("jobs", "show", schema[:5])["outcome"] == "Three tables"


def test_a_cycle_is_refused_and_changes_nothing(axiom):
    a = post(axiom, "A")
    c = post(axiom, "C", depends_on=(post(axiom, "B", depends_on=(a,)),))
    for needed in (a, c):
        with pytest.raises(AxiomError, match="cycle"):
            axiom.tool(Jobs("post", a, "Renamed", depends_on=needed))
    with pytest.raises(AxiomError, match="no job `nothing`"):
        post(axiom, "D", depends_on=("nothing",))
    assert states(axiom) == {"A": "ready", "B": "blocked", "C": "blocked"}


def test_only_its_holder_or_a_person_can_touch_a_claimed_job(axiom):
    job = post(axiom, "A")
    post(axiom, "B", depends_on=(job,))
    axiom.tool(Jobs("claim", job), "a")
    for action in ("claim", "complete", "release", "cancel", "post"):
        with pytest.raises(AxiomError, match="claimed by claude session a"):
            axiom.tool(Jobs(action, job), "b")
    axiom.tool(Jobs("release", job, outcome="Half done"), "a", agent_id="helper")
    assert "Half done" in axiom.tool(Jobs("claim", job), "b").text
    axiom.ctl("jobs", "cancel", job)
    assert "Stop working on it" in axiom.bash("ls", session="b").context
    assert axiom.json("jobs", "show", job)["outcome"] == "Half done"
    assert states(axiom) == {"A": "cancelled", "B": "blocked"}
    axiom.ctl("jobs", "release", job)
    assert states(axiom)["A"] == "ready"


@pytest.mark.parametrize("is_killed", [True, False])
def test_a_job_outlasts_the_daemon_and_returns_when_its_agent_is_gone(axiom, host, is_killed):
    post(axiom, "A")
    host.hook("PreToolUse", tool_name="mcp__axiom__jobs", tool_use_id="call")
    axiom.call(Jobs("claim"), agent=AgentCall("test", "bridge", "call", ()))
    axiom.ctl("stop")
    assert states(axiom) == {"A": "claimed"}
    host.kill() if is_killed else host.hook("SessionEnd")
    eventually(lambda: states(axiom) == {"A": "ready"})
    assert "Left unfinished by claude session mortal" in axiom.tool(Jobs("claim")).text


def test_settling_a_conflict_posts_one_job_for_the_code_on_the_loser_and_undoing_cancels_it(axiom):
    axiom.write("src/form.js", 'import Joi from "joi"\n')
    axiom.add("Validate with Joi")
    zod = axiom.add("Validate with Zod", alternatives=("Joi",))
    conflict = zod.conflicts[0].id
    assert len({axiom.json("resolve", conflict, "--keep", zod.id)["job"] for _ in "12"}) == 1
    (job,) = axiom.json("jobs")
    assert "src/form.js:1" in job["description"]
    assert "1 job ready to claim" in axiom.briefing()
    axiom.ctl("resolve", conflict, "--undo")
    assert axiom.json("jobs") == []


def test_the_tool_over_mcp_names_what_is_wrong_with_a_call(axiom):
    async def script(client):
        calls = [
            {"action": "finish"},
            {"action": "post"},
            {"action": "post", "title": "A", "priority": "high"},
            {"action": "list"},
        ]
        return [(await client.call_tool("jobs", each)).content[0].text for each in calls]

    wrong, untitled, _, listed = mcp_client.session(script)
    assert "must be post, claim, complete, release, cancel or list" in wrong
    assert untitled == "A job needs a title."
    assert "(high, ready): A" in listed
