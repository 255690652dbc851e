"""Two decisions that each supersede the same third one."""

from axiom_client.protocol.decisions import Decision
from axiom_daemon.conflicts.pair_rules.comparison import Comparison, Verdict


def check(pair: Comparison) -> Verdict | None:
    """Flag two different replacements for one decision."""
    older = pair.older.decision
    newer = pair.newer.decision
    # One sitting may well split a decision in two.
    if _sitting(older) == _sitting(newer) or older.title == newer.title:
        return None
    if superseded := set(older.supersedes) & set(newer.supersedes):
        return Verdict("fork", f"Each supersedes {min(superseded)}, in a different way.")
    return None


def _sitting(decision: Decision) -> tuple[str, str, str]:
    return decision.branch, decision.author, decision.session
