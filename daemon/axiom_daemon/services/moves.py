"""Making the database's rows, the leases and `init`'s receipts follow a checkout that has moved.

`guard/moves.py` does the same for the state files that a verdict needs.
"""

import asyncio

from axiom_client.install import receipts
from axiom_daemon.coordination.leases import store_leases
from axiom_daemon.projects.registry import Move, Registry
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.store import moves


def follow_moves(registry: Registry, sessions: LiveSessions) -> None:
    """Follow each move from now on, and those that `axiomd --once` recorded. Call it on the event loop."""
    store = sessions.store
    loop = asyncio.get_running_loop()

    def move_leases(move: Move) -> None:
        if sessions.leases.move(move.old, move.new):
            store.submit(store_leases, store.db, sessions.leases.to_store())

    def follow(move: Move) -> None:
        store.submit(moves.move_root, store.db, move.project_id, move.old, move.new)
        store.submit(receipts.follow_move, move.old, move.new)
        loop.call_soon_threadsafe(move_leases, move)

    registry.on_move.append(follow)
    for move in registry.past_moves():
        if move.old not in registry.paths:
            follow(move)
