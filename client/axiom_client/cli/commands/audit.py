import sys
from typing import BinaryIO

import click

from axiom_client import chain
from axiom_client.cli.completing import decision_ids
from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.tables import print_table
from axiom_client.connection import call
from axiom_client.errors import AxiomError
from axiom_client.export import trail
from axiom_client.protocol.audit import ExplainDecision, VerifyAudit


@click.group("audit")
def command() -> None:
    """Verify, export or question the audit trail."""


@command.command("verify")
@click.argument("export", metavar="[FILE]", type=click.File("rb"), required=False)
@json_option
def verify(export: BinaryIO | None, as_json: bool) -> None:
    """Check the hash chain, or an export of it with no daemon. Exits 1 if it is broken."""
    verdict = chain.verify(trail.rows_in(export)) if export else call(VerifyAudit())
    if export and not (verdict.events or verdict.first_bad):
        raise AxiomError(f"{export.name} holds no events.")
    if as_json:
        print_json(verdict)
    else:
        say(
            f"{verdict}{f' It ends at {verdict.head}.' * bool(verdict.head and not verdict.fault)}",
            colour="red" if verdict.fault else "green",
        )
    sys.exit(verdict.first_bad is not None)


@command.command("export")
def export_() -> None:
    """Print every event, of all projects, one JSON object a line."""
    sys.stdout.buffer.writelines(trail.exported())


@command.command("why")
@click.argument("decision_id", metavar="ID", shell_complete=decision_ids)
@json_option
def why(decision_id: str, as_json: bool) -> None:
    """Show what an agent had been told when it recorded a decision."""
    found = call(ExplainDecision(decision_id))
    if as_json:
        print_json(found)
    elif not found.recorded:
        say("No agent on this machine recorded it.")
    else:
        steps = ((each.at[:19], each.actor, each.kind, each.detail) for each in (*found.steps, found.recorded))
        print_table(("UTC", "WHO", "WHAT", "DETAIL"), steps, wrapped="DETAIL")
        say()
        rows = (
            (each.id, each.revision, "changed since" if each.has_changed else "same", each.title)
            for each in found.known
        )
        print_table(("SHOWN", "REVISION", "TODAY", "TITLE THEN"), rows, wrapped="TITLE THEN")
        warn(["Part of this session's data has been purged, so it may have been shown more."] * found.is_purged)
