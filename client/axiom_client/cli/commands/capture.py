import click

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.connection import call
from axiom_client.protocol.capture import CaptureGit
from axiom_client.text import counted


@click.group("capture")
def command() -> None:
    """Propose decisions from the project's history."""


@command.command("git")
@click.option("--since", default="", metavar="COMMIT|DATE", help="Read only later commits.")
@json_option
def git(since: str, as_json: bool) -> None:
    """Propose the decisions in commits' Axiom-Decision trailers that have no file."""
    captured = call(CaptureGit(since))
    if as_json:
        print_json(captured)
    else:
        say(
            f"Found {counted(captured.found, 'decision')}; {captured.proposed:,} new"
            + ", for `axiomctl review`" * bool(captured.proposed)
            + "."
        )
