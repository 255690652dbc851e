import time

from axiom_client.protocol.tools import GetProjectContext
from axiom_daemon.sessions.inbox import Inbox, LastBriefing
from axiom_shims.location import Location
from tests.support.sandbox import eventually


def next_context(box, **fields):
    """A hook does not wait long for the store, so on a busy machine the context comes with a later call."""
    return eventually(lambda: box.bash("ls", **fields).context)


def test_an_unbriefed_agent_gets_the_briefing_with_a_tool_call_once_even_across_a_restart(axiom):
    axiom.add("Money is integer cents")
    axiom.hook("SessionStart", "briefed")

    assert "Money is integer cents" in next_context(axiom)
    assert "Money is integer cents" in next_context(axiom, agent_id="helper")
    assert axiom.bash("ls").reply == axiom.bash("ls", session="briefed").reply == {}
    axiom.ctl("stop")
    axiom.titles()
    assert axiom.bash("ls").reply == axiom.bash("ls").reply == {}


def test_after_a_commit_only_what_changed_is_sent(axiom):
    axiom.add("Unchanged")
    old = axiom.add("Old way")
    axiom.hook("SessionStart")
    axiom.add("New way", supersedes=(old.id,))
    axiom.commit()

    context = next_context(axiom)
    assert "Unchanged" not in context
    assert f"## No longer in force\n- {old.id} (superseded): Old way" in context
    assert "New way" in context
    axiom.commit()
    assert axiom.bash("ls").reply == {}


def test_strict_mode_blocks_all_but_axiom_and_tool_search_until_the_context_is_loaded(axiom):
    axiom.add("Money is integer cents")
    axiom.write(".axiom/rules.toml", "strict_context = true")

    assert "Call get_project_context" in axiom.before("Read", {"file_path": "a"}).reason
    assert axiom.before("ToolSearch", {}).verdict == axiom.before("mcp__axiom__query_decisions", {}).verdict == "pass"
    assert "Money is integer cents" in axiom.tool(GetProjectContext()).text
    assert axiom.bash("ls").verdict == "pass"
    assert axiom.bash("ls", session="s2").verdict == "deny"

    axiom.after("Bash", {"command": "git commit -m x"})
    assert axiom.bash("ls").verdict == "deny"
    assert "Nothing has changed" in axiom.tool(GetProjectContext()).text
    assert axiom.bash("ls").verdict == "pass"
    axiom.ctl("rules", "off", "context-gate")
    assert axiom.bash("ls", session="s2").verdict == "pass"


def test_a_briefing_lapses_after_30_idle_minutes_and_not_30_busy_ones(monkeypatch):
    now, location = time.time(), Location("/p", "/p")
    inbox = Inbox()
    inbox.note_briefing(LastBriefing("", frozenset(), frozenset()), location)
    for minutes, is_briefed in ((29, True), (58, True), (89, False)):
        monkeypatch.setattr(time, "time", lambda minutes=minutes: now + minutes * 60)
        inbox.note_activity(location)
        assert inbox.is_briefed is is_briefed
