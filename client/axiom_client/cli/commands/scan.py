import click

from axiom_client.cli.output import json_option, print_json, say, say_field, warn
from axiom_client.connection import call
from axiom_client.protocol.memories import RunScan


@click.command("scan")
@json_option
def command(as_json: bool) -> None:
    """Read the project's stack, layout, commands and conventions.

    Briefings keep these current by themselves. This also writes the first version of any missing file in .axiom/soul/.
    """
    scanned = call(RunScan())
    scan = scanned.scan
    if as_json:
        print_json(scan)
    else:
        fields = {
            "Files": f"{scan.files:,}",
            "Layout": ", ".join(f"{name}/ ({count:,})" for name, count in scan.layout.items()),
            **scan.summary(),
            "Conventions": "\n".join(scan.conventions),
        }
        for label, text in fields.items():
            say_field(label, text or "none found")
        for change in scanned.changes:
            say(change)
    warn(scan.problems)
