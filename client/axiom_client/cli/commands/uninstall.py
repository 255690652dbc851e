import click

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.connection import call, stop_daemon
from axiom_client.install import githooks, service
from axiom_client.install.launcher import remove_launcher
from axiom_client.install.setup import Setup
from axiom_client.protocol.daemon import Unregister
from axiom_client.text import counted


@click.command("uninstall")
@click.option("--all", "everywhere", is_flag=True, help="Every project, not only this one.")
@json_option
def command(everywhere: bool, as_json: bool) -> None:
    """Undo `init` for this project, and keep its decisions.

    With the last project, the hooks and the MCP server leave the agents' configuration and the daemon stops.
    """
    setup = Setup()
    result = call(Unregister(everywhere, dry_run=True))
    setup.plan_removal(result.roots if result.remaining else None)
    call(Unregister(everywhere))
    changes = [f"Unregister {root}; its .axiom/ folder stays" for root in result.roots]
    changes += [change for root in result.roots for change in githooks.uninstall(root)]
    changes += setup.changes
    setup.write_removal()
    if not result.remaining:
        changes += [f"Remove {path}" for path in service.uninstall()]
        remove_launcher()
        stop_daemon()
    if as_json:
        print_json({"changes": changes, "projects_left": result.remaining})
        return
    for change in changes:
        say(f"  {change}")
    if not changes:
        say("Axiom is not set up here; nothing was changed.")
    if result.remaining:
        say(
            f"The hooks stay for {counted(result.remaining, 'other project')}. `axiomctl uninstall --all` removes them."
        )
