"""Make the reference pages from the program: `python -m tests.support.reference`."""

import re

import click
import msgspec

from axiom_client.cli.main import axiomctl
from axiom_client.mcp.schemas import description_of, schema_of
from axiom_client.protocol.tools import TOOLS
from axiom_daemon.settings import Values
from tests.support.sandbox import REPOSITORY

DOCS = REPOSITORY / "docs"
_MADE = "Made from the program by `python -m tests.support.reference`."


def _commands(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=110, max_content_width=110, help_option_names=[])
    yield f"## {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from _commands(command.get_command(context, child), child, context)


def _value(schema):
    if "enum" in schema:
        return ", ".join(f"`{each}`" + " (default)" * (each == schema.get("default")) for each in schema["enum"])
    if schema["type"] == "array":
        return f"list of {_value(schema['items'])}" + "s" * (schema["items"]["type"] == "string")
    if schema["type"] == "object":
        return f"`{{{', '.join(schema['properties'])}}}`"
    return schema["type"] + f" (default {schema.get('default')})" * ("default" in schema)


def _tool(name, tool):
    schema = schema_of(tool)
    rows = "".join(
        f"| `{key}`{' (needed)' * (key in schema.get('required', ()))} | {_value(each)} | {each.get('description', '')} |\n"
        for key, each in schema["properties"].items()
    )
    return f"## {name}\n\n{description_of(tool)}\n\n| Argument | Value | Meaning |\n|---|---|---|\n{rows}"


def _configuration():
    rows = "".join(
        f"| `{field.name}` | `{msgspec.json.encode(field.default).decode()}` | {field.type.__metadata__[0].description} |\n"
        for field in msgspec.structs.fields(Values)
    )
    table = r"(\| Key \| Default \| Meaning \|\n.*\n)(?:\|.*\n)*"
    return re.sub(table, lambda found: found[1] + rows, (DOCS / "configuration.md").read_text())


def pages():
    commands = f"# Command reference\n\nExit 0 is success, 1 a finding or a failure, and 2 bad usage. {_MADE}\n"
    tools = f"# MCP reference\n\n`axiom-mcp` serves these over stdio, and `axiomctl init` registers it as `axiom`.\n{_MADE}\n"
    return {
        DOCS / "cli.md": "\n".join([commands, *_commands(axiomctl, "axiomctl")]),
        DOCS / "mcp.md": "\n".join([tools, *(_tool(name, tool) for name, tool in TOOLS.items())]),
        DOCS / "configuration.md": _configuration(),
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text)
