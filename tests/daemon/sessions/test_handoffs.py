import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from axiom_client.folders import current_folders
from axiom_client.protocol.decision_requests import AddDecisions
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.memories import AddMemory, Note
from axiom_client.protocol.tools import AddDecision, CompleteSession
from tests.support.gates import Agent
from tests.support.sandbox import CELERY, SQLITE, eventually

TASK = "Add retries to the webhook sender."


@pytest.fixture
def working(axiom):
    axiom.commit()
    axiom.hook("SessionStart")
    axiom.hook("UserPromptSubmit", prompt=TASK)
    axiom.after("Write", {"file_path": str(axiom.write("src/retry.py", "x = 1\n")), "content": "x = 1\n"})
    return axiom


def change_database(sql):
    with closing(sqlite3.connect(Path(current_folders().data, "axiom.db"))) as db, db:
        db.execute(sql)


def test_hooks_and_git_keep_the_handoff_and_the_next_session_hears_what_changed_since(working):
    working.tool(AddDecision("Retries back off exponentially"))
    working.hook("PostToolUseFailure", tool_name="Bash", tool_input={"command": "pytest -q"}, error="Exit code 1")
    working.commit()
    working.after(
        "Bash", {"command": "gh pr create --fill"}, tool_response={"stdout": "https://example.com/o/r/pull/7\n"}
    )
    working.hook("Stop", last_assistant_message="One test still fails.")
    working.ctl("stop")
    working.git("commit", "--allow-empty", "-m", "A teammate's fix")

    briefing = working.hook("SessionStart", "s2").context
    for part in (
        TASK,
        "src/retry.py",
        "`pytest -q` failed",
        "o/r/pull/7",
        "Decided:",
        "One test still fails.",
        "Commits:",
    ):
        assert part in briefing
    assert "A teammate's fix" in briefing.partition("Since then: 1 commit")[2]
    assert working.json("handoff")[0]["branch"] == "main"


def test_another_branch_gets_none_and_an_idle_session_hides_nothing(working):
    assert TASK not in working.hook("SessionStart", "s2", working.worktree("other")).context
    working.hook("UserPromptSubmit", "s3", prompt="What does this project do, in short?")
    assert TASK in working.hook("SessionStart", "s4").context


def test_complete_session_adds_the_agents_words_and_lists_uncovered_files(working):
    working.add("Docs are Markdown", paths=("docs/**",))
    working.write("docs/retry.md", "")
    fields = {"next_steps": ("Add jitter",), "blockers": ("No staging key",), "open_questions": ("How many tries?",)}
    reply = working.tool(CompleteSession(summary="Retries work.", **fields)).text

    assert "changed files: src/retry.py. " in reply
    briefing = working.hook("SessionStart", "s2").context
    for part in ("Retries work.", "Add jitter", "No staging key", "How many tries?", "docs/retry.md"):
        assert part in briefing


def test_a_session_over_an_hour_old_without_a_note_is_reminded_once(working):
    assert working.bash("ls").context == ""
    working.ctl("stop")
    change_database(
        "UPDATE handoffs SET handoff = json_set(CAST(handoff AS TEXT), '$.started', '2020-01-01T00:00:00Z')"
    )
    working.hook("UserPromptSubmit", prompt="go on")
    reminded = [working.bash("ls").context for _ in range(3)]
    assert "".join(reminded).count("an hour old") == 1


def test_the_briefing_keeps_its_budget_with_everything_present(working):
    long = "ünïcode and more words " * 30
    working.call(
        AddDecisions([Draft(title=f"Rule {n}: {long}", rationale=long, enforcement="required") for n in range(80)])
    )
    for title in (SQLITE, CELERY):
        working.add(title)
    for number in range(30):
        working.call(AddMemory(Note(title=f"Lesson {number}: {long}", body=long, tier="core")))
        working.write(f"packages/p{number}/package.json", '{"scripts": {"test": "x"}}')
    working.write(".axiom/soul/context.md", f"{long}\n" * 100)
    working.write(".axiom/decisions/broken.md", "---\ntitle: [\n---\n")
    working.tool(
        CompleteSession(summary=long * 4, next_steps=(long,) * 20, blockers=(long,) * 20, open_questions=(long,))
    )

    briefing = working.hook("SessionStart", "s2").context
    assert len(briefing.encode()) <= 8000
    for part in (
        CELERY,
        "## Binding decisions",
        "## Last session",
        TASK,
        "## Remember",
        "## Project",
        "broken.md",
    ):
        assert part in briefing
    assert len(working.hook("SubagentStart", "s2", agent_id="a1", agent_type="Explore").context.encode()) <= 2000


def test_purging_leaves_no_trace_on_disk_and_keeps_records_and_the_chain(working):
    working.add(SQLITE)
    working.hook("UserPromptSubmit", prompt="Never mention the zanzibar acquisition.")
    working.hook("SessionEnd")
    eventually(lambda: working.json("review")["captured"])

    assert working.json("purge") == {"sessions": 1}
    assert working.json("handoff") == working.json("sessions") == working.json("review")["captured"] == []
    assert working.titles() == [SQLITE]
    working.ctl("audit", "verify")
    assert [path for path in working.home.rglob("*") if path.is_file() and b"zanzibar" in path.read_bytes()] == []


def test_session_data_past_its_retention_is_erased(working):
    working.hook("UserPromptSubmit", "s2", prompt="A newer task, which is to be kept.")
    working.ctl("stop")
    change_database("UPDATE handoffs SET updated = '2020-01-01T00:00:00Z' WHERE session = 's1'")
    eventually(lambda: [each["session"] for each in working.json("handoff")] == ["s2"])


def test_the_task_outlasts_replies_and_passes_to_a_session_that_is_told_to_continue(working):
    working.hook("UserPromptSubmit", prompt="Looks good to me, go ahead and commit it")
    assert f"is at work here: {TASK}" in working.hook("SessionStart", "s2").context

    working.hook("Stop")
    working.hook("UserPromptSubmit", "s2", prompt="Carry on where you left off")
    working.hook("Stop", "s2")
    assert [(each["task"], each["last_request"]) for each in working.json("handoff")] == [(TASK, "")] * 2


def test_a_session_is_not_credited_with_what_others_did_meanwhile(axiom):
    axiom.commit()
    for session in ("reader", "scripter", "writer"):
        axiom.hook("SessionStart", session)
        axiom.hook("UserPromptSubmit", session, prompt=f"Do the work of the {session} in this project.")
    axiom.after("Bash", {"command": "cat setup.py"}, session="reader")
    axiom.after("Write", {"file_path": str(axiom.write("retry.py", "x")), "content": "x"}, session="writer")
    axiom.write("generated.py", "x")
    teammates = axiom.git("commit-tree", "HEAD^{tree}", "-p", "HEAD", "-m", "A teammate's fix").strip()
    axiom.git("merge", "--ff-only", teammates)
    axiom.after("Bash", {"command": "git pull && ./generate.py"}, session="scripter")
    for session in ("reader", "scripter"):
        axiom.hook("Stop", session)

    def work():
        return {each["session"]: each["files"] + each["commits"] for each in axiom.json("handoff")}

    eventually(lambda: work().get("scripter"))
    assert {name: found for name, found in work().items() if found} == {
        "scripter": ["generated.py"],
        "writer": ["retry.py"],
    }


def test_completing_again_without_a_summary_adds_to_the_handoff(axiom):
    axiom.tool(CompleteSession(summary="Half done", next_steps=("Refunds",)))
    axiom.tool(CompleteSession(blockers=("No keys",)))
    (handoff,) = axiom.json("handoff")
    assert (handoff["summary"], handoff["next_steps"], handoff["blockers"]) == ("Half done", ["Refunds"], ["No keys"])
    axiom.tool(CompleteSession(summary="Done"))
    assert axiom.json("handoff")[0]["blockers"] == []


def test_a_handoff_reaches_the_branch_that_it_was_completed_on(axiom):
    axiom.commit()
    axiom.git("switch", "--quiet", "--create", "search")
    axiom.tool(CompleteSession(summary="Search is half done"))
    axiom.git("switch", "--quiet", "main")
    axiom.hook("SessionEnd")
    eventually(lambda: axiom.json("handoff")[0]["branch"] == "main")
    axiom.git("switch", "--quiet", "search")
    assert "Search is half done" in axiom.hook("SessionStart", "next").context


def test_a_handoff_leaves_out_the_files_of_a_session_that_ran_beside_it_and_has_ended(axiom):
    axiom.commit()
    for session in ("first", "second"):
        axiom.hook("UserPromptSubmit", session, prompt=f"Write the {session} module")
    for session in ("first", "second"):
        Agent(axiom, session).write(f"{session}.py", "x = 1\n")
        axiom.tool(CompleteSession(summary=session), session)
        axiom.hook("SessionEnd", session)
    assert {each["summary"]: each["files"] for each in axiom.json("handoff")} == {
        "first": ["first.py"],
        "second": ["second.py"],
    }
