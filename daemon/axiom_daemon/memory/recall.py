"""Which memories bear on a prompt or a file, and which say the same thing."""

import functools
import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from axiom_client.text import one_line
from axiom_daemon.catalogue import words
from axiom_daemon.memory.writing import is_due_for_review
from axiom_daemon.projects.record import MemoryRecord, Searchable
from axiom_daemon.records.scope import covers
from axiom_daemon.store.keywords import segment

MOST_FOR_A_PROMPT = 5
# A score is the cosine plus a little for shared rare words. The thresholds and weights here were chosen on the tuning
# prompts in tests/data/memory.
_WORD_WEIGHT = 0.06
_MAX_WORD_SCORE = 3
_DUE_PENALTY = 0.03
# The best match decides whether the prompt is on any topic at all, and the right memory is often not the best match.
_ON_TOPIC = 0.315
_WORTH_SHOWING = 0.2
_MOST_NEIGHBOURS = 20
_USUAL_NEIGHBOUR_SCORE = 0.19
_ON_TOPIC_BY_WORDS_ALONE = 1.1
# A word's rarity is judged as if there were at least this many records.
_MIN_RECORDS_FOR_RARITY = 20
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
    return words.roots_of_words(words.split_lower(segment(text[:4000]))) - _CHATTER


@functools.lru_cache(maxsize=1 << 13)
def _roots_of(title: str, rest: str) -> _Roots:
    return _Roots(word_roots(title), word_roots(f"{title}\n{rest}"))


def for_prompt(prompt: str, among: Mapping[str, Searchable], cosines: Mapping[str, float]) -> list[Searchable]:
    """Return the records worth showing for a prompt, best first, or none if the prompt is on no topic of theirs.

    A record without a cosine is judged by words alone.
    """
    word_scores = _word_scores(prompt, among)
    by_meaning = {}
    for key, cosine in cosines.items():
        if key in among:
            by_meaning[key] = cosine + _WORD_WEIGHT * min(word_scores.get(key, 0), _MAX_WORD_SCORE)
    by_words_alone = {}
    for key, word_score in word_scores.items():
        if key not in cosines and word_score >= _ON_TOPIC_BY_WORDS_ALONE:
            by_words_alone[key] = _ON_TOPIC + word_score / 100  # Just on topic, and in the order of their words.
    if not by_words_alone and not _is_on_topic(by_meaning.values()):
        return []

    scores = by_words_alone | by_meaning
    for key in scores:
        record = among[key]
        if isinstance(record, MemoryRecord) and is_due_for_review(record.memory):
            scores[key] -= _DUE_PENALTY
    best_keys = sorted(scores, key=lambda key: scores[key], reverse=True)[:MOST_FOR_A_PROMPT]
    # Beside a clear match, weak matches are noise.
    least_score = max(_WORTH_SHOWING, scores[best_keys[0]] / 2)
    return [among[key] for key in best_keys if scores[key] >= least_score]


def _word_scores(prompt: str, among: Mapping[str, Searchable]) -> dict[str, float]:
    """Score each record that shares words with the prompt.

    A word that no other record has is worth 1 in the title and half as much in the body. A commoner word is worth less.
    """
    prompt_roots = word_roots(prompt)
    matches = []
    records_with: Counter[str] = Counter()
    for key, record in among.items():
        record_roots = _roots_of(*record.searched)
        if shared := prompt_roots & record_roots.whole:
            matches.append((key, record_roots.title, shared))
            records_with.update(shared)

    total = max(len(among), _MIN_RECORDS_FOR_RARITY)
    rarity = {word: math.log(1 + total / count) / math.log(1 + total) for word, count in records_with.items()}
    scores = {}
    for key, title_roots, shared in matches:
        scores[key] = sum(rarity[word] if word in title_roots else rarity[word] / 2 for word in shared)
    return scores


def _is_on_topic(scores: Iterable[float]) -> bool:
    """A prompt about the project is near many memories. A prompt that shares a word with one memory by chance is not."""
    ranked = sorted(scores, reverse=True)
    if not ranked:
        return False
    best, *others = ranked
    neighbour_count = min(len(ranked) // 10, _MOST_NEIGHBOURS)
    above_usual = sum(score - _USUAL_NEIGHBOUR_SCORE for score in others[:neighbour_count])
    return best + above_usual / _MOST_NEIGHBOURS >= _ON_TOPIC


def for_file(path: str, memories: Iterable[MemoryRecord]) -> list[MemoryRecord]:
    """Return the memories whose paths select the file, then those with no paths and a tag of its name or folder."""
    without_extension = os.path.splitext(path)[0]
    folder_and_name = without_extension.split("/")[-2:]
    names = {words.stem(part.lower()) for part in folder_and_name} - _GENERIC_PATH_NAMES
    by_path = []
    by_tag = []
    for record in memories:
        if record.memory.paths:
            if covers(record.memory.paths, path):
                by_path.append(record)
        elif any(words.stem(tag) in names for tag in record.memory.tags):
            by_tag.append(record)
    return _fresh_first(by_path) + _fresh_first(by_tag)


def _fresh_first(memories: list[MemoryRecord]) -> list[MemoryRecord]:
    return sorted(memories, key=lambda record: is_due_for_review(record.memory))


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
    if is_due_for_review(memory):
        label += f", last verified {memory.last_verified or 'never'}"
    parts = [one_line(memory.title, 200), one_line(memory.body, body_bytes), one_line(memory.url, 200)]
    text = " | ".join(part for part in parts if part)
    return f"- {memory.id} ({label}): {text}"
