"""One question to the judge: answered from the cache, or else by a call within the daily cap."""

from collections.abc import Callable
from typing import Any

import msgspec
from msgspec.structs import replace

from axiom_daemon.judge import client, usage
from axiom_daemon.judge.client import Answer, JudgeFailed
from axiom_daemon.judge.question import Outcome, Question
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.settings import Settings
from axiom_daemon.store import queue
from axiom_daemon.store.thread import Store


def question_about(
    item: queue.Item, projects: OpenProjects, settings: Settings, instructions: str, schema: dict[str, Any], prompt: str
) -> Question:
    """Make the question for the next try at a queued item."""
    question = client.question_for(settings, instructions, schema, prompt, projects.judge.model)
    return replace(question, failed_tries=item.failed_tries)


async def ask_judge(
    store: Store,
    settings: Settings,
    question: Question,
    form: type[Answer],
    is_sound: Callable[[Answer], bool] = lambda answer: True,
) -> Answer:
    """Return the judge's answer in the given form. Raises JudgeFailed, also for an answer that is not sound."""
    if cached := await store.run(usage.cached_answer, store.db, question.digest):
        return msgspec.json.decode(cached, type=form)
    answer = client.answer_in(await _call_within_cap(store, settings, question), form)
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
