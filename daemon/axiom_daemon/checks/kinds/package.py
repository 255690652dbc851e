"""Package checks: a dependency that is never installed, declared or imported."""

from collections.abc import Iterator

from axiom_daemon.checks import installs, manifests, targets
from axiom_daemon.checks.breaches import Breach, describe
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.uses import Use
from axiom_daemon.records.scope import stems
from axiom_daemon.shell.command import Command


def broken_by(check_set: CheckSet, use: Use, path: str, lookup: FileLookup) -> list[Check]:
    """Return the checks that a use of a package in the file `path` breaks."""
    checks = check_set.against(use, path)
    if checks and targets.is_own_module(use, path, lookup):
        return [check for check in checks if check.is_about_imports_only]
    return checks


def installed(check_set: CheckSet, command: Command, install: installs.Install, prefix: str) -> Iterator[Breach]:
    """Yield the breaches in an install. `prefix` is its folder from the top of the checkout, ending in `/`, or nothing."""
    if install.workspace:
        prefix = _folder_of_member(check_set, install.workspace)
    for use in install.uses:
        for check in check_set.against(use, prefix + manifests.MANIFEST_OF[use.ecosystem]):
            yield Breach(check, " ".join(command.words), 0, describe(use))


def _folder_of_member(check_set: CheckSet, member: str) -> str:
    """Guess the folder of the workspace member that a command names, from the paths that the checks apply to."""
    folder_name = member.strip("./").rpartition("/")[2] + "/"
    folders = set(check_set.folders)
    for check in check_set.checks:
        for exception in check.exceptions:
            folders.update(stems(exception.paths))
        for waiver in check.waivers:
            folders.update(stems(waiver.paths))
    for folder in sorted(folders):
        position = f"/{folder}".find(f"/{folder_name}")
        if position >= 0:
            return folder[:position] + folder_name
    return folder_name
