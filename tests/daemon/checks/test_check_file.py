"""Reading a check's file, as people save and mistype it."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from axiom_daemon.checks import check_file, literals
from axiom_daemon.checks.conditions import BY_KIND
from axiom_daemon.checks.submitted import Submitted
from axiom_daemon.records.reading import Unreadable, decode_text
from tests.support.checks import NO_FLOATS, failures_of

CLEAN = f"decision: d\n{NO_FLOATS}"
EXAMPLES = "\nbreaks: a\nkeeps: b\n"
BOMB = "a: &a [x, x]\n" + "".join(f"{'b' * n}: &{'b' * n} [*a, *a, *a]\n" for n in range(1, 30))
MISTAKES = {
    "a misspelt key": ("regex:\n  nevr: a" + EXAMPLES, 3, "Did you mean `never`?"),
    "a misspelt kind": ("regexp: a" + EXAMPLES, 2, "Did you mean `regex`?"),
    "two kinds": ("regex: a\ncommand: b" + EXAMPLES, 3, "exactly one"),
    "no kind": ("message: a" + EXAMPLES, 1, "exactly one"),
    "nothing to match": ("regex: {in: all}" + EXAMPLES, 2, "needs `never`"),
    "look-around": ("message: m\nregex:\n  never: 'a(?!b)'" + EXAMPLES, 4, "look-around"),
    "a regex in double quotes": ('regex: "\\bany"' + EXAMPLES, 2, "Use single quotes"),
    "an escape that YAML lacks": ('regex: "\\d+"' + EXAMPLES, 2, "single quotes"),
    "a glob without quotes": ("paths: [**/*.py]\nregex: a" + EXAMPLES, 2, "single quotes"),
    "an exclusion without quotes": ("paths:\n  - !tests/**\nregex: a" + EXAMPLES, 3, "starts with `!`"),
    "a tab": ("regex:\n\tnever: a" + EXAMPLES, 3, "Indent with spaces"),
    "a key twice": ("regex: a\nregex: b" + EXAMPLES, 3, "twice"),
    "a second document": ("regex: a" + EXAMPLES + "---\nregex: b", 6, "second document"),
    "an unknown place": ("regex: {never: a, in: docstrings}" + EXAMPLES, 2, "one of all, code, comments"),
    "a path out of the project": ("paths: ../a\nregex: a" + EXAMPLES, 2, "leaves the project"),
    "an example's path out of the project": (
        "regex: a\nbreaks: {writes: {../a: a}}\nkeeps: b",
        3,
        "top of the checkout",
    ),
    "no near miss": ("regex: a\nbreaks: a", 1, "near miss"),
    "an example that YAML reads as a mapping": ("commit: a\nbreaks:\n  - fix: it\nkeeps: b", 4, "Put quotes"),
    "a pipeline as a command": ("command: 'a | b'" + EXAMPLES, 2, "one command"),
    "an unknown language": ("syntax:\n  language: cobol\n  rule: {kind: a}" + EXAMPLES, 3, "use `regex`"),
    "an unknown node": ("syntax:\n  language: go\n  rule: {kind: nope}" + EXAMPLES, 4, "Kind `nope` is invalid"),
    "a misspelt rule": ("syntax: {language: go, rule: {patern: a}}" + EXAMPLES, 2, "unknown field `patern`"),
    "a secret in a pattern": ("regex: ghp_" + "a1B2c3" * 6 + EXAMPLES, 2, "holds a secret"),
    "a huge pattern": ("regex: [" + "'\\pL{200}', " * 20 + "]" + EXAMPLES, 2, "pattern"),
    "a bomb": (BOMB, 3, "needs quotes"),
    "deep nesting": ("syntax: " + "[" * 40 + "]" * 40, 2, "nested too deeply"),
    "endless nesting": ("syntax: " + "[" * 30_000, 2, "nest"),
    "too much": ("#" * 70_000, None, "limit of 64 KB"),
}
AS_SAVED = {
    "on Windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "with capitals": CLEAN.replace("paths", "Paths").replace("python", "Python").replace("decision: d", "Decision: D"),
    "with no list around one item": CLEAN.replace("['src/**']", "./src/**"),
    "from a web page": CLEAN.replace("paths: ", "paths:\n\xa0\xa0"),
    "with marks and comments": f"# Why\n---\n{CLEAN}\n\n...\n",
}


@pytest.mark.parametrize("case", MISTAKES)
def test_a_mistake_is_named_by_line(case):
    text, line, says = MISTAKES[case]
    with pytest.raises(Unreadable) as raised:
        check_file.parse(f"decision: d\n{text}")
    assert says in str(raised.value)
    assert raised.value.line == line


@pytest.mark.parametrize("case", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(case):
    assert check_file.parse(decode_text(AS_SAVED[case].encode())) == check_file.parse(CLEAN)


def test_a_submitted_text_keeps_its_comments_and_may_be_fenced_or_json():
    assert Submitted(f"id: old\n# Why\n{NO_FLOATS}").file_text("d") == f"decision: d\n# Why\n{NO_FLOATS}"
    for text in (f"```yaml\n{NO_FLOATS}```", json.dumps(check_file.read_fields(CLEAN).value)):
        assert check_file.parse(Submitted(text).file_text("d")) == check_file.parse(CLEAN)


@pytest.mark.parametrize(
    ("rule", "required"),
    [
        ({"pattern": "$A.save($$$B, force=True)"}, [("force",), ("True",), ("save",)]),
        ({"any": [{"pattern": "eval($X)"}, {"regex": "^(exec|run)$"}]}, [("eval", "exec", "run")]),
        ({"any": [{"pattern": "eval($X)"}, {"kind": "call"}]}, []),
        ({"kind": "call", "not": {"pattern": "safe()"}, "inside": {"regex": "^async"}}, [("async",)]),
        ({"regex": "colou?r"}, []),
        ({"pattern": {"context": "class Outer { $F = 1 }", "selector": "field_definition"}}, []),
    ],
)
def test_a_rule_requires_only_the_words_that_every_match_has(rule, required):
    assert literals.required_by({"rule": rule}) == required


KEYS = sorted({key for kind in BY_KIND.values() for key in kind.__struct_encode_fields__})
WORDS = st.sampled_from(
    ["a", "*.py", "/a/", "git commit", "end", "true", "$1", "(a)", "T(a)", "!", "[", "\\", "python", "all"]
)
TEXTS = WORDS | WORDS | st.text(max_size=8)
VALUES = st.recursive(
    TEXTS,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from([*KEYS, "language", "rule", "pattern", "kind", "any", "reverse"]), inner, max_size=3
        )
    ),
    max_leaves=6,
)
FILES = st.dictionaries(st.sampled_from(["a.py", "a/b.md", "package.json"]) | TEXTS, TEXTS, max_size=2)
EXAMPLE = TEXTS | st.fixed_dictionaries(
    {"writes": FILES}, optional={"files": FILES, "run": st.lists(TEXTS, max_size=2)}
)


@settings(max_examples=400)
@given(st.sampled_from(list(BY_KIND)), VALUES, EXAMPLE, EXAMPLE, st.lists(WORDS, max_size=1))
def test_any_fields_give_a_check_whose_examples_run_or_a_named_mistake(kind, value, breaks, keeps, paths):
    text = json.dumps({kind: value, "paths": paths, "breaks": [breaks], "keeps": [keeps]})
    try:
        failures = failures_of(SimpleNamespace(project=Path.cwd()), text)
    except Unreadable as error:
        assert error.line and str(error)
    else:
        assert all(failure.startswith(("`breaks`", "`keeps`")) for failure in failures)


@settings(max_examples=400)
@given(st.integers(0, len(CLEAN)), st.integers(0, 20), st.text(" \n\t:-[]{}'\"&*!|>#%?a\x00", max_size=5))
def test_a_damaged_file_is_read_or_refused_with_a_line(start, removed, inserted):
    try:
        assert check_file.parse(CLEAN[:start] + inserted + CLEAN[start + removed :]).decision
    except Unreadable as error:
        assert error.line
