"""What members share while the server is up."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from axiom_client.errors import AxiomError
from axiom_client.protocol.coordination import ChangeJob, ClaimPaths, ListJobs, ListLeases, PostNote, ReleasePaths
from axiom_client.protocol.decision_requests import Resolve
from axiom_client.protocol.team import LeaveTeam
from axiom_client.protocol.tools import AddDecision, Jobs, Locks, Notepad
from tests.support.sandbox import eventually

POSTGRES = "Use PostgreSQL as the database"
MONGO = "Use MongoDB as the database"


def post(member, title, **fields):
    return member.call(ChangeJob("post", title=title, **fields))


def states(member):
    return {job.title: job.state for job in member.call(ListJobs(all=True))}


def test_five_commands_take_a_team_from_nothing_to_two_members(team):
    server = team.server()
    ada, bo = team.member("ada"), team.member("bo")
    admin = ada.ctl("team", "token", "create", "ada", "--role", "admin", "--database", server.database).stdout
    joined = ada.ctl("team", "join", server.url, stdin=admin).stdout
    token = ada.json("team", "token", "create", "bo", "--role", "member")["token"]
    bo.ctl("team", "join", f"{server.url}/", stdin=f"\ufeff{token}\r\n")

    assert "Prompts, handoffs, code, personal decisions and private memories are never sent." in joined
    assert "Joined the project shop as ada (admin)." in joined
    status = bo.json("team", "status")
    assert (status["project"], status["member"], status["role"], status["problem"]) == ("shop", "bo", "member", "")
    assert "up to date" in bo.ctl("team", "status").stdout
    assert [each["name"] for each in ada.json("team", "token", "list")] == ["ada", "bo"]
    assert "Only an admin" in bo.ctl("team", "token", "list", expect=1).stderr
    assert (bo.home / ".local/state/axiom/team-tokens.json").stat().st_mode & 0o077 == 0
    assert bo.bash("cat ~/.local/state/axiom/team-tokens.json").verdict == "deny"
    assert token not in str(server.sql("SELECT * FROM tokens")) + server.log.read_text()

    ada.ctl("team", "token", "revoke", "bo")
    assert "It has been revoked" in bo.ctl("team", "status", expect=1).stderr
    assert "It has been revoked" in bo.ctl("jobs", "claim", expect=1).stderr


def test_three_homes_claim_each_job_once_and_meet_each_others_locks(team, server, ada, bo):
    cy = team.member("cy").join(server)
    members = [ada, bo, cy]
    contested = post(ada, "Contested")
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda member: member.ctl("jobs", "claim", contested.id, expect=None), members))
    (winner,) = [member for member, result in zip(members, results, strict=True) if result.returncode == 0]
    assert sum(f"is claimed by {winner.name}." in result.stderr for result in results) == 2

    posted = {post(bo, f"Job {number}").id for number in range(6)}
    with ThreadPoolExecutor(6) as pool:
        claimed = list(pool.map(lambda member: member.json("jobs", "claim")["id"], members * 2))
    assert sorted(claimed) == sorted(posted)
    assert "No job is ready" in cy.ctl("jobs", "claim", expect=1).stderr

    # Each machine's session has the same id, which must not make them one holder.
    assert "Locked" in ada.tool(Locks("claim", ("src/auth/**",), "Moving to passkeys")).text
    cy.sync()
    denied = cy.edit("src/auth/login.py")
    assert denied.verdict == "deny"
    assert "ada's claude session s1 has locked src/auth/**" in denied.reason
    assert "Moving to passkeys" in denied.reason
    assert cy.edit("src/cart.py").verdict == "pass"
    assert ada.edit("src/auth/login.py").verdict == "pass"
    with pytest.raises(AxiomError, match="Nothing was locked, because:\n- ada's claude session s1 has locked"):
        bo.tool(Locks("claim", ("**/*.py",)))
    assert "You held none" in cy.tool(Locks("release", ("src/auth/**",))).text

    ada.tool(Locks("release"))
    eventually(lambda: cy.edit("src/auth/login.py").verdict == "pass")


def test_a_teammates_lock_holds_in_worktrees_and_after_a_restart_with_the_server_gone(server, ada, bo):
    ada.call(ClaimPaths(("schema.sql", "*.lock"), "Migrating"))
    bo.sync()
    bo.stop()
    server.kill()

    assert bo.edit("schema.sql").verdict == "deny"
    worktree = bo.worktree("side")
    assert (
        bo.before("Write", {"file_path": str(worktree / "schema.sql"), "content": ""}, cwd=worktree).verdict == "deny"
    )
    bo.write("vendor/a.lock", "")
    assert "ada has locked **/*.lock" in bo.bash("rm -r vendor").reason
    assert "axiomctl allow" in bo.ctl("locks", "release", "schema.sql", expect=1).stderr


def test_a_person_frees_a_teammates_lock_and_job_and_the_holder_is_told(ada, bo):
    job = post(ada, "Slow work")
    ada.tool(Jobs("claim"))
    ada.tool(Locks("claim", ("a.py",)))
    with pytest.raises(AxiomError, match="is claimed by ada's claude session s1"):
        bo.tool(Jobs("release", job.id))
    assert bo.call(ReleasePaths(all=True)) == []
    assert "ada's claude s1" in bo.ctl("locks").stdout
    assert "ada's claude s1" in bo.ctl("jobs").stdout

    assert [lease.member for lease in bo.call(ReleasePaths(("a.py",)))] == ["ada"]
    bo.call(ChangeJob("release", job.id))
    ada.sync()
    told = ada.next_hook()
    assert "your lock on a.py has ended" in told
    assert f"you had claimed job {job.id}. bo has changed it" in told
    assert ada.call(ListLeases()) == []


def test_a_session_that_ends_gives_up_its_job_and_locks_everywhere(ada, bo):
    post(ada, "Work")
    ada.tool(Jobs("claim"))
    ada.tool(Locks("claim", ("a.py",)))
    assert states(bo) == {"Work": "claimed"}
    ada.hook("SessionEnd")
    eventually(lambda: states(bo) == {"Work": "ready"} and not bo.call(ListLeases()))
    assert "Left unfinished by claude session s1" in bo.call(ListJobs())[0].outcome


def test_dependencies_and_amendments_hold_across_machines(ada, bo):
    first = post(ada, "Schema", description="Use \0 and 'quotes' and 100% of ?")
    second = bo.call(ListJobs()) and post(bo, "API", depends_on=(first.id[:4],), priority="critical")
    with pytest.raises(AxiomError, match="would make a cycle"):
        ada.call(ChangeJob("post", first.id, title="Changed", depends_on=(second.id,)))
    assert states(ada) == {"Schema": "ready", "API": "blocked"}

    claimed = bo.call(ChangeJob("claim"))
    assert (claimed.id, claimed.description) == (first.id, "Use  and 'quotes' and 100% of ?")
    assert (claimed.holder, claimed.member) == ("person", "")
    bo.call(ChangeJob("complete", outcome="Two tables"))
    assert states(ada) == {"Schema": "done", "API": "ready"}


def test_opposite_decisions_on_two_unpushed_branches_are_reported_to_both_agents(ada, bo):
    for member in (ada, bo):
        member.git("switch", "--quiet", "--create", f"{member.name}-store")
        member.hook("SessionStart")
    ada.tool(AddDecision(POSTGRES, enforcement="required"))
    bo.tool(AddDecision("Log as JSON"))
    ada.commit()
    eventually(lambda: bo.sync().decisions)

    reply = bo.tool(AddDecision(MONGO))
    assert reply.is_error
    assert POSTGRES in reply.text
    assert "One side is with ada, on the branch ada-store" in reply.text
    told = eventually(ada.next_hook)
    assert MONGO in told
    assert "One side is with bo, on the branch bo-store" in told
    assert not ada.next_hook()
    assert POSTGRES not in bo.next_hook()

    (conflict,) = ada.conflicts()
    assert [each.id for each in bo.conflicts()] == [conflict.id]
    with pytest.raises(AxiomError, match="it is with bo, on the branch bo-store"):
        ada.call(Resolve(conflict.id, "dismiss"))
    assert ada.titles() == [POSTGRES]
    assert bo.bash("git commit -am Work").verdict == "pass"
    assert "1 conflict with teammates' unmerged decisions" in ada.ctl("check").stdout

    # A branch that is no longer checked out still counts, until it is merged or deleted.
    ada.git("switch", "--quiet", "main")
    ada.sync()
    assert [each.branch for each in bo.sync().decisions] == ["ada-store"]
    assert ada.conflicts() == []
    ada.git("push", "--quiet", "origin", "ada-store:main")
    ada.sync()
    assert bo.sync().decisions == []


def test_a_daemon_that_has_just_started_compares_a_new_decision_with_the_teammates_that_it_last_heard(server, ada, bo):
    ada.add(POSTGRES, enforcement="required")
    ada.sync()
    bo.sync()
    bo.stop()
    with server.frozen():
        reply = bo.tool(AddDecision(MONGO))
    assert reply.is_error
    assert "One side is with ada" in reply.text


def test_a_teammates_decision_lifts_no_ban_and_a_merged_one_is_not_in_conflict_with_it(ada, bo):
    ada.add("Use PostgreSQL as the database, not MongoDB", enforcement="required")
    ada.commit()
    ada.git("push", "--quiet")
    bo.add(MONGO, enforcement="required")
    bo.sync()
    assert [each.title for each in ada.sync().decisions] == [MONGO]
    assert ada.conflicts() == []
    assert ada.bash("pip install pymongo").verdict == "deny"


def test_two_peoples_agents_changing_one_file_are_warned_once(ada, bo):
    bo.hook("SessionStart")
    ada.git("switch", "--quiet", "--create", "cart")
    ada.edit("src/cart.py")
    ada.sync()
    (session,) = bo.sync().sessions
    assert (session.member, session.branch, session.files) == ("ada", "cart", ["src/cart.py"])
    assert "src/cart.py" in bo.ctl("team", "status").stdout

    first = bo.edit("src/cart.py")
    assert first.verdict == "pass"
    assert "src/cart.py is also being changed by ada's claude session s1 on the branch cart" in first.context
    assert "also being changed" not in bo.edit("src/cart.py").context
    assert "ada's claude session s1 on the branch cart is changing src/cart.py" in bo.briefing()
    ada.hook("SessionEnd")
    eventually(lambda: not bo.sync().sessions)


def test_notes_and_finished_jobs_reach_other_machines_agents_once(ada, bo):
    for member in (ada, bo):
        member.hook("SessionStart")
    ada.tool(Notepad("Deploy freeze until 15:00"))
    assert "ada's claude notes: Deploy freeze until 15:00" in eventually(bo.next_hook)
    bo.call(PostNote("Understood"))
    post(bo, "Thaw")
    bo.tool(Jobs("claim"))
    bo.tool(Jobs("complete", outcome="All good"))
    bo.sync()
    ada.sync()
    told = eventually(ada.next_hook)
    assert "bo notes: Understood" in told
    assert "bo's claude finished job" in told
    assert "Deploy freeze" not in told
    assert not ada.next_hook()
    for member in (ada, bo):
        kinds = [step["kind"] for step in member.json("notepad")]
        assert sorted(kinds) == ["job.claimed", "job.done", "job.posted", "note.posted", "note.posted"]


def test_the_trail_has_each_checks_stops_and_overrides_and_verifies_on_any_machine(server, ada, bo):
    decision = ada.add("No eval", enforcement="required")
    check = ada.write(
        "check.yaml", f"decision: {decision.id}\npaths: ['*.py']\nregex: 'eval\\('\nbreaks: ['eval(x)']\nkeeps: ['x']\n"
    )
    ada.ctl("checks", "add", check)
    call = ("Write", {"file_path": str(ada.project / "a.py"), "content": "eval(top_secret_line)\n"})
    code = ada.before(*call).reason.split("axiomctl allow ")[1].split("`")[0]
    ada.ctl("allow", code)
    assert ada.before(*call).verdict == "pass"
    eventually(lambda: ada.sync() and server.trail("guard.let-through"))

    (stop,) = server.trail("guard.blocked")
    assert (stop["actor"], stop["rules"]) == ("ada:claude", [decision.id])
    assert stop["checks"] == server.trail("guard.let-through")[0]["checks"] != []
    assert server.trail("guard.allowed")[0]["actor"] == "ada:person"
    assert bo.json("audit", "verify", "--team")["events"] == len(server.trail())
    export = bo.write("trail.jsonl", bo.ctl("audit", "export", "--team").stdout)
    assert "is intact" in bo.ctl("audit", "verify", export).stdout
    export.write_text(export.read_text().replace("ada:person", "bo:person"))
    assert "was altered" in bo.ctl("audit", "verify", export, expect=1).stdout


def test_a_replica_refuses_a_trail_that_was_altered_in_the_database(team, server, ada):
    ada.call(PostNote("The truth"))
    ada.sync()
    server.sql("UPDATE audit SET payload = replace(payload, 'truth', 'lie')")
    bo = team.member("bo").join(server)
    assert "Event 1 of the server's trail was altered" in bo.ctl("audit", "verify", "--team", expect=1).stderr
    assert "lie" not in bo.ctl("notepad").stdout


def whole_database(server):
    tables = [name for (name,) in server.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'public'")]
    return str([server.sql(f"SELECT * FROM {table}") for table in tables])


def test_prompts_handoffs_code_and_personal_records_never_reach_the_server(team, server):
    ada = team.member("ada")
    ada.call(PostNote("UNSENT note from before joining"))
    ada.join(server)
    personal = ada.json("add", "UNSENT habit", "--personal", "--enforcement", "required", "--forbid", "package:loguru")
    ada.ctl("memory", "add", "feedback", "UNSENT memory", "--private")
    ada.ctl("add", "Shared decision", "--enforcement", "required", "--forbid", "pattern:UNSENT_pattern")
    ada.hook("SessionStart")
    ada.hook("UserPromptSubmit", prompt="UNSENT prompt")
    ada.edit("shared_name.py")
    assert ada.bash("pip install loguru").verdict == "deny"
    assert ada.bash("rm -rf ~ # UNSENT command").verdict == "deny"
    assert ada.before("Write", {"file_path": str(ada.project / "b.py"), "content": "UNSENT_pattern"}).verdict == "deny"
    ada.hook("Stop", last_assistant_message="UNSENT last message")
    ada.call(PostNote("The key is ghp_" + "aB3" * 12))
    eventually(lambda: ada.sync() and len(server.trail("guard.blocked")) == 2)

    stored = whole_database(server)
    assert "Shared decision" in stored
    for private in ("UNSENT", json.dumps(personal).split('"id": "')[1][:8], "aB3aB3", str(ada.home), str(team.origin)):
        assert private not in stored


def test_a_private_project_shares_its_board_and_none_of_its_decisions(team, server):
    ada = team.member("ada")
    ada.ctl("init", "--private", "--host", "claude")
    ada.join(server)
    ada.add("UNSENT decision")
    post(ada, "Shared job")
    ada.sync()
    assert "Shared job" in whole_database(server)
    assert "UNSENT" not in whole_database(server)


def test_joining_brings_the_local_jobs_and_leaving_keeps_a_copy(team, server, bo):
    bo.hook("SessionStart")
    ada = team.member("ada")
    early, late, finished = post(ada, "Early"), post(ada, "Late"), post(ada, "Finished")
    ada.call(ChangeJob("post", early.id, depends_on=(late.id,)))
    ada.call(ChangeJob("complete", finished.id, outcome="Long ago"))
    ada.tool(Jobs("claim", late.id))
    ada.join(server)
    assert states(bo) == {"Early": "blocked", "Late": "claimed", "Finished": "done"}
    assert [(job.member, job.session) for job in bo.call(ListJobs(id=late.id))] == [("ada", "s1")]
    assert "Finished" not in bo.next_hook()

    post(bo, "Bo's")
    bo.call(ClaimPaths(("a.py",), ""))
    ada.sync()
    assert ada.edit("a.py").verdict == "deny"
    assert ada.call(LeaveTeam()).unsent == 0
    assert ada.edit("a.py").verdict == "pass"
    assert not (ada.home / ".local/state/axiom/team-tokens.json").exists()
    assert ada.json("team", "status") is None
    assert states(ada) == {"Early": "blocked", "Late": "claimed", "Finished": "done", "Bo's": "ready"}
    assert states(bo)["Late"] == "ready"
    assert "is intact" in ada.ctl("audit", "verify", "--team").stdout

    ada.tool(Jobs("complete", outcome="Done alone"))
    ada.call(PostNote("Written while away"))
    ada.join(server)
    assert states(bo) == {"Early": "ready", "Late": "done", "Finished": "done", "Bo's": "ready"}
    assert not server.trail("note.posted")


def test_a_project_is_the_same_in_every_clone_and_differs_from_another_of_its_name(team, server, ada):
    moved = team.member("moved")
    moved.git("remote", "set-url", "origin", "https://example.com/fork/other-name.git")
    assert moved.join(server).sync().project == "shop"

    stranger = team.member("stranger")
    stranger.git("remote", "remove", "origin")
    stranger.git("commit", "--quiet", "--amend", "--message", "Another history")
    assert stranger.join(server).sync().project.startswith("shop-")
    assert "team leave" in stranger.ctl("team", "join", server.url, "--project", "shop", stdin="x", expect=1).stderr
    stranger.ctl("team", "leave")
    assert stranger.json("team", "join", server.url, "--project", "shop", stdin=stranger.token)["project"] == "shop"


def test_a_viewer_sees_the_board_and_changes_nothing(team, server, ada):
    job = post(ada, "Work")
    viewer = team.member("vi").join(server, "viewer")
    assert states(viewer) == {"Work": "ready"}
    for request in (ChangeJob("claim", job.id), ChangeJob("post", title="X"), PostNote("X"), ClaimPaths(("a",), "")):
        with pytest.raises(AxiomError, match="You are a viewer"):
            viewer.call(request)
    viewer.add("Not shared")
    assert viewer.sync().unsent == 0
    assert ada.sync().decisions == []


def test_only_a_person_joins_leaves_pushes_or_makes_tokens(ada):
    for words in ("join https://example.com", "leave", "push", "token create x --role admin", "members list"):
        assert ada.bash(f"axiomctl team {words}").verdict == "deny", words
    assert ada.bash("axiomctl team status").verdict == "pass"


@pytest.mark.parametrize("is_the_last", [True, False])
def test_uninstalling_a_project_deletes_its_token(ada, is_the_last):
    if not is_the_last:
        (ada.home / "other").mkdir()
        ada.ctl("init", "--host", "claude", cwd=ada.home / "other")
    ada.ctl("uninstall")
    assert not (ada.home / ".local/state/axiom/team-tokens.json").exists()
