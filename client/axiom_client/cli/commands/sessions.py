import click

from axiom_client.cli.output import json_option, print_json
from axiom_client.cli.tables import print_table
from axiom_client.connection import call
from axiom_client.protocol.sessions import ListSessions, TraceSession
from axiom_client.text import abbreviations


@click.command("sessions")
@click.argument("session_id", metavar="[ID]", required=False)
@click.option("-n", "--limit", type=click.IntRange(1), default=20, show_default=True)
@json_option
def command(session_id: str | None, limit: int, as_json: bool) -> None:
    """List the latest sessions, or show one's trace."""
    if as_json:
        print_json(call(TraceSession(session_id)) if session_id else call(ListSessions(limit)))
    elif session_id:
        steps = ((each.at[11:19], each.actor, each.kind, each.detail) for each in call(TraceSession(session_id)))
        print_table(("UTC", "WHO", "WHAT", "DETAIL"), steps, wrapped="DETAIL")
    else:
        sessions = call(ListSessions(limit))
        short = abbreviations(each.id for each in sessions)
        rows = ((short[e.id], e.host, e.state, e.started[:16], e.branch, e.work) for e in sessions)
        print_table(("ID", "HOST", "STATE", "STARTED", "BRANCH", "TASK"), rows, wrapped="TASK")
