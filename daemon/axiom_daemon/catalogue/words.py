"""Cutting short technical prose into words."""

import functools
import re
import sys
from collections.abc import Iterable

# Keeps `Next.js`, `C++`, `C#`, `.NET` and `don't` whole; hyphens and underscores part words as spaces do.
_TOKEN = re.compile(
    r"(?<![\w/*.])\.(?=[A-Za-z])[^\W_]+|[^\W_]+(?:[.'][^\W_]+)*(?:\+\+|#)?|[,;:()?/&+—–]|(?<= )-(?= )|\.(?= )"
)
# The first ending that fits is replaced. One that replaces itself keeps `class`, `status` and `redis` whole.
_ENDINGS = (("ies", "y"), ("sses", "ss"), ("ss", "ss"), ("us", "us"), ("is", "is"), ("ing", ""), ("ed", ""), ("s", ""))
_NOT_PLURALS = frozenset(["news"])
_SHORTEST_ROOT_LETTERS = 3
FILLER = frozenset(
    "a all an and any are as at be by can each every for from has have in into is it its of on one only or our per "
    "so than that the their then this through to use used uses using via we when where which will with".split()
)
_WITHOUT_MEANING = FILLER | frozenset(",;:()?/&+—–-.")


def split(text: str) -> list[str]:
    """Split text into words and the punctuation that ends a phrase, keeping their letter case."""
    text = text.replace("’", "'")
    tokens = _TOKEN.findall(text)
    if "'s" in text:
        return [token.removesuffix("'s") for token in tokens]
    return tokens


def split_lower(text: str) -> tuple[str, ...]:
    """Split text as `split` does, in lower case."""
    return tuple(map(str.lower, split(text)))


@functools.lru_cache(maxsize=1 << 10)
def stem(word: str) -> str:
    """Return a rough root of the word, so that `caches`, `cached` and `caching` are one word."""
    if word in _NOT_PLURALS:
        return sys.intern(word)
    for ending, replacement in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= _SHORTEST_ROOT_LETTERS:
            word = word.removesuffix(ending) + replacement
            break
    if len(word) > _SHORTEST_ROOT_LETTERS:
        ends_in_doubled_letter = word[-1] == word[-2] and word[-1] not in "ls0123456789"
        if word.endswith("e") or ends_in_doubled_letter:
            word = word[:-1]
    return sys.intern(word)


def roots_of_words(words: Iterable[str]) -> frozenset[str]:
    """Return the roots of those lower-case words that carry meaning."""
    return frozenset(map(stem, set(words) - _WITHOUT_MEANING))


def roots(text: str) -> frozenset[str]:
    """Return the roots of the text's words that carry meaning."""
    return roots_of_words(split_lower(text))
