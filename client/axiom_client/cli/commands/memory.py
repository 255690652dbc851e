from typing import Any, get_args

import click

from axiom_client.cli.output import json_option, print_json, say, say_field, warn
from axiom_client.cli.tables import print_table
from axiom_client.connection import call
from axiom_client.protocol.memories import AddMemory, ChangeMemory, ListMemories, MemoryInfo, MemoryKind, Note, Tier


def _list(request: ListMemories, as_json: bool, *, only_due: bool = False) -> None:
    found = call(request)
    memories = [each for each in found.memories if each.due or not only_due]
    if as_json:
        print_json(memories)
    elif memories:
        rows = (
            (
                e.id,
                e.kind,
                e.tier if e.status == "active" else e.status,
                "private" if e.private else "project",
                e.last_verified + " due" * e.due,
                e.title,
            )
            for e in memories
        )
        print_table(("ID", "KIND", "TIER", "FOR", "VERIFIED", "TITLE"), rows, wrapped="TITLE")
    else:
        say("No memories to list.")
    warn([*found.problems, found.caveat])


def show_memory(memory: MemoryInfo, as_json: bool = False) -> None:
    if as_json:
        print_json(memory)
        return
    say(f"{memory.id}  {memory.title}", bold=True)
    fields = {
        "Kind": ", ".join(filter(None, (memory.kind, memory.reference_type, memory.tier, memory.status))),
        "Says": memory.body,
        "URL": memory.url,
        "Tags": ", ".join(memory.tags),
        "Applies to": "\n".join(memory.paths),
        "Verified": (memory.last_verified or "never") + " (due for review)" * memory.due,
        "File": memory.file,
    }
    for label, text in fields.items():
        if text:
            say_field(label, text)


@click.group("memory", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List, add and tend lessons, procedures and references."""
    if not context.invoked_subcommand:
        _list(ListMemories(), as_json)


@command.command("list")
@click.option("--all", "everything", is_flag=True, help="Also retired ones.")
@click.option("--due", is_flag=True, help="Only those not verified for 60 days.")
@json_option
def list_(everything: bool, due: bool, as_json: bool) -> None:
    """List the project's memories and your private ones."""
    _list(ListMemories(all=everything), as_json, only_due=due)


@command.command("search")
@click.argument("query", nargs=-1, required=True)
@json_option
def search(query: tuple[str, ...], as_json: bool) -> None:
    """Find memories by meaning and by keyword."""
    _list(ListMemories(" ".join(query) or " "), as_json)


@command.command("add")
@click.argument("kind", type=click.Choice(get_args(MemoryKind), case_sensitive=False))
@click.argument("title")
@click.option("-b", "--body", default="", help="The detail.")
@click.option("-t", "--tag", "tags", multiple=True)
@click.option("-p", "--path", "paths", multiple=True, help="A glob of the files that it is about.")
@click.option("--url", default="")
@click.option("--type", "reference_type", default="", help="For a reference: ticket, thread or the like.")
@click.option(
    "--tier", type=click.Choice(get_args(Tier)), default="topic", show_default=True, help="When agents are given it."
)
@click.option("--private", is_flag=True, help="Yours alone, in all your projects, and out of the repository.")
@json_option
def add(private: bool, as_json: bool, **fields: Any) -> None:
    """Add a memory."""
    show_memory(call(AddMemory(Note(**fields), private)), as_json)


@command.command("show")
@click.argument("memory_id", metavar="ID")
@json_option
def show(memory_id: str, as_json: bool) -> None:
    """Show one memory in full."""
    show_memory(call(ChangeMemory(memory_id, "none")), as_json)


@command.command("verify")
@click.argument("memory_id", metavar="ID")
@json_option
def verify(memory_id: str, as_json: bool) -> None:
    """Record that a memory holds today, even a retired one."""
    show_memory(call(ChangeMemory(memory_id, "verify")), as_json)


@command.command("retire")
@click.argument("memory_id", metavar="ID")
@json_option
def retire(memory_id: str, as_json: bool) -> None:
    """Stop giving a memory to agents. Its file stays."""
    show_memory(call(ChangeMemory(memory_id, "retire")), as_json)
