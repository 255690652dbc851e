"""Text that would crash or stall the readers of records. Each is read, or refused with a cause, in little time."""

import functools
import os
import time

import pytest

from axiom_daemon import secrets
from axiom_daemon.catalogue.bans import read_alternative
from axiom_daemon.catalogue.model import built_in
from axiom_daemon.enforcement.evidence import Context
from axiom_daemon.records import decision, reading, scope
from axiom_daemon.records.reading import Unreadable

REFUSED = {
    "deep lists": ("a: " + "[" * 200_000, "nest"),
    "aliases": ("a: &a [x, x]\nb: [*a, *a]", "needs quotes"),
    "a long glob": (f"paths: '{'{a,b}' * 40_000}'", "Shorten it"),
    "many expansions": (f"paths: {[f'{n}' + '{a,b}' * 8 for n in range(200)]}", "too many globs"),
    "globs too large for RE2": (f"paths: '{'?' * 4000}{{a,b,c,d,e,f,g,h,i,j,k,l}}'", "too many globs"),
    "an invalid glob in braces": ("paths: '{!,a}'", "not a valid glob"),
    "a long command": (f"forbids: {{commands: ['a {'[' * 100_000}']}}", "over 2,000 characters"),
    "large patterns": ("forbids:\n patterns:\n" + "".join(f" - \\pL{{{100 + n}}}\n" for n in range(200)), "too large"),
}


@pytest.fixture(autouse=True)
def in_little_time():
    started = time.thread_time()
    yield
    assert time.thread_time() - started < 3


@pytest.mark.parametrize("case", REFUSED)
def test_hostile_front_matter_is_refused(case):
    fields, says = REFUSED[case]
    with pytest.raises(Unreadable, match=says):
        decision.parse("a.md", f"---\ntitle: A\n{fields}\n---\n")


def test_a_long_run_of_combining_marks_is_read():
    assert decision.parse("a.md", "---\ntitle: A\n---\na" + "\u0301\u0316" * 60_000).rationale


@pytest.mark.parametrize(
    "text",
    [
        "a" + ".a" * 100_000 + " = 1",
        "x = {a" + '."a"' * 50_000 + " = 1}",
        "a = " + "1" * 10_000,
        "a = " + "[" * 100_000,
    ],
    ids=["dotted key", "inline dotted key", "long number", "deep lists"],
)
def test_hostile_toml_is_refused(text):
    with pytest.raises(Unreadable):
        reading.parse_toml(text)


def test_a_pipe_is_not_waited_on(box):
    path = f"{box.project}/pipe"
    os.mkfifo(path)
    assert reading.current_text(path) is None
    with pytest.raises(Unreadable, match="not a regular file"):
        reading.read_text(str(box.project), path)


def test_a_name_that_is_not_utf_8_can_be_matched_and_give_an_id():
    name = os.fsdecode(b"caf\xe9.md")
    assert scope.covers(("*.md",), name)
    assert decision.parse(name, "---\ntitle: A\n---\n").id


@pytest.mark.parametrize("text", ["a" + " lib" * 50_000 + " b", "joi " * 20_000], ids=["filler", "mentions"])
def test_long_prose_names_no_package(text):
    context = Context("", built_in(), ())
    assert not any(context.keys_banned_by(ruled_out) for ruled_out in read_alternative(text))


def test_no_credential_is_left_when_there_are_too_many_to_search():
    token = "xoxb" + "-1-aaaa-bbbb-cccc-dddd"
    assert token not in secrets.redact(f"-----BEGIN PRIVATE KEY-----a: {token} " * 30_000)


def test_a_credential_in_deeply_nested_data_is_redacted():
    key = "AKIA" + "0123456789ABCDEF"
    nested = functools.reduce(lambda inner, _: [inner], range(2000), key)
    assert list(secrets.strings_in(secrets.redact_all(nested))) == ["[redacted]"]
