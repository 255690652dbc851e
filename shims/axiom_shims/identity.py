"""Recognising a project's folder after it has moved, with nothing written in the folder.

A project is known by the stamps of a few files that seldom change. A rename keeps their inodes and change times, which
no copy can have. A move between disks keeps their modification times to the nanosecond, which no clone or download has.
"""

import contextlib
import json
import os
from collections.abc import Iterator
from typing import NamedTuple

from axiom_shims.home import state_file
from axiom_shims.spelling import has_link, real_path

IDENTITIES = "identities.json"
_GIT_FILES = ("description", "info/exclude", "config")
_RECORD_FILES = (".axiom/config.toml", ".axiom/soul/context.md", ".axiom/soul/conventions.md")
_MOST_NEIGHBOURS = 2000

Marks = dict[str, list[int]]
"""By a file's path from the project's folder: its modification time, size, inode and change time."""


class Identity(NamedTuple):
    id: str
    """The project's id in the database. It stays through a move, since the audit chain covers it."""
    marks: Marks
    earlier_marks: Marks
    """Those of the folder that was the project before this one. If it turns up, it is the project again."""
    is_copy: bool
    """Whether this folder was taken for the project because it is an exact copy, and the original was gone."""
    former_paths: list[str]
    worktrees: dict[str, int]
    """By each worktree's root, when git made it."""


def load_identities() -> dict[str, Identity]:
    """Return each project's identity by its path, or nothing if the file is missing or damaged."""
    try:
        with open(state_file(IDENTITIES), encoding="utf-8") as file:
            return {path: _identity_from(fields) for path, fields in json.load(file).items()}
    except (OSError, ValueError, TypeError, AttributeError, KeyError):
        return {}


def _identity_from(fields: dict[str, object]) -> Identity:
    values = [fields[name] for name in Identity._fields]
    if [type(value) for value in values] != [str, dict, dict, bool, list, dict]:
        raise TypeError
    return Identity._make(values)


def marks_of(folder: str) -> Marks:
    """Return the marks of a main checkout, a plain folder or a bare repository, given by its real path."""
    if os.access(f"{folder}/HEAD", os.F_OK) and os.access(f"{folder}/objects", os.F_OK):
        names = list(_GIT_FILES)
    else:
        names = [*(f".git/{name}" for name in _GIT_FILES), *_RECORD_FILES]
    marks = {}
    for name in names:
        path = f"{folder}/{name}"
        # A link could lend a stranger's folder the project's own files.
        if os.access(path, os.F_OK) and not has_link(folder, os.path.dirname(name)):
            with contextlib.suppress(OSError):
                status = os.lstat(path)
                marks[name] = [status.st_mtime_ns, status.st_size, status.st_ino, status.st_ctime_ns]
    return marks


def is_same_folder(marks: Marks, known: Marks) -> bool:
    """Say whether a folder has one of the very files that were marked."""
    return any(known.get(name) == mark for name, mark in marks.items())


def is_exact_copy(marks: Marks, known: Marks) -> bool:
    """Say whether a folder has one of the marked files, or a copy that kept its time."""
    for name, (modified_at, size, *_) in marks.items():
        # Archives and some disks keep whole seconds, which a stranger's file could share.
        if modified_at % 1_000_000_000 and known.get(name, [])[:2] == [modified_at, size]:
            return True
    return False


def is_gone(path: str) -> bool:
    """Say whether no folder has exactly this path any more, though a link or another spelling may lead to one."""
    return not os.path.isdir(path) or real_path(path) != path


def has_left(path: str, identity: Identity) -> bool:
    """Say whether the folder that was marked is no longer at `path`."""
    return is_gone(path) or not is_same_folder(marks_of(path), identity.marks)


def former_path_of(folder: str, identities: dict[str, Identity]) -> str | None:
    """Return the registered path of the project that `folder` has become, if it has."""
    marks = marks_of(folder)
    if not marks:
        return None
    for path, identity in identities.items():
        if path == folder:
            continue
        if is_same_folder(marks, identity.earlier_marks):
            return path
        if is_same_folder(marks, identity.marks) and has_left(path, identity):
            return path
        is_copy = is_exact_copy(marks, identity.marks)
        if is_copy and has_left(path, identity) and not find_nearby(path, identity, folder):
            return path
    return None


def find_nearby(path: str, identity: Identity, seen_from: str = "") -> str | None:
    """Look for a project's own folder under a new name, or under a renamed parent, or beside the folder `seen_from`."""
    for candidate in _nearby(path, seen_from):
        if is_same_folder(marks_of(candidate), identity.marks):
            return real_path(candidate)
    return None


def _nearby(path: str, seen_from: str) -> Iterator[str]:
    parent, renamed = os.path.split(path)
    while not os.path.isdir(parent):
        parent, renamed = os.path.split(parent)
    below_renamed = path.removeprefix(os.path.join(parent, renamed))
    for neighbour in _entries(parent):
        yield neighbour + below_renamed
    if seen_from:
        yield from _entries(os.path.dirname(seen_from))
        # A worktree may lie inside the main checkout, or beside the repository, at any depth.
        while seen_from != "/":
            seen_from = os.path.dirname(seen_from)
            yield seen_from
            yield os.path.join(seen_from, os.path.basename(path))


def _entries(folder: str) -> list[str]:
    try:
        return [os.path.join(folder, name) for name in os.listdir(folder)[:_MOST_NEIGHBOURS]]
    except OSError:
        return []


def after_move(path: str, old: str, new: str) -> str:
    """Return where `path` is once the folder `old` has become `new`."""
    if path == old or path.startswith(f"{old}/"):
        return new + path.removeprefix(old)
    return path


def moved_git_dir(git_dir: str, worktree: str) -> str:
    """Return where a worktree's git folder is, when the project that held it has moved and git has not been told."""
    for path, identity in load_identities().items():
        for old in (path, *identity.former_paths):
            if os.path.dirname(git_dir) in (f"{old}/worktrees", f"{old}/.git/worktrees"):
                new = find_nearby(path, identity, worktree) if is_gone(path) else path
                return after_move(git_dir, old, new or path)
    return git_dir
