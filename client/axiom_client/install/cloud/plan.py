"""All that `init --cloud` would do in a checkout."""

from pathlib import Path
from typing import NamedTuple

from axiom_client import cloud_files
from axiom_client.errors import AxiomError, UsageError
from axiom_client.install.cloud import commands
from axiom_client.install.cloud.committed import CommittedFiles
from axiom_client.install.cloud.source import Source, choose_source
from axiom_client.install.cloud.textfiles import CommittedOwnFile
from axiom_client.install.cloud.vendors import VENDORS, Content, Step
from axiom_client.install.git import git_output
from axiom_client.protocol.decisions import Decision
from axiom_shims.location import Location


class CloudPlan(NamedTuple):
    files: CommittedFiles
    vendors: list[str]
    source: Source
    steps: list[Step]
    """What is left for the person to do."""


def plan_cloud(
    checkout: Location, hosts: tuple[str, ...], install_from: str | None, decisions: list[Decision] | None
) -> CloudPlan:
    """Edit the committed files for the vendors among `hosts`, and write nothing. Raises AxiomError."""
    if checkout.git_dir is None:
        raise AxiomError("--cloud needs a git repository, since cloud agents work in a clone. Run `git init` first.")
    if Path(checkout.root) == Path.home().resolve():
        raise AxiomError(
            "--cloud would commit your own agents' settings here. Run it in a project, not your home folder."
        )
    files = CommittedFiles(checkout)
    vendors = _choose_vendors(files, hosts)
    script_file = files.open(CommittedOwnFile, cloud_files.SETUP_SCRIPT)
    source = choose_source(install_from, script_file.text)
    content = Content(commands.setup_script(source), decisions)
    script_file.set_text(
        content.setup_script, f"install Axiom from {source.url} at {source.ref or 'its latest commit'}"
    )

    steps = []
    for name in vendors:
        vendor = VENDORS[name]
        for step in vendor.add_files(files, content):
            steps.append(step._replace(instruction=f"{vendor.title}: {step.instruction}"))
    if source.url.startswith("ssh:"):
        steps.append(Step(f"The containers need a key for {source.url}. If they have none, give --install-from."))
    if ignored := _ignored(checkout.root, files.names):
        steps.append(Step("git ignores some of these files, so add them with this.", f"git add -f {' '.join(ignored)}"))
    return CloudPlan(files, vendors, source, steps)


def _choose_vendors(files: CommittedFiles, hosts: tuple[str, ...]) -> list[str]:
    """Return the vendors that are named; or else those that the checkout has; or else all."""
    if not hosts:
        present = [name for name, vendor in VENDORS.items() if files.has_our_parts(vendor.main_file)]
        return present or list(VENDORS)
    named = [name for name in VENDORS if name in hosts]
    if not named:
        raise UsageError(f"With --cloud, --host must name at least one of: {', '.join(VENDORS)}.")
    return named


def _ignored(root: str, names: list[str]) -> list[str]:
    return git_output(root, "check-ignore", *names).splitlines()
