"""Telling a command's options from its operands.

Wherever several options are named, they are one string with spaces between them, such as `"-r -R --recursive"`.
"""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple


class Arguments(NamedTuple):
    """A command's arguments, sorted into options and operands."""

    options: dict[str, list[str]]
    """Each option, with `-rf` as `-r` and `-f`, and the values given to it."""
    operands: list[str]
    before_dashes: int | None
    """How many operands came before `--`, or None if there was no `--`."""

    def has(self, names: str) -> bool:
        """Say whether any of the options was given."""
        return not self.options.keys().isdisjoint(names.split())

    def values(self, names: str) -> list[str]:
        """List the values given to any of the options."""
        values = []
        for name in names.split():
            values += self.options.get(name, [])
        return values


def parse(words: Sequence[str], valued: str = "", *, stop: bool = False) -> Arguments:
    """Sort `words` into options and operands.

    `valued` names the options that take a value. With `stop`, the first operand and all words after it are operands.
    """
    takes_value = valued.split()
    options: dict[str, list[str]] = {}
    operands: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            return Arguments(options, [*operands, *remaining], before_dashes=len(operands))
        if not word.startswith("-") or word == "-":
            operands.append(word)
            if stop:
                operands.extend(remaining)
        elif word.startswith("--") or word in takes_value:
            name, equals, value = word.partition("=")
            values = options.setdefault(name, [])
            if equals:
                values.append(value)
            elif name in takes_value:
                values.append(next(remaining, ""))
        else:
            _add_short_options(options, word[1:], takes_value, remaining)
    return Arguments(options, operands, before_dashes=None)


def _add_short_options(
    options: dict[str, list[str]], letters: str, takes_value: list[str], remaining: Iterator[str]
) -> None:
    # Each letter is looked at once, since a word may be a megabyte long.
    for letter in dict.fromkeys(letters):
        name = f"-{letter}"
        values = options.setdefault(name, [])
        if name in takes_value:
            joined_value = letters.partition(letter)[2]
            values.append(joined_value or next(remaining, ""))
            return


def subcommand_rest(arguments: Sequence[str], wanted: Sequence[str]) -> list[str] | None:
    """Return the arguments after the subcommand `wanted`, or None if they do not start with that subcommand.

    Nobody knows every tool's options, so a word right after an option may be taken for that option's value:
    `-n prod delete x` starts with `delete`.
    """
    remaining = list(wanted)
    may_be_value = False
    for index, word in enumerate(arguments):
        if not remaining:
            return list(arguments[index:])
        if word == remaining[0]:
            remaining.pop(0)
        elif not word.startswith(("-", "+")) and not may_be_value:
            return None
        may_be_value = word.startswith("-") and "=" not in word
    return None if remaining else []


def questions_in(arguments: Sequence[str]) -> set[str]:
    """Return the options that ask a program about itself. With a value, as in `-h db` or `--version 7`, they do not."""
    questions = set()
    own_words = itertools.takewhile(lambda word: word != "--", arguments)
    for word, following in itertools.pairwise((*own_words, "--")):
        if word == "--help" or (word in ("-h", "--version") and following.startswith("-")):
            questions.add(word)
    return questions


def valued_by_program(table: dict[str, str]) -> dict[str, str]:
    """Turn a table whose keys each name several programs into a table with a key for each program."""
    by_program = {}
    for programs, valued in table.items():
        for program in programs.split():
            by_program[program] = valued
    return by_program
