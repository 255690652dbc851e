"""Two decisions that choose rival technologies for one role."""

from itertools import product

from axiom_daemon.catalogue.model import Technology
from axiom_daemon.conflicts.pair_rules.comparison import Comparison, Side, Verdict


def check(pair: Comparison) -> Verdict | None:
    """Flag two choices for one role, unless either decision names both."""
    older_choices = pair.older.stance.chosen
    newer_choices = pair.newer.stance.chosen
    for older_choice, newer_choice in product(older_choices, newer_choices):
        if older_choice in newer_choices or newer_choice in older_choices:
            continue
        for role in pair.catalogue.shared_roles(older_choice, newer_choice):
            if not _both_fill(pair, role, older_choice, newer_choice) or not _are_for_same_job(pair, role):
                continue
            # A follow-up about a technology that is already chosen is the same conflict, not another.
            if not pair.is_established(newer_choice, anywhere=pair.is_spanned_by(role)):
                return _verdict(pair, role, older_choice.name, newer_choice.name)
    return None


def _verdict(pair: Comparison, role: str, older_name: str, newer_name: str) -> Verdict:
    reason = f"{older_name} and {newer_name} are two choices for one role ({pair.catalogue.roles[role].role})."
    names = sorted((older_name, newer_name))
    return Verdict("same-role", reason, cause=f"{role} {names}")


def _both_fill(pair: Comparison, role: str, older_choice: Technology, newer_choice: Technology) -> bool:
    """Say whether both are meant in this role: by their titles, or by sharing their files and naming no other role."""
    older_roles = _roles_of(pair.older, older_choice)
    newer_roles = _roles_of(pair.newer, newer_choice)
    if role in older_roles and role in newer_roles:
        return True
    if any(roles and role not in roles for roles in (older_roles, newer_roles)):
        return False
    return pair.has_same_paths() and pair.shares_subject()


def _roles_of(side: Side, choice: Technology) -> set[str]:
    return {role for role, technology in side.stance.roles if technology is choice}


def _are_for_same_job(pair: Comparison, role: str) -> bool:
    if pair.has_same_paths():
        return True
    cues = pair.catalogue.cue_roots(role)
    if pair.older.secondary_uses() - cues != pair.newer.secondary_uses() - cues:
        return False
    if pair.is_same_area or pair.is_spanned_by(role):
        return True
    if not pair.overlaps:
        return False
    older_subject = pair.older.subject() - cues
    newer_subject = pair.newer.subject() - cues
    is_either_general = not older_subject or not newer_subject
    return is_either_general or not older_subject.isdisjoint(newer_subject)
