"""One question to the judge: answered from the cache, or else by a call within the daily cap."""

from collections.abc import Callable
from typing import TypeVar

import msgspec

from axiom_daemon.judge import client, usage
from axiom_daemon.judge.question import Outcome, Question
from axiom_daemon.secrets import without_secrets
from axiom_daemon.settings import Settings
from axiom_daemon.store.thread import Store

Answer = TypeVar("Answer", bound=msgspec.Struct)


class JudgeFailed(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


async def ask_judge(
    store: Store, settings: Settings, question: Question, form: type[Answer], is_sound: Callable[[Answer], bool]
) -> Answer:
    """Return the judge's answer in the given form. Raises JudgeFailed, also for an answer that is not sound."""
    if cached := await store.run(usage.cached_answer, store.db, question.digest):
        return msgspec.json.decode(cached, type=form)
    outcome = await _call_within_cap(store, settings, question)
    if outcome.error:
        raise JudgeFailed(outcome)
    try:
        answer = without_secrets(msgspec.json.decode(outcome.answer, type=form))
    except msgspec.DecodeError as error:
        raise JudgeFailed(Outcome(error="the model gave no verdict in the form asked for")) from error
    if not is_sound(answer):
        raise JudgeFailed(Outcome(error="the judge named a decision that it was not shown, or gave no reason"))
    await store.run(usage.store_answer, store.db, question.digest, msgspec.json.encode(answer).decode())
    return answer


async def _call_within_cap(store: Store, settings: Settings, question: Question) -> Outcome:
    today = await store.run(usage.info, store.db, settings.values)
    if today is None or today.calls >= today.daily_calls:
        return Outcome(
            error="today's calls are used up (`judge_daily_calls`)", pause_seconds=usage.seconds_until_tomorrow()
        )
    await store.run(usage.spend, store.db, calls=1)  # Before the call, which a kill would not unmake.
    outcome = await client.ask(question)
    await store.run(usage.spend, store.db, input_tokens=outcome.input_tokens, output_tokens=outcome.output_tokens)
    return outcome
