import fnmatch
import itertools
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from axiom_client.errors import AxiomError
from axiom_client.protocol.coordination import ListLeases
from axiom_client.protocol.envelope import AgentCall
from axiom_client.protocol.tools import Locks
from axiom_daemon.coordination.holders import Holder, Holders
from axiom_daemon.coordination.leases import Lease, Leases, Target
from axiom_daemon.coordination.patterns import intersect
from axiom_daemon.sessions import mcp_callers
from axiom_daemon.sessions.table import SessionTable
from axiom_shims.location import Location
from tests.support.sandbox import eventually


def attempt(box, session, path="app.py", **fields):
    return box.before("Write", {"file_path": str(path), "content": "x = 1\n"}, session=session, **fields)


def edit(box, session, path="app.py", cwd=None):
    result = attempt(box, session, path, cwd=cwd)
    assert result.verdict == "pass", result
    ((cwd or box.project) / path).write_text(f"by = {session!r}\n")
    box.after("Write", {"file_path": str(path), "content": "x = 1\n"}, session=session, cwd=cwd)
    return result


def test_another_session_is_stopped_and_told_who_and_why_but_a_subagent_shares(axiom):
    axiom.hook("UserPromptSubmit", "a", prompt="Rewrite the login form in the new style")
    edit(axiom, "a")
    stopped = attempt(axiom, "b")
    assert stopped.verdict == "deny"
    assert "Claude session a is editing app.py, for: “Rewrite the login form" in stopped.reason
    assert attempt(axiom, "a", agent_id="helper").verdict == "pass"
    assert axiom.before("Read", {"file_path": "app.py"}, session="b").verdict == "pass"
    assert attempt(axiom, "b", "other.py").verdict == "pass"
    assert "Rewrite the login form in the new style | holds app.py" in axiom.ctl("status").stdout


@pytest.mark.parametrize(
    "command",
    [
        "sed -i s/a/b/ src/app.py",
        "cd src && echo x >> app.py",
        "mv src/app.py b.py",
        "rm -r src",
        "sed -i s/a/b/ src/*.py",
    ],
)
def test_a_shell_command_that_changes_the_file_is_stopped_too(axiom, command):
    axiom.write("src/app.py", "")
    edit(axiom, "a", "src/app.py")
    assert "[file-lease]" in axiom.bash(command, session="b").reason


def test_of_32_sessions_at_once_one_gets_the_file_however_it_is_spelled(axiom):
    path = axiom.write("src/app.py", "")
    (axiom.project / "link.py").symlink_to(path)
    (axiom.project / "folder").symlink_to("src")
    (axiom.home / "alias").symlink_to(axiom.project)
    os.link(path, axiom.project / "hard.py")
    spellings = [
        path,
        "src/app.py",
        "./src//app.py",
        "src/../src/app.py",
        "link.py",
        "folder/app.py",
        "hard.py",
        "~/alias/src/app.py",
    ]
    for number in range(32):
        axiom.hook("SessionStart", f"s{number}")
    with ThreadPoolExecutor(32) as pool:
        results = list(pool.map(lambda number: attempt(axiom, f"s{number}", spellings[number % 8]), range(32)))
    assert sorted(each.verdict for each in results) == ["deny"] * 31 + ["pass"]


def agent_commits(box):
    box.commit()
    box.after("Bash", {"command": "git commit -am Work"}, session="a")


@pytest.mark.parametrize(
    "ending",
    [
        lambda box: box.hook("Stop", "a"),
        lambda box: box.hook("SessionEnd", "a"),
        lambda box: box.hook("UserPromptSubmit", "a", prompt="Stop that; do something else"),
        agent_commits,
        lambda box: box.commit(),
        lambda box: box.ctl("locks", "release", "app.py"),
        lambda box: box.ctl("locks", "release", "--session", "a"),
    ],
)
def test_a_lease_ends_and_takes_no_other_with_it(axiom, ending):
    edit(axiom, "a")
    attempt(axiom, "c", "theirs.py")
    ending(axiom)
    assert attempt(axiom, "b").verdict == "pass"
    assert attempt(axiom, "b", "theirs.py").verdict == "deny"


def test_a_commit_of_other_files_or_a_subagents_end_leaves_it(axiom):
    edit(axiom, "a")
    axiom.git("commit", "--allow-empty", "-m", "Something else")
    axiom.hook("SubagentStop", "a", agent_id="helper", agent_type="general")
    assert attempt(axiom, "b").verdict == "deny"


def test_an_edit_that_fails_or_is_denied_holds_nothing(axiom):
    attempt(axiom, "a")
    axiom.hook("PostToolUseFailure", "a", tool_name="Write", tool_input={"file_path": "app.py", "content": ""})
    assert axiom.bash("echo x > app.py; git push --force origin main", session="a").verdict == "deny"
    assert axiom.call(ListLeases()) == []


def test_leases_lapse_with_time(monkeypatch, box):
    table, root, now = SessionTable(), str(box.project), time.time()
    actor, _ = mcp_callers.identify(table, AgentCall("test", "a", "", ()), lambda: Location(root, root))
    holders = Holders(table)
    unused, used, locked = (Target(root, root, name) for name in ("unused", "used", "locked"))
    leases = Leases(holders, [Lease(target=locked, holder=Holder(), intent="", since=now, until=now + 600)])
    for target in (unused, used):
        leases.take(target, holders.of(actor), "")
    box.write("used", "edited")
    for seconds, held in [(10, 3), (20, 2), (110, 2), (130, 1), (610, 0)]:
        monkeypatch.setattr(time, "time", lambda seconds=seconds: now + seconds)
        assert sum(bool(leases.against(each, "b")) for each in (unused, used, locked)) == held


def test_a_killed_holders_leases_and_locks_are_free(axiom, host):
    host.hook("PreToolUse", tool_name="Write", tool_input={"file_path": "app.py", "content": ""})
    host.hook("PreToolUse", tool_name="mcp__axiom__locks", tool_use_id="call")
    axiom.call(Locks("claim", "docs/"), agent=AgentCall("test", "bridge", "call", ()))
    assert [attempt(axiom, "b", path).verdict for path in ("app.py", "docs/a.md")] == ["deny", "deny"]
    host.kill()
    eventually(lambda: not axiom.call(ListLeases()), seconds=5)
    assert [attempt(axiom, "b", path).verdict for path in ("app.py", "docs/a.md")] == ["pass", "pass"]


def test_a_lock_is_all_or_nothing_outlasts_the_turn_and_a_restart_and_only_its_holder_frees_it(axiom):
    axiom.tool(Locks("claim", ("src/auth/**", "*.sql"), "Moving to passkeys"), "a")
    axiom.hook("Stop", "a")
    axiom.ctl("stop")
    with pytest.raises(AxiomError, match=r"(?s)Nothing was locked.*Moving to passkeys"):
        axiom.tool(Locks("claim", ("docs/a.md", "src/*/login.ts")), "b")
    assert {each.session for each in axiom.call(ListLeases())} == {"a"}
    verdicts = [attempt(axiom, "b", path).verdict for path in ("src/auth/x/y.ts", "db/1.sql", "src/authors.ts")]
    assert verdicts == ["deny", "deny", "pass"]
    assert axiom.tool(Locks("release", "*.sql"), "b").text == "You held none of that."
    assert axiom.bash("axiomctl locks release --all", session="b").verdict == "deny"
    axiom.tool(Locks("release", "*.sql"), "a")
    assert attempt(axiom, "b", "db/1.sql").verdict == "pass"
    axiom.hook("SessionEnd", "a")
    eventually(lambda: attempt(axiom, "b", "src/auth/x/y.ts").verdict == "pass")


def test_a_person_locks_from_a_subfolder_and_bad_paths_are_refused(axiom):
    folder = axiom.write("src/[id].tsx", "").parent
    assert [each["path"] for each in axiom.json("locks", "claim", "[id].tsx", "new", cwd=folder)] == [
        "src/[id].tsx",
        "src/new",
    ]
    assert [attempt(axiom, "a", each).verdict for each in ("src/[id].tsx", "src/new/a.py", "src/i.tsx")] == [
        "deny",
        "deny",
        "pass",
    ]
    assert "outside this checkout" in axiom.ctl("locks", "claim", "../elsewhere", expect=2).stderr


def test_a_glob_lock_stops_a_folders_removal_only_if_it_has_a_file_there_and_covers_folders_that_it_names(axiom):
    axiom.write("db/old/1.sql", ""), axiom.write("build/a.js", "")
    axiom.tool(Locks("claim", "*.sql, src/auth*"), "b")
    assert [axiom.bash(each).verdict for each in ("rm -r db", "rm -r build", "echo > src/auth/x.py")] == [
        "deny",
        "pass",
        "deny",
    ]


def test_a_background_subagent_keeps_its_lease_past_the_turn(axiom):
    attempt(axiom, "a", agent_id="helper")
    axiom.hook("Stop", "a")
    assert attempt(axiom, "b").verdict == "deny"
    axiom.hook("SubagentStop", "a", agent_id="helper", agent_type="general")
    assert attempt(axiom, "b").verdict == "pass"


def test_an_edit_whose_lease_lapsed_before_it_was_approved_takes_one_again_and_main_can_free_it(axiom):
    axiom.commit()
    other = axiom.worktree("feature")
    axiom.after("Write", {"file_path": "app.py", "content": ""}, session="a", cwd=other)
    assert attempt(axiom, "b", cwd=other).verdict == "deny"
    axiom.ctl("locks", "claim", "*.py")
    assert [each["session"] for each in axiom.json("locks", "release", "app.py")] == ["a"]


def test_a_lock_is_listed_with_its_checkout_in_a_worktree_whose_name_only_starts_the_same(axiom):
    axiom.commit()
    other = axiom.project.with_name(f"{axiom.project.name}-feature")
    axiom.git("worktree", "add", "--quiet", other)
    assert "\napp.py\t" in axiom.ctl("locks", "claim", "app.py").stdout
    assert f"\n{axiom.project}/app.py\t" in axiom.ctl("locks", cwd=other).stdout


def test_on_cline_a_lease_only_warns(axiom):
    edit(axiom, "a")
    call = {"name": "editor", "input": {"path": "app.py", "new_text": "x"}}
    reply = axiom.deliver(
        "cline", "pre-tool", {"taskId": "c", "workspaceRoots": [str(axiom.project)], "tool_call": call}
    ).reply
    assert "cancel" not in reply
    assert "is editing app.py" in reply["contextModification"]


def test_a_holder_is_told_once_of_a_change_that_was_not_its_own(axiom):
    edit(axiom, "a")
    axiom.bash("ruff format .", session="a")
    axiom.write("app.py", "formatted = True\n")
    assert "changed on disk" not in axiom.after("Bash", {"command": "ruff format ."}, session="a").context
    axiom.write("app.py", "by_hand = True\n")
    assert [
        "app.py changed on disk" in axiom.before("Read", {"file_path": "x"}, session="a").context for _ in "12"
    ] == [True, False]


def test_the_same_file_in_another_worktree_warns_once_of_the_merge(axiom):
    axiom.commit()
    other = axiom.worktree("feature")
    edit(axiom, "a", cwd=other)
    axiom.hook("Stop", "a", cwd=other)
    assert f"also being changed in the worktree {other} (branch feature)" in edit(axiom, "b").context
    assert "merge" not in edit(axiom, "b").context


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("**/*.py", "**/*.ts", False),
        ("src/**", "**/*.ts", True),
        ("a/*/c", "a/b/*", True),
        ("a/*", "a/b/c", False),
        ("**/a", "a", True),
    ],
)
def test_which_globs_share_a_file(one, other, expected):
    assert intersect(one, other) == intersect(other, one) == expected


NAMES = ["".join(each) for length in range(7) for each in itertools.product("ab", repeat=length)]


@given(*[st.text("ab*?", min_size=1, max_size=3)] * 2)
def test_two_globs_intersect_exactly_when_some_name_matches_both(one, other):
    assert intersect(one, other) == bool(fnmatch.filter(fnmatch.filter(NAMES, one), other))
