"""Two decisions that give one setting different values.

Most differing numbers are for different settings, so the two titles must leave no doubt.
"""

import re
from difflib import SequenceMatcher
from itertools import pairwise

from axiom_daemon.catalogue import quantities, words
from axiom_daemon.catalogue.quantities import Amount
from axiom_daemon.conflicts.pair_rules.comparison import Comparison, Side, Verdict

_CHANGING_VERBS = (
    "raise lower increase decrease reduce bump extend shorten lengthen widen cut trim switch change double halve"
).split()
_CHANGE = re.compile(rf"(?i)(?:{'|'.join(_CHANGING_VERBS)})\b")
# These words speak of a value, and not of which setting has it.
_VALUE_WORDS = (
    quantities.UNIT_WORDS
    | words.roots_of_words(_CHANGING_VERBS)
    | words.roots("set now after up most least keep kept run last")
)
# The number in such a title says which of several is meant, and the others may hold too.
_ONE_OF_SEVERAL = re.compile(
    r"(?i)\b(?:phase|step|stage|part|wave|milestone|sprint|iteration|round|tier|item|number|no\.|issue|ticket|rule|option"
    r"|adr|rfc) #?\d|#\d|^(?:also |add |drop )?support\b"
)
_NUMBER = re.compile(r"\d[\d.,]*")
# Titles that are at least this alike, word for word, follow one template.
_TEMPLATE_SIMILARITY = 0.5


def check(pair: Comparison) -> Verdict | None:
    """Flag two values for one setting."""
    older = pair.older.stance
    newer = pair.newer.stance
    if not pair.overlaps or not quantities.differ(older.amounts, newer.amounts):
        return None
    if set(older.chosen) != set(newer.chosen) or _are_numbered_items(pair) or not _is_one_setting(pair):
        return None
    return Verdict("value", "They give two different values for what looks like one setting.")


def _titles(pair: Comparison) -> tuple[str, str]:
    return pair.older.decision.title, pair.newer.decision.title


def _all_amounts(pair: Comparison) -> tuple[Amount, ...]:
    return pair.older.stance.amounts + pair.newer.stance.amounts


def _are_numbered_items(pair: Comparison) -> bool:
    """Say whether each title's only number is a label, as in "Phase 1" and "Phase 2"."""
    has_unit = any(kind for kind, _ in _all_amounts(pair))
    if has_unit:
        return False
    return all(_ONE_OF_SEVERAL.search(title) and len(quantities.amounts(title)) == 1 for title in _titles(pair))


def _is_one_setting(pair: Comparison) -> bool:
    older_words = _setting_words(pair.older)
    newer_words = _setting_words(pair.newer)
    if older_words.isdisjoint(newer_words):
        return False
    if older_words == newer_words:
        return True
    is_one_subject = pair.is_same_area and not _are_qualified_apart(*_titles(pair))
    if _CHANGE.match(pair.newer.decision.title) and (is_one_subject or older_words <= newer_words):
        return True
    if is_one_subject or older_words <= newer_words or newer_words <= older_words:
        return _is_retold(pair, older_words & newer_words)
    return False


def _setting_words(side: Side) -> set[str]:
    """Return the roots in the title that say which setting it is about."""
    return {root for root in side.stance.topic if not root[0].isdigit()} - _VALUE_WORDS


def _is_retold(pair: Comparison, shared_words: set[str]) -> bool:
    """Say whether the two are for the very same files, where a shared subject is enough to show one setting."""
    if not pair.has_same_paths():
        return False
    titles = _titles(pair)
    # Sharing only what is counted, such as tokens, is not enough.
    shared_subject = shared_words - quantities.counted_things(" ".join(titles)) - {"default"}
    if not shared_subject or _are_siblings(*titles):
        return False
    are_codes = all(not kind and size in range(10) for kind, size in _all_amounts(pair))
    return not are_codes


def _are_qualified_apart(one: str, other: str) -> bool:
    """Say whether the titles put different words before a shared word, as in `access tokens` and `refresh tokens`."""
    ours = _qualifiers(one)
    theirs = _qualifiers(other)
    return any(ours[root] != theirs[root] for root in ours.keys() & theirs.keys())


def _qualifiers(title: str) -> dict[str, str]:
    """Map the root of each word that names the setting to the root of such a word just before it."""
    roots = [_setting_root(word) for word in words.split_lower(title)]
    qualifiers = {}
    for before, root in pairwise(roots):
        if root and before and not before[0].isdigit():
            qualifiers[root] = before
    return qualifiers


def _setting_root(word: str) -> str:
    """Return the word's root, or an empty string if the word carries no meaning or speaks of a value."""
    names_setting = words.roots_of_words([word]) - _VALUE_WORDS
    return words.stem(word) if names_setting else ""


def _are_siblings(one: str, other: str) -> bool:
    """Say whether the titles repeat a number or follow one template, as `Skip forward 30 s` and `Skip back 15 s` do."""
    if set(_NUMBER.findall(one)) & set(_NUMBER.findall(other)):
        return True
    our_words = words.split_lower(_NUMBER.sub("0", one))
    their_words = words.split_lower(_NUMBER.sub("0", other))
    our_roots = words.roots_of_words(our_words)
    their_roots = words.roots_of_words(their_words)
    if our_roots <= their_roots or their_roots <= our_roots:
        return False
    return SequenceMatcher(None, our_words, their_words).ratio() >= _TEMPLATE_SIMILARITY
