"""What the last scan of a checkout found in each file, so that the next reads only for what has changed."""

import contextlib
import hashlib
import os
import threading
from collections.abc import Callable
from pathlib import Path

import msgspec
from msgspec import Struct

from axiom_client import __version__
from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_daemon import clock
from axiom_daemon.checks import content
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.content import Reading
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.uses import Use
from axiom_daemon.records.ids import derived_id
from axiom_daemon.records.reading import printable_path
from axiom_daemon.secrets import has_secret
from axiom_daemon.stamps import Stamp, could_change_unseen, file_time, stamp_of
from axiom_shims.home import state_file

_ENTRIES_A_BATCH = 500


class _Stamped(Struct, frozen=True, array_like=True, gc=False):
    stamp: Stamp


class _Entry(_Stamped, frozen=True, array_like=True, gc=False):
    breaches: list[tuple[int, int, str, bool]]
    """The index of each one's check, then its line, what it is, and whether it is counted."""
    uses: list[Use]


class _Stored(Struct, frozen=True):
    checks: list[bytes]
    """The fingerprint of each check that the files were read for."""
    batches: list[msgspec.Raw]
    """Entries by file name, each decoded only while it is used. Python would keep the memory that all took at once."""


class _Batches:
    """Packs entries as they come, from any thread."""

    def __init__(self) -> None:
        self.count = 0
        self._packed: list[msgspec.Raw] = []
        self._latest: dict[bytes, msgspec.Raw] = {}
        self._lock = threading.Lock()

    def add(self, key: bytes, entry: msgspec.Raw) -> None:
        with self._lock:
            self.count += 1
            self._latest[key] = entry
            if len(self._latest) == _ENTRIES_A_BATCH:
                self._packed.append(_encode(self._latest))
                self._latest = {}

    def all(self) -> list[msgspec.Raw]:
        return [*self._packed, _encode(self._latest)]


_decode_batch = msgspec.msgpack.Decoder(dict[bytes, msgspec.Raw]).decode
_decode_stamp = msgspec.msgpack.Decoder(_Stamped).decode
_decode_entry = msgspec.msgpack.Decoder(_Entry).decode


def _encode(value: object) -> msgspec.Raw:
    return msgspec.Raw(msgspec.msgpack.encode(value))


def _file_of(root: str) -> Path:
    return Path(state_file(f"policies/{derived_id(root)}.readings"))


def forget(root: str) -> None:
    _file_of(root).unlink(missing_ok=True)


def _fingerprint_of(check: Check) -> bytes:
    day = clock.today() if check.waivers else ""
    return hashlib.sha256(msgspec.msgpack.encode((__version__, day, check))).digest()[:16]


class KeptReadings:
    """The readings of one checkout's files under one set of checks. Several threads may ask for readings at once."""

    def __init__(self, check_set: CheckSet, root: str) -> None:
        self._check_set = check_set
        self._checks = [check for kind in content.KINDS for check, _ in check_set.of_kind(kind)]
        self._indexes = {check: index for index, check in enumerate(self._checks)}
        self._root = root
        self._began = file_time()
        old = _Stored([], [])
        self._old_count = 0
        self._unchanged: dict[bytes, msgspec.Raw] = {}
        with contextlib.suppress(OSError, msgspec.DecodeError):
            old = msgspec.msgpack.decode(_file_of(root).read_bytes(), type=_Stored)
            for batch in old.batches:
                self._note_unchanged(_decode_batch(batch))
        self._new = _Batches()
        self._fingerprints = [_fingerprint_of(check) for check in self._checks]
        index_by_fingerprint = {fingerprint: index for index, fingerprint in enumerate(self._fingerprints)}
        self._new_indexes = [index_by_fingerprint.get(fingerprint) for fingerprint in old.checks]
        """For each check of the last scan, its index now, or None if it is gone."""
        self._has_same_checks = old.checks == self._fingerprints
        self._has_read_anew = False
        earlier = set(self._new_indexes)
        self._added = CheckSet([check for index, check in enumerate(self._checks) if index not in earlier])

    def reading_if_whole(self, name: str) -> Reading | None:
        """Return a file's kept reading, unless the file has changed or there are new checks to read it for."""
        key = os.fsencode(name)
        encoded = None if self._added.checks else self._unchanged.pop(key, None)
        entry = self._entry_in(encoded)
        if encoded is None or entry is None:
            return None
        self._new.add(key, encoded if self._has_same_checks else _encode(entry))
        return self._as_reading(name, entry)

    def read(self, name: str, read: Callable[[CheckSet], Reading], context: Context) -> Reading:
        """Return a file's reading, with what `read` gives for the checks that no kept one covers. Raises what that does."""
        entry = self._entry_in(self._unchanged.pop(os.fsencode(name), None))
        if entry is None:
            stamp = stamp_of(f"{self._root}/{name}")
            return self._keep(name, stamp, read(self._check_set), context)
        kept = self._as_reading(name, entry)
        added = read(self._added)
        uses = list(dict.fromkeys([*kept.uses, *added.uses]))
        return self._keep(name, entry.stamp, Reading([*kept.breaches, *added.breaches], uses, added.failure), context)

    def save(self) -> None:
        if self._has_read_anew or not self._has_same_checks or self._new.count != self._old_count:
            stored = msgspec.msgpack.encode(_Stored(self._fingerprints, self._new.all()))
            with contextlib.suppress(AxiomError):  # Without the file, the next scan reads everything.
                write_atomically(_file_of(self._root), stored, mode=0o600, is_synced=False)

    def _note_unchanged(self, entries: dict[bytes, msgspec.Raw]) -> None:
        """Take up the entries of the files that are as the last scan found them. Raises msgspec.DecodeError."""
        folder = os.fsencode(f"{self._root}/")
        self._old_count += len(entries)
        for name, entry in entries.items():
            if _decode_stamp(entry).stamp == stamp_of(folder + name):
                self._unchanged[name] = entry

    def _entry_in(self, encoded: msgspec.Raw | None) -> _Entry | None:
        """Return an unchanged file's entry in terms of today's checks, or None if it has none that can be read."""
        if encoded is None:
            return None
        try:
            entry = _decode_entry(encoded)
        except msgspec.DecodeError:
            return None
        return entry if self._has_same_checks else self._renumbered(entry)

    def _as_reading(self, name: str, entry: _Entry) -> Reading:
        if not entry.breaches and not entry.uses:
            return content.NOTHING
        path = printable_path(name)
        breaches = [
            Breach(self._checks[index], path, line, what, is_counted)
            for index, line, what, is_counted in entry.breaches
        ]
        return Reading(breaches, entry.uses)

    def _renumbered(self, entry: _Entry) -> _Entry:
        """Return an entry of the last scan in terms of today's checks."""
        if not entry.breaches:
            return entry
        rows = []
        for old_index, line, what, is_counted in entry.breaches:
            index = self._new_indexes[old_index]
            if index is not None:
                rows.append((index, line, what, is_counted))
        return _Entry(entry.stamp, rows, entry.uses)

    def _keep(self, name: str, stamp: Stamp | None, reading: Reading, context: Context) -> Reading:
        is_whole = not reading.failure and not context.stalled_rules
        if stamp and is_whole and not could_change_unseen(stamp, self._began) and not _holds_a_secret(reading):
            rows = [(self._indexes[each.check], each.line, each.what, each.is_counted) for each in reading.breaches]
            self._new.add(os.fsencode(name), _encode(_Entry(stamp, rows, reading.uses)))
            self._has_read_anew = True
        return reading


def _holds_a_secret(reading: Reading) -> bool:
    """Say whether an import does, as one by URL may. The lines of breaches are redacted already."""
    return any("://" in use.name and has_secret(use.name) for use in reading.uses)
