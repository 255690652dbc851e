"""The file of the projects' identities, and the id that each has in the database."""

import contextlib
import functools
import itertools
import os
from collections.abc import Collection
from pathlib import Path

import msgspec

from axiom_client.files import write_atomically
from axiom_daemon.records import ids, layout
from axiom_daemon.stamps import Stamp, stamp_of
from axiom_daemon.store import moves
from axiom_daemon.store.database import StoreError, reading
from axiom_shims.home import state_file
from axiom_shims.identity import IDENTITIES, Identity, is_same_folder, load_identities, marks_of


def project_id(path: str) -> str:
    """Return the id under which this machine's database knows the project at `path`."""
    identity = current().get(path)
    return identity.id if identity else ids.derived_id(path)


def current() -> dict[str, Identity]:
    """Return each project's identity by its path, which the caller must not change."""
    return _load(stamp_of(state_file(IDENTITIES)))


@functools.lru_cache(maxsize=1)
def _load(stamp: Stamp | None) -> dict[str, Identity]:
    """`stamp` serves only as the cache's key."""
    return load_identities()


def save(identities: dict[str, Identity]) -> None:
    """Replace the file, if it would differ. Raises AxiomError."""
    if identities != current():
        fields = {path: identity._asdict() for path, identity in identities.items()}
        write_atomically(Path(state_file(IDENTITIES)), msgspec.json.encode(fields), mode=0o600)


def new_identity(path: str, database_path: str, others: Collection[Identity]) -> Identity:
    """Make the identity of a project that has none. It keeps any id that the database has for its folder."""
    wanted = []
    with contextlib.suppress(StoreError), reading(database_path) as db:
        wanted = moves.projects_with_root(db, path)
    wanted.append(ids.derived_id(path))
    # A project that has moved away from this path keeps the id that came from it.
    spare = (ids.derived_id(f"{path}\0{number}") for number in itertools.count())
    taken = {identity.id for identity in others}
    free = next(candidate for candidate in itertools.chain(wanted, spare) if candidate not in taken)
    return Identity(free, marks_of(path), {}, False, [], {})


def marked_again(identity: Identity, path: str) -> Identity:
    """Return an identity with the marks that the folder at `path` has now."""
    marks = marks_of(path)
    if not marks:
        return identity
    if identity.marks and not is_same_folder(marks, identity.marks):
        return identity._replace(marks=marks, earlier_marks=identity.marks, is_copy=False)
    return identity._replace(marks=marks)


def has_stored_files(folder: str, path: str, database_path: str) -> bool:
    """Say whether `folder` has one of the very record files that the database last saw in the project at `path`."""
    stamps = {}
    with contextlib.suppress(StoreError), reading(database_path) as db:
        stamps = moves.some_stamps(db, path)
    for name, stamp in stamps.items():
        file = layout.path_of(folder, name)
        if hash(stamp_of(file)) == stamp and os.path.realpath(file) == file:
            return True
    return False
