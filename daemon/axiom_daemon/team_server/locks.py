"""A project's locks on the server. A machine's own daemon keeps its sessions apart, so only machines are compared."""

import time
from collections.abc import Collection

import msgspec
from msgspec.structs import replace

from axiom_daemon.actor import Actor
from axiom_daemon.coordination import locks
from axiom_daemon.coordination.leases import Lease, share_a_file, target_of
from axiom_daemon.secrets import redact
from axiom_daemon.store.postgres import machines
from axiom_daemon.store.postgres.database import Connection
from axiom_daemon.team.messages import LockId, Part
from axiom_daemon.team_server.refusals import forbidden
from axiom_daemon.team_server.writer import Work, holder_of

_LOCKS = msgspec.json.Decoder(list[Lease])


def standing(db: Connection, project: str) -> list[Lease]:
    """Return every machine's locks that have not run out."""
    now = time.time()
    every = [lock for part in machines.parts_named(db, project, "locks") for lock in _LOCKS.decode(part.content)]
    return [lock for lock in every if lock.until >= now]


def claim(work: Work, patterns: Collection[str], intent: str, minutes: int, actor: Actor) -> Part:
    """Lock all the patterns or none, and return all of the machine's locks. Raises AxiomError."""
    targets = [target_of("", "", pattern) for pattern in dict.fromkeys(patterns)]
    every = standing(work.db, work.project)
    held = [lock for lock in every if lock.holder.is_session_of(actor)]
    granted = locks.grant(targets, holder_of(actor), redact(intent), minutes, held)
    others = [lock for lock in every if lock.holder.machine != actor.machine]
    locks.refuse_if_any(lock for lock in others if any(share_a_file(lock.target, target) for target in targets))

    own = {(lock.holder.session, lock.target): lock for lock in every if lock.holder.machine == actor.machine}
    for lock in granted:
        own[actor.session, lock.target] = replace(lock, team_version=work.next_version)
    work.record("paths.locked", actor, paths=[target.pattern for target in targets], text=granted[0].intent)
    return work.put_part(actor.machine, actor.member, "locks", list(own.values()))


def release(work: Work, ids: Collection[LockId], actor: Actor) -> list[Part]:
    """End locks, and return what their machines have left. Raises Refused if an agent names another machine's."""
    machine_ids = {lock_id.machine for lock_id in ids}
    if machine_ids - {actor.machine} and not actor.is_person:
        raise forbidden("Only a person may end another machine's lock.")
    named = set(ids)
    parts = []
    ended = []
    for row in machines.parts_named(work.db, work.project, "locks"):
        if row.machine in machine_ids:
            held = _LOCKS.decode(row.content)
            ended += [lock.target.pattern for lock in held if LockId.of(lock) in named]
            left = [lock for lock in held if LockId.of(lock) not in named]
            parts.append(work.put_part(row.machine, row.member, "locks", left))
    if ended:
        work.record("paths.released", actor, paths=ended)
    return parts
