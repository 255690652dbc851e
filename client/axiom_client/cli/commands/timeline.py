import click

from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.connection import call
from axiom_client.protocol.decision_requests import DecisionDetail, Timeline
from axiom_client.text import one_line

# The line that runs down from the marker of each decision.
_DETAIL_PREFIX = " " * 12 + "│   "


@click.command("timeline")
@click.argument("topic", nargs=-1, required=True)
@json_option
def command(topic: tuple[str, ...], as_json: bool) -> None:
    """Show how the decisions on a topic changed, oldest first."""
    history = call(Timeline(" ".join(topic)))
    if as_json:
        print_json(history.decisions)
    elif history.decisions:
        for decision in history.decisions:
            _print_entry(decision)
    else:
        say("No decision matches.")
    warn([history.caveat])


def _print_entry(decision: DecisionDetail) -> None:
    is_active = decision.status == "active"
    marker = "●" if is_active else "○"
    date = decision.created[:10]
    say(f"{date:<10}  {marker} {decision.id}  {decision.title_with_scope()}  ({decision.status})", bold=is_active)
    for edge in decision.edges:
        if edge.kind != "relates-to":
            relation = edge.kind.replace("-", " ")
            say(f"{_DETAIL_PREFIX}{relation} {edge.id}")
    for conflict in decision.conflicts:
        # Both sides have the conflict, and its note is shown once.
        if conflict.note and conflict.b == decision.id:
            say(f"{_DETAIL_PREFIX}{conflict.state}: {one_line(conflict.note, 200)}")
