import itertools
import sys
from typing import BinaryIO

import click

from axiom_client import chain
from axiom_client.cli.completing import complete_decision_id
from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.progress import spinner
from axiom_client.cli.tables import print_table
from axiom_client.connection import call
from axiom_client.errors import AxiomError
from axiom_client.export import trail
from axiom_client.protocol.audit import AuditVerdict, DecisionProvenance, ExplainDecision, VerifyAudit
from axiom_client.protocol.team import VerifyTeamAudit

_team_option = click.option("--team", "of_team", is_flag=True, help="This project's trail on its team server instead.")


@click.group("audit")
def command() -> None:
    """Verify, export or question the audit trail."""


@command.command("verify")
@click.argument("export", metavar="[FILE]", type=click.File("rb"), required=False)
@_team_option
@json_option
def verify(export: BinaryIO | None, of_team: bool, as_json: bool) -> None:
    """Check the hash chain, or an export of it with no daemon. Exits 1 if it is broken."""
    request = VerifyTeamAudit() if of_team else VerifyAudit()
    with spinner("Checking the chain"):
        verdict = _verify_export(export) if export else call(request)
    if as_json:
        print_json(verdict)
    elif verdict.fault:
        say(str(verdict), colour="red")
    elif verdict.head:
        say(f"{verdict} It ends at {verdict.head}.", colour="green")
    else:
        say(str(verdict), colour="green")
    if verdict.first_bad is not None:
        sys.exit(1)


def _verify_export(export: BinaryIO) -> AuditVerdict:
    rows = trail.read_rows(export)
    unreadable_lines: list[None] = []
    for row in rows:
        if row is not None:
            return chain.verify(itertools.chain(unreadable_lines, [row], rows))
        unreadable_lines.append(row)
    raise AxiomError(f"{export.name} holds no events. Give what `axiomctl audit export` printed, in UTF-8.")


@command.command("export")
@_team_option
def export_(of_team: bool) -> None:
    """Print every event, of all projects, one JSON object a line."""
    sys.stdout.buffer.writelines(trail.export_events(of_team=of_team))


@command.command("why")
@click.argument("decision_id", metavar="ID", shell_complete=complete_decision_id)
@json_option
def why(decision_id: str, as_json: bool) -> None:
    """Show what an agent had been told when it recorded a decision."""
    provenance = call(ExplainDecision(decision_id))
    if as_json:
        print_json(provenance)
    else:
        _print_provenance(provenance)


def _print_provenance(provenance: DecisionProvenance) -> None:
    if not provenance.recorded:
        say("No agent on this machine recorded it.")
        return
    steps = [*provenance.steps, provenance.recorded]
    step_rows = [(step.at[:19], step.actor, step.kind, step.detail) for step in steps]
    print_table(("UTC", "WHO", "WHAT", "DETAIL"), step_rows, wrapped="DETAIL")
    say()

    decision_rows = []
    for decision in provenance.known:
        today = "changed since" if decision.has_changed else "same"
        decision_rows.append((decision.id, decision.revision, today, decision.title))
    if decision_rows:
        print_table(("SHOWN", "REVISION", "TODAY", "TITLE THEN"), decision_rows, wrapped="TITLE THEN")
    else:
        say("The session had been shown no decision.")
    if provenance.is_purged:
        warn(["Part of this session's data has been purged, so it may have been shown more."])
