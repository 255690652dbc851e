"""Keeping in a file how the records stood before a call, for a post-tool hook that another process answers."""

import contextlib
import logging
import time
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from axiom_client.errors import AxiomError
from axiom_daemon.catalogue import project as catalogue_file
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.enforcement.policy import Policy
from axiom_daemon.enforcement.tampering import Baseline
from axiom_daemon.git import moves
from axiom_daemon.git.errors import GitError
from axiom_daemon.projects import session_files
from axiom_daemon.projects.record import CatalogueRecord, DecisionRecord, Record, decode, encode
from axiom_daemon.projects.registry import project_id
from axiom_daemon.projects.snapshot import Snapshot, build_views
from axiom_daemon.projects.stances import Stances
from axiom_daemon.projects.view import View
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.secrets import redact
from axiom_daemon.state_files import StateFile
from axiom_shims.location import Location

_log = logging.getLogger(__name__)
# No hook reports a call that the person declined, and its baseline must not be taken for that of a later, equal call.
_CALL_SECONDS = 600


class _StoredCheckout(Struct, frozen=True):
    position: moves.Position
    binding: dict[str, str]
    """By name, as JSON, the records that a required decision rests on."""
    digests: list[str]
    """Of all its records, to tell which files are new or changed."""


# Every session stores the same records, which take milliseconds to encode.
_stored_by_view: WeakKeyDictionary[View, _StoredCheckout] = WeakKeyDictionary()


class _Stored(Struct, frozen=True):
    checkouts: dict[str, _StoredCheckout] = {}
    root: str = ""
    rules: str = ""
    taken_at: float = 0
    file_time: float = 0


class BaselineFile(StateFile[_Stored]):
    """The baseline of a session's latest call or, given `call_key`, of one call that `axiomd --once` let through."""

    def __init__(self, session: str, location: Location, call_key: str = "") -> None:
        name = session_files.name_of(session, project_id(location.project), f"before-{call_key or 'latest'}")
        super().__init__(name, _Stored, _Stored())
        self._location = location
        self._is_for_one_call = bool(call_key)

    def save(self, baseline: Baseline) -> None:
        checkouts = {
            root: _to_store(baseline.snapshot, root, position) for root, position in baseline.positions.items()
        }
        rules = redact(baseline.policy.text)
        stored = _Stored(checkouts, baseline.location.root, rules, baseline.taken_at, baseline.file_time)
        try:
            self.update(lambda _: stored, is_synced=False)
        except AxiomError as error:  # A full disk must not lose the verdict.
            _log.error("The records before a call could not be stored: %s", error)

    def load(self, enforcer: Enforcer) -> Baseline | None:
        """Return the baseline, if there is one and its checkout is still there. It may run git."""
        stored = self.read()
        has_lapsed = self._is_for_one_call and time.time() - stored.taken_at > _CALL_SECONDS
        if not stored.checkouts or has_lapsed:
            return None
        reader = enforcer.readers.of(self._location)
        now = reader.read()
        if stored.root not in now.checkouts:
            return None
        checkouts = dict(now.checkouts)
        positions = {}
        for root in stored.checkouts.keys() & checkouts.keys():
            earlier = _records_then(stored.checkouts[root], checkouts[root].in_force)
            checkouts[root] = checkouts[root]._replace(in_force=earlier)
            positions[root] = stored.checkouts[root].position
        committed: frozenset[str] = frozenset()
        stances = now.stances
        if main := checkouts.get(reader.path):
            catalogues = [record.text for record in main.in_force.values() if isinstance(record, CatalogueRecord)]
            stances = Stances("".join(catalogues))
            with contextlib.suppress(GitError):
                committed = reader.git.committed(main.location)
        snapshot = now._replace(
            checkouts=checkouts, views=build_views(checkouts, reader.path, committed), stances=stances
        )
        location = checkouts[stored.root].location
        return Baseline(location, snapshot, _policy(stored.rules), positions, stored.taken_at, stored.file_time)


def _to_store(snapshot: Snapshot, root: str, position: moves.Position) -> _StoredCheckout:
    view = snapshot.views[root]
    if view not in _stored_by_view:
        records = snapshot.checkouts[root].in_force
        names = (name for name in (*view.binding_names, catalogue_file.FILE) if name in records)
        binding = {name: encode(records[name]).decode() for name in names}
        _stored_by_view[view] = _StoredCheckout(position, binding, [record.digest for record in records.values()])
    return replace(_stored_by_view[view], position=position)


def _records_then(stored: _StoredCheckout, records_now: dict[str, Record]) -> dict[str, Record]:
    """Return the binding records as they were, and those others that have not changed since."""
    digests = set(stored.digests)
    records = {name: record for name, record in records_now.items() if record.digest in digests}
    for name, encoded in stored.binding.items():
        record = decode(name, encoded)
        # A decision's source may have changed while its own file has not.
        if record and (name not in records or (isinstance(record, DecisionRecord) and record.source_file)):
            records[name] = record
    return records


def _policy(text: str) -> Policy:
    try:
        return Policy(text)
    except Unreadable:  # Taking a secret out of a pattern can break it.
        return Policy()
