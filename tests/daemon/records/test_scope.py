import itertools
import random

import pytest

from axiom_daemon.checks.path_index import PathIndex
from axiom_daemon.records import scope
from axiom_daemon.records.scope import covers, overlap


@pytest.mark.parametrize(
    ("globs", "path", "expected"),
    [
        ((), "any/file", True),
        (("app/db/**",), "app/db/models.py", True),
        (("app/db/**",), "app/dbx/models.py", False),
        (("app/db",), "app/db/models.py", True),
        (("*.py",), "deep/in/here.py", True),
        (("tests",), "pkg/tests/a.py", True),
        (("/tests",), "pkg/tests/a.py", False),
        (("src/**/*.{ts,tsx}",), "src/a/b.tsx", True),
        (("src/**", "!src/old/**"), "src/old/a.py", False),
        (("!docs/**",), "src/a.py", True),
        (("данные/**",), "данные/a", True),
    ],
)
def test_globs_select_as_gitignore_does(globs, path, expected):
    assert covers(globs, path) is expected


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ((), ("a/**",), True),
        (("a/**",), ("a/b/c.py",), True),
        (("a/**",), ("ab/**",), False),
        (("**/*.py",), ("web/**",), True),
        (("**/*.py",), ("**/*.ts",), False),
    ],
)
def test_overlap(one, other, expected):
    assert overlap(one, other) is overlap(other, one) is expected


def test_the_short_cuts_select_what_the_compiled_globs_do():
    pick = random.Random(7)
    names = ["a", "b", "a.b", ".c", "é", "a b", "a-"]
    parts = [*names, "*", "**", "**", "a*", "{a,b}", "{a/b,.c}", "[ab]", "[a/b/c]"]
    paths = ["/".join(path) for size in (1, 2, 3) for path in itertools.product(names, repeat=size)]
    index = PathIndex(paths)

    def glob():
        return pick.choice(["", "", "", "/", "!"]) + "/".join(pick.choices(parts, k=pick.randint(1, 3)))

    selecting = 0
    for _ in range(400):
        globs = tuple(glob() for _ in range(pick.randint(1, 2)))
        if not scope._compiles(globs):
            continue
        expected = set(filter(scope._compile(globs).match_file, paths))
        assert {path for path in paths if covers(globs, path)} == expected, globs
        assert set(index.selected_by(globs)) == expected, globs
        selecting += bool(expected)
    assert selecting > 200
