from typing import get_args

import click

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.cli.tables import print_table
from axiom_client.connection import call
from axiom_client.protocol.memories import RestoreSoul, SoulFile, SoulHistory
from axiom_client.text import one_line

_file_argument = click.argument("filename", type=click.Choice(get_args(SoulFile)))


@click.group("soul")
def command() -> None:
    """List and restore earlier versions of .axiom/soul/."""


@command.command("history")
@_file_argument
@json_option
def history(filename: SoulFile, as_json: bool) -> None:
    """List every version seen on this machine, the latest first."""
    versions = call(SoulHistory(filename))
    if as_json:
        print_json(versions)
        return
    rows = []
    for version in versions:
        marker = "current" if version.is_current else ""
        rows.append((version.version, version.seen[:16], marker, one_line(version.text, 120)))
    print_table(("VERSION", "SEEN", "", "TEXT"), rows, wrapped="TEXT")


@command.command("restore")
@_file_argument
@click.argument("version")
def restore(filename: SoulFile, version: str) -> None:
    """Write an earlier version back."""
    call(RestoreSoul(filename, version))
    say(f"Restored {filename}.")
