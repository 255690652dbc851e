import os
from typing import Any, get_args

import click
from msgspec.structs import replace

from axiom_client.cli import editing
from axiom_client.cli.completing import complete_decision_id
from axiom_client.cli.output import can_ask, json_option, print_json, say
from axiom_client.connection import call
from axiom_client.protocol.adoption import GetEditable
from axiom_client.protocol.decisions import Enforcement


@click.command("edit")
@click.argument("record_id", metavar="ID", shell_complete=complete_decision_id)
@click.option("--title")
@click.option("-r", "--rationale", help="Why.")
@click.option("-p", "--path", "paths", multiple=True, help="A glob, in place of its paths; may be repeated.")
@click.option("--everywhere", is_flag=True, help="Take its paths away.")
@click.option("--enforcement", type=click.Choice(get_args(Enforcement), case_sensitive=False))
@click.option("--unlink", is_flag=True, help="Stop following the rule file or ADR that states it.")
@json_option
def command(record_id: str, everywhere: bool, unlink: bool, as_json: bool, **options: Any) -> None:
    """Change a decision or a proposal.

    With no options it opens your editor.
    """
    changes = {name: value for name, value in options.items() if value not in (None, ())}
    if everywhere and "paths" in changes:
        raise click.UsageError("Give either --path or --everywhere.")
    if everywhere:
        changes["paths"] = ()
    has_editor = can_ask() or bool(os.environ.get("VISUAL") or os.environ.get("EDITOR"))
    if not (changes or unlink or has_editor):
        raise click.UsageError("Say what to change, as with --title, or run this on a terminal.")

    editable = call(GetEditable(record_id))
    is_changed = True
    if changes or unlink:
        editing.save(editable, replace(editable.content, **changes), unlink=unlink)
    else:
        is_changed = editing.edit_in_editor(editable)
    edited = call(GetEditable(editable.id))
    if as_json:
        print_json(edited)
    elif is_changed:
        say(f"Saved {edited.id} ({edited.content.enforcement})  {edited.content.title_with_scope()}")
    else:
        say("Nothing was changed.")
