"""The limits on the guard's work. Every command here is a string given to the guard, and is never executed."""

import itertools
import os
import shutil
import time

import pytest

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
