"""Checking a tool call against the decisions of whichever checkout it touches."""

import os
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from axiom_daemon.checks import content, installs, manifests
from axiom_daemon.checks.activity import Activity
from axiom_daemon.checks.breaches import Breach, describe, path_breaches
from axiom_daemon.checks.check import CodeCheck
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.edits import text_after
from axiom_daemon.checks.parser.pool import CpuBudget
from axiom_daemon.checks.result import CheckResult, combine
from axiom_daemon.records.reading import current_text, printable_path
from axiom_daemon.records.scope import covers, stems
from axiom_daemon.shell import gitcall
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import UNKNOWN, Command, is_known

CheckSetFinder = Callable[[str], tuple[str, CheckSet] | None]
"""From a folder to the root and the checks of the checkout that holds it."""

# However many files a call writes, the hook must get its verdict before it gives up on `axiomd --once`.
_PARSING_CPU_SECONDS = 4.0


def check_call(activity: Activity, find_checks: CheckSetFinder) -> CheckResult:
    """Find the breaches that a tool call's commands and writes would add."""
    results = [CheckResult(list(_command_breaches(command, find_checks)), []) for command in activity.commands]
    results += _check_writes(activity.accesses, find_checks)
    return combine(results)


def _command_breaches(command: Command, find_checks: CheckSetFinder) -> Iterator[Breach]:
    install = installs.install_of(command)
    folder = install.folder if install else command.cwd
    if not command.words or not is_known(folder):
        return
    checkout = find_checks(folder)
    if checkout is None:
        return
    root, check_set = checkout
    forbidding = list(check_set.commands.matches(*gitcall.program_and_arguments(command)))
    if not forbidding and install is None:
        return
    prefix = f"{os.path.relpath(os.path.realpath(folder), root)}/".removeprefix("./")

    for check in forbidding:
        if _applies_to_command(check, command, root, prefix):
            yield Breach(check, " ".join(command.words), 0, f"Running `{check.name}`")

    if install is None:
        return
    if install.workspace:
        prefix = _folder_of_member(check_set, install.workspace)
    for use in install.uses:
        for check in check_set.against(use, prefix + manifests.MANIFEST_OF[use.ecosystem]):
            yield Breach(check, " ".join(command.words), 0, describe(use))


def _applies_to_command(check: CodeCheck, command: Command, root: str, prefix: str) -> bool:
    """Tell whether the command runs at the checkout's top, runs within the check's paths, or names a file in them.

    `prefix` is the folder that it runs in, relative to `root` and ending in `/`, or nothing at the top.
    """
    if not prefix or covers(check.paths, f"{prefix}{UNKNOWN}"):
        return True
    named_paths = (os.path.relpath(command.path(word), root) for word in command.arguments if is_known(word))
    return any(covers(check.paths, path) for path in named_paths)


def _folder_of_member(check_set: CheckSet, member: str) -> str:
    """Guess the folder of the workspace member that a command names, from the paths that the checks apply to."""
    folder_name = member.strip("./").rpartition("/")[2] + "/"
    folders = {stem for check in check_set.checks for stem in stems(check.paths)}
    for folder in sorted(folders):
        position = f"/{folder}".find(f"/{folder_name}")
        if position >= 0:
            return folder[:position] + folder_name
    return folder_name


def _check_writes(accesses: list[Access], find_checks: CheckSetFinder) -> Iterator[CheckResult]:
    budget = CpuBudget(_PARSING_CPU_SECONDS)
    written: dict[str, str] = {}  # What the call has put in each file so far.
    for access in accesses:
        if access.mode != "write" or not is_known(access.path):
            continue
        checkout = find_checks(os.path.dirname(access.path))
        if checkout is None:
            continue
        root, check_set = checkout
        if not check_set.checks:
            continue
        path = printable_path(os.path.relpath(access.path, root))
        yield CheckResult(path_breaches(check_set, path), [])
        if _is_move(access) or not content.is_checked(check_set, path):
            continue
        before, after = _texts_around(access, written.get(access.path) or current_text(access.path))
        if after is not None:
            written[access.path] = after
            yield content.check_added(check_set, root, path, before.encode, after.encode(errors="replace"), budget)


def _is_move(access: Access) -> bool:
    return bool(access.source) and access.command is not None and access.command.program == "mv"


def _texts_around(access: Access, current: str | None) -> tuple[str, str | None]:
    """Return the texts to compare: the file's before and after the write. The second is None if it cannot be known."""
    readable = access
    if access.text != UNKNOWN:  # The known parts of a here-document can still be checked.
        readable = replace(access, text=access.text.replace(UNKNOWN, "x"))
    after = text_after(readable, current)
    if after is None and access.replacements:
        # The edit could not be placed in the file, so only the text that it takes out and puts in is compared.
        return "\n".join(replacement.old for replacement in access.replacements), access.text
    return current or "", after
