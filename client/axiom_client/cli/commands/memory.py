from typing import Any, get_args

import click

from axiom_client.cli.output import json_option, print_json, say, warn
from axiom_client.cli.records import print_memory
from axiom_client.cli.tables import print_table
from axiom_client.connection import call
from axiom_client.protocol.memories import AddMemory, ChangeMemory, ListMemories, MemoryInfo, MemoryKind, Note, Tier


def _list_memories(request: ListMemories, as_json: bool, *, only_due: bool = False) -> None:
    listing = call(request)
    memories = listing.memories
    if only_due:
        memories = [memory for memory in memories if memory.due]
    if as_json:
        print_json(memories)
    elif memories:
        rows = [_table_row(memory) for memory in memories]
        print_table(("ID", "KIND", "TIER", "FOR", "VERIFIED", "TITLE"), rows, wrapped="TITLE")
    else:
        say("No memories to list.")
    warn([*listing.problems, listing.caveat])


def _table_row(memory: MemoryInfo) -> tuple[str, ...]:
    tier = memory.tier if memory.status == "active" else memory.status
    scope = "private" if memory.private else "project"
    verified = f"{memory.last_verified} due" if memory.due else memory.last_verified
    return (memory.id, memory.kind, tier, scope, verified, memory.title)


def _report_memory(memory: MemoryInfo, as_json: bool) -> None:
    if as_json:
        print_json(memory)
    else:
        print_memory(memory)


@click.group("memory", invoke_without_command=True)
@json_option
@click.pass_context
def command(context: click.Context, as_json: bool) -> None:
    """List, add and tend lessons, procedures and references."""
    if not context.invoked_subcommand:
        _list_memories(ListMemories(), as_json)


@command.command("list")
@click.option("--all", "everything", is_flag=True, help="Also retired ones.")
@click.option("--due", is_flag=True, help="Only those not verified for 60 days.")
@json_option
def list_(everything: bool, due: bool, as_json: bool) -> None:
    """List the project's memories and your private ones."""
    _list_memories(ListMemories(all=everything), as_json, only_due=due)


@command.command("search")
@click.argument("query", nargs=-1, required=True)
@json_option
def search(query: tuple[str, ...], as_json: bool) -> None:
    """Find memories by meaning and by keyword."""
    text = " ".join(query) or " "  # An empty query would list every memory.
    _list_memories(ListMemories(text), as_json)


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
    memory = call(AddMemory(Note(**fields), private))
    _report_memory(memory, as_json)


@command.command("show")
@click.argument("memory_id", metavar="ID")
@json_option
def show(memory_id: str, as_json: bool) -> None:
    """Show one memory in full."""
    memory = call(ChangeMemory(memory_id, "none"))
    _report_memory(memory, as_json)


@command.command("verify")
@click.argument("memory_id", metavar="ID")
@json_option
def verify(memory_id: str, as_json: bool) -> None:
    """Record that a memory holds today, even a retired one."""
    memory = call(ChangeMemory(memory_id, "verify"))
    _report_memory(memory, as_json)


@command.command("retire")
@click.argument("memory_id", metavar="ID")
@json_option
def retire(memory_id: str, as_json: bool) -> None:
    """Stop giving a memory to agents. Its file stays."""
    memory = call(ChangeMemory(memory_id, "retire"))
    _report_memory(memory, as_json)
