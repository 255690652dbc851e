"""Telling a command's options from its operands."""

from collections.abc import Sequence
from typing import NamedTuple


class Arguments(NamedTuple):
    options: dict[str, list[str]]
    """Each option, with `-rf` as `-r` and `-f`, and the values given to it."""
    operands: list[str]
    before_dashes: int | None
    """How many operands came before `--`, if there was one."""

    def has(self, names: str) -> bool:
        return any(name in self.options for name in names.split())

    def values(self, names: str) -> list[str]:
        return [value for name in names.split() for value in self.options.get(name, ())]


def parse(words: Sequence[str], valued: str = "", *, stop: bool = False) -> Arguments:
    """`valued` lists the options that take a value. With `stop`, the first operand and all after it are operands."""
    takes_value = valued.split()
    options: dict[str, list[str]] = {}
    operands: list[str] = []
    remaining = iter(words)
    for word in remaining:
        if word == "--":
            return Arguments(options, [*operands, *remaining], len(operands))
        if not word.startswith("-") or word == "-":
            operands += [word, *remaining] if stop else [word]
        elif word.startswith("--") or word in takes_value:
            name, equals, value = word.partition("=")
            given = [value] if equals else [next(remaining, "")] if name in takes_value else []
            options.setdefault(name, []).extend(given)
        else:
            for end, letter in enumerate(word[1:], start=2):
                values = options.setdefault(f"-{letter}", [])
                if f"-{letter}" in takes_value:
                    values.append(word[end:] or next(remaining, ""))
                    break
    return Arguments(options, operands, None)


def subcommand_rest(arguments: Sequence[str], wanted: Sequence[str]) -> list[str] | None:
    """What follows if the arguments start with the words `wanted`, as `-n prod delete x` starts with `delete`.

    Nobody knows every tool's options, so a word right after an option may be taken for that option's value.
    """
    remaining, may_be_value = list(wanted), False
    for index, word in enumerate(arguments):
        if not remaining:
            return list(arguments[index:])
        if word == remaining[0]:
            remaining.pop(0)
        elif not (word.startswith(("-", "+")) or may_be_value):
            return None
        may_be_value = word.startswith("-") and "=" not in word
    return None if remaining else []
