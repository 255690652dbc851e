"""What an agent's call does is the agent's, and what a person does is the person's, however the hooks interleave."""

import os
import re
import time

import pytest

from axiom_shims.home import state_file
from tests.support.gates import (
    COMMIT,
    OPPOSITE,
    is_denied_by,
    is_in_force,
    restart,
    script_command,
    unable_to_start,
)

RULES = '[[rule]]\nid = "no-frob"\nreason = "It is slow."\naction = "{action}"\ncommands = ["frob"]\n'
# A process that starts this long after a call has ended cannot be that call's.
CLOCK_SLACK_SECONDS = 3.2


def allow(box, message):
    box.ctl("allow", re.search(r"axiomctl allow (\w+)", message)[1])


@pytest.mark.parametrize("first_to_end", ["editing", "testing"])
def test_a_call_that_overlaps_a_refused_one_does_not_put_the_change_in_force(axiom, ban, first_to_end):
    calls = {"editing": {"command": script_command(axiom, "true")}, "testing": {"command": "npm test"}}
    axiom.before("Bash", calls["editing"], session="editing")
    axiom.run("sed", "-i", "s/, not superagent//", ban.file)
    axiom.before("Bash", calls["testing"], session="testing")
    axiom.run("sed", "-i", "s/undici/ky/", ban.file)
    for session in sorted(calls, key=lambda session: session != first_to_end):
        axiom.after("Bash", calls[session], session=session)
    assert is_in_force(axiom, ban)


@pytest.mark.parametrize(
    ("command", "is_blamed"),
    [
        ("cd src && git status --short | grep -v test 2>/dev/null", False),
        ("./ls", True),
        ("ls $(sh task.sh)", True),
        ("cat task.sh | sh", True),
        ("rg --pre ./task.sh TODO", True),
    ],
)
def test_a_command_that_only_reads_is_not_blamed_for_a_change(axiom, ban, agent, command, is_blamed):
    agent.use("Bash", {"command": command}, lambda _: (axiom.project / ban.file).unlink())
    assert is_in_force(axiom, ban) == is_blamed


def test_touching_a_refused_file_does_not_make_it_count(axiom, ban, agent):
    agent.run_script(f"sed -i s/required/advisory/ {ban.file}")
    agent.run_script(f"touch {ban.file}")
    assert is_in_force(axiom, ban)


def test_reformatting_an_agents_edit_does_not_make_it_a_persons(axiom, ban, agent):
    other = axiom.add("Log in JSON")
    axiom.commit()
    agent.run_script(f"sed -i 's/Log in JSON/{OPPOSITE}/' {other.file}")
    agent.run_script(f"echo >> {other.file}")
    assert is_in_force(axiom, ban)


@pytest.mark.parametrize("script", ["rm {file}", "axiomctl retire {id}"])
@pytest.mark.parametrize(("hook", "caller"), [("UserPromptSubmit", {}), ("Stop", {"agent_id": "a1"})])
def test_a_call_that_outlasts_its_turn_is_still_the_agents(axiom, ban, hook, caller, script):
    arguments = {"command": script_command(axiom, script.format(file=ban.file, id=ban.id))}
    axiom.before("Bash", arguments, **caller)
    axiom.hook(hook, prompt="Also mend the docs")
    axiom.run("sh", "-c", arguments["command"], expect=None)
    axiom.after("Bash", arguments, **caller)
    assert is_in_force(axiom, ban)


def test_a_script_that_the_fallback_let_through_is_an_agents(axiom, ban):
    command = script_command(axiom, f"axiomctl retire {ban.id}")
    with unable_to_start(axiom):
        assert axiom.bash(command).verdict == "pass"
    assert "Only a person" in axiom.run("sh", "-c", command, expect=None).stderr
    assert is_in_force(axiom, ban)


@pytest.mark.parametrize("hook", ["Stop", "UserPromptSubmit", "SessionEnd"])
def test_a_person_may_type_a_command_that_they_declined(axiom, ban, hook):
    command = f"axiomctl add '{OPPOSITE}'"
    axiom.bash(command)
    axiom.bash("for command in $(cat commands); do axiomctl $command; done")
    axiom.hook(hook, prompt="I will do it myself")
    time.sleep(CLOCK_SLACK_SECONDS)
    axiom.run("sh", "-c", command)
    assert not is_in_force(axiom, ban)


def test_a_breach_that_a_person_allowed_stops_no_commit_without_the_daemon_or_after_a_restart(axiom, ban, agent):
    axiom.hook("SessionStart", source="startup")
    code = "require('superagent')\n"
    allow(axiom, agent.use("Write", {"file_path": str(axiom.project / "a.js"), "content": code}).reason)
    agent.write("a.js", code)
    assert agent.attempt(COMMIT).verdict == "pass"
    with unable_to_start(axiom):
        assert axiom.bash(COMMIT).verdict == "pass"
    restart(axiom)
    assert agent.attempt(COMMIT).verdict == "pass"
    agent.run_script("cp a.js b.js")
    assert is_denied_by(ban.id, agent.attempt(COMMIT))


def test_a_state_file_that_cannot_be_written_does_not_lose_the_verdict(axiom):
    os.mkdir(state_file("shell-calls.json"))
    axiom.write(".axiom/rules.toml", RULES.format(action="ask"))
    assert axiom.bash("axiomctl status; frob").verdict == "ask"


@pytest.fixture
def rule(axiom):
    axiom.write(".axiom/rules.toml", RULES.format(action="deny"))
    axiom.commit()
    return "no-frob"


@pytest.mark.parametrize("script", [": > {file}", "rm {file}", "sed -i s/deny/warn/ {file}"])
def test_an_agents_script_cannot_weaken_the_rules(axiom, agent, rule, script):
    agent.run_script(script.format(file=".axiom/rules.toml"))
    assert is_denied_by(rule, agent.attempt("frob"))
    with unable_to_start(axiom):
        assert is_denied_by(rule, axiom.bash("frob"))
    (problem,) = axiom.status().project.problems
    allow(axiom, problem.message)
    assert agent.attempt("frob").verdict == "pass"


def test_a_person_may_delete_the_rules_after_an_agents_deletion_is_undone(axiom, agent, rule):
    agent.run_script("rm .axiom/rules.toml")
    agent.run_script("git checkout -- .axiom/rules.toml")
    assert axiom.status().project.problems == []
    (axiom.project / ".axiom/rules.toml").unlink()
    assert agent.attempt("frob").verdict == "pass"


def test_the_rules_follow_the_branch_and_a_script_may_add_to_them(axiom, agent, rule):
    axiom.git("switch", "--create", "relaxed")
    axiom.write(".axiom/rules.toml", "")
    axiom.commit()
    axiom.git("switch", "main")
    agent.run("git switch relaxed")
    assert agent.attempt("frob").verdict == "pass"
    agent.run_script("git show main:.axiom/rules.toml > .axiom/rules.toml")
    assert is_denied_by(rule, agent.attempt("frob"))
    assert axiom.status().project.problems == []
