"""The judge's calls and tokens by day, and the verdicts that it has given."""

from typing import NamedTuple

from axiom_daemon import clock
from axiom_daemon.store.database import Database


class Usage(NamedTuple):
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


def total_on(db: Database, day: str) -> Usage:
    rows = db.run("SELECT calls, input_tokens, output_tokens FROM judge_usage WHERE day = ?", day)
    return Usage(*rows[0]) if rows else Usage()


def add(db: Database, day: str, usage: Usage) -> None:
    """Add `usage` to the day's total."""
    statement = (
        "INSERT INTO judge_usage VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET calls = calls + excluded.calls,"
        " input_tokens = input_tokens + excluded.input_tokens, output_tokens = output_tokens + excluded.output_tokens"
    )
    db.run(statement, day, usage.calls, usage.input_tokens, usage.output_tokens)


def load_verdict(db: Database, question_digest: str) -> str | None:
    rows = db.run("SELECT verdict FROM verdicts WHERE question = ?", question_digest)
    return str(rows[0][0]) if rows else None


def save_verdict(db: Database, question_digest: str, verdict: str) -> None:
    db.run("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?)", question_digest, verdict, clock.now())
