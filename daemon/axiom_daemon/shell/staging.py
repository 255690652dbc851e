"""What a script's git commands would put into its commit."""

import fnmatch
import os
from collections.abc import Iterable, Sequence

from axiom_daemon.shell import gitcall, options
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import Command, absolute, is_known
from axiom_daemon.shell.committing import COMMIT_VALUED
from axiom_shims.spelling import real_path

# What the index holds after one of these cannot be told beforehand.
_UNSTAGING = frozenset("mv reset rm stash switch".split())
_EVERYTHING = "."


class Staging:
    """The files that a script takes from the working tree of the checkout `root`. Paths are from its top."""

    def __init__(self, root: str, commands: Iterable[Command], accesses: Sequence[Access]) -> None:
        self._root = root
        self._added: list[str] = []
        self._updated: list[str] = []
        self._restored: list[str] = []
        self._is_index_unknown = False
        self.forced: list[str] = []
        """What is added even if git ignores it."""
        self._last_writes = {
            os.path.relpath(access.path, root): access
            for access in accesses
            if access.mode == "write" and access.path.startswith("/")
        }
        self._deleted = [
            os.path.relpath(access.path, root)
            for access in accesses
            if access.mode == "delete" and access.path.startswith("/")
        ]
        for command in commands:
            call = gitcall.read(command)
            repository = call.repository if call else None
            if call and repository and repository.root == root:
                self._note(call)

    def takes(self, path: str, *, is_tracked: bool) -> bool:
        """Say whether the script surely stages a changed file."""
        return _selects(self._added, path) or (is_tracked and _selects(self._updated, path))

    def replaces(self, path: str) -> bool:
        """Say whether what is staged for a file now may not be what is committed."""
        if self._is_index_unknown:
            return True
        return _selects(self._added + self._updated, path) and not self.restores(path)

    def restores(self, path: str) -> bool:
        """Say whether the script gives a file, if git tracks it, the content that git holds."""
        return _selects(self._restored, path)

    def text_given(self, path: str) -> str | None:
        """Return the text with which the script overwrites a file, if it does and all the text is known."""
        write = self._last_writes.get(path)
        if write is None or write.appends or write.replacements or not is_known(write.text):
            return None
        return write.text

    def removes(self, path: str) -> bool:
        return _selects(self._deleted, path)

    def _note(self, call: gitcall.GitCall) -> None:
        if call.subcommand in ("add", "stage"):
            self._note_add(call)
        elif call.subcommand == "commit":
            self._note_commit(call)
        elif call.subcommand in ("checkout", "restore") and gitcall.branch_after(call) is None:
            self._note_restore(call)
        elif call.subcommand in _UNSTAGING and gitcall.branch_after(call) is None:
            self._is_index_unknown = True

    def _note_restore(self, call: gitcall.GitCall) -> None:
        parsed = options.parse(call.arguments, "-s --source")
        if parsed.has("-p --patch --pathspec-from-file") or not _are_plain(parsed.operands):
            self._is_index_unknown = True
            return
        if gitcall.restores_from_revision(call, parsed) or parsed.has("-S --staged -s --source"):
            self._is_index_unknown = True
        if parsed.has("-W --worktree") or not parsed.has("-S --staged"):
            self._restored += self._from_root(call, parsed.operands)

    def _note_add(self, call: gitcall.GitCall) -> None:
        parsed = options.parse(call.arguments)
        if parsed.has("-n --dry-run -N --intent-to-add"):
            return
        if parsed.has("-p --patch -i --interactive --pathspec-from-file") or not _are_plain(parsed.operands):
            self._is_index_unknown = True
            return
        pathspecs = self._from_root(call, parsed.operands)
        if parsed.has("-f --force"):
            self.forced += pathspecs
        if parsed.has("-u --update"):
            self._updated += pathspecs or [_EVERYTHING]
        elif parsed.has("-A --all"):
            self._added += pathspecs or [_EVERYTHING]
        else:
            self._added += pathspecs

    def _note_commit(self, call: gitcall.GitCall) -> None:
        parsed = options.parse(call.arguments, COMMIT_VALUED)
        if parsed.has("-a --all"):
            self._updated.append(_EVERYTHING)
        elif parsed.operands:  # It commits these files, and leaves out whatever else is staged.
            self._is_index_unknown = True
            if _are_plain(parsed.operands):
                self._updated += self._from_root(call, parsed.operands)

    def _from_root(self, call: gitcall.GitCall, operands: list[str]) -> list[str]:
        folder = real_path(call.folder)
        return [os.path.relpath(absolute(folder, operand), self._root) for operand in operands]


def _are_plain(operands: list[str]) -> bool:
    """Say whether pathspecs are known, and have none of git's magic, such as an exclusion."""
    return all(is_known(operand) and not operand.startswith(":") for operand in operands)


def _selects(pathspecs: list[str], path: str) -> bool:
    return any(
        pathspec == _EVERYTHING or f"{path}/".startswith(f"{pathspec}/") or fnmatch.fnmatchcase(path, pathspec)
        for pathspec in pathspecs
    )
