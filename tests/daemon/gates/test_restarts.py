"""What a verdict needs outlasts the daemon, and a change is the agent's however late Axiom can look at it."""

import contextlib
import os
import signal

import pytest

from axiom_client.protocol.decision_requests import AddDecisions
from axiom_client.protocol.decisions import Draft
from tests.support.gates import (
    OPPOSITE,
    Agent,
    add_ban,
    frozen,
    is_denied_by,
    is_in_force,
    restart,
    script_command,
    unable_to_start,
)
from tests.support.sandbox import eventually, has_ended

RULES = '[[rule]]\nid = "no-destroy"\nreason = "No."\ncommands = ["terraform destroy"]\n'


def kill(box):
    box.titles()  # The store has now done what was queued before.
    pid = box.pid
    os.kill(pid, signal.SIGKILL)
    eventually(lambda: has_ended(pid))


@contextlib.contextmanager
def then_killed(box):
    yield
    kill(box)


def answering(box):
    return contextlib.nullcontext()


@pytest.mark.parametrize(
    ("before", "after"),
    [(then_killed, answering), (unable_to_start, answering), (answering, unable_to_start), (frozen, answering)],
)
def test_a_scripts_loosening_is_refused_with_the_daemon_down_at_a_hook(axiom, before, after):
    axiom.write(".axiom/rules.toml", RULES)
    ban = add_ban(axiom)
    retired = axiom.add("Dates are UTC", enforcement="required")
    axiom.commit()
    Agent(axiom).run("touch a")
    (axiom.project / retired.file).unlink()  # A person's edit between two calls.

    call = {"command": script_command(axiom, f"rm {ban.file}; : > .axiom/rules.toml")}
    with before(axiom):
        assert axiom.before("Bash", call, tool_use_id="t1").verdict == "pass"
        axiom.run("sh", "-c", call["command"])
    with after(axiom):
        assert "does not count" in axiom.after("Bash", call, tool_use_id="t1").notice

    assert is_in_force(axiom, ban)
    assert is_denied_by("no-destroy", axiom.bash("terraform destroy"))
    assert retired.title not in axiom.titles()


def test_a_decision_that_a_script_writes_across_a_restart_is_the_agents(axiom):
    ban = add_ban(axiom)
    opposite = f"---\ntitle: {OPPOSITE}\n---\n"
    Agent(axiom).use(
        "Bash", {"command": "make"}, lambda _: (restart(axiom), axiom.write(".axiom/decisions/x.md", opposite))
    )
    assert is_in_force(axiom, ban)


@pytest.mark.parametrize(("suffix", "options"), [(" &", {}), ("", {"run_in_background": True})])
def test_a_background_script_that_names_the_records_answers_for_the_rest_of_the_turn(axiom, suffix, options):
    ban = add_ban(axiom)
    command = script_command(axiom, f"rm {ban.file}")
    Agent(axiom).use("Bash", {"command": command + suffix, **options})
    axiom.run("sh", "-c", command)
    assert is_in_force(axiom, ban)

    axiom.hook("Stop")
    axiom.git("checkout", ".")
    axiom.titles()
    (axiom.project / ban.file).unlink()
    assert not is_in_force(axiom, ban)


def test_a_persons_edit_beside_a_background_server_is_the_persons(axiom):
    ban = add_ban(axiom)
    Agent(axiom).attempt(script_command(axiom, "npm run dev") + " &")
    (axiom.project / ban.file).unlink()
    assert not is_in_force(axiom, ban)


def test_an_edit_that_the_watcher_misses_is_the_agents_in_a_large_project(axiom):
    ban = add_ban(axiom)
    added = axiom.call(AddDecisions([Draft(title=f"Filler {n}") for n in range(1001)]))
    other_name = axiom.folder / "link.md"  # No watcher hears of a write through a hard link.
    os.link(axiom.project / added[0].file, other_name)
    axiom.hook("SessionStart")
    Agent(axiom).run("touch a")
    Agent(axiom).run_script(f"printf '%s\\n' --- 'id: {added[0].id}' 'title: {OPPOSITE}' --- > {other_name}")
    eventually(lambda: OPPOSITE in axiom.titles())
    assert is_in_force(axiom, ban)


def test_a_reflex_remembers_successes_and_edits(axiom):
    axiom.ctl("rules", "on", "tests-before-push")
    agent = Agent(axiom)
    push = "git push origin work"
    for interrupt in (restart, kill):
        agent.attempt("pytest")
        interrupt(axiom)
        assert agent.attempt(push).verdict == "pass"
        agent.write("a.py", "")
        interrupt(axiom)
        assert is_denied_by("tests-before-push", agent.attempt(push))

    with unable_to_start(axiom):
        agent.attempt("pytest")
    assert agent.attempt(push).verdict == "pass"
    axiom.ctl("purge", "--yes")
    assert is_denied_by("tests-before-push", agent.attempt(push))


def test_an_edits_lease_stands_until_its_turn_ends(axiom):
    for interrupt in (restart, kill):
        Agent(axiom).write("a.py", interrupt.__name__)
        interrupt(axiom)
        assert is_denied_by("file-lease", Agent(axiom, "s2").attempt("echo > a.py"))
        axiom.hook("Stop")
        interrupt(axiom)
        assert axiom.json("locks") == []
