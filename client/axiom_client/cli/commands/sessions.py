import click

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.cli.tables import print_table
from axiom_client.connection import call
from axiom_client.protocol.sessions import EndSession, ListSessions, TraceSession
from axiom_client.text import abbreviations


def _end(prefix: str, as_json: bool) -> None:
    ended = call(EndSession(prefix))
    if as_json:
        print_json({"ended": ended})
    else:
        say(f"Ended {ended}.")


@click.command("sessions")
@click.argument("session_id", metavar="[ID]", required=False)
@click.option("-n", "--limit", type=click.IntRange(1), default=20, show_default=True)
@click.option("--end", is_flag=True, help="Free what it holds, and stop its tool calls until you prompt it again.")
@json_option
def command(session_id: str | None, limit: int, end: bool, as_json: bool) -> None:
    """List the latest sessions, show one's trace, or end one."""
    if end:
        _end(session_id or "", as_json)
    elif as_json:
        print_json(call(TraceSession(session_id)) if session_id else call(ListSessions(limit)))
    elif session_id:
        steps = ((each.at[11:19], each.actor, each.kind, each.detail) for each in call(TraceSession(session_id)))
        print_table(("UTC", "WHO", "WHAT", "DETAIL"), steps, wrapped="DETAIL")
    else:
        sessions = call(ListSessions(limit))
        short = abbreviations(each.id for each in sessions)
        rows = ((short[e.id], e.host, e.state, e.started[:16], e.branch, e.work) for e in sessions)
        print_table(("ID", "HOST", "STATE", "STARTED", "BRANCH", "TASK"), rows, wrapped="TASK")
