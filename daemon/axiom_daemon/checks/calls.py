"""Checking a tool call against the decisions of whichever checkout it touches."""

import itertools
import os
from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from axiom_daemon.checks import content, installs, manifests, paths
from axiom_daemon.checks.activity import Activity
from axiom_daemon.checks.breaches import Breach, describe
from axiom_daemon.checks.check import CodeCheck
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.content import Version
from axiom_daemon.checks.edits import text_after
from axiom_daemon.checks.parser.pool import CpuBudget
from axiom_daemon.checks.result import CheckResult, combine
from axiom_daemon.records.reading import current_text, is_inside, printable_path
from axiom_daemon.records.scope import covers, is_excepted, stems
from axiom_daemon.secrets import redact
from axiom_daemon.shell import gitcall
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import UNKNOWN, Command, for_display, is_known
from axiom_shims.spelling import real_path

CheckSetFinder = Callable[[str], tuple[str, CheckSet] | None]
"""From a folder to the root and the checks of the checkout that holds it."""

# However many files a call writes, the hook must get its verdict before it gives up on `axiomd --once`.
_PARSING_CPU_SECONDS = 4.0
# The rest of a larger folder is checked at the commit, and when the turn ends.
_MOST_MOVED_FILES = 200


def check_call(activity: Activity, find_checks: CheckSetFinder) -> CheckResult:
    """Find the breaches that a tool call's commands, writes and deletes would add."""
    results = [CheckResult(list(_command_breaches(command, find_checks)), []) for command in activity.commands]
    results += _check_accesses(activity.accesses, find_checks)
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
    prefix = f"{os.path.relpath(real_path(folder), root)}/".removeprefix("./")

    for check in forbidding:
        if _applies_to_command(check, command, root, prefix) and not _is_within_exceptions(check, command, root):
            yield Breach(check, " ".join(command.words), 0, f"Running `{redact(check.name)}`")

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


def _is_within_exceptions(check: CodeCheck, command: Command, root: str) -> bool:
    """Tell whether all the files that a command names are excepted or, if it names none, the folder that it runs in."""
    if not check.exceptions or not all(is_known(word) for word in command.arguments):
        return False
    operands = [word for word in command.arguments if not word.startswith("-") and word not in check.name.split()]
    named = [command.path(word) for word in operands if "/" in word or os.path.lexists(command.path(word))]
    for place in named or [command.cwd]:
        path = os.path.relpath(real_path(place), root)
        if os.path.isdir(place):
            path += f"/{UNKNOWN}"
        if not is_excepted(check.exceptions, path):
            return False
    return True


def _folder_of_member(check_set: CheckSet, member: str) -> str:
    """Guess the folder of the workspace member that a command names, from the paths that the checks apply to."""
    folder_name = member.strip("./").rpartition("/")[2] + "/"
    folders = set(check_set.folders)
    for check in check_set.checks:
        for exception in check.exceptions:
            folders.update(stems(exception.paths))
    for folder in sorted(folders):
        position = f"/{folder}".find(f"/{folder_name}")
        if position >= 0:
            return folder[:position] + folder_name
    return folder_name


def _check_accesses(accesses: list[Access], find_checks: CheckSetFinder) -> Iterator[CheckResult]:
    budget = CpuBudget(_PARSING_CPU_SECONDS)
    written: dict[str, str] = {}  # What the call has put in each file so far.
    for access in _with_folders_opened(accesses):
        if access.mode == "read" or not access.path.startswith("/"):
            continue
        checkout = find_checks(os.path.dirname(access.path))
        if checkout is None:
            continue
        root, check_set = checkout
        if not check_set.checks:
            continue
        path = printable_path(os.path.relpath(access.path, root))
        yield CheckResult(_path_breaches(check_set, access, path), [])
        if access.mode == "delete" or not is_known(path) or not content.is_checked(check_set, path):
            continue
        before, after = _texts_around(access, written.get(access.path) or current_text(access.path))
        if after is None:
            continue
        written[access.path] = after
        old = partial(Version, path, before.encode(errors="replace"))
        new = Version(path, after.encode(errors="replace"))
        if _is_move(access) and is_inside(root, access.source):
            if not paths.is_scanned(check_set, path):
                continue
            old_path = printable_path(os.path.relpath(access.source, root))
            if paths.is_scanned(check_set, old_path):
                old = partial(Version, old_path, new.content)
        yield content.check_added(check_set, root, old, new, budget)


def _path_breaches(check_set: CheckSet, access: Access, path: str) -> list[Breach]:
    verb = "Deleting" if access.mode == "delete" else "Writing"
    forbidding = [check for check in check_set.paths if paths.reaches(access, path, (check.name,))]
    touched = f"{path}/{UNKNOWN}" if forbidding and os.path.isdir(access.path) else path
    broken = [check for check in forbidding if not is_excepted(check.exceptions, touched)]
    return [Breach(check, path, 1, f"{verb} {for_display(path)}") for check in broken]


def _with_folders_opened(accesses: list[Access]) -> Iterator[Access]:
    """Yield the accesses, and for a folder that is moved, what that does to the first of its files."""
    for access in accesses:
        yield access
        if _is_move(access) and os.path.isdir(access.source):
            for name in itertools.islice(_files_under(access.source), _MOST_MOVED_FILES):
                yield Access("delete", f"{access.source}/{name}")
                yield replace(access, path=f"{access.path}/{name}", source=f"{access.source}/{name}")


def _files_under(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - paths.VENDORED_FOLDERS)
        for name in sorted(names):
            yield os.path.relpath(f"{parent}/{name}", folder)


def _is_move(access: Access) -> bool:
    return bool(access.source) and access.command is not None and access.command.program in ("mv", "git")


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
