"""Cutting short technical prose into words."""

import functools
import re
import sys

# Keeps `Next.js`, `C++`, `C#`, `.NET` and `don't` whole; hyphens and underscores part words as spaces do.
_TOKEN = re.compile(
    r"(?<![\w/*.])\.(?=[A-Za-z])[^\W_]+|[^\W_]+(?:[.'’][^\W_]+)*(?:\+\+|#)?|[,;:()?/&+—–]|(?<= )-(?= )|\.(?= )"
)
_ENDINGS = (("ies", "y"), ("sses", "ss"), ("ss", "ss"), ("us", "us"), ("is", "is"), ("ing", ""), ("ed", ""), ("s", ""))
FILLER = frozenset(
    "a all an and any are as at be by can each every for from has have in into is it its of on one only or our per "
    "so than that the their then this through to use used uses using via we when where which will with".split()
)


def split(text: str) -> list[str]:
    """Words and the punctuation that ends a phrase, in their own letter case."""
    return [token.replace("’", "'").removesuffix("'s") for token in _TOKEN.findall(text)]


def folded(text: str) -> tuple[str, ...]:
    return tuple(token.lower() for token in split(text))


@functools.lru_cache(maxsize=1 << 12)
def stem(word: str) -> str:
    """A rough root, so that `caches`, `cached` and `caching` are one word."""
    for ending, replacement in _ENDINGS:
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending) + replacement
            break
    if len(word) > 3 and (word[-1] == "e" or (word[-1] == word[-2] and word[-1] not in "ls0123456789")):
        return sys.intern(word[:-1])
    return sys.intern(word)


def content(words: tuple[str, ...] | list[str]) -> frozenset[str]:
    """The roots of the lower-case words that carry meaning."""
    return frozenset(
        stem(word) for word in words if word not in FILLER and word[-1] not in ",;:()?/&—–-." and word != "+"
    )
