"""Plain output, and the options that every reporting command shares. Nothing here imports `rich`."""

import sys
from collections.abc import Iterable

import click
import msgspec

from axiom_client.text import printable


def inherited(context: click.Context, parameter: click.Parameter, value: bool) -> bool:
    """A group's flag also counts for its subcommand, as in `jobs --json list`."""
    return value or bool(context.parent and context.parent.params.get(parameter.name or ""))


json_option = click.option("--json", "as_json", is_flag=True, callback=inherited, help="Print JSON.")


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)))


def say(text: str = "", *, colour: str | None = None, bold: bool = False) -> None:
    click.secho(printable(text), fg=colour, bold=bold or None)


def say_field(label: str, text: str, *, colour: str | None = None) -> None:
    indented = printable(text).replace("\n", "\n" + " " * 14)
    click.echo(click.style(f"{label:<13} ", dim=True) + click.style(indented, fg=colour))


def warn(messages: Iterable[object]) -> None:
    for message in filter(None, messages):
        click.secho(printable(str(message)), fg="yellow", err=True)


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()
