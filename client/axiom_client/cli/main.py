"""The entry point of `axiomctl`, and the list of its commands."""

import gc
import importlib
import sys

import click

from axiom_client import __version__
from axiom_client.errors import AxiomError, UsageError
from axiom_client.text import printable
from axiom_shims.home import DamagedState

SECTIONS = {
    "Set up": ("init", "uninstall", "cloud", "demo", "config", "completion"),
    "Decisions": ("add", "decisions", "show", "search", "timeline", "context", "edit", "retire", "restore", "undo"),
    "Adopting rules": ("adopt", "approve", "reject", "packs"),
    "Conflicts": ("check", "conflicts", "review", "resolve"),
    "Memory": ("memory", "soul", "scan", "handoff", "purge"),
    "Agents": ("sessions", "jobs", "locks", "notepad", "team"),
    "Exchange": ("import", "export", "capture"),
    "Code": ("checks", "waive", "drift", "ci", "accept"),
    "Guard": ("rules", "allow"),
    "Oversight": ("dashboard", "digest", "audit"),
    "Daemon": ("status", "doctor", "service", "stop", "logs"),
}


def _import_command(name: str) -> click.Command:
    module = importlib.import_module(f"axiom_client.cli.commands.{name}")
    command: click.Command = module.command
    return command


class _LazyGroup(click.Group):
    """A group that imports only the command that runs, since `status` is called from shell prompts."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for names in SECTIONS.values() for name in names]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return _import_command(cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for section, names in SECTIONS.items():
            rows = [(f"{name:<10}", _import_command(name).get_short_help_str(limit=66)) for name in names]
            with formatter.section(section):
                formatter.write_dl(rows)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="axiomctl")
def axiomctl() -> None:
    """Memory, contradiction checks and guardrails for AI coding agents.

    Exit status: 0 for success, 1 for a finding or a failure, 2 for bad usage.
    """


def main() -> None:
    """Run the command line, and turn an expected failure into a message and an exit status."""
    try:
        axiomctl(prog_name="axiomctl")
    except (AxiomError, DamagedState) as error:
        click.echo(f"{click.style('Error:', fg='red')} {printable(str(error))}", err=True)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        gc.freeze()  # Otherwise the interpreter's exit collects every imported module, which takes a tenth of a command.
