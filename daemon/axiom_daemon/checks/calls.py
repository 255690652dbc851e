"""Checking a tool call against the decisions of whichever checkout it touches."""

import contextlib
import itertools
import os
from collections.abc import Callable, Iterator
from functools import partial

from msgspec.structs import replace

from axiom_daemon.checks import changes, content, engine, installs, listing, scanning
from axiom_daemon.checks.activity import Activity
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.change import Change, Version, between
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.command_patterns import Invocation
from axiom_daemon.checks.conditions import CommitForm, FileName
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.edits import texts_around
from axiom_daemon.checks.kinds import command, commit, package, path, regex
from axiom_daemon.checks.result import CheckResult, combine
from axiom_daemon.git.errors import GitError
from axiom_daemon.records import layout
from axiom_daemon.records.reading import current_text, is_inside, printable_path, relative_to
from axiom_daemon.shell import committing, gitcall, options
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import Command, is_known
from axiom_daemon.shell.files.all import is_generated
from axiom_daemon.shell.gitcall import GitCall
from axiom_shims.spelling import real_path

# However many files a call writes, the hook must get its verdict before it gives up on `axiomd --once`.
PARSING_CPU_SECONDS = 4.0
# The rest of a larger folder is checked at the commit, and when the turn ends.
_MOST_MOVED_FILES = 200
_BUILD_FOLDERS = ("dist", "build", "_build", "out", "target", ".next", "node_modules")


class Workspace:
    """A checkout as a call finds it. A check's example stands in a subclass, whose files are its own."""

    def __init__(self, root: str, check_set: CheckSet) -> None:
        self.root = root
        self.check_set = check_set
        self.context = Context(root, cpu_seconds=PARSING_CPU_SECONDS)
        self._uncommitted: list[Change] | None = None

    def exists(self, full_path: str) -> bool:
        return os.path.lexists(full_path)

    def text_of(self, full_path: str) -> str | None:
        """Return a file's text: nothing if there is no such file, and None if it cannot be read."""
        return current_text(full_path)

    def list_uncommitted(self) -> list[Change]:
        with contextlib.suppress(GitError):  # A project need not use git.
            return changes.since(self.root)
        return []

    def uncommitted(self) -> list[Change]:
        if self._uncommitted is None:
            self._uncommitted = self.list_uncommitted()
        return self._uncommitted

    def forget_uncommitted(self) -> None:
        self._uncommitted = None

    def uncommitted_paths(self) -> list[str]:
        return [change.path for change in self.uncommitted()]

    def is_uncommitted_addition(self, file: str) -> bool:
        return any(change.path == file and not change.before().exists for change in self.uncommitted())

    def branch_of(self, simple_command: Command, call: GitCall) -> str:
        """Return the branch that a git command runs on. Raises GitError."""
        return gitcall.branch_at(call, simple_command.branch)


WorkspaceFinder = Callable[[str], Workspace | None]
"""From a folder to the checkout that holds it. It gives the same object for each of a checkout's folders."""


def check_call(activity: Activity, find_checkout: WorkspaceFinder) -> CheckResult:
    """Find the breaches that a tool call's commands, reads, writes and deletes would add."""
    results = [CheckResult(list(_command_breaches(each, activity, find_checkout)), []) for each in activity.commands]
    pending: dict[Workspace, PendingWrites] = {}
    accesses = [*activity.accesses, *_made_by_touch(activity.commands)]
    for access, is_in_moved_folder in _with_folders_opened(accesses):
        checkout = find_checkout(os.path.dirname(access.path)) if access.path.startswith("/") else None
        if checkout and checkout.check_set.checks:
            writes = pending.setdefault(checkout, PendingWrites(checkout))
            is_by_hand = not is_in_moved_folder and _is_edit(access)
            results.append(writes.check(access, is_by_hand=is_by_hand))
    result = combine(results)
    for writes in pending.values():
        result = result._replace(breaches=writes.without_moved(result.breaches))
    return result


def check_project_scripts(activity: Activity, find_checkout: WorkspaceFinder) -> Iterator[Breach]:
    """Yield the breaches of command checks by what the project's scripts run. What those write is checked afterwards."""
    for each in activity.commands:
        checkout = find_checkout(each.cwd) if each.script_file and is_known(each.cwd) else None
        if checkout:
            invocation = Invocation(each, activity, checkout.root)
            yield from command.find(checkout.check_set, invocation, checkout.uncommitted_paths)


def _command_breaches(simple_command: Command, activity: Activity, find_checkout: WorkspaceFinder) -> Iterator[Breach]:
    install = installs.install_of(simple_command)
    folder = install.folder if install else simple_command.cwd
    checkout = find_checkout(folder) if simple_command.words and is_known(folder) else None
    if checkout is None:
        return
    check_set = checkout.check_set
    invocation = Invocation(simple_command, activity, checkout.root)
    yield from command.find(check_set, invocation, checkout.uncommitted_paths)
    if install:
        prefix = f"{os.path.relpath(real_path(folder), checkout.root)}/".removeprefix("./")
        yield from package.installed(check_set, simple_command, install, prefix)
    if check_set.has_any(CommitForm):
        yield from commit.in_branch_name(check_set, committing.branch_made_by(simple_command))
        call = committing.replay_in(simple_command)
        if call and call.folder == simple_command.cwd and committing.is_place_known(simple_command, activity.commands):
            branch = checkout.branch_of(simple_command, call)
            yield from commit.find(check_set, commit.Commit(branch=branch, name=f"git {call.subcommand}"))


class PendingWrites:
    """The changes that a call is about to make to one checkout's files."""

    def __init__(self, checkout: Workspace) -> None:
        self._checkout = checkout
        self.texts: dict[str, str | None] = {}
        """By its path in the checkout, what the call has put in each file so far, or None if it has deleted it."""

    def check(self, access: Access, *, is_by_hand: bool) -> CheckResult:
        """Find the breaches that the call's next access would add."""
        checkout = self._checkout
        check_set = checkout.check_set
        file = self._relative(access.path)
        exists = self.texts[file] is not None if file in self.texts else checkout.exists(access.path)
        on_path = path.in_access(
            check_set,
            access,
            file,
            exists=exists,
            is_by_hand=is_by_hand,
            is_uncommitted_addition=checkout.is_uncommitted_addition,
        )
        by_path = CheckResult(list(on_path), [])
        is_looked_at = content.is_checked(check_set, file) or check_set.has_any(FileName)
        if access.mode == "read" or not is_known(file) or not is_looked_at or file.startswith(f"{layout.FOLDER}/"):
            return by_path
        change = self.change_by(access, file, exists=exists)
        if change is None:
            return by_path
        return combine([by_path, engine.check_file(check_set, change, checkout.context)])

    def change_by(self, access: Access, file: str, *, exists: bool) -> Change | None:
        """Return what a write or a delete would do to a file, or None if that is not known or does not count."""
        checkout = self._checkout
        if access.mode == "delete" and (_is_move(access) or not checkout.check_set.protected_patterns):
            return None
        if os.path.isdir(access.path) or os.path.isdir(access.source) or "*" in file:
            return None
        current = (self.texts[file] or "") if file in self.texts else checkout.text_of(access.path)
        before, after = texts_around(access, current, checkout.text_of)
        if access.mode == "delete":
            self.texts[file] = None
            return between(file, before, None)
        if after is None:  # Only a new file's name can be judged.
            return None if exists else between(file, None, "")
        self.texts[file] = after
        checkout.context.lookup.written[file] = after
        change = between(file, before if exists or access.replacements else None, after)
        if not (_is_move(access) and is_inside(checkout.root, access.source)):
            return change
        if not scanning.is_scanned(checkout.check_set, file):
            return None
        old_path = self._relative(access.source)
        moved = change._replace(old_path=old_path, before=partial(Version, old_path, change.after()))
        return scanning.as_scanned(checkout.check_set, moved)

    def without_moved(self, breaches: list[Breach]) -> list[Breach]:
        """Leave out the breaches of lines that the call, with the uncommitted work, only moves between files."""
        if not any(engine.may_have_moved(breach) and breach.path in self.texts for breach in breaches):
            return breaches
        checkout = self._checkout
        uncommitted = {change.path: change for change in checkout.uncommitted()}
        if len(uncommitted) > _MOST_MOVED_FILES or (not uncommitted and len(self.texts) < 2):
            return breaches
        for file, text in self.texts.items():
            full_path = f"{checkout.root}/{file}"
            change = between(file, checkout.text_of(full_path) if checkout.exists(full_path) else None, text)
            uncommitted[file] = change._replace(before=uncommitted[file].before) if file in uncommitted else change
        with contextlib.suppress(GitError):
            standing = [breach for breach in breaches if not self._only_alters_new_line(breach, uncommitted)]
            return engine.without_moved(checkout.check_set, standing, list(uncommitted.values()), checkout.context)
        return breaches

    def _only_alters_new_line(self, breach: Breach, uncommitted: dict[str, Change]) -> bool:
        """Say whether the protected line that a breach alters is one that has not been committed."""
        if not regex.is_alteration(breach) or breach.path not in self.texts:
            return False
        checkout = self._checkout
        since_commit = engine.check_file(checkout.check_set, uncommitted[breach.path], checkout.context)
        return all(each.check != breach.check for each in since_commit.breaches)

    def _relative(self, full_path: str) -> str:
        return printable_path(relative_to(self._checkout.root, full_path))


def _with_folders_opened(accesses: list[Access]) -> Iterator[tuple[Access, bool]]:
    """Yield each access with False and, for a folder that is moved, what that does to its first files with True."""
    for access in accesses:
        yield access, False
        if _is_move(access) and os.path.isdir(access.source):
            for name in itertools.islice(_files_under(access.source), _MOST_MOVED_FILES):
                yield Access("delete", f"{access.source}/{name}", command=access.command), True
                yield replace(access, path=f"{access.path}/{name}", source=f"{access.source}/{name}"), True


def _made_by_touch(commands: list[Command]) -> Iterator[Access]:
    """Yield the empty files that `touch` makes. Only a check on new files has a reason to care."""
    for each in commands:
        if each.program != "touch":
            continue
        parsed = options.parse(each.arguments, "-d -r -t --date --reference")
        if parsed.has("-c --no-create"):
            continue
        for full_path in map(each.path, parsed.operands):
            if is_known(full_path) and not os.path.lexists(full_path):
                yield Access("write", real_path(full_path), "", appends=True, command=each)


def _files_under(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - listing.VENDORED_FOLDERS)
        for name in sorted(names):
            yield os.path.relpath(f"{parent}/{name}", folder)


def _is_edit(access: Access) -> bool:
    """Say whether an access changes a file by hand, as restoring it, generating it or clearing a build does not."""
    clears_a_build = access.mode == "delete" and os.path.basename(access.path.removesuffix("/*")) in _BUILD_FOLDERS
    return not (clears_a_build or _is_from_history(access) or is_generated(access))


def _is_from_history(access: Access) -> bool:
    """Say whether an access has git write a file as some commit holds it."""
    call = gitcall.read(access.command) if access.command and access.mode == "write" else None
    return call is not None and call.subcommand in ("checkout", "restore", "show")


def _is_move(access: Access) -> bool:
    """Say whether an access is either half of a move."""
    if access.command is None or access.command.program not in ("mv", "git"):
        return False
    if access.mode == "delete":
        return access.command.program == "mv" or "mv" in access.command.arguments
    return bool(access.source)
