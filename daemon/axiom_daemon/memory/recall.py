"""Which memories are written for a file, and which say the same thing."""

import functools
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from axiom_client.text import one_line
from axiom_daemon.catalogue import words
from axiom_daemon.memory.writing import is_due_for_review
from axiom_daemon.projects.record import MemoryRecord
from axiom_daemon.records.scope import covers
from axiom_daemon.store.keywords import segment

_ALIKE_SHARE = 0.6
# For each word of its title, a memory is compared with only this many earlier memories that share the word.
_MOST_COMPARED_A_WORD = 50
_GENERIC_PATH_NAMES = frozenset({"src", "app", "lib", "index", "main"})
_CHATTER = words.roots_of_words(
    "i me my you your what why how can could should would do does did not no yes please make add fix get just now new need "
    "want like some there here about up out if but also more them they was were been being am i'm don't let ok okay thanks "
    "go look see try work code file function change run way thing time after before again still".split()
)


class _Roots(NamedTuple):
    """The word roots of one record."""

    title: frozenset[str]
    whole: frozenset[str]


def word_roots(text: str) -> frozenset[str]:
    """Return the roots of the words that say what a text is about."""
    return words.roots(segment(text[:4000])) - _CHATTER


@functools.lru_cache(maxsize=1 << 13)
def _roots_of(title: str, rest: str) -> _Roots:
    return _Roots(word_roots(title), word_roots(f"{title}\n{rest}"))


def for_file(path: str, memories: Iterable[MemoryRecord]) -> list[MemoryRecord]:
    """Return the memories whose paths select the file, and those with no paths and a tag of its name or folder."""
    without_extension = os.path.splitext(path)[0]
    folder_and_name = without_extension.split("/")[-2:]
    names = {words.stem(part.lower()) for part in folder_and_name} - _GENERIC_PATH_NAMES
    found = []
    for record in memories:
        if record.memory.paths:
            if covers(record.memory.paths, path):
                found.append(record)
        elif any(words.stem(tag) in names for tag in record.memory.tags):
            found.append(record)
    return found


def look_alikes(memories: Iterable[MemoryRecord], only: str = "") -> list[tuple[MemoryRecord, MemoryRecord]]:
    """Return the pairs that share most of their words, the older first. `only` is the id that the newer must have."""
    earlier_by_word: defaultdict[str, list[MemoryRecord]] = defaultdict(list)
    pairs = []
    for record in sorted(memories, key=lambda record: record.memory.created):
        title_roots = _roots_of(*record.searched).title
        if not only or record.id == only:
            for earlier in _latest_with_any(title_roots, earlier_by_word):
                if _are_alike(earlier, record):
                    pairs.append((earlier, record))
        for word in title_roots:
            earlier_by_word[word].append(record)
    return pairs


def _latest_with_any(title_roots: frozenset[str], by_word: Mapping[str, list[MemoryRecord]]) -> list[MemoryRecord]:
    by_id = {}
    for word in title_roots:
        for record in by_word.get(word, [])[-_MOST_COMPARED_A_WORD:]:
            by_id[record.id] = record
    return list(by_id.values())


def _are_alike(older: MemoryRecord, newer: MemoryRecord) -> bool:
    if older.id in newer.memory.distinct_from or newer.id in older.memory.distinct_from:
        return False
    if newer.memory.kind == "reference" and newer.memory.url != older.memory.url:
        return False
    older_roots = _roots_of(*older.searched)
    newer_roots = _roots_of(*newer.searched)
    title_share = _share_in_common(older_roots.title, newer_roots.title)
    whole_share = _share_in_common(older_roots.whole, newer_roots.whole)
    return max(title_share, whole_share) >= _ALIKE_SHARE


def _share_in_common(first: frozenset[str], second: frozenset[str]) -> float:
    return len(first & second) / len(first | second)


def line_for(record: MemoryRecord, body_bytes: int) -> str:
    """Write a memory as one line for an agent, with its age if it is due for review."""
    memory = record.memory
    label: str = memory.kind
    if record.pack:
        label += f", pack {record.pack}"
    elif is_due_for_review(memory):
        label += f", last verified {memory.last_verified or 'never'}"
    body = one_line(memory.body, body_bytes) if body_bytes else ""
    parts = [one_line(memory.title), body, one_line(memory.url, 200)]
    text = " | ".join(part for part in parts if part)
    return f"- {memory.id} ({label}): {text}"
