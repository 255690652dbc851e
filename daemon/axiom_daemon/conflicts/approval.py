"""What an agent is told when its decision would replace a standing one, and so waits for a person."""

from axiom_client.protocol.decisions import ConflictInfo
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View

_MOST_NAMED = 5
_TITLE_BYTES = 120


def approval_request(view: View, proposal: DecisionRecord, replacements: list[ConflictInfo]) -> list[str]:
    """Return the lines of the reply, of which the last is for the user. One ruling approves all the replacements."""
    old_ids = [conflict.a if conflict.b == proposal.id else conflict.b for conflict in replacements]
    titles = [f"“{view.find(old_id).decision.title_with_scope(_TITLE_BYTES)}”" for old_id in old_ids[:_MOST_NAMED]]
    if len(old_ids) > _MOST_NAMED:
        titles.append(f"{len(old_ids) - _MOST_NAMED} more")
    new_title = proposal.decision.title_with_scope(_TITLE_BYTES)
    conflict_id = replacements[0].id
    return [
        "Until then what it would replace still binds, and you can commit other work. "
        f'resolve_contradiction(id="{conflict_id}", keep="ask") asks the user, or show them this line:',
        f"To replace {' and '.join(titles)} with “{new_title}”, run `axiomctl resolve {conflict_id} --keep {proposal.id}`",
    ]
