"""A decision whose title does what an earlier decision's constraint forbids, in the constraint's own words."""

import re

from axiom_client.text import one_line
from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.refusals import forbids, prohibitions
from axiom_daemon.catalogue.subjects import telling_words
from axiom_daemon.conflicts.pair_rules.comparison import Comparison, Verdict, secondary_uses

# A decision that carries a rule out speaks of the forbidden thing too: "Mask card numbers in logs".
_UPHOLDING = re.compile(
    r"(?i)\b(?:mask|redact|scrub|strip|saniti[sz]|anonymi[sz]|hash|encrypt|filter|lint|enforc|check|scan|detect|audit|"
    r"alert|warn|flag|fail|block|den[iy]|refus|reject|prevent|guard|forbid|ban|revok|remov|replac|migrat|mov|extract|"
    r"wrap|document|review|stop|disabl|drop|avoid|omit|exclud|truncat|purg)(?:e|es|s|ed|ing|ned|ped|er|ers)?\b"
    r"|\b(?:only|through|via|instead|without|out of|must|always)\b"
)
_WORDS_OF_ONE_ACT = 2
_MAX_QUOTE_CHARACTERS = 200


def check(pair: Comparison) -> Verdict | None:
    """Flag a newer title that has the words of a constraint such as "Never clamp the text scaler"."""
    if not pair.older.decision.constraints or not pair.overlaps:
        return None
    in_title = telling_words(pair.newer.decision.title)
    for constraint in prohibitions(pair.older.decision.constraints):
        if len(telling_words(constraint) & in_title) >= _WORDS_OF_ONE_ACT and not _may_keep_to(pair, constraint):
            quote = one_line(constraint, _MAX_QUOTE_CHARACTERS)
            return Verdict("breach", f"{pair.newer.decision.id} does what {pair.older.decision.id} forbids: “{quote}”")
    return None


def _may_keep_to(pair: Comparison, constraint: str) -> bool:
    """Say whether the newer reads as upholding the rule, or as being outside its reach."""
    title = pair.newer.decision.title
    if forbids(title) or _UPHOLDING.search(title):
        return True
    if secondary_uses(pair.newer.stance) - secondary_uses(pair.older.stance) - words.roots(constraint):
        return True
    return pair.is_for_separate_parts()
