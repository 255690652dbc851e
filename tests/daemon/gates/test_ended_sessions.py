"""A session that a person ended can use no tool until that person prompts it."""

import os
import signal

import pytest

from axiom_client.errors import AxiomError
from axiom_client.protocol.envelope import AgentCall
from axiom_client.protocol.tools import (
    AddDecision,
    AddRule,
    CompleteSession,
    GetProjectContext,
    Jobs,
    Locks,
    Notepad,
    QueryDecisions,
    Remember,
    UpdateProjectSoul,
)
from tests.support.gates import Agent, frozen, is_denied_by, restart, tool_name, unable_to_start
from tests.support.sandbox import eventually

REQUESTS = [
    AddDecision("Money is integer cents"),
    AddRule("Never destroy production", commands=("terraform destroy",)),
    Locks("claim", "src/**", "A rewrite"),
    Remember("pattern", "Retry twice"),
    UpdateProjectSoul("conventions.md", "Use tabs."),
    Jobs("post", title="Add the schema"),
    Notepad("Still here"),
    CompleteSession("Done"),
    QueryDecisions("money"),
    GetProjectContext(),
]


@pytest.fixture
def ended(axiom, agent):
    axiom.ctl("sessions", agent.session, "--end")
    return agent


def keep_running(box):
    pass


def kill(box):
    os.kill(box.pid, signal.SIGKILL)
    eventually(lambda: box.pid is None)
    box.titles()


def is_stopped(agent):
    return is_denied_by("session-ended", agent.attempt("ls"))


def is_refused(send):
    try:
        return send().is_error
    except AxiomError:
        return True


@pytest.mark.parametrize("then", [keep_running, restart, kill])
def test_every_tool_is_refused(axiom, ended, then):
    then(axiom)
    # A host may run no hook for a call, and name its session in the call itself.
    unannounced = AgentCall("test", "bridge", "", (), session=ended.session)
    assert is_refused(lambda: axiom.call(REQUESTS[0], agent=unannounced))
    for tool in ("Bash", "Read", "ToolSearch", "mcp__mail__send", *map(tool_name, REQUESTS)):
        assert is_denied_by("session-ended", axiom.before(tool, {"command": "ls", "file_path": "a.txt"})), tool
    assert is_denied_by("session-ended", axiom.bash("ls", agent_id="helper"))
    for request in REQUESTS:
        assert is_refused(lambda request=request: axiom.tool(request)), request

    assert axiom.titles() == []
    assert axiom.json("locks") == []
    assert not (axiom.project / ".axiom/rules.toml").exists()
    assert Agent(axiom, "other").attempt("ls").verdict == "pass"


@pytest.mark.parametrize("then", [keep_running, restart])
def test_only_a_persons_prompt_reopens_it(axiom, ended, then):
    then(axiom)
    for event, fields in [
        ("SessionStart", {"source": "compact"}),
        ("SessionStart", {"source": "startup"}),
        ("Stop", {}),
        ("UserPromptSubmit", {"prompt": "Look into it", "agent_id": "helper"}),
        ("UserPromptSubmit", {"prompt": "Stop hook feedback:\nGo on"}),
        ("SessionEnd", {}),
        ("SessionStart", {"source": "resume"}),
    ]:
        axiom.hook(event, **fields)
        assert is_stopped(ended), (event, fields)

    axiom.hook("UserPromptSubmit", prompt="Go on")
    assert not ended.call(AddDecision("Money is integer cents")).is_error
    then(axiom)
    assert ended.attempt("ls").verdict == "pass"


def test_a_session_that_its_host_closed_can_be_resumed(axiom, agent):
    axiom.hook("SessionEnd")
    restart(axiom)
    axiom.hook("SessionStart", source="resume")
    assert agent.attempt("ls").verdict == "pass"


@pytest.mark.parametrize("outage", [frozen, unable_to_start])
def test_a_prompt_reopens_it_without_the_daemon(axiom, ended, outage):
    with outage(axiom):
        assert is_denied_by("session-ended", axiom.before("mcp__axiom__add_decision", {}))
        axiom.hook("UserPromptSubmit", prompt="Go on")
        assert axiom.bash("ls").verdict == "pass"
    axiom.titles()
    assert ended.attempt("ls").verdict == "pass"
