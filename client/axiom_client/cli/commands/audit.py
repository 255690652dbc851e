import sys

import click
import msgspec

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.connection import call
from axiom_client.protocol.daemon import ReadAudit, VerifyAudit
from axiom_client.text import counted


@click.group("audit")
def command() -> None:
    """Verify or export the audit trail."""


@command.command("verify")
@json_option
def verify(as_json: bool) -> None:
    """Check the hash chain. Exits 1 if it is broken."""
    verdict = call(VerifyAudit())
    if as_json:
        print_json(verdict)
    elif verdict.first_bad is None:
        say(f"The chain of {counted(verdict.events, 'event')} is intact.", colour="green")
    else:
        say(f"Event {verdict.first_bad} was altered, removed or moved. Those before it are intact.", colour="red")
    sys.exit(verdict.first_bad is not None)


@command.command("export")
def export() -> None:
    """Print every event, of all projects, one JSON object a line."""
    after = 0
    while events := call(ReadAudit(after)):
        click.echo(msgspec.json.Encoder().encode_lines(events), nl=False)
        after = events[-1].seq
