"""Which memories bear on a prompt or a file, and which say the same thing."""

import functools
import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from axiom_client.text import one_line
from axiom_daemon.catalogue import words
from axiom_daemon.memory.keeping import is_due
from axiom_daemon.projects.record import MemoryRecord, Searchable
from axiom_daemon.records.scope import covers
from axiom_daemon.store.keywords import segment

MOST_FOR_A_PROMPT = 5
# A score is the cosine plus a little for shared rare words. These were chosen on the tuning prompts in tests/data/memory.
# The best match decides whether the prompt is on any topic at all, and the right memory is often not the best match.
_ON_TOPIC, _WORTH_SHOWING, _WORD_WEIGHT = 0.315, 0.2, 0.06
_NEIGHBOURS, _USUAL_NEIGHBOUR = 20, 0.19
_ON_TOPIC_BY_WORDS_ALONE = 1.1
_DUE_PENALTY = 0.03
_ALIKE = 0.6
_CHATTER = words.content(
    "i me my you your what why how can could should would do does did not no yes please make add fix get just now new need "
    "want like some there here about up out if but also more them they was were been being am i'm don't let ok okay thanks "
    "go look see try work code file function change run way thing time after before again still".split()
)


def roots(text: str) -> frozenset[str]:
    return words.content(words.folded(segment(text[:4000]))) - _CHATTER


@functools.lru_cache(maxsize=1 << 13)
def _roots_of(title: str, rest: str) -> tuple[frozenset[str], frozenset[str]]:
    return roots(title), roots(f"{title}\n{rest}")


def _word_scores(prompt: str, among: Mapping[str, Searchable]) -> dict[str, float]:
    """About 1 for each word of a title that no other has; half for one in the body."""
    asked = roots(prompt)
    shared = {
        key: (title, asked & every) for key, held in among.items() for title, every in [_roots_of(*held.searched)]
    }
    counts, scale = Counter(word for _, found in shared.values() for word in found), max(len(among), 20)
    return {
        key: sum(
            math.log(1 + scale / counts[word]) / math.log(1 + scale) * (1 if word in title else 0.5) for word in found
        )
        for key, (title, found) in shared.items()
        if found
    }


def _is_on_topic(scores: Iterable[float]) -> bool:
    """A prompt about the project is near many memories. One that shares a word with a single memory by chance is not."""
    best, *rest = sorted(scores, reverse=True) or [0.0]
    neighbours = rest[: min((len(rest) + 1) // 10, _NEIGHBOURS)]
    return best + sum(each - _USUAL_NEIGHBOUR for each in neighbours) / _NEIGHBOURS >= _ON_TOPIC


def for_prompt(prompt: str, among: Mapping[str, Searchable], cosines: Mapping[str, float]) -> list[Searchable]:
    """Best first, and none for a prompt that is on no topic of theirs. One without a cosine is judged by words alone."""
    by_words = _word_scores(prompt, among)
    by_meaning = {
        key: cosine + _WORD_WEIGHT * min(by_words.get(key, 0), 3) for key, cosine in cosines.items() if key in among
    }
    scores = {
        key: _ON_TOPIC + score / 100
        for key, score in by_words.items()
        if key not in cosines and score >= _ON_TOPIC_BY_WORDS_ALONE
    }
    if not (scores or _is_on_topic(by_meaning.values())):
        return []
    scores |= by_meaning
    for key in scores:
        held = among[key]
        scores[key] -= _DUE_PENALTY * (isinstance(held, MemoryRecord) and is_due(held.memory))
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:MOST_FOR_A_PROMPT]
    # Beside a clear match, weak ones are noise.
    return [among[key] for key in best if scores[key] >= max(_WORTH_SHOWING, scores[best[0]] / 2)]


def for_file(path: str, memories: Iterable[MemoryRecord]) -> list[MemoryRecord]:
    """Those whose paths select the file or, having none, that are tagged with its name or folder."""
    names = {words.stem(part.lower()) for part in os.path.splitext(path)[0].split("/")[-2:]} - {
        "src",
        "app",
        "lib",
        "index",
        "main",
    }
    found = (
        held
        for held in memories
        if (
            covers(held.memory.paths, path)
            if held.memory.paths
            else not names.isdisjoint(map(words.stem, held.memory.tags))
        )
    )
    return sorted(found, key=lambda held: (not held.memory.paths, is_due(held.memory)))


def look_alikes(memories: Iterable[MemoryRecord], only: str = "") -> list[tuple[MemoryRecord, MemoryRecord]]:
    """The pairs that share most of their words, or those that the memory with the id `only` is in."""
    earlier: defaultdict[str, list[MemoryRecord]] = defaultdict(list)
    pairs = []
    for held in sorted(memories, key=lambda each: each.memory.created):
        title, every = _roots_of(*held.searched)
        for other in (
            {each.id: each for word in title for each in earlier[word][-50:]}.values() if only in ("", held.id) else ()
        ):
            their_title, their_every = _roots_of(*other.searched)
            likeness = max(
                len(title & their_title) / len(title | their_title), len(every & their_every) / len(every | their_every)
            )
            is_kept_apart = other.id in held.memory.distinct_from or held.id in other.memory.distinct_from
            if (
                likeness >= _ALIKE
                and not is_kept_apart
                and (held.memory.url == other.memory.url or held.memory.kind != "reference")
            ):
                pairs.append((other, held))
        for word in title:
            earlier[word].append(held)
    return pairs


def line_for(held: MemoryRecord, body_bytes: int) -> str:
    memory = held.memory
    age = f", last verified {memory.last_verified or 'never'}" * is_due(memory)
    parts = [one_line(memory.title, 200), one_line(memory.body, body_bytes), one_line(memory.url, 200)]
    return f"- {memory.id} ({memory.kind}{age}): {' | '.join(filter(None, parts))}"
