"""Make `docs/cli.md` from the program: `python -m tests.support.reference`."""

import click
import msgspec

from axiom_client.cli.main import axiomctl
from axiom_client.mcp.schemas import description_of, schema_of
from axiom_client.protocol.tools import TOOLS
from axiom_daemon.settings import Values
from tests.support.sandbox import REPOSITORY

PAGE = REPOSITORY / "docs/cli.md"


def _commands(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=110, max_content_width=110, help_option_names=[])
    yield f"### {context.command_path}\n\n```\n{command.get_help(context)}\n```\n"
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from _commands(command.get_command(context, child), child, context)


def _tool_row(name, tool):
    schema = schema_of(tool)
    arguments = ", ".join(
        each + "?" * (each not in schema.get("required", ())) for each in schema.get("properties", ())
    )
    return f"| `{name}({arguments})` | {description_of(tool)} |"


def render():
    settings = (
        f"| `{field.name}` | `{msgspec.json.encode(field.default).decode()}` | {field.type.__metadata__[0].description} |"
        for field in msgspec.structs.fields(Values)
    )
    lines = [
        "# Command reference\n\nMade from the program by `python -m tests.support.reference`.\n",
        "## Settings\n\nChange them with `axiomctl config set KEY VALUE`.\n\n| Key | Default | Meaning |\n|---|---|---|",
        *settings,
        "\n## MCP tools\n\n| Tool | For |\n|---|---|",
        *(_tool_row(name, tool) for name, tool in TOOLS.items()),
        "\n## Commands\n",
        *_commands(axiomctl, "axiomctl"),
    ]
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(render())
