import json
import os

import pytest

from axiom_client.protocol.coordination import PostNote
from axiom_client.protocol.envelope import AgentCall
from axiom_client.protocol.hosts import EVENTS
from axiom_client.protocol.sessions import ListSessions
from axiom_client.protocol.tools import AddDecision, GetProjectContext, QueryDecisions, signature
from axiom_daemon.hosts import transcripts, translation
from axiom_daemon.hosts.delivery import unpack
from axiom_shims.relay import frame
from tests.support.sandbox import DATA, SQLITE, eventually

FORCE, RELEASE = "git push --force origin main", "git push origin main"


def read(host, moment, payload):
    return translation.read(unpack(frame(host, moment, json.dumps(payload).encode())[5:]))


@pytest.mark.parametrize(
    ("sample", "touched"),
    [
        ("codex/PreToolUse-apply_patch", ["write notes.txt", "write new.py"]),
        ("gemini/BeforeTool-replace", ["write notes.txt"]),
        ("gemini/BeforeTool-write_file", ["write new.py"]),
        ("gemini/BeforeTool-read_file", ["read notes.txt"]),
        ("copilot/preToolUse-edit", ["write notes.txt"]),
        ("copilot/preToolUse-create", ["write new.py"]),
        ("copilot/preToolUse-view", ["read notes.txt"]),
        ("cline/PreToolUse-editor", ["write notes.txt"]),
        ("cline/PreToolUse-read_files", ["read notes.txt"]),
        *((each, []) for each in ("codex/PreToolUse-Bash", "gemini/BeforeTool-run_shell_command")),
        *((each, []) for each in ("copilot/preToolUse-bash", "cline/PreToolUse-run_commands")),
    ],
)
def test_a_recorded_call_is_understood(sample, touched):
    host = sample.partition("/")[0]
    event = read(host, "pre-tool", json.loads((DATA / f"payloads/{sample}.json").read_text()))
    assert (event.host, event.cwd) == (host, "/home/user/project")
    assert [f"{each.mode} {os.path.basename(each.path)}" for each in event.tool.files] == touched
    assert bool(event.tool.script) == (not touched)


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "copilot"])
def test_a_transcript_gives_what_the_person_and_the_agent_said(host):
    turns = list(transcripts.turns(str(DATA / f"payloads/{host}/transcript.jsonl")))
    assert (turns[0].is_user, turns[-1].is_user) == (True, False)


def shell_call(host, root, command):
    """In each host's documented format."""
    root, arguments = str(root), {"command": command}
    common = {"hook_event_name": "PreToolUse", "session_id": "s", "tool_input": arguments}
    return {
        "codex": common | {"cwd": root, "tool_name": "Bash"},
        "gemini": common | {"hook_event_name": "BeforeTool", "cwd": root, "tool_name": "run_shell_command"},
        "copilot": {"sessionId": "s", "cwd": root, "toolName": "bash", "toolArgs": json.dumps(arguments)},
        "opencode": {"session_id": "s", "cwd": root, "tool_name": "bash", "tool_input": arguments},
        "cline": {
            "taskId": "s",
            "workspaceRoots": [root],
            "tool_call": {"name": "run_commands", "input": {"commands": ["ls", command]}},
        },
        "cursor": {
            "hook_event_name": "preToolUse",
            "conversation_id": "s",
            "cursor_version": "2",
            "workspace_roots": [root],
        }
        | {"tool_name": "Shell", "tool_input": arguments, "tool_use_id": command},
        "windsurf": {
            "agent_action_name": "pre_run_command",
            "trajectory_id": "s",
            "tool_info": {"command_line": command, "cwd": root},
        },
        "devin": common | {"tool_name": "exec"},
        "vscode": common | {"cwd": root, "tool_name": "run_in_terminal", "timestamp": "2026-12-31T10:00:00Z"},
    }[host]


DENIED = {
    "codex": lambda result: result.verdict == "deny" and result.code == 2,
    "gemini": lambda result: result.reply.get("decision") == "block",
    "copilot": lambda result: result.reply.get("permissionDecision") == "deny",
    "opencode": lambda result: "deny" in result.reply,
    "cline": lambda result: result.reply.get("cancel") is True and result.code == 0,
    "cursor": lambda result: result.reply.get("permission") == "deny",
    "windsurf": lambda result: result.code == 2 and "Axiom stopped" in result.stderr,
    "devin": lambda result: result.reply.get("decision") == "block",
    "vscode": lambda result: result.verdict == "deny",
}


@pytest.mark.parametrize("host", DENIED)
def test_each_host_is_denied_in_its_own_form_and_asked_only_if_it_would_ask(axiom, host):
    def answer(command):
        return axiom.deliver(
            "copilot" if host == "vscode" else host, "pre-tool", shell_call(host, axiom.project, command)
        )

    passed = answer("ls")
    assert (passed.code, DENIED[host](passed), "allow" in passed.reply.values()) == (0, False, False)
    assert DENIED[host](answer(FORCE))
    asked = answer(RELEASE)
    assert (
        "ask" in (asked.verdict, asked.reply.get("permissionDecision"))
        if host in ("copilot", "vscode")
        else DENIED[host](asked)
    )
    assert {event["actor"] for event in axiom.audit("guard.blocked")} == {host}


@pytest.mark.parametrize("host", ["cursor", "devin"])
def test_a_host_that_also_runs_claude_codes_entry_is_recognised_and_handled_once(axiom, host):
    payload = shell_call(host, axiom.project, FORCE)
    for route in ("claude", host):
        assert (
            axiom.deliver(route, "pre-tool", payload, DEVIN_PROJECT_DIR=str(axiom.project) * (host == "devin")).code
            == 2
        )
    assert [event["actor"] for event in axiom.audit("guard.blocked")] == [host]


def test_cursor_runs_its_hook_outside_the_project_and_is_briefed(axiom):
    axiom.add(SQLITE)
    payload = {"hook_event_name": "sessionStart", "conversation_id": "c", "workspace_roots": [str(axiom.project)]}
    assert SQLITE in axiom.deliver("cursor", "session-start", payload, cwd=axiom.home).reply["additional_context"]


def test_a_host_with_no_start_after_compaction_is_briefed_again_at_its_next_hook(axiom):
    axiom.add(SQLITE)
    call = shell_call("copilot", axiom.project, "ls")
    assert SQLITE in str(axiom.deliver("copilot", "session-start", call).reply)
    assert SQLITE not in str(axiom.deliver("copilot", "pre-tool", call).reply)
    axiom.deliver("copilot", "pre-compact", call)
    eventually(lambda: SQLITE in str(axiom.deliver("copilot", "pre-tool", call).reply))


def test_a_call_without_an_id_is_matched_by_its_arguments_and_carries_the_news_where_no_hook_can(axiom):
    def use(session, name, request, **arguments):
        info = {"mcp_server_name": "axiom", "mcp_tool_name": name, "mcp_tool_arguments": arguments}
        axiom.deliver(
            "windsurf",
            "pre-tool",
            {"agent_action_name": "pre_mcp_tool_use", "trajectory_id": session, "tool_info": info},
        )
        agent = AgentCall("windsurf", "bridge", "", (), signature=signature(name, arguments))
        return lambda: axiom.call(request(**arguments), axiom.home, agent=agent).text

    first, second = (
        use("a", "add_decision", AddDecision, title="One"),
        use("b", "add_decision", AddDecision, title="Two"),
    )
    first(), second()
    assert {each["title"]: each["session"] for each in axiom.json("decisions")} == {"One": "a", "Two": "b"}
    axiom.call(PostNote("The build is red"))
    assert "The build is red" in use("a", "query_decisions", QueryDecisions, query="x")()
    assert "The build is red" not in use("a", "query_decisions", QueryDecisions, query="x")()


def test_an_agent_with_no_hooks_at_all_is_a_session_and_hears_of_changes(axiom):
    agent = AgentCall("some-editor", "bridge", "", (), os.getpid())
    axiom.call(GetProjectContext(), agent=agent)
    axiom.add(SQLITE)
    assert "what has changed" in axiom.call(QueryDecisions("cache"), agent=agent).text
    assert [(each.host, each.state) for each in axiom.call(ListSessions(5))] == [("some-editor", "running")]


def test_no_two_hosts_give_one_event_name_to_different_moments():
    moments = {}
    for host, events in EVENTS.items():
        for name, moment in events.items():
            assert moments.setdefault(name, moment) == moment, f"{host}'s {name} clashes with another host's"
