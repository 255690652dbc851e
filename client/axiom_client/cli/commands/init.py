import click

from axiom_client.cli.output import can_ask, json_option, print_json, say
from axiom_client.connection import call
from axiom_client.install import githooks
from axiom_client.install.setup import HOSTS, Setup
from axiom_client.protocol.daemon import Register
from axiom_client.protocol.lessons import RunScan
from axiom_client.protocol.rules import ApplySoloPreset


@click.command("init")
@click.option(
    "--host", "hosts", multiple=True, type=click.Choice(list(HOSTS)), help="An agent to set up; may be repeated."
)
@click.option("--private", is_flag=True, help="Keep .axiom/ out of git.")
@click.option(
    "--approve-tools/--no-approve-tools",
    default=None,
    help="Let agents call Axiom's MCP tools without a permission prompt.  [default: ask on a terminal, otherwise no]",
)
@click.option(
    "--solo/--no-solo",
    default=None,
    help="Let pushes to main, tags and releases through.  [default: ask on a terminal, otherwise no]",
)
@click.option("--git-hooks", is_flag=True, help="Also check each commit, and add its decisions as trailers.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@json_option
def command(
    hosts: tuple[str, ...],
    private: bool,
    approve_tools: bool | None,
    solo: bool | None,
    git_hooks: bool,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Set Axiom up for this project and your agents.

    It adds to each agent's user-level configuration and keeps all that is there. Running it again changes nothing.
    """
    setup, may_ask = Setup(), can_ask() and not (dry_run or as_json)
    for host in (HOSTS[name] for name in hosts or HOSTS):
        host.install(setup.open, approve_tools=bool(approve_tools))
        if may_ask and approve_tools is None and setup.changes and not host.tools_are_approved(setup.open):
            question = f"Let {host.TITLE} call Axiom's tools without asking you each time?"
            host.install(setup.open, approve_tools=click.confirm(question, default=True))
    if may_ask and solo is None and call(Register(dry_run=True)):
        solo = click.confirm("Do you work alone here, so that agents may push to main and tag without asking?")
    hook_changes = githooks.install(dry_run=True) if git_hooks else []
    changes = call(Register(private, dry_run)) + setup.changes + hook_changes
    if not dry_run:
        setup.write()
        changes += call(RunScan()).changes
    if hook_changes and not dry_run:
        githooks.install(dry_run=False)
    if solo:
        changes += ["Let pushes to main, tags and releases through"] if dry_run else call(ApplySoloPreset())
    if as_json:
        print_json({"changes": changes, "dry_run": dry_run})
        return
    for change in changes:
        say(f"  {change}")
    if dry_run:
        say("This was a dry run; nothing was changed.")
    elif changes:
        say(
            "Axiom is set up. Start a new agent session here" + ("." if private else ", and commit .axiom/."),
            colour="green",
        )
    else:
        say("Axiom is already set up here; nothing was changed.")
