"""Keyword matching inside the daemon, for whatever the worker has not indexed or cannot answer yet."""

import re

from axiom_daemon.store.database import Database

# Chinese, Japanese, Korean and Thai are matched by overlapping pairs of characters, since spaces do not part their words.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,}")
_WORD = re.compile(r"[^\W_]+")
_COMMON_WORDS = frozenset(
    "a an and are as at be by do does for from how i in is it of on or our should that the to use we what which why with".split()
)
_MAX_QUERY_WORDS = 48
# A query of up to this many words was probably typed, and there `auth` should find `authentication`.
_TYPED_QUERY_WORDS = 6
_MIN_PREFIX_CHARACTERS = 4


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
    uncommon = [word for word in distinct if word not in _COMMON_WORDS]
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
    # Each word is letters and digits inside quotes, so nothing in the query is read as an operator.
    is_typed = len(query_words) <= _TYPED_QUERY_WORDS
    terms = []
    for word in query_words:
        is_prefix = is_typed and len(word) >= _MIN_PREFIX_CHARACTERS
        terms.append(f'"{word}"*' if is_prefix else f'"{word}"')
    return " OR ".join(terms)
