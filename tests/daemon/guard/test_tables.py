"""The examples in the tables of tools. Every command is a string given to the guard, and is never executed."""

import shlex
import tomllib
from pathlib import Path

import pytest

from axiom_daemon.checks.activity import ToolCall, analyse
from axiom_daemon.checks.command_patterns import CommandPatterns, Invocation
from axiom_daemon.enforcement.builtin import DEFAULT_RULES
from axiom_daemon.shell import powershell, tables
from tests.support.guard import judge

FOLDER = Path(tables.FOLDER)


def table(name):
    return tomllib.loads((FOLDER / name).read_text())


def activity_of(script):
    return analyse(ToolCall("Bash", {}, script=script), "/p", {"HOME": "/h", "TMPDIR": "/t"})


def commands_in(script):
    return [shlex.join(command.words) for command in activity_of(script).commands]


@pytest.mark.parametrize("rule", sorted(path.stem for path in (FOLDER / "hazards").iterdir()))
def test_each_entry_stops_and_passes_its_examples(dirty, rule):
    assert rule in DEFAULT_RULES
    wrong = []
    for entry in table(f"hazards/{rule}.toml")["entry"]:
        assert entry["stops"]
        assert entry["passes"]
        wrong += [each for each in entry["stops"] if rule not in {it.rule for it in judge(dirty, each).stopping}]
        wrong += [(each, judge(dirty, each).message) for each in entry["passes"] if judge(dirty, each).stopping]
    assert wrong == []


def test_each_runner_is_seen_through():
    examples = [example for runner in table("runners.toml")["runner"] for example in runner["examples"]]
    assert [example for example in examples if "tool go" not in commands_in(example)] == []


@pytest.mark.parametrize(("pattern", "script"), table("spellings.toml")["examples"])
def test_a_pattern_matches_another_spelling(pattern, script):
    patterns = CommandPatterns([(pattern, pattern)], sees_past_runner=True)
    activity = activity_of(script)
    assert any(patterns.matches(Invocation(command, activity, "/p")) for command in activity.commands)


def test_each_cmdlet_is_read_as_its_posix_command():
    for cmdlet in table("powershell.toml")["cmdlet"]:
        for script, expected in cmdlet["examples"]:
            assert shlex.join(shlex.split(expected)) in commands_in(powershell.as_posix(script)), script
