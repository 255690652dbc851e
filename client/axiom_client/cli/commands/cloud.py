import click

from axiom_client.cli.cloud_setup import refresh_section
from axiom_client.cli.output import json_option, print_json, say
from axiom_client.cloud_files import AGENTS_FILE
from axiom_client.connection import call
from axiom_client.errors import AxiomError
from axiom_client.install.cloud import container
from axiom_client.install.cloud.committed import CommittedFiles
from axiom_client.protocol.daemon import Register


@click.group("cloud")
def command() -> None:
    """Look after what `init --cloud` has set up."""


@command.command()
@json_option
def refresh(as_json: bool) -> None:
    """Bring the decisions in AGENTS.md up to date."""
    registration = call(Register(dry_run=True))
    if registration.is_private:
        raise AxiomError(f"This project is private, so its decisions stay out of {AGENTS_FILE}.")
    checkout = registration.location
    if not CommittedFiles(checkout).has_our_parts(AGENTS_FILE):
        raise AxiomError(f"{AGENTS_FILE} has no section of Axiom's. Add one with `axiomctl init --cloud --host codex`.")
    changes = refresh_section(checkout)
    if as_json:
        print_json({"changes": changes})
    else:
        say("\n".join(changes) or f"{AGENTS_FILE} is up to date.")


@command.command()
def prepare() -> None:
    """Make this home folder a cloud agent's. The set-up script runs this.

    Axiom then takes every checkout with an .axiom/ folder for a project, so it is not for your own machine.
    """
    container.prepare()
    say("Axiom is ready for this container's agent.")
