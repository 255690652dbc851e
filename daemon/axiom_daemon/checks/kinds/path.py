"""Path checks: files that are never written, created, edited or read."""

import fnmatch
import functools
import os
from collections.abc import Callable, Iterator
from glob import escape, iglob
from itertools import islice

from msgspec.structs import replace

from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.change import Change
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import ForbiddenPath
from axiom_daemon.checks.name_index import OUTSIDE_PROJECT
from axiom_daemon.records import layout
from axiom_daemon.records.reading import printable_path
from axiom_daemon.records.scope import covers, stems
from axiom_daemon.shell import gitcall
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import SOME, UNKNOWN, for_display
from axiom_shims import spelling
from axiom_shims.spelling import folded

# The rest of a wider glob is checked after the command.
_MOST_FILES = 2000
_VERBS = {"read": "Reading", "write": "Writing", "delete": "Deleting"}


def in_access(
    check_set: CheckSet,
    access: Access,
    path: str | None,
    *,
    exists: bool,
    is_by_hand: bool = True,
    is_uncommitted_addition: Callable[[str], bool] | None = None,
) -> Iterator[Breach]:
    """Yield the breaches in a call's access. `path` is from the top of the checkout, or None for a file outside it.

    A shell's glob, and a folder that is deleted, are judged by the files in them, and give at most one breach of each check.
    """
    find = functools.partial(_at_one_path, check_set, is_by_hand, is_uncommitted_addition)
    if path is None or not check_set.has_any(ForbiddenPath):
        yield from find(access, path, exists=exists)
        return
    root = access.path.removesuffix(path)
    matches = [match for match in access.expanded(_MOST_FILES) if match.startswith(root)]
    is_only_files = bool(matches) and not any(map(os.path.isdir, matches))
    breaches = [] if is_only_files else list(find(access, path, exists=exists))
    if _deletes_folders(access):
        files = list(matches)
        for folder in matches or [access.path]:
            files += _forbidden_files_in(check_set, root, folder.removeprefix(root))
    else:
        files = [match for match in matches if not os.path.isdir(match)]
    for file in files[:_MOST_FILES]:
        breaches += find(replace(access, path=file), printable_path(file.removeprefix(root)), exists=True)
    first_by_check = {breach.check: breach for breach in reversed(breaches)}
    yield from reversed(first_by_check.values())


def _deletes_folders(access: Access) -> bool:
    call = gitcall.read(access.command) if access.command else None
    return access.mode == "delete" and (access.is_recursive or (call is not None and call.subcommand == "rm"))


def _forbidden_files_in(check_set: CheckSet, root: str, folder: str) -> Iterator[str]:
    """Yield the full paths of the files in a folder that a glob such as `app/*/migrations/*.py` leads to through it."""
    names = folder.split("/")
    for _, condition in check_set.forbidden_paths.candidates(folded(folder)):
        for pattern in (*condition.never_write, *condition.never_edit):
            parts = pattern.lstrip("/").split("/")
            leading, rest = parts[: len(names)], "/".join(parts[len(names) :])
            if rest and "**" not in leading and all(map(fnmatch.fnmatchcase, names, leading)):
                yield from islice(iglob(f"{escape(root + folder)}/{rest}", recursive=True), _MOST_FILES)


def _at_one_path(
    check_set: CheckSet,
    is_by_hand: bool,
    is_uncommitted_addition: Callable[[str], bool] | None,
    access: Access,
    path: str | None,
    *,
    exists: bool,
) -> Iterator[Breach]:
    """A new file may be put right until it is committed, so `never_edit` leaves it alone unless it is generated."""
    names = folded(path or "").replace(f"{SOME}/", "")
    for check, condition in check_set.forbidden_paths.candidates(names):
        if condition.by_hand and not is_by_hand:
            continue
        lists = [condition.never_read] if access.mode == "read" else _forbidding_a_change(condition, exists=exists)
        reached = [globs for globs in lists if reaches(access, path, globs)]
        if not reached:
            continue
        is_only_an_edit = exists and access.mode != "read" and reached == [condition.never_edit]
        if (
            is_only_an_edit
            and not condition.by_hand
            and path
            and is_uncommitted_addition
            and is_uncommitted_addition(path)
        ):
            continue
        shown = path or access.path
        touched = f"{shown}/{UNKNOWN}" if os.path.isdir(access.path) else shown
        if covers(check.own_paths, touched) and not check.exempts(touched):
            yield Breach(check, shown, 1, f"{_VERBS[access.mode]} {for_display(shown)}")


def in_change(check_set: CheckSet, change: Change) -> Iterator[Breach]:
    """Yield the breaches in a change that has been made, by whatever means. So no check on edits by hand applies."""
    for check, condition in check_set.of_kind(ForbiddenPath):
        if condition.by_hand or condition.ask:
            continue
        touched = [(change.path, "Deleting" if change.is_deleted else "Writing", not change.is_new)]
        if change.old_path != change.path:
            touched.append((change.old_path, "Moving", True))
        for path, verb, exists in touched:
            is_forbidden = any(covers(globs, path) for globs in _forbidding_a_change(condition, exists=exists))
            if is_forbidden and covers(check.own_paths, path) and not check.exempts(path):
                yield Breach(check, path, 1, f"{verb} {path}")
                break


def _forbidding_a_change(condition: ForbiddenPath, *, exists: bool) -> list[tuple[str, ...]]:
    """Return the lists of globs that apply. They stay apart, so that a `!` in one takes nothing out of another."""
    lists = (condition.never_write, condition.never_edit if exists else condition.never_create)
    return [globs for globs in lists if globs]


def reaches(access: Access, path: str | None, globs: tuple[str, ...]) -> bool:
    """Say whether an access touches what the globs select, in the checkout or, with `~/` or `//`, outside it."""
    in_checkout = tuple(glob for glob in globs if not glob.startswith(OUTSIDE_PROJECT))
    if len(in_checkout) < len(globs):
        outside = (glob for glob in globs if glob.startswith(OUTSIDE_PROJECT))
        if any(_matches_outside(access.path, glob) for glob in outside):
            return True
    return path is not None and bool(in_checkout) and _reaches_in_checkout(access, path, in_checkout)


def _matches_outside(path: str, glob: str) -> bool:
    pattern = glob[1:].rstrip("/*")
    if glob.startswith("~"):
        pattern = spelling.real_path(os.path.expanduser("~")) + pattern
    return fnmatch.fnmatchcase(path, pattern) or fnmatch.fnmatchcase(path, f"{pattern}/*")


def _reaches_in_checkout(access: Access, path: str, globs: tuple[str, ...]) -> bool:
    """Say whether an access touches what the globs select, directly or by deleting a folder above it."""
    # A name that exists is spelled as on disk, but the globs, or a new name, may be spelled otherwise.
    if _ignores_case(access.path.removesuffix(path)):
        path = spelling.folded(path)
        globs = tuple(spelling.folded(glob) for glob in globs)
    path = path.replace(f"{SOME}/", "")
    if covers(globs, path):
        return True
    if access.is_recursive and covers(globs, f"{path}/{SOME}") and os.path.isdir(access.path):
        return True
    if access.mode != "delete":
        return False
    deleted_folder = path.removesuffix("/*") + "/"
    return any(stem.startswith(deleted_folder) for stem in stems(globs))


@functools.lru_cache(maxsize=256)
def _ignores_case(root: str) -> bool:
    """Asked for each rule at each call, so the answer is kept."""
    return any(spelling.ignores_case(root, name) for name in (layout.FOLDER, ".git"))
