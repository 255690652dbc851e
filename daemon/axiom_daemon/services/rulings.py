"""What follows a ruling: a job for the code that is still built on the loser."""

from msgspec.structs import asdict

from axiom_client.protocol.coordination import ChangeJob, SettledConflict
from axiom_client.protocol.decisions import ConflictInfo
from axiom_client.protocol.enforcement import Violation
from axiom_client.text import counted, one_line
from axiom_daemon.actor import DAEMON, Actor
from axiom_daemon.coordination.board import Board
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.enforcement.succession import what_is_dropped
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.services import privacy
from axiom_daemon.services.checks import code_built_on

_MOST_PLACES = 50


async def follow_up(
    sessions: LiveSessions, enforcer: Enforcer, checkout: OpenCheckout, conflict: ConflictInfo, actor: Actor
) -> SettledConflict:
    """Post a job for the code that still uses the loser's packages, and cancel one that an earlier ruling posted."""
    leftovers = []
    dropped = ""
    if conflict.winner and conflict.loser:
        view = checkout.view
        loser = view.find(conflict.loser)
        leftovers = await in_pool(code_built_on, enforcer, checkout, loser)
        dropped = await in_pool(
            what_is_dropped, checkout.project.snapshot.stances, view, loser, view.find(conflict.winner)
        )
    board = sessions.board(checkout.location)
    job = await sessions.store.run(_update_jobs, board, checkout, conflict, leftovers, actor)
    return SettledConflict(**asdict(conflict), built_on_loser=leftovers, job=job, dropped=dropped)


def _update_jobs(
    board: Board, checkout: OpenCheckout, conflict: ConflictInfo, leftovers: list[Violation], actor: Actor
) -> str | None:
    """Return the id of the job for the leftovers, if there are any."""
    for side in {conflict.a, conflict.b} - {conflict.loser}:
        for job in board.from_origin(_origin(conflict, side)):
            board.change(ChangeJob("cancel", job.id, outcome="The ruling was changed."), DAEMON)
    if not (conflict.winner and conflict.loser and leftovers):
        return None
    origin = _origin(conflict, conflict.loser)
    if posted := board.from_origin(origin):
        return posted[0].id

    new_job = board.change(_job_for(checkout, conflict.winner, conflict.loser, leftovers), actor, origin)
    return new_job.id if new_job else None


def _job_for(checkout: OpenCheckout, winner: str, loser: str, leftovers: list[Violation]) -> ChangeJob:
    """Word the job. A team may see it, so that of a private project gives its decisions by their ids alone."""
    built_on_it = f"{counted(len(leftovers), 'place')} built on it:"
    listed = leftovers[:_MOST_PLACES]
    if privacy.is_private(checkout.location):
        title = f"Move the code from decision {loser} to decision {winner}"
        lines = [f"{loser} lost to {winner}. {built_on_it}"]
        lines += [one_line(f"- {place.path}:{place.line}", 300) for place in listed]
    else:
        kept = checkout.view.find(winner).decision.title_with_scope(150)
        lost = checkout.view.find(loser).decision.title_with_scope(150)
        title = f"Move the code from “{lost}” to “{kept}”"
        lines = [f"{loser} “{lost}” lost to {winner} “{kept}”. {built_on_it}"]
        lines += [one_line(f"- {place.path}:{place.line}: {place.what}", 300) for place in listed]
    return ChangeJob("post", title=title, description="\n".join(lines))


def _origin(conflict: ConflictInfo, loser: str) -> str:
    return f"conflict {conflict.id}, lost by {loser}"
