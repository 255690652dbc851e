"""Checking a tool call against the decisions of whichever checkout it touches."""

import os
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from axiom_daemon.checks import breaches, installs, manifests
from axiom_daemon.checks.activity import Activity
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.edits import text_after
from axiom_daemon.checks.result import CheckResult
from axiom_daemon.records.reading import current_text
from axiom_daemon.records.scope import covers, stems
from axiom_daemon.shell import gitcall
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import UNKNOWN, Command, is_known

CheckSetFinder = Callable[[str], tuple[str, CheckSet] | None]
"""From a folder to the root and book of the checkout that holds it."""


def check_call(activity: Activity, find_checks: CheckSetFinder) -> CheckResult:
    """Find the breaches that a tool call's commands and writes would add."""
    return CheckResult(list(_breaches_of(activity, find_checks)), [])


def _breaches_of(activity: Activity, find_checks: CheckSetFinder) -> Iterator[Breach]:
    for command in activity.commands:
        yield from _of_command(command, find_checks)
    written: dict[str, str] = {}
    for access in (each for each in activity.accesses if each.mode == "write" and is_known(each.path)):
        if (found := find_checks(os.path.dirname(access.path))) and found[1].checks:
            yield from _of_write(access, *found, written)


def _of_command(command: Command, find_checks: CheckSetFinder) -> Iterator[Breach]:
    install = installs.install_of(command)
    folder = install.folder if install else command.cwd
    if not (command.words and is_known(folder) and (found := find_checks(folder))):
        return
    root, check_set = found
    here = f"{os.path.relpath(os.path.realpath(folder), root)}/".removeprefix("./")
    for check in check_set.commands.matches(*gitcall.plain(command)):
        named = (os.path.relpath(command.path(word), root) for word in command.arguments if is_known(word))
        if not here or covers(check.paths, f"{here}{UNKNOWN}") or any(covers(check.paths, each) for each in named):
            yield Breach(check, " ".join(command.words), 0, f"Running `{check.name}`")
    here = _member(check_set, install.workspace) if install and install.workspace else here
    for use in install.uses if install else ():
        for check in check_set.against(use, here + manifests.MANIFEST_OF[use.ecosystem]):
            yield Breach(check, " ".join(command.words), 0, breaches.describe(use))


def _member(check_set: CheckSet, name: str) -> str:
    """The folder of the workspace member that a command names, if some decision is about it."""
    last = name.strip("./").rpartition("/")[2]
    folders = {stem for check in check_set.checks for stem in stems(check.paths)}
    return next(
        (each[: each.index(f"{last}/") + len(last) + 1] for each in sorted(folders) if f"/{last}/" in f"/{each}"),
        f"{last}/",
    )


def _of_write(access: Access, root: str, check_set: CheckSet, written: dict[str, str]) -> Iterator[Breach]:
    path = os.path.relpath(access.path, root)
    yield from breaches.path_breaches(check_set, path)
    if not breaches.is_checked(check_set, path) or (
        access.source and access.command and access.command.program == "mv"
    ):
        return
    before = written.get(access.path) or current_text(access.path)
    after = text_after(
        replace(access, text=access.text.replace(UNKNOWN, "x")) if access.text != UNKNOWN else access, before
    )
    if after is None and access.replacements:
        before, after = "\n".join(each.old for each in access.replacements), access.text
    if after is not None:
        written[access.path] = after
        yield from breaches.added(check_set, root, path, (before or "").encode, after.encode(errors="replace"))
