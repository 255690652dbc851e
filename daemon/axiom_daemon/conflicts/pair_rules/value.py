"""Two decisions that give one setting different values.

Most differing numbers are for different settings, so the two titles must leave no doubt, or several signs must agree.
"""

import functools
import re
from difflib import SequenceMatcher
from itertools import pairwise

from axiom_daemon.catalogue import quantities, words
from axiom_daemon.catalogue.quantities import Amount
from axiom_daemon.catalogue.settings import CHANGING_VERBS, COMMON_WORDS, VALUE_WORDS, read_setting
from axiom_daemon.catalogue.stance import reason_of
from axiom_daemon.catalogue.subjects import is_wide, telling_roots, telling_words
from axiom_daemon.conflicts.pair_rules.comparison import Comparison, Side, Verdict, secondary_uses

_CHANGE = re.compile(rf"(?i)(?:{'|'.join(CHANGING_VERBS)})\b")
# The number in such a title says which of several is meant, and the others may hold too.
_ONE_OF_SEVERAL = re.compile(
    r"(?i)\b(?:phase|step|stage|part|wave|milestone|sprint|iteration|round|tier|item|number|no\.|issue|ticket|rule|option"
    r"|adr|rfc) #?\d|#\d|^(?:also |add |drop )?support\b"
)
_WORDS_OF_ONE_SETTING = 2
_SIGNS_OF_ONE_SETTING = 3
# Nobody changes a setting from seconds to years.
_MOST_CHANGE_FACTOR = 500
_PLURAL_AFTER_A_NUMBER = re.compile(r"\d ([a-z]+s)\b")
_WORDS_FOR_ANY_COUNT = quantities.UNIT_WORDS | words.roots("times tries attempts retries items")
_NUMBER = re.compile(r"\d[\d.,]*")
_LABELLED_NUMBER = re.compile(r"(?:^|: )([a-z]+(?: [a-z]+){1,3})(?:: | \()\d+ ([a-z]{4})")
# Titles that are at least this alike, word for word, follow one template.
_TEMPLATE_SIMILARITY = 0.5


def check(pair: Comparison) -> Verdict | None:
    """Flag two values for one setting."""
    older = pair.older.stance
    newer = pair.newer.stance
    if not pair.overlaps or not quantities.differ(older.amounts, newer.amounts):
        return None
    if _are_numbered_items(pair) or not _is_one_setting(pair):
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
    if secondary_uses(pair.older.stance) != secondary_uses(pair.newer.stance):
        return False
    if _are_labelled_alike_in_one_file(pair):
        return True
    if is_wide(pair.older.decision.paths) or is_wide(pair.newer.decision.paths):
        return _is_one_setting_by_words(pair) or _is_reworded(pair)
    return _is_one_setting_in_area(pair) or _is_reworded(pair)


def _are_labelled_alike_in_one_file(pair: Comparison) -> bool:
    """Say whether one rule file puts the same label before both numbers, and the same unit after them."""
    older_link = pair.older.decision.stated_in
    newer_link = pair.newer.decision.stated_in
    if older_link is None or newer_link is None or older_link.file != newer_link.file:
        return False
    older, newer = (_LABELLED_NUMBER.search(title.lower()) for title in _titles(pair))
    return older is not None and newer is not None and older.groups() == newer.groups()


def _is_reworded(pair: Comparison) -> bool:
    """Say whether enough signs agree that the newer gives the older's setting a value, though in other words."""
    if _are_told_apart(pair):
        return False
    older, newer = map(read_setting, _titles(pair))
    in_titles = older.owner & newer.owner
    if not in_titles and not pair.is_same_area:
        return False
    if older.is_another_kind_than(newer):
        return False
    older_subject, newer_subject = pair.subjects
    is_same_kind = bool(older.kinds & newer.kinds)
    has_same_unit = bool(quantities.shared_kinds(pair.older.stance.amounts, pair.newer.stance.amounts) - {""})
    is_change = newer_subject.tells_of_trouble or bool(_CHANGE.match(pair.newer.decision.title))
    if not is_change and not has_same_unit:
        return False
    if not is_change and not is_same_kind and not pair.is_same_area:  # One thing has many durations and sizes.
        return False
    shared = (older.owner & newer_subject.all_words) | (newer.owner & older_subject.all_words)
    signs = [
        bool(in_titles - COMMON_WORDS - older.counted - newer.counted),
        len(shared) >= _WORDS_OF_ONE_SETTING,
        is_same_kind,
        has_same_unit,
        is_change,
    ]
    if in_titles and signs.count(True) >= _SIGNS_OF_ONE_SETTING:
        return True
    is_alike = is_same_kind or has_same_unit or bool(shared - older.counted)
    return is_change and is_alike and _is_only_setting_in_area(pair)


def _are_told_apart(pair: Comparison) -> bool:
    """Say whether the wording shows two settings, however much else they have in common."""
    titles = _titles(pair)
    # Titles that differ only in their numbers are what two services' settings of one name look like.
    if _setting_words(pair.older) == _setting_words(pair.newer) or _are_codes(pair):
        return True
    if not pair.is_same_area and _are_far_apart(pair):
        return True
    if _are_siblings(*titles) or _are_qualified_apart(*titles) or _count_different_things(*titles):
        return True
    return pair.is_for_separate_parts()


def _is_only_setting_in_area(pair: Comparison) -> bool:
    """Say whether the two are for the same few files, where the newer could be changing no third decision's value."""
    if not pair.is_same_area or is_wide(pair.older.decision.paths) or is_wide(pair.newer.decision.paths):
        return False
    amounts = pair.newer.stance.amounts
    return not any(quantities.shared_kinds(amounts, third.amounts) for third in pair.neighbours())


def _are_far_apart(pair: Comparison) -> bool:
    """Say whether the amounts differ by more than anyone would change a setting."""
    kinds = quantities.shared_kinds(pair.older.stance.amounts, pair.newer.stance.amounts)
    sizes = [size for kind, size in _all_amounts(pair) if size and kind in kinds]
    return bool(sizes) and max(sizes) > _MOST_CHANGE_FACTOR * min(sizes)


def _are_codes(pair: Comparison) -> bool:
    """Say whether all the numbers are single digits with no unit, as exit codes and levels are."""
    return all(not kind and size in range(10) for kind, size in _all_amounts(pair))


def _is_one_setting_by_words(pair: Comparison) -> bool:
    """Say whether the titles name one setting of one part of the project, where the paths cannot tell."""
    older_words = _setting_words(pair.older)
    newer_words = _setting_words(pair.newer)
    if not older_words or set(pair.older.stance.chosen) != set(pair.newer.stance.chosen):
        return False
    if _CHANGE.match(pair.newer.decision.title):
        is_one = older_words <= newer_words
    else:
        is_one = older_words == newer_words and _is_one_owner(pair)
    return is_one and not pair.is_for_separate_parts()


def _is_one_owner(pair: Comparison) -> bool:
    """Say whether a setting that both titles name is the same one, and not two services' settings of one name."""
    older, newer = pair.subjects
    if any(subject.says_everywhere() or not subject.has_reason for subject in pair.subjects):
        return True
    if not set(pair.older.stance.amounts).isdisjoint(quantities.amounts(reason_of(pair.newer.decision))):
        return True  # "10 s was too short".
    return len((older.all_words & newer.all_words) - COMMON_WORDS) >= _WORDS_OF_ONE_SETTING


def _is_one_setting_in_area(pair: Comparison) -> bool:
    """Say whether two decisions for the same few files, where a shared subject is enough, name one setting."""
    older_choices = set(pair.older.stance.chosen)
    newer_choices = set(pair.newer.stance.chosen)
    if older_choices and newer_choices and older_choices != newer_choices:
        return False
    older_words = _setting_words(pair.older)
    newer_words = _setting_words(pair.newer)
    if older_words and older_words == newer_words:
        return True
    if _are_qualified_apart(*_titles(pair)) and not older_words <= newer_words and not newer_words <= older_words:
        return False
    if _CHANGE.match(pair.newer.decision.title) and not older_words.isdisjoint(newer_words):
        return True
    return _is_retold(pair)


def _setting_words(side: Side) -> frozenset[str]:
    """Return the roots in the title that say which setting it is about."""
    return _without_values(side.stance.topic)


@functools.lru_cache(maxsize=256)  # A decision is compared with many others in a row.
def _without_values(roots: tuple[str, ...]) -> frozenset[str]:
    return frozenset(root for root in roots if not root[0].isdigit()) - VALUE_WORDS


def _is_retold(pair: Comparison) -> bool:
    """Say whether the newer speaks of the older's setting in other words."""
    older_title, newer_title = _titles(pair)
    if _are_codes(pair) or _are_siblings(older_title, newer_title) or _count_different_things(older_title, newer_title):
        return False
    # Sharing only what is counted, such as tokens, is not enough.
    counted = telling_roots(quantities.counted_things(f"{older_title} {newer_title}"))
    older_words = telling_words(older_title) - telling_roots(VALUE_WORDS)
    in_title = older_words & telling_words(newer_title)
    in_reason = older_words & telling_words(reason_of(pair.newer.decision))
    if not pair.has_same_paths():
        return len(in_title | in_reason) >= _WORDS_OF_ONE_SETTING and bool(in_title - counted)
    if in_title - counted:
        return True
    have_units = all(kind for kind, _ in _all_amounts(pair))
    return have_units and bool(in_reason)


def _count_different_things(one: str, other: str) -> bool:
    """Say whether each title's numbers count something, as in `8 passages` and `600 tokens`, and not the same thing."""
    ours = _counted_things(one)
    theirs = _counted_things(other)
    return bool(ours) and bool(theirs) and ours.isdisjoint(theirs)


def _counted_things(title: str) -> frozenset[str]:
    """Return what a title's numbers count. After a number, even a plain word such as `runs` names a thing."""
    plurals = words.roots_of_words(_PLURAL_AFTER_A_NUMBER.findall(title.lower())) - _WORDS_FOR_ANY_COUNT
    return telling_roots(quantities.counted_things(title)) or plurals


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
    names_setting = telling_roots(words.roots_of_words([word]) - VALUE_WORDS)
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
