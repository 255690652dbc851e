"""Telling quickly that a text cannot name a banned package. A needle is a word that any use of the package holds."""

import re
from collections.abc import Set

# With more needles than this, one pass over the text's words is faster than one search for each needle.
FEW = 20
_WORD = re.compile(rb"[a-z0-9]+")


def is_any_in(text: bytes, needles: Set[bytes]) -> bool:
    """Tell whether the text holds a needle, in either case, even as part of a word."""
    lowered = text.lower()
    return any(needle in lowered for needle in needles)


def rules_out(text: bytes, needles: Set[bytes] | None) -> bool:
    """Tell whether a quick search shows that the text holds no needle. None stands for every name."""
    return needles is not None and len(needles) < FEW and not is_any_in(text, needles)


def is_any_a_word_of(text: bytes, needles: Set[bytes]) -> bool:
    """Tell whether the text holds a needle, in either case, as a whole word."""
    # A line of minified code has too many words to list them all first.
    words = map(re.Match.group, _WORD.finditer(text.lower()))
    return not needles.isdisjoint(words)
