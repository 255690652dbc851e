"""What the judge has cost today, and the verdicts that need not be paid for again."""

import time

from axiom_client.protocol.daemon import JudgeInfo
from axiom_daemon import clock
from axiom_daemon.settings import Values
from axiom_daemon.store import judge_usage, queue
from axiom_daemon.store.database import Database

_DAY_SECONDS = 86_400


def info(db: Database, settings: Values) -> JudgeInfo | None:
    """Report today's usage and the length of the judge's queue, or None if the judge is off."""
    if settings.judge == "off":
        return None
    used = judge_usage.total_on(db, clock.today())
    return JudgeInfo(
        settings.judge,
        settings.judge_model,
        used.calls,
        settings.judge_daily_calls,
        used.input_tokens,
        used.output_tokens,
        queue.length(db, "judge"),
    )


def spend(db: Database, calls: int = 0, input_tokens: int = 0, output_tokens: int = 0) -> None:
    """Add to today's usage."""
    judge_usage.add(db, clock.today(), judge_usage.Usage(calls, input_tokens, output_tokens))


def seconds_until_tomorrow() -> float:
    """Return the time until midnight UTC, when the daily cap starts again."""
    return _DAY_SECONDS - time.time() % _DAY_SECONDS


def cached_answer(db: Database, digest: str) -> str | None:
    """Return the judge's earlier answer to the question with this digest, if there is one."""
    return judge_usage.load_verdict(db, digest)


def store_answer(db: Database, digest: str, answer: str) -> None:
    """Store the judge's answer to the question with this digest."""
    judge_usage.save_verdict(db, digest, answer)
