import os
from pathlib import Path

import click

from axiom_client.cli.output import json_option, print_json, say
from axiom_client.cloud_files import SETUP_SCRIPT
from axiom_client.connection import call, stop_daemon
from axiom_client.errors import AxiomError
from axiom_client.install import githooks, service
from axiom_client.install.cloud.committed import CommittedFiles, checkouts_set_up_here, forget_receipts
from axiom_client.install.launcher import remove_launcher
from axiom_client.install.setup import Setup
from axiom_client.protocol.daemon import Unregister, Unregistered
from axiom_client.text import counted
from axiom_shims.home import TEAM_TOKENS, state_file
from axiom_shims.identity import IDENTITIES
from axiom_shims.location import REGISTRY, find_repository, may_be_in_a_project, registered_projects


@click.command("uninstall")
@click.option("--all", "everywhere", is_flag=True, help="Every project, not only this one.")
@click.option("--missing", is_flag=True, help="In place of this project, those whose folders are gone.")
@click.option("--cloud", is_flag=True, help="Only take out what `init --cloud` wrote here, whoever ran it.")
@json_option
def command(everywhere: bool, missing: bool, cloud: bool, as_json: bool) -> None:
    """Undo `init` for this project, and keep its decisions.

    With the last project, the hooks and the MCP server leave the agents' configuration and the daemon stops. What is
    committed for cloud agents goes only if you were the one who added it.
    """
    if cloud and (everywhere or missing):
        raise click.UsageError("--cloud is for this checkout, and does not go with --all or --missing.")
    if cloud:
        _uninstall_cloud(as_json)
        return

    setup = Setup()
    removal = _preview_removal(everywhere, missing)
    leaving = removal.roots if removal.remaining else None
    committed = [CommittedFiles(checkout) for checkout in checkouts_set_up_here(leaving)]
    for files in committed:
        files.plan_removal()
    if removal.remaining:
        setup.plan_removal(removal.roots)
        call(Unregister(missing))
    else:
        setup.plan_removal(None)

    changes = [f"Unregister {root}; its .axiom/ folder stays" for root in removal.roots]
    staying = [root for root in registered_projects() if root not in removal.roots]
    for root in removal.roots:
        if os.path.isdir(root):
            changes += githooks.uninstall(root, staying)
    changes += setup.changes
    setup.write_removal()
    for files in committed:
        changes += files.changes
        files.write_removal()
    forget_receipts(leaving)
    if not removal.remaining:
        changes += [f"Remove {path}" for path in service.uninstall()]
        stop_daemon()  # First, or it would mend what is removed next.
        remove_launcher()
        for name in (IDENTITIES, REGISTRY, TEAM_TOKENS):
            Path(state_file(name)).unlink(missing_ok=True)

    if as_json:
        print_json({"changes": changes, "projects_left": removal.remaining})
    else:
        _print_changes(changes, removal.remaining)
        if any(Path(root, SETUP_SCRIPT).exists() for root in removal.roots):
            say("The team's files for cloud agents stay. `axiomctl uninstall --cloud` takes them out.")


def _uninstall_cloud(as_json: bool) -> None:
    checkout = find_repository(os.curdir)
    if checkout is None:
        raise AxiomError("--cloud needs a git repository. Run this in the project's checkout.")
    if may_be_in_a_project(os.curdir):
        call(Unregister(dry_run=True))  # The daemon refuses this to an agent.
    files = CommittedFiles(checkout)
    files.plan_removal()
    files.write_removal()
    if as_json:
        print_json({"changes": files.changes, "projects_left": len(registered_projects())})
    elif files.changes:
        _print_changes(files.changes, projects_left=0)
        say("Commit this, and take the set-up script and the MCP server out of each vendor's settings.")
    else:
        say("Nothing is set up for cloud agents here; nothing was changed.")


def _preview_removal(everywhere: bool, missing: bool) -> Unregistered:
    """Find which projects would be unregistered, and how many would be left."""
    if everywhere:
        # Removing everything is the way out of any trouble, so it needs no daemon.
        return Unregistered(registered_projects(), remaining=0)
    try:
        return call(Unregister(missing, dry_run=True))
    except AxiomError as error:
        raise AxiomError(f"{error} `axiomctl uninstall --all` works without the daemon.") from error


def _print_changes(changes: list[str], projects_left: int) -> None:
    for change in changes:
        say(f"  {change}")
    if not changes:
        say("Axiom is not set up here; nothing was changed.")
    if projects_left:
        say(f"The hooks stay for {counted(projects_left, 'other project')}. `axiomctl uninstall --all` removes them.")
