import click

from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.connection import call
from axiom_client.protocol.decision_requests import Timeline
from axiom_client.text import one_line


@click.command("timeline")
@click.argument("topic", nargs=-1, required=True)
@json_option
def command(topic: tuple[str, ...], as_json: bool) -> None:
    """Show how the decisions on a topic changed, oldest first."""
    history = call(Timeline(" ".join(topic)))
    if as_json:
        print_json(history.decisions)
    elif not history.decisions:
        say("No decision matches.")
    for each in () if as_json else history.decisions:
        is_active = each.status == "active"
        say(
            f"{each.created[:10]:<10}  {'●' if is_active else '○'} {each.id}  {one_line(each.title)}  ({each.status})",
            bold=is_active,
        )
        for edge in (edge for edge in each.edges if edge.kind != "relates-to"):
            say(f"{'':<12}│   {edge.kind.replace('-', ' ')} {edge.id}")
        for conflict in (conflict for conflict in each.conflicts if conflict.note and conflict.b == each.id):
            say(f"{'':<12}│   {conflict.state}: {one_line(conflict.note, 200)}")
    warn([history.caveat])
