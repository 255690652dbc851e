import pytest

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
