"""Proposals. They stay in the database, out of the repository, until a person approves one."""

import msgspec

from axiom_client.protocol.capture import Proposal, ProposalKind
from axiom_client.protocol.decisions import Draft
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.records import ids
from axiom_daemon.secrets import without_secrets
from axiom_daemon.store import audit
from axiom_daemon.store.database import Database


def propose(
    db: Database,
    project: str,
    draft: Draft,
    quote: str,
    actor: Actor,
    *,
    kind: ProposalKind = "decision",
    is_private: bool = False,
) -> bool:
    return put(db, project, Proposal(id_of(draft), draft, quote, kind), actor, is_private=is_private)


def id_of(draft: Draft) -> str:
    return ids.derived_id(" ".join(draft.title.casefold().split()))


def put(db: Database, project: str, proposal: Proposal, actor: Actor, *, is_private: bool = False) -> bool:
    """False if it has been proposed before, whatever became of it. A private one is erased with its session's data."""
    with db.transaction():
        row = (project, proposal.id, msgspec.json.encode(without_secrets(proposal)), is_private, clock.now())
        if is_new := bool(
            db.run("INSERT OR IGNORE INTO proposals VALUES (?, ?, ?, 'waiting', ?, ?) RETURNING id", *row)
        ):
            audit.record(db, project, "proposal.made", actor, proposal.id, origin=proposal.draft.origin)
    return is_new


def withdraw(db: Database, project: str, proposal_id: str) -> None:
    db.run("DELETE FROM proposals WHERE project = ? AND id = ? AND state = 'waiting'", project, proposal_id)


def states(db: Database, project: str) -> dict[str, str]:
    return dict(db.run("SELECT id, state FROM proposals WHERE project = ?", project))


def waiting(db: Database, project: str) -> list[Proposal]:
    rows = db.run("SELECT proposal FROM proposals WHERE project = ? AND state = 'waiting' ORDER BY rowid", project)
    return [msgspec.json.decode(row, type=Proposal) for (row,) in rows]


def find(db: Database, project: str, prefix: str) -> Proposal:
    found = {each.id: each for each in waiting(db, project)}
    return found[ids.complete(prefix, found, "proposal", "`axiomctl review` lists them.")]


def close(db: Database, project: str, proposal: Proposal, actor: Actor, *, is_approved: bool) -> None:
    state = "approved" if is_approved else "rejected"
    with db.transaction():
        db.run("UPDATE proposals SET state = ? WHERE project = ? AND id = ?", state, project, proposal.id)
        audit.record(db, project, f"proposal.{state}", actor, proposal.id)
