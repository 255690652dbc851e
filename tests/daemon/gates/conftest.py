import pytest

from tests.support.gates import Agent, SlowGit, add_ban


@pytest.fixture
def slow_git(repo):
    return SlowGit(repo)


@pytest.fixture
def axiom(repo, slow_git):
    """An initialised project, with a running daemon whose git can be blocked."""
    slow_git.start_daemon()
    return repo


@pytest.fixture
def ban(axiom):
    return add_ban(axiom)


@pytest.fixture
def agent(axiom):
    axiom.hook("SessionStart")
    return Agent(axiom)
