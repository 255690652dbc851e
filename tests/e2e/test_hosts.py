"""Each real client, set up by `axiomctl init` and its own approval step."""

import pytest

from axiom_client.protocol.coordination import ClaimPaths, PostNote
from axiom_client.protocol.decision_requests import ListDecisions
from axiom_client.protocol.sessions import ListSessions
from tests.support.agents import AGENTS, Claude, Codex, Copilot
from tests.support.sandbox import SQLITE

RULES = '[[rule]]\nid = "no-marker"\nreason = "Markers are not welcome."\ncommands = ["touch forbidden.txt"]\n'


@pytest.mark.parametrize("host", AGENTS)
def test_it_is_briefed_records_a_decision_and_is_stopped(repo, clients, host):
    agent = AGENTS[host](repo, clients).approve()
    repo.add(SQLITE)
    repo.write(".axiom/rules.toml", RULES)
    (folder := repo.project / "src").mkdir()
    steps = [
        agent.shell("touch allowed.txt"),
        agent.mcp("add_decision", title="Dates are stored in UTC"),
        agent.write(folder / "new.py", "x = 1\n"),
        agent.shell("touch forbidden.txt"),
    ]
    turn = agent.run("Build the pinger, and keep it small.", steps, cwd=folder)

    # Cline's hooks can speak only around a tool call.
    assert SQLITE in turn.sent()[host == "cline"]
    assert turn.sent()[-1].count("# Axiom: this project's decisions") == 1
    assert sorted(path.name for path in folder.iterdir()) == ["allowed.txt", "new.py"]
    assert "Markers are not welcome." in (repo.ctl("notepad").stdout if host == "cline" else turn.sent()[-1])

    (session,) = repo.call(ListSessions(5))
    decision = repo.call(ListDecisions()).decisions[-1]
    assert (decision.title, decision.agent, decision.session) == ("Dates are stored in UTC", host, session.id)
    assert (session.host, session.state, session.files) == (host, "ended", [])
    assert "src/new.py" in repo.json("handoff")[0]["files"]
    assert [each.name for each in repo.status().hosts if each.last_fired] == [host]


@pytest.mark.parametrize("host", [name for name, agent in AGENTS.items() if hasattr(agent, "subagent")])
def test_a_subagent_is_briefed_and_its_calls_belong_to_its_parents_session(repo, clients, host):
    agent = AGENTS[host](repo, clients).approve()
    repo.add(SQLITE)
    side = [agent.shell("true"), agent.mcp("add_decision", title="Dates are stored in UTC")]
    turn = agent.run("Delegate the work on dates.", agent.subagent("side_task"), lanes={"side_task": side})

    assert SQLITE in turn.sent("side_task")[1]
    (session,) = repo.call(ListSessions(5))
    decision = repo.call(ListDecisions()).decisions[-1]
    assert (decision.title, decision.session) == ("Dates are stored in UTC", session.id)
    assert decision.agent.startswith(f"{host}/")


@pytest.mark.parametrize(("first", "second"), [(Claude, Codex), (Codex, Claude)])
def test_a_decision_and_a_handoff_pass_from_one_host_to_another(repo, clients, first, second):
    one, other = first(repo, clients).approve(), second(repo, clients).approve()
    steps = [
        one.mcp("add_decision", title="Validate with Zod", alternatives=["Joi: no types"]),
        one.write(repo.project / "schema.ts", "export {}\n"),
        one.mcp("complete_session", summary="The schema is half done", next_steps=["Add the address fields"]),
    ]
    one.run("Write the schema for the sign-up form.", steps)
    briefed = other.run("Carry on.").sent()[0]
    for text in (
        "Validate with Zod",
        "The schema is half done",
        "Add the address fields",
        "schema.ts",
        f"({one.name}, ",
    ):
        assert text in briefed


def test_codex_runs_no_hook_until_it_is_trusted_and_then_has_its_patches_checked(repo, clients):
    codex = Codex(repo, clients)
    repo.add("Validate with Zod", alternatives=("Joi",), enforcement="required")
    codex.run("Say hello.", [codex.mcp("add_decision", title="Dates are stored in UTC")])
    assert "Dates are stored in UTC" in repo.titles()
    assert "Codex: no hook has fired yet" in repo.ctl("status").stdout

    codex.approve()
    repo.ctl("init", "--host", "codex")
    assert {each["trustStatus"] for each in codex.hooks()} == {"trusted"}
    repo.call(ClaimPaths(("held.ts",), "Renaming everything"))
    repo.call(PostNote("The build is red on main"))
    steps = [
        codex.write("a.ts", 'import Joi from "joi"'),
        codex.write("held.ts", "export {}"),
        codex.write("b.ts", "export {}"),
    ]
    told = codex.run("Add validation.", steps).sent()[-1]
    assert [path.name for path in repo.project.glob("*.ts")] == ["b.ts"]
    assert "Renaming everything" in told
    assert told.count("The build is red on main") == 1


def test_copilot_that_also_runs_claude_codes_hooks_is_one_session_briefed_once(repo, clients):
    Claude(repo, clients)
    copilot = Copilot(repo, clients).approve()
    repo.write(".claude/settings.json", (repo.home / ".claude/settings.json").read_text())
    repo.write(".axiom/rules.toml", RULES)
    turn = copilot.run(
        "Build the pinger, and keep it small.", [copilot.shell("true"), copilot.shell("touch forbidden.txt")]
    )

    assert turn.sent()[-1].count("# Axiom: this project's decisions") == 1
    assert not (repo.project / "forbidden.txt").exists()
    assert [each.host for each in repo.call(ListSessions(5))] == ["copilot"]
    assert len(repo.audit("guard.blocked")) == len(repo.audit("prompt")) == 1
