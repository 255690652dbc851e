"""Text counts as delivered only when the shim has passed it on to the host."""

import json
import os
import subprocess

import psutil
import pytest

from axiom_client.protocol.audit import QueryAudit
from axiom_client.protocol.coordination import PostNote
from axiom_client.protocol.sessions import TraceSession
from tests.support.gates import frozen, restart
from tests.support.sandbox import eventually

DECISION = "Money is integer cents"
NOTE = "Deploy freeze until Monday"
BREACH = "generated.js:1"
GENERATE = """echo "require('superagent')" > generated.js"""
# Each hook reads the fields that belong to its event.
FIELDS = {"prompt": "Go on", "tool_name": "Read", "tool_input": {"file_path": "a.txt"}}


def start_hook(box, event, stdout):
    payload = box.folder / "payload.json"
    payload.write_text(json.dumps({"hook_event_name": event, "session_id": "s1", "cwd": str(box.project), **FIELDS}))
    with payload.open() as stdin:
        command = ["sh", "-c", box.hook_command(event)]
        return psutil.Popen(command, stdin=stdin, stdout=stdout, stderr=subprocess.DEVNULL)


def the_shim_gives_up(box, event):
    with frozen(box):
        box.hook(event, **FIELDS)


def the_shim_is_killed(box, event):
    with frozen(box):
        shim = start_hook(box, event, subprocess.DEVNULL)
        eventually(lambda: shim.net_connections("unix") and shim.status() == psutil.STATUS_SLEEPING)
        shim.kill()
        shim.wait()


def the_host_has_stopped_reading(box, event):
    reader, writer = os.pipe()
    os.close(reader)
    start_hook(box, event, writer).wait()
    os.close(writer)


MISHAPS = [the_shim_gives_up, the_shim_is_killed, the_host_has_stopped_reading]


def lose_the_reply(box, event, mishap):
    mishap(box, event)
    box.titles()  # By the end of a later request, the daemon has taken up the abandoned hook.


def assert_comes_once(box, *texts):
    """Take turns until each text has reached the agent, and then two more."""
    replies = []

    def take_a_turn():
        for event in ("UserPromptSubmit", "Stop"):
            result = box.hook(event, prompt="Go on")
            replies.append(result.context + result.reply.get("reason", ""))
        return all(text in "".join(replies) for text in texts)

    eventually(take_a_turn, 10)
    take_a_turn()
    take_a_turn()
    for text in texts:
        assert len([reply for reply in replies if text in reply]) == 1, replies


def traced_briefings(box):
    return [step for step in box.call(TraceSession("s1")) if step.kind == "briefing"]


@pytest.mark.parametrize(
    ("event", "mishap"),
    [
        ("SessionStart", the_shim_gives_up),
        ("SessionStart", the_shim_is_killed),
        ("PreToolUse", the_host_has_stopped_reading),
    ],
)
def test_a_lost_briefing_comes_later_and_is_traced_only_then(axiom, event, mishap):
    axiom.add(DECISION)
    lose_the_reply(axiom, event, mishap)
    assert axiom.call(QueryAudit(session="s1", kind="briefing")).entries == []
    assert_comes_once(axiom, DECISION)
    assert len(eventually(lambda: traced_briefings(axiom))) == 1


@pytest.mark.parametrize("mishap", MISHAPS)
def test_lost_news_comes_later(axiom, agent, mishap):
    axiom.add(DECISION)
    axiom.call(PostNote(NOTE))
    lose_the_reply(axiom, "UserPromptSubmit", mishap)
    assert_comes_once(axiom, DECISION, NOTE)


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_lost_reason_for_extending_the_turn_comes_later(axiom, ban, agent, mishap):
    agent.run_script(GENERATE)
    lose_the_reply(axiom, "Stop", mishap)
    assert_comes_once(axiom, BREACH)


def test_a_breach_that_a_slow_git_finds_too_late_for_its_hook_comes_later(axiom, slow_git, ban, agent):
    agent.run_script(GENERATE)
    with slow_git.blocked():
        axiom.hook("Stop")
    axiom.titles()
    assert_comes_once(axiom, BREACH)


def test_a_lost_briefing_comes_after_a_restart(axiom):
    axiom.add(DECISION)
    lose_the_reply(axiom, "SessionStart", the_shim_is_killed)
    restart(axiom)
    assert_comes_once(axiom, DECISION)


def test_lost_news_comes_after_a_restart(axiom, agent):
    axiom.add(DECISION)
    axiom.call(PostNote(NOTE))
    lose_the_reply(axiom, "UserPromptSubmit", the_shim_is_killed)
    restart(axiom)
    assert_comes_once(axiom, DECISION, NOTE)


def test_a_delivered_briefing_is_traced_and_not_repeated_after_a_restart(axiom):
    axiom.add(DECISION)
    assert DECISION in axiom.hook("SessionStart").context
    restart(axiom)
    assert axiom.hook("UserPromptSubmit", prompt="Go on").context == ""
    assert len(traced_briefings(axiom)) == 1
