import string

import pytest

from axiom_daemon.enforcement.policy import Policy
from axiom_daemon.records.reading import Unreadable


def test_the_first_unknown_recipe_is_the_one_named():
    names = [f"no-such-{letter}" for letter in reversed(string.ascii_lowercase)]
    with pytest.raises(Unreadable, match="there is no recipe `no-such-z`"):
        Policy(f"recipes = {names}")
