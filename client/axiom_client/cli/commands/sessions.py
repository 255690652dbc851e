import click

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.cli.tables import print_table
from axiom_client.connection import call
from axiom_client.protocol.sessions import EndSession, ListSessions, TraceSession
from axiom_client.text import abbreviations


@click.command("sessions")
@click.argument("session_id", metavar="[ID]", required=False)
@click.option("-n", "--limit", type=click.IntRange(1), default=20, show_default=True)
@click.option("--end", is_flag=True, help="Free what it holds, and stop its tool calls until you prompt it again.")
@json_option
def command(session_id: str | None, limit: int, end: bool, as_json: bool) -> None:
    """List the latest sessions, show one's trace, or end one."""
    if end:
        _end_session(session_id or "", as_json)
    elif session_id:
        _show_trace(session_id, as_json)
    else:
        _list_sessions(limit, as_json)


def _end_session(session_id: str, as_json: bool) -> None:
    full_id = call(EndSession(session_id))
    if as_json:
        print_json({"ended": full_id})
    else:
        say(f"Ended {full_id}.")


def _show_trace(session_id: str, as_json: bool) -> None:
    steps = call(TraceSession(session_id))
    if as_json:
        print_json(steps)
        return
    rows = [(step.at[11:19], step.actor, step.kind, step.detail) for step in steps]
    print_table(("UTC", "WHO", "WHAT", "DETAIL"), rows, wrapped="DETAIL")


def _list_sessions(limit: int, as_json: bool) -> None:
    sessions = call(ListSessions(limit))
    if as_json:
        print_json(sessions)
        return
    short_ids = abbreviations(session.id for session in sessions)
    rows = [
        (short_ids[session.id], session.host, session.state, session.started[:16], session.branch, session.work)
        for session in sessions
    ]
    print_table(("ID", "HOST", "STATE", "STARTED", "BRANCH", "TASK"), rows, wrapped="TASK")
