import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec

from axiom_client.folders import current_folders
from axiom_client.protocol.decision_requests import Resolve
from axiom_daemon.conflicts.findings import RULES, Finding


def as_if_older_rules_had_flagged(axiom, pairs):
    """Stop the daemon, and leave its database as other rules would have, with a flag for each pair of decisions."""
    axiom.conflicts()
    axiom.ctl("stop")
    with closing(sqlite3.connect(Path(current_folders().data, "axiom.db"))) as db, db:
        rows = db.execute("SELECT project, key FROM checks").fetchall()
        project = rows[0][0]
        keys = {key.partition(":")[0]: key for _, key in rows}
        for older, newer in pairs:
            flag = Finding(keys[older.id], keys[newer.id], "revival", "It adopts what was rejected.", RULES)
            row = (project, flag.conflict, flag.variant, msgspec.json.encode(flag))
            db.execute("INSERT INTO findings VALUES (?, ?, ?, ?)", row)
        db.execute("UPDATE checks SET rules = 'older'")


def test_flags_of_older_rules_go_unless_they_still_hold_or_were_ruled_on(axiom):
    invoices = axiom.add("Invoices live in PostgreSQL", alternatives=("MongoDB",))
    recipes = axiom.add("MongoDB for the recipe catalogue")
    axiom.add("Prisma as the ORM")
    (holding,) = axiom.add("Drizzle as the ORM").conflicts
    axiom.add("Ping timeout of 10 seconds")
    (deferred,) = axiom.add("Ping timeout is 30s").conflicts
    axiom.call(Resolve(deferred.id, "defer"))

    as_if_older_rules_had_flagged(axiom, [(invoices, recipes)])

    states = {conflict.id: conflict.state for conflict in axiom.conflicts(everything=True)}
    assert states == {holding.id: "open", deferred.id: "deferred"}


def test_a_proposals_replacements_are_listed_in_the_order_of_their_ids(axiom):
    old_ids = [axiom.add(title).id for title in "Alpha Bravo Charlie Delta Echo Foxtrot Golf Hotel".split()]
    proposal = axiom.add("India", status="proposed", supersedes=tuple(old_ids))
    assert [conflict.a for conflict in proposal.conflicts] == sorted(old_ids)
