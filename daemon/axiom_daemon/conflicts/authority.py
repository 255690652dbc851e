"""What an agent may do about a conflict without a person."""

from collections.abc import Mapping

from axiom_client.protocol.decisions import ConflictInfo
from axiom_daemon.decisions.ownership import Ownership
from axiom_daemon.projects.view import View


def may_defer(ownership: Ownership, conflict: ConflictInfo) -> bool:
    """Say whether deferring would leave no required decision in doubt, other than the session's own drafts."""
    required = [side for side in (conflict.a, conflict.b) if ownership.view.find(side).is_required]
    return all(ownership.is_own_draft(side) for side in required)


def may_clear(ownership: Ownership, conflict: ConflictInfo) -> bool:
    """Say whether the session may call a flag false: only a rule's, and only where it could defer the conflict.

    Once a person has ruled on the pair, even by overturning a clearing, the conflict is theirs.
    """
    ruling = ownership.view.rulings.get(conflict.id)
    if ruling and (not ruling.agent or ruling.round > 1):  # An agent's later deferral may cover a person's ruling.
        return False
    return conflict.is_only_flagged and may_defer(ownership, conflict)


def may_withdraw(ownership: Ownership, loser: str, *, in_favour_of: str) -> bool:
    """Say whether the session may give up its own draft for the conflict's other side.

    Keeping a proposal puts it in force, with all that it supersedes, so that takes a person.
    """
    return ownership.is_own_draft(loser) and ownership.view.status(in_favour_of) != "proposed"


def ways_out(ownership: Ownership, conflict: ConflictInfo) -> list[str]:
    """Return a sentence for each call with which the session can close a conflict by itself."""
    ways = []
    for own, kept in ((conflict.b, conflict.a), (conflict.a, conflict.b)):
        if may_withdraw(ownership, own, in_favour_of=kept):
            ways.append(f'resolve_contradiction(id="{conflict.id}", keep="{kept}") withdraws your {own}')
            break
    if may_clear(ownership, conflict):
        ways.append(f'resolve_contradiction(id="{conflict.id}", keep="both", note="WHY") clears it if both can hold')
    if may_defer(ownership, conflict):
        ways.append(f'resolve_contradiction(id="{conflict.id}") defers it')
    return ways


def made_the_later_side(view: View, conflict: ConflictInfo, made_at: Mapping[str, str]) -> bool:
    """Say whether a session must answer for a conflict. `made_at` gives the time of each of its decisions, by id."""
    if conflict.b in made_at:
        return True
    return conflict.a in made_at and made_at[conflict.a] > view.find(conflict.b).decision.created
