"""Two decisions that choose rival technologies for one role."""

from itertools import product

from axiom_daemon.catalogue.model import Technology
from axiom_daemon.conflicts.pair_rules.comparison import Comparison, Side, Verdict, rivalry, secondary_uses


def check(pair: Comparison) -> Verdict | None:
    """Flag two choices for one role, unless either decision names both."""
    older_choices = pair.older.stance.chosen
    newer_choices = pair.newer.stance.chosen
    for older_choice, newer_choice in product(older_choices, newer_choices):
        if older_choice in newer_choices or newer_choice in older_choices:
            continue
        for role in pair.catalogue.shared_roles(older_choice, newer_choice):
            if not _both_fill(pair, role, older_choice, newer_choice):
                continue
            # A follow-up about a technology that is already chosen is the same conflict, not another.
            if pair.is_established(newer_choice, anywhere=pair.is_spanned_by(role)):
                continue
            if _are_for_same_job(pair, role):
                return _verdict(pair, role, older_choice.name, newer_choice.name)
    return None


def _verdict(pair: Comparison, role: str, older_name: str, newer_name: str) -> Verdict:
    reason = f"{older_name} and {newer_name} are two choices for one role ({pair.catalogue.roles[role].role})."
    return Verdict("same-role", reason, cause=rivalry(older_name, newer_name))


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
    if pair.has_same_paths() and pair.is_placed():
        return True
    if not pair.overlaps and not pair.is_spanned_by(role):
        return False
    cues = pair.catalogue.cue_roots(role)
    if secondary_uses(pair.older.stance) - cues != secondary_uses(pair.newer.stance) - cues:
        return False
    if pair.is_for_separate_parts() or _have_different_purposes(pair):
        return False
    if pair.takes_over():
        return True
    if pair.is_same_area or pair.is_spanned_by(role):
        return pair.is_about_one_thing() or not pair.may_stand_side_by_side()
    older_subject = pair.older.subject() - cues
    newer_subject = pair.newer.subject() - cues
    is_either_general = not older_subject or not newer_subject
    return (is_either_general or not older_subject.isdisjoint(newer_subject)) and pair.is_about_one_thing()


def _have_different_purposes(pair: Comparison) -> bool:
    """Say whether each title says what its choice is for, and the other decision never speaks of that."""
    older, newer = pair.subjects
    if not older.purpose() or not newer.purpose():
        return False
    role = pair.role_words()
    if older.is_general(role) or newer.is_general(role):
        return False
    return older.purpose().isdisjoint(newer.all_words) and newer.purpose().isdisjoint(older.all_words)
