"""Which commands destroy something, publish it or print a secret. Each default rule has a table in `data/hazards/`."""

import fnmatch
import functools
import os
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from axiom_daemon.records.matching import CommandSet, any_matches, matches_any_glob
from axiom_daemon.shell import gitcall, options, spellings, tables
from axiom_daemon.shell.command import Command

_DRY_RUN = frozenset("--dry-run --dry-run=true --dry-run=client --dry-run=server --dryRun --dryrun -help".split())
_MAX_WORD_CHARACTERS = 2000


class Entry(Struct, frozen=True):
    """Some commands that a rule stops. The tests run its `stops` and `passes`."""

    commands: tuple[str, ...]
    """Patterns as in a project rule, which may have braces."""
    unless: tuple[str, ...] = ()
    """Globs of the arguments that make it harmless."""
    when: tuple[str, ...] = ()
    """Regexes, of which one must match an argument."""
    operands: str = ""
    """A regex for the operands, with spaces between them, where a name or a value could pass for a subcommand."""
    valued: str = ""
    """For `operands`, the options that take a value."""
    when_set: tuple[str, ...] = ()
    """Globs, of which one must match a `NAME=value` that the command is given, as a variable or by `git -c`."""
    takes_no_operand: bool = False
    language: str = ""
    """For a client, the language of what it runs. Only some statements are then stopped."""
    prints: Literal["", "credential", "environment", "processes"] = ""
    """What it prints, if the harm depends on where that goes."""
    instead: str = ""


class Language(Struct, frozen=True):
    """How to find a client's destructive statements. Each key is a regex."""

    statement: str
    ignored: str = ""
    """Comments and strings."""
    separator: str = ""
    """What ends a statement as a semicolon does, such as a client's own command."""
    harmless: str = ""
    """A statement that is about a test's database or a scratch table."""
    undone: str = ""
    """A whole text that rolls back."""


class RuleTable(Struct, frozen=True):
    reason: str
    instead: str
    entry: list[Entry]
    unless: tuple[str, ...] = ()
    spares_tests: bool = False
    """Whether a command passes if it, or whatever runs it, names a test's environment."""
    tools: tuple[str, ...] = ()
    """Globs of the MCP tools that the rule stops."""
    languages: dict[str, Language] = {}


class Hazard(NamedTuple):
    rule: str
    table: RuleTable
    entry: Entry


@functools.cache
def rule_tables() -> dict[str, RuleTable]:
    """By the rule's id."""
    names = sorted(os.listdir(f"{tables.FOLDER}/hazards"))
    return {name.removesuffix(".toml"): tables.load(f"hazards/{name}", RuleTable) for name in names}


@functools.cache
def _patterns() -> CommandSet[Hazard]:
    patterns = []
    for rule, table in rule_tables().items():
        for entry in table.entry:
            hazard = Hazard(rule, table, entry)
            patterns += [(pattern, hazard) for pattern in tables.expanded(entry.commands)]
    return CommandSet(patterns)


def of_command(command: Command) -> list[Hazard]:
    """List the entries that a command fits. A dry run fits none."""
    found: list[Hazard] = []
    for program, arguments in spellings.of_command(command):
        for hazard in _patterns().matches(program, arguments):
            if hazard not in found and _applies(hazard, command):
                found.append(hazard)
    return found


def rules_of_tool(name: str) -> list[str]:
    """List the rules that stop an MCP tool by its name."""
    return [rule for rule, table in rule_tables().items() if matches_any_glob(name, table.tools)]


def _applies(hazard: Hazard, command: Command) -> bool:
    entry = hazard.entry
    arguments = [word[:_MAX_WORD_CHARACTERS] for word in command.arguments]
    if not _DRY_RUN.isdisjoint(arguments) or options.questions_in(arguments):
        return False
    if _any_matches(arguments, hazard.table.unless + entry.unless):
        return False
    if entry.takes_no_operand and options.parse(arguments).operands:
        return False
    if entry.operands and not any_matches([entry.operands], " ".join(options.parse(arguments, entry.valued).operands)):
        return False
    if entry.when and not any(any_matches(entry.when, word) for word in arguments):
        return False
    if entry.when_set:
        call = gitcall.read(command)
        return _any_matches((*command.settings, *(call.settings if call else ())), entry.when_set)
    return True


def _any_matches(words: Iterable[str], globs: Sequence[str]) -> bool:
    return any(fnmatch.fnmatchcase(word, glob) for word in words for glob in globs)
