"""Keyword matching inside the daemon, for whatever the worker has not indexed or cannot answer yet."""

import re

from axiom_daemon.store.database import Database

# Chinese, Japanese, Korean and Thai are matched by overlapping pairs of characters, since spaces do not part their words.
_UNSPACED = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{2,}")
_COMMON = re.compile(
    r"a|an|and|are|as|at|be|by|do|does|for|from|how|i|in|is|it|of|on|or|our|should|that|the|to|use|we|what|which|why|with"
)
_MAX_QUERY_WORDS = 48
_TYPED_QUERY_WORDS = 6


def segment(text: str) -> str:
    return _UNSPACED.sub(lambda run: f" {' '.join(run[0][i : i + 2] for i in range(len(run[0]) - 1))} ", text)


def words(text: str) -> list[str]:
    """The distinct words of a query that are worth matching."""
    every = list(dict.fromkeys(re.findall(r"[^\W_]+", segment(text).lower())))
    return ([word for word in every if not _COMMON.fullmatch(word)] or every)[:_MAX_QUERY_WORDS]


def add(db: Database, number: int, title: str, rest: str) -> None:
    db.run("INSERT INTO keywords (rowid, title, rest) VALUES (?, ?, ?)", number, segment(title), segment(rest))


def match(db: Database, collection: str, query: str, limit: int, *, first_number: int = 0) -> list[str]:
    """Keys of the revisions, from `first_number` on, that have any of the query's words, best first."""
    wanted = words(query)
    # Each word is letters and digits inside quotes, so nothing in the query is read as an operator.
    # In a typed query, `auth` should find `authentication`.
    expression = " OR ".join(
        f'"{word}"' + "*" * (len(word) > 3 and len(wanted) <= _TYPED_QUERY_WORDS) for word in wanted
    )
    if not expression:
        return []
    rows = db.run(
        "SELECT key FROM keywords JOIN revisions ON number = keywords.rowid"
        " WHERE keywords MATCH ? AND keywords.rowid >= ? AND +collection = ? ORDER BY bm25(keywords, 3.0, 1.0) LIMIT ?",
        *(expression, first_number, collection, limit),
    )
    return list(dict.fromkeys(key for (key,) in rows))
