import click

from axiom_client.cli.imported import print_report
from axiom_client.cli.output import can_ask, json_option, print_json, say
from axiom_client.cli.progress import call_showing_progress
from axiom_client.connection import call
from axiom_client.install import githooks, service
from axiom_client.install.hosts import HOSTS, plan
from axiom_client.install.setup import Setup
from axiom_client.protocol.daemon import Register
from axiom_client.protocol.exchange import FindSources, Import
from axiom_client.protocol.hosts import TITLES
from axiom_client.protocol.memories import RunScan
from axiom_client.protocol.rules import ApplySoloPreset
from axiom_shims.location import registered_projects
from axiom_shims.service import is_installed


def _left_to_do(names: list[str]) -> list[str]:
    untested = "Its adapter follows the documentation and is untested; `axiomctl status` shows whether its hooks fire."
    notes = {name: [HOSTS[name].to_approve, "" if HOSTS[name].is_tested else untested] for name in names}
    return [f"{TITLES[name]}: {' '.join(filter(None, lines))}" for name, lines in notes.items() if any(lines)]


@click.command("init")
@click.option(
    "--host",
    "hosts",
    multiple=True,
    type=click.Choice(list(HOSTS), case_sensitive=False),
    metavar="NAME",
    help=f"An agent to set up; may be repeated: {', '.join(HOSTS)}.  [default: those installed, or else claude]",
)
@click.option("--private", is_flag=True, help="Keep .axiom/ out of git, and add nothing else to the checkout.")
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
@click.option(
    "--import/--no-import",
    "bring_in",
    default=None,
    help="Import the ADRs, rule files and other tools' records that are here.  [default: ask on a terminal, otherwise no]",
)
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@json_option
def command(
    hosts: tuple[str, ...],
    private: bool,
    approve_tools: bool | None,
    solo: bool | None,
    git_hooks: bool,
    bring_in: bool | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Set Axiom up for this project and your agents.

    It adds to each agent's user-level configuration and keeps all that is there. Running it again changes nothing.
    """
    may_ask = can_ask() and not (dry_run or as_json)
    names = list(dict.fromkeys(hosts)) or [name for name, host in HOSTS.items() if host.is_installed()] or ["claude"]
    preview = call(Register(private, dry_run=True))
    checkout = None if preview.is_private else preview.location
    setup = plan(Setup(checkout), names, approve_tools=bool(approve_tools))
    if may_ask and approve_tools is None and setup.changes:
        approving = plan(Setup(checkout), names, approve_tools=True)
        question = "Let your agents call Axiom's tools without asking you each time?"
        setup = approving if approving.changes != setup.changes and click.confirm(question, default=True) else setup
    if may_ask and solo is None and preview.changes:
        solo = click.confirm("Do you work alone here, so that agents may push to main and tag without asking?")
    hook_changes = githooks.install(dry_run=True) if git_hooks else []
    changes = preview.changes + setup.changes + hook_changes
    if not dry_run:
        call(Register(private))
        setup.write()
    if preview.changes and not dry_run:
        call(RunScan())
    if hook_changes and not dry_run:
        githooks.install(dry_run=False)
    if solo:
        changes += ["Let pushes to main, tags and releases through"] if dry_run else call(ApplySoloPreset())
    is_first = may_ask and preview.changes and len(registered_projects()) == 1 and not is_installed()
    if (
        is_first
        and service.is_available()
        and click.confirm("Run the daemon as a service? Otherwise it starts when needed.")
    ):
        changes += [f"Create {path}" for path in service.install()]
    to_do = _left_to_do([name for name in names if name in setup.changed_hosts])
    sources = call(FindSources()) if preview.changes or bring_in else []
    importing = Import((preview.location.root,))
    if as_json:
        report = call_showing_progress(importing) if sources and bring_in and not dry_run else None
        print_json(
            {
                "changes": changes,
                "dry_run": dry_run,
                "hosts": names,
                "to_do": to_do,
                "sources": sources,
                "import": report,
            }
        )
        return
    for change in changes:
        say(f"  {change}")
    if dry_run:
        say("This was a dry run; nothing was changed.")
    elif changes:
        ending = "." if preview.is_private else ", and commit .axiom/."
        titles = ", ".join(TITLES[name] for name in names)
        say(f"Axiom is set up for {titles}. Start a new agent session here{ending}", colour="green")
    else:
        say("Axiom is already set up here; nothing was changed.")
    for line in to_do:
        say(line, colour="yellow")
    if sources:
        say("\nThis project already has decisions in:", bold=True)
        for source in sources:
            say(f"  {source.path}  ({source.format})")
        if not dry_run and (bring_in or (may_ask and bring_in is None and click.confirm("Import them?", default=True))):
            print_report(call_showing_progress(importing), verbose=False)
        else:
            say("`axiomctl import .` at the project's root brings them in, and shows where they disagree.")
