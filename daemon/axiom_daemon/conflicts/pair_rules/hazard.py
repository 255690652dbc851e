"""Two decisions with traits that the catalogue says cannot both hold."""

from axiom_client.protocol.decisions import Decision
from axiom_daemon.catalogue.sources import Hazard
from axiom_daemon.catalogue.subjects import telling_words
from axiom_daemon.conflicts.pair_rules.comparison import Comparison, Verdict


def check(pair: Comparison) -> Verdict | None:
    """Flag a hazard of which each decision has one trait, and not the other."""
    older_traits = pair.older.stance.traits
    newer_traits = pair.newer.stance.traits
    for trait in older_traits:
        if trait in newer_traits:
            continue
        for key, partner in pair.catalogue.hazards_by_trait.get(trait, ()):
            hazard = pair.catalogue.hazards[key]
            if partner in newer_traits and partner not in older_traits and _is_in_reach(pair, hazard):
                return Verdict("hazard", hazard.reason, cause=key)
    return None


def _is_in_reach(pair: Comparison, hazard: Hazard) -> bool:
    if pair.is_for_separate_parts():
        return False
    if hazard.reach == "subject" and not _name_one_thing(pair):
        return False
    if pair.overlaps:
        return True
    return hazard.reach != "scope" and not pair.is_in_separate_packages()


def _name_one_thing(pair: Comparison) -> bool:
    """Say whether the titles and constraints have a telling word in common."""
    return not _stated_words(pair.older.decision).isdisjoint(_stated_words(pair.newer.decision))


def _stated_words(decision: Decision) -> frozenset[str]:
    return telling_words(" ".join((decision.title, *decision.constraints)))
