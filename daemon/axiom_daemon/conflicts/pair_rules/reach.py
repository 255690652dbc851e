"""Which pairs no rule can flag, told quickly. In a monorepo, thousands of decisions fill one role, each for its own folder."""

from axiom_daemon.catalogue.model import Catalogue
from axiom_daemon.catalogue.subjects import are_in_separate_packages
from axiom_daemon.conflicts.pair_rules.comparison import Side
from axiom_daemon.records.scope import share_a_folder


def are_out_of_reach(one: Side, other: Side, catalogue: Catalogue) -> bool:
    """Say whether two decisions keep to different folders, and neither says anything that holds beyond its own.

    A rule that flags decisions whose paths do not overlap must be allowed for here.
    """
    if share_a_folder(one.decision.paths, other.decision.paths):
        return False
    if _reaches_the_project(one) or _reaches_the_project(other):
        return False
    if not _reaches_its_package(one, catalogue) and not _reaches_its_package(other, catalogue):
        return True
    return are_in_separate_packages(one.decision.paths, other.decision.paths)


def _reaches_the_project(side: Side) -> bool:
    """Say whether a decision supersedes another, or rejects a technology for a use that it spells out."""
    if side.decision.supersedes:
        return True
    return any(rejection.technologies and len(rejection.other_roots) > 1 for rejection in side.stance.rejected)


def _reaches_its_package(side: Side, catalogue: Catalogue) -> bool:
    """Say whether a decision has a trait, or fills a role that takes one choice for a whole package."""
    return bool(side.stance.traits) or any(catalogue.roles[role].reach == "project" for role, _ in side.stance.roles)
