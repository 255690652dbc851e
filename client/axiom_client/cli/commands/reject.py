import click

from axiom_client.cli.deciding import choosing_options, decide
from axiom_client.protocol.adoption import DecideAll


@click.command("reject")
@choosing_options
def command(ids: tuple[str, ...], source: str, takes_all: bool, as_json: bool) -> None:
    """Reject proposals, so that they are not made again.

    Given the id of a decision whose rule has been reworded, it keeps the decision as it is.
    """
    decide(DecideAll(False, ids, source, takes_all), as_json=as_json)
