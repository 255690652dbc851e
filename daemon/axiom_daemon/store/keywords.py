"""Keyword matching inside the daemon, which needs no model."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set

from axiom_daemon.store.database import Database

# Chinese, Japanese, Korean and Thai are matched by overlapping pairs of characters, since spaces do not part their words.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,}")
_WORD = re.compile(r"[^\W_]+")
COMMON_WORDS = frozenset(
    "a an and are as at be by do does for from how i in is it of on or our should that the to use we what which why with".split()
)
_MAX_QUERY_WORDS = 48
# A query of up to this many words was probably typed, and there `auth` should find `authentication`.
_TYPED_QUERY_WORDS = 6
_MIN_PREFIX_CHARACTERS = 4
# A word's rarity is judged as if there were at least this many records.
_MIN_RECORDS_FOR_RARITY = 20
# Outside a search, a word that this many revisions have says too little to be worth reading them all.
_MOST_MATCHES = 150
_MOST_SEARCH_MATCHES = 20_000
_KEYS_MATCHING = (
    "SELECT key FROM keywords JOIN revisions ON number = keywords.rowid"
    " WHERE keywords MATCH ? AND +collection = ? LIMIT ?"
)


def segment(text: str) -> str:
    """Rewrite each run of a script without spaces as its overlapping pairs of characters."""
    return _UNSPACED.sub(_as_pairs, text)


def _as_pairs(match: re.Match[str]) -> str:
    run = match[0]
    pairs = [run[start : start + 2] for start in range(len(run) - 1)]
    return f" {' '.join(pairs)} "


def words(text: str) -> list[str]:
    """Return the distinct words of a query that are worth matching. Common words count only if there are no others."""
    all_words = _WORD.findall(segment(text).lower())
    distinct = list(dict.fromkeys(all_words))
    uncommon = [word for word in distinct if word not in COMMON_WORDS]
    return (uncommon or distinct)[:_MAX_QUERY_WORDS]


def add(db: Database, number: int, title: str, rest: str) -> None:
    """Index the text of the revision with this number."""
    db.run("INSERT INTO keywords (rowid, title, rest) VALUES (?, ?, ?)", number, segment(title), segment(rest))


def clear(db: Database) -> None:
    db.run("INSERT INTO keywords (keywords) VALUES ('delete-all')")


def match(db: Database, collection: str, query: str, limit: int, *, first_number: int = 0) -> list[str]:
    """Return the keys of the revisions, from `first_number` on, that have any of the query's words, best first."""
    query_words = words(query)
    if not query_words:
        return []
    statement = (
        "SELECT key FROM keywords JOIN revisions ON number = keywords.rowid"
        " WHERE keywords MATCH ? AND keywords.rowid >= ? AND +collection = ? ORDER BY bm25(keywords, 3.0, 1.0) LIMIT ?"
    )
    rows = db.run(statement, _match_expression(query_words), first_number, collection, limit)
    return list(dict.fromkeys(key for (key,) in rows))


def _match_expression(query_words: list[str]) -> str:
    return " OR ".join(_terms(query_words, is_typed=len(query_words) <= _TYPED_QUERY_WORDS))


def _terms(query_words: Sequence[str], *, is_typed: bool) -> list[str]:
    # Each word is letters and digits inside quotes, so nothing in the query is read as an operator.
    terms = []
    for word in query_words:
        is_prefix = is_typed and len(word) >= _MIN_PREFIX_CHARACTERS
        terms.append(f'"{word}"*' if is_prefix else f'"{word}"')
    return terms


def scores(
    db: Database, wanted: Mapping[str, Set[str]], query_words: Sequence[str], *, is_search: bool
) -> dict[str, float]:
    """Score, by key, the revisions that are wanted from each collection and that have any of the words.

    A word that no other of them has is worth 1 in the title, and half as much elsewhere. A commoner word is worth less.
    """
    total = max(sum(map(len, wanted.values())), _MIN_RECORDS_FOR_RARITY)
    found: defaultdict[str, float] = defaultdict(float)
    for term in _terms(query_words, is_typed=is_search and len(query_words) <= _TYPED_QUERY_WORDS):
        keys = _keys_matching(db, wanted, term, is_search=is_search)
        if not keys:
            continue
        rarity = math.log(1 + total / len(keys)) / math.log(1 + total)
        for key in (*keys, *_keys_matching(db, wanted, f"title: {term}", is_search=is_search)):
            found[key] += rarity / 2
    return found


def _keys_matching(db: Database, wanted: Mapping[str, Set[str]], term: str, *, is_search: bool) -> set[str]:
    """Return the wanted keys that match a term. Outside a search, a collection where it is common gives none."""
    keys: set[str] = set()
    for collection, wanted_keys in wanted.items():
        rows = db.run(_KEYS_MATCHING, term, collection, _MOST_SEARCH_MATCHES if is_search else _MOST_MATCHES)
        if is_search or len(rows) < _MOST_MATCHES:
            keys.update(key for (key,) in rows if key in wanted_keys)
    return keys
