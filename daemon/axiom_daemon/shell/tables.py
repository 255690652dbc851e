"""Reading the tables that hold what Axiom knows of tools."""

import os
from typing import TypeVar

import msgspec

from axiom_daemon.records.scope import expand_braces

FOLDER = os.path.join(os.path.dirname(__file__), "data")

Table = TypeVar("Table")


def load(name: str, table_type: type[Table]) -> Table:
    """Read the table at a path in FOLDER. Its examples are for the tests, and are left out."""
    with open(f"{FOLDER}/{name}", "rb") as file:
        return msgspec.toml.decode(file.read(), type=table_type)


def expanded(commands: tuple[str, ...]) -> list[str]:
    """List the commands that are written with braces, as in `{npm,pnpm} publish`."""
    return [each for command in commands for each in expand_braces(command)]
