"""Telling the files that git brought into a checkout from those that were edited there."""

import contextlib
import os
import re
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from axiom_daemon.git import head, history, run
from axiom_daemon.stamps import stamp_of
from axiom_shims.location import Location

# While git takes other commits in, one of these files in the git directory names them.
# REBASE_HEAD would not do: git leaves it behind when a rebase is finished.
_MERGING_FILES = ("MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge/stopped-sha", "rebase-apply/original-commit")
_INCOMING_FILES = (*_MERGING_FILES, "SQUASH_MSG")
_COMMIT_ON_A_LINE = re.compile(r"^(?:commit )?([0-9a-f]{40,64})$", re.MULTILINE)
_REFLOG_LINE = re.compile(rb"^([0-9a-f]+) ([0-9a-f]+) [^\t\n]*\t?(.*)$", re.MULTILINE)
# The reflog's words for taking HEAD to commits that exist, or to copies of them. Any other entry makes a new commit.
_MOVE = re.compile(rb"checkout|pull|merge|rebase|reset|cherry-pick|commit \((?:merge|cherry-pick)\)")
_MOST_INCOMING = 20


class Position(NamedTuple):
    """Where a checkout's HEAD stood at some moment."""

    reflog_size: int = 0
    commit: str = ""
    """Given only where there is no reflog to read it from later."""
    incoming: tuple[str, ...] = ()
    """The commits of an unfinished merge, rebase or cherry-pick."""


class Moves(NamedTuple):
    """What git has done to the files of one folder since a `Position`. Paths are from the checkout's root."""

    brought: set[str]
    """Changed by a switch, pull, merge, rebase, reset or cherry-pick, or by giving one up."""
    committed: set[str]
    """Changed by a commit that was made here."""


class Step(NamedTuple):
    """One change of HEAD. A commit's id is empty for a branch that has no commit yet."""

    old: str
    new: str
    is_move: bool
    action: bytes = b""
    """The reflog's message; empty if there is none."""


def position(git_dir: str, read_commit: Callable[[], str]) -> Position:
    """Return where HEAD stands. `read_commit` gives its commit, and is called only if there is no reflog file."""
    try:
        return Position(os.path.getsize(f"{git_dir}/logs/HEAD"), incoming=_incoming(git_dir))
    except OSError:
        return Position(0, read_commit(), _incoming(git_dir))


def has_moved(git_dir: str | None, start: Position | None) -> bool:
    """Say whether the reflog shows that HEAD has changed since `start`. It runs no git."""
    if git_dir is None or start is None:
        return False
    reflog = stamp_of(f"{git_dir}/logs/HEAD")
    return reflog is not None and reflog[2] != start.reflog_size


def since(root: str, git_dir: str, start: Position, folder: str, merged: Collection[str] = ()) -> Moves:
    """Return what git has done under `folder` since `start`. Raises GitError.

    `merged` names revisions that may have been taken in without a trace, as by `git merge --squash`.
    """
    first_commit, steps = steps_since(root, git_dir, start)
    moved: set[str] = set()
    committed: set[str] = set()
    for step in steps:
        paths = history.paths_between(root, step.old, step.new, folder)
        if step.is_move:
            moved.update(paths)
        else:
            committed.update(paths)
    brought = moved - committed
    if brought:
        brought.difference_update(history.uncommitted_paths(root, folder))

    new_commits = {step.new for step in steps if not step.is_move}
    for revision in {*start.incoming, *_incoming(git_dir), *merged}:
        brought.update(_changed_only_in(root, revision, first_commit, new_commits, folder))
    return Moves(brought, committed)


def being_merged(location: Location) -> tuple[str, ...]:
    """Return the commits of an unfinished merge, rebase or cherry-pick. A squash makes its changes anew, so it has none."""
    return _incoming(location.git_dir, _MERGING_FILES) if location.git_dir else ()


def _incoming(git_dir: str, file_names: tuple[str, ...] = _INCOMING_FILES) -> tuple[str, ...]:
    commits: list[str] = []
    for name in file_names:
        path = f"{git_dir}/{name}"
        if os.access(path, os.R_OK):  # Every hook comes here, and an exception costs more than asking.
            with contextlib.suppress(OSError):
                commits += _COMMIT_ON_A_LINE.findall(Path(path).read_text(errors="replace"))
    return tuple(commits[:_MOST_INCOMING])


def steps_since(root: str, git_dir: str, start: Position) -> tuple[str, list[Step]]:
    """Return HEAD's commit at `start`, and each change of HEAD since."""
    reflog = b""
    with contextlib.suppress(OSError):
        reflog = Path(git_dir, "logs/HEAD").read_bytes()
    steps = _parse_reflog(reflog[start.reflog_size :])
    last_earlier_line = reflog[: start.reflog_size].rstrip(b"\n").rpartition(b"\n")[2]
    earlier = _parse_reflog(last_earlier_line)
    if steps:
        first_commit = steps[0].old
    elif earlier:
        first_commit = earlier[-1].new
    else:
        first_commit = start.commit

    # The reflog does not show a switch to an orphan branch, and may be switched off.
    last_logged = steps[-1].new if steps else first_commit
    current = head.commit_id(root)
    if current != last_logged:
        steps.append(Step(last_logged, current, is_move=True))
    return first_commit, steps


def _parse_reflog(text: bytes) -> list[Step]:
    steps = []
    for old, new, message in _REFLOG_LINE.findall(text):
        steps.append(Step(_commit_id(old), _commit_id(new), bool(_MOVE.match(message)), message))
    return steps


def _commit_id(logged: bytes) -> str:
    return logged.decode() if logged.strip(b"0") else ""


def _changed_only_in(root: str, revision: str, base: str, left_out: Iterable[str], folder: str) -> set[str]:
    """Return the files changed by the commits that `revision` has and `base` lacks, but for those `left_out`."""
    excluded = [f"^{base}"] if base else []
    options = ("--format=%x01%H", "--name-only", "--no-renames", "-z")
    listing = run.ask(root, "log", *options, "--end-of-options", revision, *excluded, "--", folder) or ""
    paths: set[str] = set()
    for entry in listing.split("\x01")[1:]:
        commit, *names = entry.split("\0")
        if commit not in left_out:
            paths.update(name.strip("\n") for name in names if name)
    return paths
