"""Checking a checkout's files: all of them, or what has changed."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from axiom_client.errors import AxiomError
from axiom_daemon.checks.breaches import Breach, added, breaches_in, is_checked, path_breaches
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.git import run as git
from axiom_daemon.records import layout
from axiom_daemon.records.reading import is_inside
from axiom_daemon.shell.command import Deadline
from axiom_shims.location import Location

# Larger files are bundles or data.
_MAX_FILE_BYTES = 2 << 20
_OTHER_PEOPLES = ("node_modules", "vendor", "third_party", ".venv", "venv", ".git", "__pycache__")


class Change(NamedTuple):
    path: str
    before: Callable[[], bytes]
    after: Callable[[], bytes]


def _is_ours(path: str) -> bool:
    return not any(part in _OTHER_PEOPLES for part in path.split("/")[:-1])


def files_of(location: Location) -> list[str]:
    """Those that git tracks or would, without vendored code or Axiom's records."""
    root, code = location.root, f":(exclude){layout.FOLDER}/"
    if location.git_dir:
        names = set(
            git.required(root, "ls-files", "-z", "--cached", "--others", "--exclude-standard", code).split("\0")
        )
        return sorted(
            filter(_is_ours, names - {"", *git.required(root, "ls-files", "-z", "--deleted", code).split("\0")})
        )
    found = []
    for parent, folders, names_here in os.walk(root):
        folders[:] = [each for each in folders if each not in (*_OTHER_PEOPLES, layout.FOLDER)]
        found += [os.path.relpath(f"{parent}/{name}", root) for name in names_here]
    return sorted(found)


def content_of(root: str, path: str) -> bytes:
    """Nothing for a file that is gone, huge, or a link out of the checkout."""
    full = f"{root}/{path}"
    is_outside = os.path.islink(full) and not is_inside(root, os.path.realpath(full))
    if is_outside or not os.path.isfile(full) or os.path.getsize(full) > _MAX_FILE_BYTES:
        return b""
    try:
        return Path(full).read_bytes()
    except OSError as error:
        raise AxiomError(f"Could not read {full} ({error.strerror}), so the code was not checked.") from error


def all_breaches(check_set: CheckSet, location: Location, deadline: Deadline | None = None) -> Iterator[Breach]:
    """Raises TooComplex if the deadline passes."""
    for path in files_of(location) if check_set.checks else ():
        if deadline:
            deadline.check()
        yield from path_breaches(check_set, path)
        if is_checked(check_set, path):
            yield from breaches_in(check_set, location.root, path, content_of(location.root, path))


def changes(root: str, base: str = "HEAD", *, index: str | None = None) -> list[Change]:
    """What differs from the commit `base`, following renames: in the given index file, or else in the working tree."""

    def blob(name: str) -> bytes:
        return git.raw(root, "cat-file", "blob", name, index=index) or b""

    if git.ask(root, "rev-parse", "--quiet", "--verify", f"{base}^{{commit}}") is None:  # No commit yet.
        base = git.required(root, "hash-object", "-t", "tree", os.devnull).strip()
    listing = git.required(
        root,
        "diff",
        "--name-status",
        "-z",
        "-M",
        "--diff-filter=d",
        *["--cached"] * (index is not None),
        base,
        "--",
        index=index,
    )
    fields, pairs = iter(listing.split("\0")), []
    for status in filter(None, fields):
        old = next(fields)
        pairs.append((old, next(fields) if status[0] in "RC" else old))
    if index is None:
        pairs += [
            (name, name)
            for name in git.required(root, "ls-files", "-z", "--others", "--exclude-standard").split("\0")
            if name
        ]
    return [
        Change(
            new,
            partial(blob, f"{base}:{old}"),
            partial(content_of, root, new) if index is None else partial(blob, f":0:{new}"),
        )
        for old, new in pairs
        if _is_ours(new)
    ]


def new_breaches(check_set: CheckSet, root: str, changed: list[Change]) -> Iterator[Breach]:
    for change in changed:
        yield from path_breaches(check_set, change.path)
        if is_checked(check_set, change.path):
            yield from added(check_set, root, change.path, change.before, change.after())
