import click

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.connection import call
from axiom_client.protocol.enforcement import Accept


@click.command("accept")
@click.argument("subjects", metavar="[SUBJECT]...", nargs=-1)
@click.option("--all", "is_for_all", is_flag=True, help="Accept all that this checkout loosens.")
@click.option("--base", metavar="REF", required=True, help="The branch that this one will be merged into.")
@click.option("-m", "--reason", required=True, help="Why, for whoever reviews the change.")
@json_option
def command(subjects: tuple[str, ...], is_for_all: bool, base: str, reason: str, as_json: bool) -> None:
    """Accept that this branch loosens a decision or the rules.

    SUBJECT is a required decision's id, or `rules.toml`. It writes a file to commit, with which `axiomctl ci` passes
    exactly that change, in this pull request only.
    """
    if bool(subjects) == is_for_all:
        raise click.UsageError("Name what to accept, or give --all. `axiomctl ci --base REF` lists what is loosened.")
    acceptances = call(Accept(subjects, base, reason))
    if as_json:
        print_json(acceptances)
        return
    for accepted in acceptances:
        say(f"Accepted {accepted.loosening}")
        say(f"Commit {accepted.file} with the change.")
