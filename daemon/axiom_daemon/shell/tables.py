"""Reading the tables that hold what Axiom knows of tools."""

import os
from collections.abc import Iterable
from typing import TypeVar

import msgspec

from axiom_daemon.records.scope import expand_braces

FOLDER = os.path.join(os.path.dirname(__file__), "data")

Table = TypeVar("Table")
Entry = TypeVar("Entry")


def load(name: str, table_type: type[Table]) -> Table:
    """Read the table at a path in FOLDER. Its examples are for the tests, and are left out."""
    with open(f"{FOLDER}/{name}", "rb") as file:
        return msgspec.toml.decode(file.read(), type=table_type)


def expanded(commands: tuple[str, ...]) -> list[str]:
    """List the commands that are written with braces, as in `{npm,pnpm} publish`."""
    return [each for command in commands for each in expand_braces(command)]


def by_program(entries: Iterable[tuple[tuple[str, ...], Entry]]) -> dict[str, list[tuple[list[str], Entry]]]:
    """Index entries, each given after its commands. A program gets the entries that name it, after their subcommands."""
    index: dict[str, list[tuple[list[str], Entry]]] = {}
    for commands, entry in entries:
        for command in expanded(commands):
            program, *subcommand = command.split()
            index.setdefault(program, []).append((subcommand, entry))
    return index
