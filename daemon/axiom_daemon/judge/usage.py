"""What the judge has cost today, and the verdicts that need not be paid for again."""

import time

from axiom_client.protocol.daemon import JudgeInfo
from axiom_daemon import clock
from axiom_daemon.settings import Values
from axiom_daemon.store import queue
from axiom_daemon.store.database import Database

_DAY_SECONDS = 86_400


def info(db: Database, settings: Values) -> JudgeInfo | None:
    if settings.judge == "off":
        return None
    rows = db.run("SELECT calls, input_tokens, output_tokens FROM judge_usage WHERE day = ?", clock.now()[:10])
    calls, read, written = rows[0] if rows else (0, 0, 0)
    return JudgeInfo(
        settings.judge,
        settings.judge_model,
        calls,
        settings.judge_daily_calls,
        read,
        written,
        queue.length(db, "judge"),
    )


def spend(db: Database, calls: int = 0, input_tokens: int = 0, output_tokens: int = 0) -> None:
    db.run(
        "INSERT INTO judge_usage VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET calls = calls + excluded.calls,"
        " input_tokens = input_tokens + excluded.input_tokens, output_tokens = output_tokens + excluded.output_tokens",
        *(clock.now()[:10], calls, input_tokens, output_tokens),
    )


def seconds_until_tomorrow() -> float:
    return _DAY_SECONDS - time.time() % _DAY_SECONDS


def cached(db: Database, digest: str) -> str | None:
    rows = db.run("SELECT verdict FROM verdicts WHERE question = ?", digest)
    return str(rows[0][0]) if rows else None


def keep(db: Database, digest: str, answer: str) -> None:
    db.run("INSERT OR REPLACE INTO verdicts VALUES (?, ?, ?)", digest, answer, clock.now())
