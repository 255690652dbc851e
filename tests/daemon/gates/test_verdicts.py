"""A verdict is the same whether the daemon is idle, held up or away."""

import contextlib
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from axiom_client.install import githooks
from axiom_client.protocol.daemon import Register
from axiom_client.protocol.rules import Allow
from axiom_client.protocol.sessions import EndSession
from axiom_client.protocol.tools import AddDecision
from tests.support.gates import (
    COMMIT,
    INSTALL,
    OPPOSITE,
    Agent,
    frozen,
    is_denied_by,
    locked_database,
    unable_to_start,
)

NEW_BAN = "---\nid: dates\ntitle: Format dates with date-fns, not Moment.js\nenforcement: required\n---\n"
WRITE_LEASED = "echo 2 > leased.js"


@pytest.fixture
def denied(axiom, ban):
    """By the rule that must deny it, a session and its command."""
    Agent(axiom, "author").call(AddDecision(OPPOSITE))
    Agent(axiom, "holder").write("leased.js", "1\n")
    axiom.hook("SessionStart", "ended")
    axiom.call(EndSession("ended"))
    return {
        "force-push": ("s1", "git push --force origin topic"),
        ban.id: ("s1", INSTALL),
        "conflict-gate": ("author", COMMIT),
        "session-ended": ("ended", "ls"),
        "file-lease": ("s1", WRITE_LEASED),
    }


@pytest.fixture
def staged_breach(axiom, ban):
    githooks.install(dry_run=False)
    axiom.write("fetch.js", "require('superagent')\n")
    axiom.git("add", "fetch.js")


def denies(box, denied, rule):
    session, command = denied[rule]
    return is_denied_by(rule, box.bash(command, session=session))


@contextlib.contextmanager
def with_the_database_locked(box, slow_git):
    with locked_database(box):
        yield


@contextlib.contextmanager
def with_git_stuck_in_another_project(box, slow_git):
    other = box.home / "other"
    box.git("init", "--quiet", other)
    box.call(Register(), other)
    box.after("Bash", {"command": "make"}, session="elsewhere", cwd=other)
    with slow_git.blocked():
        box.hook("Stop", "elsewhere", other)
        slow_git.wait_for_a_call()
        slow_git.let_new_calls_through()
        yield


@contextlib.contextmanager
def with_all_git_blocked(box, slow_git):
    Agent(box, "stopping").run("true")
    with slow_git.blocked():
        box.hook("Stop", "stopping")
        slow_git.wait_for_a_call()
        yield


HOLDUPS = [with_the_database_locked, with_git_stuck_in_another_project, with_all_git_blocked]


@pytest.mark.parametrize("holdup", HOLDUPS)
def test_each_kind_of_call_is_denied_while_the_daemon_is_held_up(axiom, slow_git, denied, holdup):
    pid = axiom.pid
    with holdup(axiom, slow_git):
        assert [rule for rule in denied if not denies(axiom, denied, rule)] == []
        harmless = axiom.bash("ls")
    assert (harmless.verdict, harmless.notice) == ("pass", "")
    assert axiom.pid == pid


@pytest.mark.parametrize("holdup", HOLDUPS)
def test_after_a_change_of_decisions_the_daemon_itself_answers_in_time(axiom, slow_git, denied, holdup):
    Agent(axiom, "author").run("true")
    with holdup(axiom, slow_git):
        axiom.write(".axiom/decisions/dates.md", NEW_BAN)
        result = axiom.bash(f"npm install moment && {WRITE_LEASED} && {COMMIT}", session="author")
    # The fallback knows of no lease, so that rule shows who answered.
    assert [rule for rule in ("dates", "conflict-gate", "file-lease") if not is_denied_by(rule, result)] == []


@pytest.mark.parametrize("holdup", [with_the_database_locked, with_git_stuck_in_another_project])
def test_gits_hook_refuses_a_breach_while_the_daemon_is_held_up(axiom, slow_git, staged_breach, holdup):
    with holdup(axiom, slow_git):
        axiom.write(".axiom/decisions/dates.md", NEW_BAN)
        axiom.write("dates.js", "require('moment')\n")
        axiom.git("add", "dates.js")
        refusal = axiom.run("git", "commit", "-m", "Work", expect=1).stderr
    assert "fetch.js:1: Importing superagent" in refusal
    assert "dates.js:1: Importing moment" in refusal


@pytest.mark.parametrize("outage", [frozen, unable_to_start])
def test_the_fallback_denies_all_but_a_leased_file(axiom, denied, outage):
    del denied["file-lease"]
    # All at once, because a frozen daemon is replaced after three calls in a row.
    with outage(axiom), ThreadPoolExecutor(len(denied) + 1) as pool:
        others_commit = pool.submit(axiom.bash, COMMIT)
        outcomes = {rule: pool.submit(denies, axiom, denied, rule) for rule in denied}
    assert [rule for rule, outcome in outcomes.items() if not outcome.result()] == []
    assert others_commit.result().verdict == "pass"


@pytest.mark.parametrize("outage", [frozen, unable_to_start])
def test_gits_hook_refuses_a_breach_without_the_daemon(axiom, staged_breach, outage):
    with outage(axiom):
        refusal = axiom.run("git", "commit", "-m", "Work", expect=1).stderr
    assert "fetch.js:1: Importing superagent" in refusal


def test_the_fallback_names_leases_and_reflexes_as_unchecked(axiom, denied):
    axiom.ctl("rules", "on", "tests-before-push")
    with unable_to_start(axiom):
        result = axiom.bash(f"{WRITE_LEASED} && git push origin topic")
    assert result.verdict == "pass"
    for word in ("lease", "reflex", "unchecked"):
        assert word in result.notice.lower()


@pytest.mark.parametrize("outage", [frozen, unable_to_start])
def test_the_fallback_lets_an_allowed_call_through_once(axiom, ban, outage):
    code = re.search(r"axiomctl allow (\w+)", axiom.bash(INSTALL).reason)[1]
    axiom.call(Allow(code))
    with outage(axiom):
        assert axiom.bash(INSTALL).verdict == "pass"
        assert is_denied_by(ban.id, axiom.bash(INSTALL))
