import os

import click

from axiom_client.cli import cloud_setup
from axiom_client.cli.import_report import print_import_report
from axiom_client.cli.output import can_ask, json_option, print_json, say
from axiom_client.cli.pack_report import print_starters
from axiom_client.cli.progress import call_showing_progress
from axiom_client.connection import call
from axiom_client.install import githooks, service
from axiom_client.install.git import git_output
from axiom_client.install.hosts import HOSTS, plan
from axiom_client.install.setup import Setup
from axiom_client.protocol.daemon import Register, Registered
from axiom_client.protocol.exchange import FindSources, Import, ImportReport, Source
from axiom_client.protocol.hosts import TITLES
from axiom_client.protocol.memories import RunScan
from axiom_client.protocol.packs import ListPacks, Starter
from axiom_client.protocol.rules import ApplySoloPreset
from axiom_shims.location import registered_projects
from axiom_shims.service import is_installed

_UNTESTED_HOST = (
    "Its adapter follows the documentation and is untested; `axiomctl status` shows whether its hooks fire."
)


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
    "should_import",
    default=None,
    help="Import the ADRs, rule files and other tools' records that are here.  [default: ask on a terminal, otherwise no]",
)
@cloud_setup.cloud_option
@cloud_setup.install_from_option
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@json_option
def command(
    hosts: tuple[str, ...],
    private: bool,
    approve_tools: bool | None,
    solo: bool | None,
    git_hooks: bool,
    should_import: bool | None,
    cloud: bool,
    install_from: str | None,
    dry_run: bool,
    as_json: bool,
) -> None:
    """Set Axiom up for this project and your agents.

    It adds to each agent's user-level configuration and keeps all that is there. Running it again changes nothing.
    """
    cloud_setup.check_options(cloud=cloud, install_from=install_from, private=private)
    may_ask = can_ask() and not dry_run and not as_json
    host_names = _choose_hosts(hosts)
    if is_installed():
        service.require_readable([os.getcwd()])

    # Plan everything first, so that a file that cannot be edited stops the command before any is written.
    registration = call(Register(private, dry_run=True))
    is_new_project = bool(registration.changes)
    cloud_plan = cloud_setup.plan(registration, hosts, install_from) if cloud else None
    setup = _plan_hosts(registration, host_names, approve_tools, may_ask=may_ask)
    if may_ask and solo is None and is_new_project:
        solo = click.confirm("Do you work alone here, so that agents may push to main and tag without asking?")
    hook_changes = githooks.install(dry_run=True) if git_hooks else []
    changes = registration.changes + setup.changes + hook_changes

    if not dry_run:
        call(Register(private))
        setup.write()
        if is_new_project:
            call(RunScan())
        if hook_changes:
            githooks.install(dry_run=False)
    if solo:
        changes += _apply_solo_preset(dry_run=dry_run)
    starters = _starters_to_offer() if is_new_project and not dry_run else []
    if may_ask and is_new_project:
        changes += _offer_service()
    if cloud_plan and not dry_run:
        cloud_plan = cloud_setup.plan(registration, hosts, install_from)  # Again, now that the decisions can be read.
        cloud_plan.files.write()
    if cloud_plan:
        changes += cloud_plan.files.changes

    to_do = _list_manual_steps([name for name in host_names if name in setup.changed_hosts])
    if private:
        to_do += _what_git_still_sees(registration.location.root, git_hooks=git_hooks)
    sources = call(FindSources()) if is_new_project or should_import else []
    if as_json:
        result = {
            "changes": changes,
            "dry_run": dry_run,
            "hosts": host_names,
            "to_do": to_do,
            "sources": sources,
            "import": None,
            "starter_packs": [starter.name for starter in starters],
            "cloud": cloud_setup.as_json(cloud_plan) if cloud_plan else None,
        }
        if sources and should_import and not dry_run:
            result["import"] = _import(registration, cloud=cloud)
        print_json(result)
        return

    _print_changes(changes, host_names, is_private=registration.is_private, dry_run=dry_run)
    for step in to_do:
        say(step, colour="yellow")
    if cloud_plan:
        cloud_setup.print_steps(cloud_plan)
    if starters:
        print_starters("Starter packs for this project. None is on until you add it:", starters)
    if not sources:
        return
    _print_sources(sources)
    if may_ask and should_import is None:
        should_import = click.confirm("Import them?", default=True)
    if should_import and not dry_run:
        print_import_report(_import(registration, cloud=cloud), verbose=False)
    else:
        say("To make them hold, tell your agent “adopt our rules”.", bold=True)
        say("Or run `axiomctl import .` at the project's root, and then `axiomctl approve --all`.")


def _what_git_still_sees(root: str, *, git_hooks: bool) -> list[str]:
    """Return a warning for each part of a private project that is not hidden from git."""
    warnings = []
    if git_output(root, "ls-files", "--", ".axiom"):
        warnings.append("Git still tracks the files in .axiom/ that were committed. It ignores only new ones.")
    if git_hooks and githooks.are_in_the_work_tree(root):
        warnings.append("This repository keeps its git hooks among its files, so git sees the lines that Axiom adds.")
    return warnings


def _choose_hosts(requested: tuple[str, ...]) -> list[str]:
    if requested:
        return list(dict.fromkeys(requested))  # Without repeats, in the order given.
    installed = [name for name, host in HOSTS.items() if host.is_installed()]
    return installed or ["claude"]


def _plan_hosts(registration: Registered, host_names: list[str], approve_tools: bool | None, *, may_ask: bool) -> Setup:
    """Plan the changes to the hosts' files. Ask about approving the tools only if the answer would change them."""
    checkout = None if registration.is_private else registration.location
    setup = plan(Setup(checkout), host_names, approve_tools=bool(approve_tools))
    if not may_ask or approve_tools is not None or not setup.changes:
        return setup
    approving_setup = plan(Setup(checkout), host_names, approve_tools=True)
    if approving_setup.changes == setup.changes:
        return setup
    if click.confirm("Let your agents call Axiom's tools without asking you each time?", default=True):
        return approving_setup
    return setup


def _import(registration: Registered, *, cloud: bool) -> ImportReport:
    report = call_showing_progress(Import((registration.location.root,)))
    if cloud:
        cloud_setup.refresh_section(registration.location)
    return report


def _apply_solo_preset(*, dry_run: bool) -> list[str]:
    if dry_run:
        return ["Let pushes to main, tags and releases through"]
    return call(ApplySoloPreset())


def _offer_service() -> list[str]:
    """Offer to install the service, with the user's first project only. Return the changes made."""
    projects = registered_projects()
    if len(projects) != 1 or is_installed() or service.hidden_from_service(projects) or not service.is_available():
        return []
    if not click.confirm("Run the daemon as a service? Otherwise it starts when needed."):
        return []
    return [f"Create {path}" for path in service.install()]


def _starters_to_offer() -> list[Starter]:
    """List the starter packs for the project's languages, unless it has already chosen its packs."""
    listing = call(ListPacks())
    if listing.packs:
        return []
    return [starter for starter in listing.starters if starter.suits_project]


def _list_manual_steps(host_names: list[str]) -> list[str]:
    """Return a line for each host in which the user has something left to approve or check."""
    steps = []
    for name in host_names:
        host = HOSTS[name]
        notes = []
        if host.manual_step:
            notes.append(host.manual_step)
        if not host.is_tested:
            notes.append(_UNTESTED_HOST)
        if notes:
            steps.append(f"{TITLES[name]}: {' '.join(notes)}")
    return steps


def _print_changes(changes: list[str], host_names: list[str], *, is_private: bool, dry_run: bool) -> None:
    for change in changes:
        say(f"  {change}")
    if dry_run:
        say("This was a dry run; nothing was changed.")
    elif changes:
        titles = ", ".join(TITLES[name] for name in host_names)
        ending = "." if is_private else ", and commit .axiom/."
        say(f"Axiom is set up for {titles}. Start a new agent session here{ending}", colour="green")
    else:
        say("Axiom is already set up here; nothing was changed.")


def _print_sources(sources: list[Source]) -> None:
    say("\nThis project already has decisions in:", bold=True)
    for source in sources:
        say(f"  {source.path}  ({source.format})")
