"""Each checkout's checks, kept in a file so that a new process need not derive them from thousands of decisions."""

import contextlib
import hashlib
from pathlib import Path

import msgspec
from msgspec import Struct

from axiom_client import __version__
from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.records.ids import derived_id
from axiom_shims.home import state_file

# Raise this with any change to what is derived from a decision, so that saved checks are derived again.
_VERSION = 9


class _Saved(Struct, frozen=True):
    fingerprint: str
    check_set: msgspec.Raw


def load(snapshot: Snapshot, root: str) -> CheckSet | None:
    """Return the saved checks, if they were derived from exactly the records that the checkout has now."""
    saved = _read(root)
    if saved is None or saved.fingerprint != _fingerprint(snapshot, root):
        return None
    try:
        return msgspec.msgpack.decode(saved.check_set, type=CheckSet)
    except msgspec.DecodeError:
        return None


def save(snapshot: Snapshot, root: str, check_set: CheckSet) -> None:
    decisions = snapshot.views[root].decisions.values()
    if not decisions or any(record.unredacted_forbids for record in decisions):  # The file must hold no secret.
        forget(root)
        return
    fingerprint = _fingerprint(snapshot, root)
    saved = _read(root)
    if saved and saved.fingerprint == fingerprint:
        return
    content = msgspec.msgpack.encode(_Saved(fingerprint, msgspec.Raw(msgspec.msgpack.encode(check_set))))
    with contextlib.suppress(AxiomError):  # Without the file, the checks are derived again.
        write_atomically(_path_for(root), content)


def forget(root: str) -> None:
    _path_for(root).unlink(missing_ok=True)


def _path_for(root: str) -> Path:
    return Path(state_file(f"policies/{derived_id(root)}.bans"))


def _read(root: str) -> _Saved | None:
    try:
        return msgspec.msgpack.decode(_path_for(root).read_bytes(), type=_Saved)
    except (OSError, msgspec.DecodeError):
        return None


def _fingerprint(snapshot: Snapshot, root: str) -> str:
    """Return a hash of all that a checkout's checks depend on."""
    view = snapshot.views[root]
    digests = sorted(record.digest for kind in (view.decisions, view.checks, view.waivers) for record in kind.values())
    unstated = sorted(record.id for record in view.decisions.values() if record.source_state == "removed")
    inputs = (_VERSION, __version__, snapshot.stances.additions, digests, unstated, view.rulings, snapshot.authors)
    return hashlib.sha256(msgspec.json.encode(inputs, order="deterministic")).hexdigest()
