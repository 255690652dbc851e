"""The limits on the guard's work. Every command here is a string given to the guard, and is never executed."""

import itertools
import multiprocessing
import os
import resource
import shutil
import time

import pytest

from axiom_daemon.checks.edits import text_after
from axiom_daemon.shell.access import Access, Replacement
from tests.support.guard import judge


def rules(verdict):
    return [objection.rule for objection in verdict.objections]


def wrap_git(box, monkeypatch, first_line):
    """Put a `git` on the path that runs `first_line` before the real git."""
    wrapper = box.folder / "bin/git"
    wrapper.parent.mkdir()
    wrapper.write_text(f'#!/bin/sh\n{first_line}\nexec {shutil.which("git")} "$@"\n')
    wrapper.chmod(0o755)
    monkeypatch.setenv("PATH", str(wrapper.parent), prepend=os.pathsep)


def test_a_verdict_does_not_depend_on_the_clock(dirty):
    hours = itertools.count(step=3600)
    with pytest.MonkeyPatch.context() as patch:
        for clock in ("monotonic", "perf_counter", "process_time", "time"):
            patch.setattr(time, clock, lambda: next(hours))
        assert rules(judge(dirty, "ls | wc -l; git status; git checkout -- README.md; git push")) == []
        assert rules(judge(dirty, "ls; git reset --hard")) == ["discard-work"]


def test_a_slow_git_is_waited_for(dirty):
    with pytest.MonkeyPatch.context() as patch:
        wrap_git(dirty, patch, "sleep 1")
        assert rules(judge(dirty, "git lfs pull; git checkout -- README.md; git reset --hard")) == ["discard-work"]


def test_a_command_is_unchecked_when_git_fails(dirty):
    with pytest.MonkeyPatch.context() as patch:
        wrap_git(dirty, patch, "exit 1")
        assert rules(judge(dirty, "git reset --hard")) == ["unchecked"]


def test_git_is_asked_a_limited_number_of_questions_and_later_commands_are_still_judged(dirty):
    names = [f"gone-{number}" for number in range(201)]
    assert rules(judge(dirty, f"git branch -D {' '.join(names[:200])}")) == []
    assert rules(judge(dirty, f"git branch -D {' '.join(names)}; git push -f")) == ["force-push", "unchecked"]


LONG_SCRIPTS = {
    "many commands": 'if [ -f "$HOME/a" ]; then grep -n "x y" "src/$name.py" | sort -u > out.txt; fi\n' * 600,
    "many files": "git add " + " ".join(f"src/module_{number}.py" for number in range(1900)),
    "a here-document of 2 MB": "cat > big.txt <<'E'\n" + "some text\n" * 200_000 + "E",
    "a here-document with variables": "cat > a.conf <<E\n" + "root = $HOME/$name\n" * 1000 + "E",
    "a quoted megabyte": "echo '" + "some text\n" * 100_000 + "' > big.txt",
    "a quoted table": 'gh pr create --body "' + "| a | b | c | d |\n" * 1000 + '"',
    "a long Python program": "python - <<'E'\n" + "total = compute('a', 2)  # Why.\n" * 10_000 + "E",
}


@pytest.mark.parametrize("name", LONG_SCRIPTS)
def test_a_long_script_is_followed_to_its_end(dirty, name):
    assert rules(judge(dirty, f"{LONG_SCRIPTS[name]}\ngit push -f")) == ["force-push"]


def run_in_child(check):
    """Run `check` in a process of its own, which a crash or 30 seconds of work ends. Return the exit code."""

    def run():
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        check()

    child = multiprocessing.get_context("fork").Process(target=run)
    child.start()
    child.join()
    return child.exitcode


MEGABYTE = 1_000_000
SET_LONG_X = "x=" + "a" * 200_000 + "; "
NUMBERS = " ".join(map(str, range(1500)))
NESTINGS = [
    ("$(", ")"),
    ('"$(', ')"'),
    ("$(<", ")"),
    ("<(", ")"),
    ("${a:-", "}"),
    ("{ ", "; }"),
    ("time (", ")"),
    ("eval ", ""),
    ("sudo ", ""),
    ("if a; then ", "; fi"),
    ("while a; do ", "; done"),
    ("for a in b; do ", "; done"),
    ("case a in a) ", ";; esac"),
]
REFUSED = {
    **{f"nested {opener}": opener * 600 + "a" + closer * 600 for opener, closer in NESTINGS},
    "many pending here-documents": "cat " + "<<A " * 100_000,
    "nested here-documents": "".join(f"sh <<'A{number}'\n" for number in range(20_000)),
    "a long delimiter": "cat <<" + "A" * MEGABYTE,
    "a long pipeline with an error": "a|" * 20_000,
    "errors that the parser reads again and again": ")a" * 20_000,
    "unclosed arrays": "a=(" * 20_000,
    "unclosed expansions": "${" * 40_000,
    "unclosed expansions in a here-document": "cat <<E\n" + "${" * MEGABYTE + "\nE",
    "braces with many commas": "echo " + "a" * 400_000 + "{" + "," * 400_000 + "}",
    "a long word with braces": "rm -rf {..," + "a" * 5000 + "}",
    "nested loops": f"for a in {NUMBERS}; do for b in {NUMBERS}; do for c in {NUMBERS}; do d=1; done; done; done",
    "functions that each call the next twice": "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; }}; " for n in range(20)) + "f0",
    "trimming in loops": f"x={'a' * 900}; for a in {NUMBERS}; do for b in {NUMBERS}; do y=${{x##*b}}; done; done",
    "appending in a loop": f"{SET_LONG_X}for a in {NUMBERS}; do y+=$x; done",
    "cat of one file many times": f"{SET_LONG_X}echo $x > f; cat " + "f " * 20_000,
    "tee to many files": f"{SET_LONG_X}echo $x | tee {NUMBERS}",
    "xargs with many slots": f"{SET_LONG_X}echo $x | xargs -I% a " + "%" * 100_000,
    "find with many roots and names": "find " + "a " * 10_000 + "-name a " * 10_000,
    "cp with many sources and targets": "cp " + "-t host:a " * 9000 + "host:b " * 9000,
    "git with many folders": "git " + "-C a " * 15_000 + "push",
    "a deep path": "rm -rf " + "a/" * 500_000,
    "a glob with many brackets": "rm -rf '/tmp/" + "[" * 9000 + "'",
}
FOLLOWED = {
    "a high code point after a brace": "echo {\U0010fffd {1..\U0010fffd",
    "a here-document in arithmetic": "(( $(cat <<" + "A" * 1015 + "\nx\n) ))",
    "a delimiter of tabs": "cat <<-'" + "\t" * 5000 + "x'\n" + ("\t" * 9999 + "\n") * 100 + "\t" * 5000 + "x",
    "numbers that are none": f"set -- a; x=b; a ${{²}} ${{x[²]}} ${{x[{'9' * 5000}]}}; shift {'9' * 5000}",
    "a pipeline after an unclosed quote": ") '" + "a|" * 20_000,
    "a long option": "ls -" + "a" * MEGABYTE,
    "a long mode": "chmod " + "a" * MEGABYTE + " f",
    "a package with many versions": "npx " + "@" * MEGABYTE + "/",
    "a patch with many spaces": "apply_patch <<'E'\n*** Update File: a\n*** Move to: " + " " * MEGABYTE + "b\nE",
    "Python with many escaped quotes": "python <<'E'\n'" + "\\'" * 500_000 + "\nE",
    "Python nested deeply": "python -c '" + "(" * 100_000 + "'",
}


@pytest.mark.parametrize("name", [*REFUSED, *FOLLOWED])
def test_no_command_crashes_or_hangs_the_guard(dirty, name):
    def check():
        if name in REFUSED:
            assert rules(judge(dirty, REFUSED[name])) == ["unchecked"]
        else:
            assert rules(judge(dirty, f"{FOLLOWED[name]}\ngit push -f")) == ["force-push"]

    assert run_in_child(check) == 0


def test_commands_before_the_limit_are_still_judged(dirty):
    assert rules(judge(dirty, "cat .env; a=xx; " + "a=$a$a; " * 60)) == ["secret-file", "unchecked"]


def test_edits_that_multiply_a_file_leave_its_text_unknown():
    growing = Replacement("a", "a" * 1000, everywhere=True)
    assert text_after(Access("write", "/f", "", replacements=(growing,) * 5), "a") is None


def test_the_files_that_the_guard_has_open_are_not_the_commands(dirty):
    with dirty.write(".env", "API_KEY=1").open() as secrets:
        assert rules(judge(dirty, f"cat /dev/fd/{secrets.fileno()}")) == []
