import pytest

from tests.support.guard import prepare


@pytest.fixture
def dirty(repo):
    """The cases' repository, with no daemon."""
    repo.write(".axiom/config.toml", "format = 1\n")
    return prepare(repo)


@pytest.fixture
def guarded(axiom):
    """The cases' repository, with Axiom installed and a session briefed."""
    prepare(axiom).hook("SessionStart")
    return axiom
