import pytest

from axiom_daemon.records.narrowing import includes


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        ("", "src/**"),
        ("src/**", "src/api/**"),
        ("src/**", "src/**/*.ts"),
        ("src/** lib/**", "src/**"),
        ("*.ts", "src/*.ts"),
        ("src/**", "src/** !*.test.js"),
        ("src/** lib/** !*.test.js", "src/** !*.test.js"),
        ("!docs/**", "src/**"),
        ("v[123]/**", "v[12]/**"),
        ("web", "web/**"),
        ("~/.ssh/**", "~/.ssh/id_*"),
        ("//etc/** //var/**", "//etc/**"),
    ],
)
def test_narrower_globs_are_told_from_wider_ones(wide, narrow):
    wide, narrow = tuple(wide.split()), tuple(narrow.split())
    assert includes(wide, narrow)
    assert not includes(narrow, wide)


@pytest.mark.parametrize(
    ("one", "other"),
    [("**", ""), ("a/** b/**", "{b,a}/**"), ("*.js", "**/*.js"), ("/web/", "web/**"), ("!a/**", "** !a/**")],
)
def test_two_spellings_of_one_scope_include_each_other(one, other):
    one, other = tuple(one.split()), tuple(other.split())
    assert includes(one, other)
    assert includes(other, one)
