"""Plain output, and the options that every reporting command shares. Nothing here imports `rich`."""

import sys
from collections.abc import Iterable

import click
import msgspec

from axiom_client.text import printable

_LABEL_COLUMNS = 14


def inherit_flag(context: click.Context, parameter: click.Parameter, value: bool) -> bool:
    """Count a group's flag for its subcommand too, as in `jobs --json list`."""
    if value or context.parent is None:
        return value
    return bool(context.parent.params.get(parameter.name or ""))


json_option = click.option("--json", "as_json", is_flag=True, callback=inherit_flag, help="Print JSON.")


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)))


def say(text: str = "", *, colour: str | None = None, bold: bool = False) -> None:
    """Print a line, without any character that could steer the terminal."""
    click.secho(printable(text), fg=colour, bold=bold or None)  # False would print the code that ends bold.


def say_field(label: str, text: str, *, colour: str | None = None) -> None:
    """Print a label, and beside it text whose lines all start in the same column."""
    padded_label = f"{label} ".ljust(_LABEL_COLUMNS)
    indented_text = printable(text).replace("\n", "\n" + " " * _LABEL_COLUMNS)
    click.echo(click.style(padded_label, dim=True) + click.style(indented_text, fg=colour))


def say_fields(fields: dict[str, str]) -> None:
    """Print each text beside its label, and leave out the empty texts."""
    for label, text in fields.items():
        if text:
            say_field(label, text)


def warn(messages: Iterable[object]) -> None:
    """Print each message that is not empty on standard error."""
    for message in messages:
        if message:
            click.secho(printable(str(message)), fg="yellow", err=True)


def can_ask() -> bool:
    """Say whether a person is at a terminal, to answer a prompt."""
    return sys.stdin.isatty() and sys.stdout.isatty()


def choose(choices: dict[str, str]) -> str | None:
    """Return the key that the person picks, or None if they skip the item. Exit if they quit."""
    menu = choices | {"s": "skip", "q": "quit"}
    say("  ".join(f"[{key}] {meaning}" for key, meaning in menu.items()))
    choice: str = click.prompt("Choice", type=click.Choice(list(menu), case_sensitive=False), show_choices=False)
    if choice == "q":
        raise click.exceptions.Exit
    if choice == "s":
        return None
    return choice
