from typing import get_args

import click

from axiom_client.cli.output import inherited, json_option, print_json, say, say_field
from axiom_client.cli.tables import print_table
from axiom_client.connection import call
from axiom_client.errors import AxiomError
from axiom_client.protocol.coordination import ChangeJob, JobAction, JobInfo, ListJobs, Priority
from axiom_client.text import abbreviations

_id_argument = click.argument("job_id", metavar="ID")


def _list(everything: bool, as_json: bool) -> None:
    jobs = call(ListJobs(everything))
    if as_json:
        print_json(jobs)
    elif jobs:
        short = abbreviations(each.session for each in jobs)
        rows = (
            (e.id, e.priority, e.state, f"{e.holder} {short[e.session]}", " ".join(e.waits_for), e.title) for e in jobs
        )
        print_table(("ID", "PRIORITY", "STATE", "HOLDER", "WAITS FOR", "TITLE"), rows, wrapped="TITLE")
    else:
        say("The board is empty. `axiomctl jobs post TITLE` adds a job.")


def _show(job: JobInfo | None, as_json: bool) -> None:
    if job is None:
        raise AxiomError("No job is ready.")
    if as_json:
        print_json(job)
        return
    say(f"{job.id}  {job.title}", bold=True)
    fields = {
        "State": f"{job.state}, {job.priority} priority",
        "Holder": f"{job.holder} {job.session}".strip(),
        "Depends on": ", ".join(each + " (not done)" * (each in job.waits_for) for each in job.depends_on),
        "Description": job.description,
        "Outcome": job.outcome,
    }
    for label, text in fields.items():
        if text:
            say_field(label, text)


@click.group("jobs", invoke_without_command=True)
@click.option("--all", "everything", is_flag=True, help="Also done and cancelled ones.")
@json_option
@click.pass_context
def command(context: click.Context, everything: bool, as_json: bool) -> None:
    """List and manage the job board that agents share."""
    if not context.invoked_subcommand:
        _list(everything, as_json)


@command.command("list")
@click.option("--all", "everything", is_flag=True, callback=inherited, help="Also done and cancelled ones.")
@json_option
def list_(everything: bool, as_json: bool) -> None:
    """List the jobs, in the order that they are handed out."""
    _list(everything, as_json)


@command.command("show")
@_id_argument
@json_option
def show(job_id: str, as_json: bool) -> None:
    """Show one job in full."""
    _show(call(ListJobs(id=job_id or " "))[0], as_json)


@command.command("post")
@click.argument("title", default="")
@click.option("-d", "--description")
@click.option("-p", "--priority", type=click.Choice(get_args(Priority), case_sensitive=False), help="[default: medium]")
@click.option("--depends-on", multiple=True, metavar="ID", help="A job that must be done first; '' for none.")
@click.option("--amend", default="", metavar="ID", help="Change this job instead of posting one.")
@json_option
def post(
    title: str,
    description: str | None,
    priority: Priority | None,
    depends_on: tuple[str, ...],
    amend: str,
    as_json: bool,
) -> None:
    """Post a job."""
    needs = tuple(filter(None, depends_on)) if depends_on else None
    _show(call(ChangeJob("post", amend, title, description, priority, needs)), as_json)


@command.command("claim")
@click.argument("job_id", metavar="[ID]", default="")
@json_option
def claim(job_id: str, as_json: bool) -> None:
    """Take a job, or the next ready one, for yourself."""
    _show(call(ChangeJob("claim", job_id)), as_json)


def _add_ending(action: JobAction, summary: str) -> None:
    @command.command(action, help=summary)
    @_id_argument
    @click.option("-m", "--outcome", default="", help="What was done, or why not.")
    @json_option
    def end(job_id: str, outcome: str, as_json: bool) -> None:
        _show(call(ChangeJob(action, job_id, outcome=outcome)), as_json)


_add_ending("complete", "Mark a job done.")
_add_ending("release", "Put a job back on the board, even a held or finished one.")
_add_ending("cancel", "Cancel a job. Those that depend on it stay blocked.")
