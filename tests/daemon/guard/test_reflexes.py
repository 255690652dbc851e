import time

import pytest

from axiom_client.folders import current_folders
from axiom_daemon.guard import reflexes
from axiom_daemon.guard.guard import Guard
from axiom_daemon.hosts.tools import tool_call
from axiom_shims.location import find_repository

DRAFT, SEARCH = "mcp__claude_ai_Gmail__create_draft", "mcp__claude_ai_Gmail__search_threads"


def test_recipes_are_off_until_a_person_switches_them_on(guarded):
    assert guarded.bash("git push").verdict == "pass"
    guarded.ctl("rules", "on", "tests-before-push")
    assert guarded.bash("git push").verdict == "deny"
    assert {each["id"]: each["on"] for each in guarded.json("rules", "list") if each["source"] == "recipe"} == {
        "search-before-draft": False,
        "patterns-before-browser": False,
        "tests-before-push": True,
    }


def test_a_draft_needs_a_successful_search_for_each_recipient_in_this_session(guarded):
    guarded.ctl("rules", "on", "search-before-draft")
    draft = {"to": ["Ann <ann@example.com>", "bo@example.com"]}
    guarded.before(SEARCH, {"query": "ann@example.com bo@example.com"})
    guarded.after(SEARCH, {"query": "ann@example.com bo@example.com"}, tool_response={"isError": True})
    guarded.after(SEARCH, {"query": "ann@example.com bo@example.com"}, session="s2")
    guarded.after(SEARCH, {"query": "from:joann@example.com"})
    assert "`ann@example.com, bo@example.com`" in guarded.before(DRAFT, draft).reason

    guarded.after(SEARCH, {"query": "from:ANN@example.com"})
    assert "`bo@example.com`" in guarded.before(DRAFT, draft).reason
    guarded.after(SEARCH, {"query": "to:bo@example.com"}, agent_id="helper")
    assert guarded.before(DRAFT, draft).verdict == "pass"
    assert guarded.before("mcp__claude_ai_Gmail__list_drafts", {}, session="s3").verdict == "pass"


def test_the_browser_recipe_only_warns(guarded):
    guarded.ctl("rules", "on", "patterns-before-browser")
    result = guarded.before("mcp__playwright__browser_click", {})
    assert (result.verdict, "saved patterns" in result.context) == ("pass", True)
    guarded.after("mcp__axiom__query_decisions", {"query": "browser"})
    assert guarded.before("mcp__playwright__browser_type", {}).context == ""


def test_tests_must_have_passed_since_the_last_edit(guarded):
    guarded.ctl("rules", "on", "tests-before-push")

    def push_after(tool, arguments):
        guarded.after(tool, arguments)
        return guarded.bash("git push").verdict

    for unproven in ("pytest | tail", "pytest || true", "echo pytest", "pytest --collect-only"):
        assert push_after("Bash", {"command": unproven}) == "deny"
    assert push_after("Bash", {"command": "pytest", "run_in_background": True}) == "deny"
    assert push_after("Bash", {"command": "uv run python -m pytest -q > /tmp/out.txt"}) == "pass"
    assert push_after("Bash", {"command": "git commit -am done"}) == "pass"
    assert push_after("Edit", {"file_path": "src/app.py"}) == "deny"
    assert push_after("Bash", {"command": "npm test && sed -i s/a/b/ src/app.py"}) == "deny"
    assert [guarded.bash(f"npm test {joint} git push").verdict for joint in ("&&", ";", "||")] == [
        "pass",
        "deny",
        "deny",
    ]


@pytest.mark.parametrize(
    ("minutes", "target", "is_stopped"), [(9, "prod", False), (11, "prod", True), (9, "production", True)]
)
def test_a_success_counts_for_its_argument_within_its_window(dirty, monkeypatch, minutes, target, is_stopped):
    dirty.write(
        ".axiom/rules.toml",
        "[[reflex]]\nid = 'x'\nreason = 'Back up first.'\nwithin_minutes = 10\n"
        "before = { commands = 'migrate', argument = '--env' }\nrequire = { commands = 'backup', argument = '1' }",
    )

    def parts(command):
        call = tool_call("Bash", {"command": command})
        parsed_call = Guard(current_folders(), may_write=False).parse(call, find_repository("."), ".")
        return parsed_call.activity, parsed_call.context, parsed_call.policy

    history = reflexes.SuccessHistory()
    reflexes.record(history, *parts("./backup prod"), succeeded=True)
    later = time.time() + minutes * 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert bool(list(reflexes.objections(history, *parts(f"./migrate --env={target}")))) is is_stopped
