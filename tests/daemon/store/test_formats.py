"""What a released version stored opens whole. Each folder of `tests/data/formats` was written by one."""

import contextlib
import json
import os
import shutil
import sqlite3
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from axiom_client.folders import current_folders
from axiom_client.protocol.coordination import ChangeJob
from axiom_client.protocol.decision_requests import Search
from axiom_client.protocol.memories import ListMemories, SoulHistory
from axiom_daemon.projects.registry import project_id
from tests.support import released
from tests.support.released import WRITTEN_IN
from tests.support.sandbox import DATA, eventually


@pytest.fixture(params=["1", "2"])
def old(repo, request):
    """The stored files, moved into this test's home. The audit trail is left as it was hashed."""
    source, path = DATA / "formats" / request.param, Path(current_folders().data, "axiom.db")
    shutil.copytree(source / "records", repo.project / ".axiom")
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source / "axiom.db", path)
    with sqlite3.connect(path) as db:
        for table in (
            "revisions",
            "files",
            "findings",
            "checks",
            "reviews",
            "handoffs",
            *["jobs"] * (request.param != "1"),
        ):
            db.execute(
                f"UPDATE {table} SET project = ? WHERE project = ?",
                (project_id(str(repo.project)), project_id(f"{WRITTEN_IN}/project")),
            )
        for table in ("files", "checks", "sessions"):
            db.execute(f"UPDATE {table} SET root = replace(root, ?, ?)", (WRITTEN_IN, str(repo.home)))
    db.close()
    (state := repo.home / ".local/state/axiom").mkdir(parents=True, exist_ok=True)
    (state / "installed.json").write_text((source / "installed.json").read_text().replace(WRITTEN_IN, str(repo.home)))
    repo.configure(model="none", retention_days=36_500)
    repo.stored_jobs = ["Write the roll-up"] * (request.param != "1")
    return repo.init()


def test_records_sessions_and_the_audit_trail_open_and_new_features_work(old):
    assert old.statuses() == {"Validate with Joi": "superseded", "Validate with Zod": "active"}
    assert [each.state for each in old.conflicts(everything=True)] == ["resolved"]
    briefing = old.hook("SessionStart", "new").context
    assert "The schema is half done" in briefing
    assert [each["title"] for each in old.json("memory")] == ["Money is integer cents"]
    assert old.bash("terraform destroy").verdict == "deny"
    assert [each["title"] for each in old.json("jobs")] == old.stored_jobs
    assert old.call(ChangeJob("post", title="New")).state == "ready"
    assert old.json("audit", "verify")["events"] > 15
    old.ctl("uninstall")
    assert not (old.home / ".claude").exists()


@pytest.fixture
def upgraded(repo):
    """A home in which 0.2.0 stored every kind of record. `init` has not been run since."""
    return released.install(repo)


def query(box, statement, *parameters):
    with contextlib.closing(sqlite3.connect(box.home / released.DATABASE)) as db, db:
        return db.execute(statement, parameters).fetchall()


def records_in(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_decisions_keep_their_statuses_revisions_and_reviews(upgraded):
    decisions = {decision["id"]: decision for decision in upgraded.json("decisions", "--all")}

    def values(decision_id, *fields):
        return tuple(decisions[decision_id][field] for field in fields)

    assert len(decisions) == 19
    for decision_id, *expected in [
        ("nqbc780y", "Validate with Joi", "superseded", "85a69d96bbf01718"),
        ("wt8fqvn1", "Validate with Zod", "active", "89b1a9c1386e35c2"),
        ("vd784m4v", "Keep the build reproducible", "active", "fd8f0053c538ecde"),
        ("j1xs3nmv", "金額は整数で保存する", "active", "04b351dec80e5ba7"),
        ("n7gcwd13", "Ship on Fridays", "retired", "fb30b5645f4b76e4"),
        ("zw6rvx2b", "Drizzle as the ORM", "rejected", "4786892c61a2c891"),
        ("cxnwyv3x", "Order ids are integers", "proposed", "236053842332e2d9"),
    ]:
        assert values(decision_id, "title", "status", "revision") == tuple(expected)
    assert values("wt8fqvn1", "type", "confidence", "alternatives") == ("architectural", 0.9, ["Yup: weaker inference"])
    assert values("cf1z202s", "agent", "session", "checked") == ("claude", "first", "reviewed")
    assert values("qm1tp7mz", "agent", "checked") == ("", "reviewed")
    assert values("sst6gnhs", "paths", "stale") == (["legacy/**"], True)
    assert [found.id for found in upgraded.call(Search("reproducible")).decisions] == ["vd784m4v"]
    assert records_in(upgraded.project / ".axiom") == records_in(released.SOURCE / "records")


def test_rulings_still_settle_their_conflicts(upgraded):
    conflicts = upgraded.conflicts(everything=True)
    assert {conflict.id: (conflict.state, conflict.winner, conflict.note) for conflict in conflicts} == {
        "yb6g1tfj": ("resolved", "wt8fqvn1", "Zod infers types."),
        "s59dqb3f": ("resolved", "gyyp35r5", ""),
        "rfn9jqtj": ("dismissed", None, "One for each package."),
        "n7cvh512": ("deferred", None, ""),
        "wy3srgsw": ("open", None, ""),
        "vv1n9zdz": ("open", None, ""),
    }


def test_memories_the_soul_proposals_and_a_vanished_decision_are_there(upgraded):
    listing = upgraded.call(ListMemories(all=True))
    assert listing.problems == []
    assert {memory.title: (memory.kind, memory.tier, memory.status, memory.private) for memory in listing.memories} == {
        "Money is integer cents": ("pattern", "core", "active", False),
        "Release from a clean checkout": ("procedure", "search", "active", False),
        "The outage report": ("reference", "topic", "active", False),
        "Run the linter before committing": ("feedback", "topic", "active", False),
        "Staging is shared": ("pattern", "topic", "retired", False),
        "Answer briefly": ("feedback", "core", "active", True),
    }
    versions = upgraded.call(SoulHistory("conventions.md"))
    assert len(versions) == 2
    assert [version.text for version in versions if version.is_current] == [
        "# Conventions\n\nName files in kebab-case.\n"
    ]
    assert {
        proposal["draft"]["title"]: proposal["draft"]["origin"] for proposal in upgraded.json("review")["captured"]
    } == {
        "Never store dates as local time": "session first",
        "Adopt pnpm": "https://example.com/pull/1",
    }
    upgraded.ctl("restore", "--vanished")
    assert "Cache prices for a minute" in upgraded.titles()


def test_jobs_the_lock_sessions_and_waiting_work_are_there(upgraded):
    jobs = upgraded.json("jobs", "--all")
    assert {job["title"]: (job["state"], job["priority"], job["depends_on"], job["outcome"]) for job in jobs} == {
        "Choose a validator": ("done", "medium", [], "Zod"),
        "Add the schema": ("ready", "high", ["ymj2mgwz"], ""),
        "Add the API": ("blocked", "medium", ["fvskhgvm"], ""),
    }
    assert [(lock["path"], lock["intent"]) for lock in upgraded.json("locks")] == [("db/**", "Moving the tables")]
    assert "[file-lease]" in upgraded.before("Write", {"file_path": "db/tables.sql", "content": ""}).reason
    sessions = {session["id"]: session for session in upgraded.json("sessions")}
    assert (sessions["first"]["state"], sessions["second"]["task"]) == ("ended", "Review the API")
    assert "2 not judged yet: the API is rate-limiting the judge." in upgraded.status().warnings

    upgraded.ctl("stop")
    assert query(upgraded, "SELECT url FROM captured") == [("https://example.com/pull/1",)]
    assert query(upgraded, "SELECT source FROM captures") == [("http://127.0.0.1:36985/repos/acme/shop",)]
    assert query(upgraded, "SELECT calls, input_tokens, output_tokens FROM judge_usage") == [(2, 100, 10)]
    assert query(upgraded, "SELECT verdict FROM verdicts") == [('{"conflicts":[]}',)]
    assert query(upgraded, "SELECT revision, length(vector) FROM vectors") == [("85a69d96bbf01718", 1536)]


def test_a_session_that_was_briefed_is_told_only_what_has_changed(upgraded):
    upgraded.titles()
    context = eventually(lambda: upgraded.bash("ls", session="second").context)
    assert "Invoices are immutable" in context
    assert "Validate with Zod" not in context


def test_the_audit_trail_is_intact_and_goes_on(upgraded):
    upgraded.add("A new decision")
    events = upgraded.audit()
    verdict = upgraded.json("audit", "verify")
    assert events[109]["hash"] == "f061b7dfa82e34c643c44d82b1cb109ce1b24c84081d3a3c547af1fc134262a0"
    assert verdict["events"] > 110
    assert verdict["first_bad"] is None
    (block,) = [event for event in events if event["kind"] == "guard.blocked"]
    assert (block["session"], block["payload"]["rules"][0]) == ("first", "force-push")


def test_notes_and_traces_are_read_from_the_stored_trail(upgraded):
    # This breaks the chain, which hashes the id that the project had where the trail was written.
    moved = (project_id(str(upgraded.project)), released.STORED_PROJECT_ID)
    query(upgraded, "UPDATE audit SET project = ? WHERE project = ?", *moved)
    notes = [step["detail"] for step in upgraded.json("notepad") if step["kind"] == "note.posted"]
    assert notes == ["The order schema is in src/order.js", "Deploy freeze until Monday"]
    kinds = {step["kind"] for step in upgraded.json("sessions", "first")}
    assert {"briefing", "prompt", "decision.added", "guard.blocked", "session.ended"} <= kinds


def test_the_installed_hooks_brief_with_no_new_init(upgraded):
    briefing = upgraded.hook("SessionStart", "new").context
    for expected in (
        "wt8fqvn1 (required): Validate with Zod",
        "conflict wy3srgsw",
        "The schema is half done",
        "Add the line items",
        "Money is integer cents",
        "Answer briefly",
        "Name files in kebab-case.",
        "Cache prices for a minute",
    ):
        assert expected in briefing
    for event in json.loads((upgraded.home / ".claude/settings.json").read_text())["hooks"]:
        result = upgraded.hook(event, "new", tool_name="Bash", tool_input={"command": "ls"}, prompt="Go on")
        assert (result.code, result.stderr) == (0, ""), event


def assert_stored_rules_and_bans_apply(box):
    for command, rule in {
        "git push --force": "force-push",
        "terraform destroy": "never-destroy-production",
        "npm install yup": "wt8fqvn1",
        "npm install @acme/tallyho": "xcpv4zjj",
        "npm install left-pad": "vd784m4v",
        "echo \"import fp from 'lodash/fp'\" > a.js": "vd784m4v",
        "npm update": "vd784m4v",
        "echo text > generated/a.txt": "vd784m4v",
        "echo 'Math.random()' > a.js": "vd784m4v",
    }.items():
        result = box.bash(command)
        assert (result.code, result.verdict) == (2, "deny"), command
        assert rule in result.reason
    for command in ("npm install zod", "chmod 777 a.js"):
        assert box.bash(command).verdict == "pass"


def test_the_installed_hooks_deny_and_pass_with_no_new_init(upgraded):
    upgraded.hook("SessionStart")
    assert_stored_rules_and_bans_apply(upgraded)
    assert "[back-up-before-migrating]" in upgraded.bash("migrate").reason
    assert "[tests-before-push]" in upgraded.bash("git push origin topic").reason


def test_the_stored_rules_and_bans_apply_before_any_daemon_has_run(upgraded):
    query(upgraded, "PRAGMA user_version = 999")  # No daemon can start.
    (upgraded.project / ".axiom/rules.toml").write_text("torn [")
    assert_stored_rules_and_bans_apply(upgraded)


def test_the_installed_git_hooks_refuse_and_pass_with_no_new_init(upgraded):
    upgraded.commit()
    assert "Axiom-Decision: " in upgraded.git("log")
    upgraded.write("a.js", "require('left-pad')\n")
    upgraded.git("add", "a.js")
    assert "a.js:1: Importing left-pad" in upgraded.run("git", "commit", "-m", "Work", expect=1).stderr


def test_the_installed_mcp_entry_serves_with_no_new_init(upgraded):
    entry = json.loads((upgraded.home / ".claude.json").read_text())["mcpServers"]["axiom"]
    server = StdioServerParameters(command=entry["command"], args=entry["args"], env=dict(os.environ))

    async def ask():
        async with Client(server) as client:
            return await client.call_tool("query_decisions", {"query": "Zod"})

    assert "Validate with Zod" in anyio.run(ask).content[0].text


def test_uninstalling_removes_what_the_release_installed(upgraded):
    upgraded.ctl("uninstall")
    for path in (".claude", ".claude.json", "project/.git/hooks/pre-commit", f"{released.STATE}/hook.sh"):
        assert not (upgraded.home / path).exists()
