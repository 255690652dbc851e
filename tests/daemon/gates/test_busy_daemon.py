"""A busy daemon is never mistaken for a frozen one."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.gates import COMMIT, Agent, frozen, is_denied_by, locked_database
from tests.support.sandbox import eventually, has_ended

SESSIONS = [f"s{number}" for number in range(6)]


def end_turn(box, session):
    return box.hook("Stop", session)


def commit(box, session):
    return box.bash(COMMIT, session=session)


def send_together(box, hook):
    with ThreadPoolExecutor(len(SESSIONS)) as pool:
        list(pool.map(lambda session: hook(box, session), SESSIONS))


@pytest.fixture
def pid(axiom, ban):
    """The daemon's pid, once each session has run a command and so has a checkout to be looked through."""
    for session in SESSIONS:
        Agent(axiom, session).run("true")
    return axiom.pid


@pytest.mark.parametrize("hook", [end_turn, commit])
def test_hooks_that_wait_together_for_git_do_not_get_the_daemon_killed(axiom, slow_git, pid, hook):
    with slow_git.blocked():
        send_together(axiom, hook)
    assert axiom.status().daemon.pid == pid


def test_hooks_that_wait_together_for_the_database_do_not_get_the_daemon_killed(axiom, pid):
    with locked_database(axiom):
        axiom.write(".axiom/decisions/money.md", "---\ntitle: Money is integer cents\n---\n")
        send_together(axiom, commit)
    assert axiom.status().daemon.pid == pid


def test_a_frozen_daemon_is_replaced_after_three_misses_in_a_row(axiom):
    pid = axiom.pid
    with frozen(axiom):
        for _ in range(3):
            assert not has_ended(pid)
            end_turn(axiom, "s1")
        eventually(lambda: has_ended(pid))
    assert is_denied_by("force-push", axiom.bash("git push --force"))
    assert axiom.status().daemon.pid != pid
