"""Putting queued decisions to the independent judge. Whatever goes wrong, a decision stays queued, with the cause."""

from collections.abc import Callable
from typing import TypeVar

import anyio
import msgspec

from axiom_client.protocol.decisions import Draft
from axiom_client.text import one_line
from axiom_daemon.api.core import Core, OpenCheckout
from axiom_daemon.api.reviewing import candidates_for
from axiom_daemon.capture import proposals
from axiom_daemon.conflicts import review
from axiom_daemon.conflicts.log import JUDGE
from axiom_daemon.judge import asking, extraction, usage
from axiom_daemon.judge.question import INSTRUCTIONS, SCHEMA, Outcome, Question, Verdict, prompt_for
from axiom_daemon.projects.project import project_id
from axiom_daemon.secrets import redact, without_secrets
from axiom_daemon.store import queue
from axiom_shims.location import find_project

# A refusal or an invented id is likely to recur, and each try is paid for.
_RETRY_SECONDS = 600
_MODEL_WAIT_SECONDS = 60

Answer = TypeVar("Answer", bound=msgspec.Struct)


class _Failed(Exception):
    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


async def step(core: Core) -> None:
    """Judge one decision that is due, or wait for one."""
    store, db = core.store, core.db
    is_on = core.settings.values.judge != "off"
    project, keys = await store.run(queue.due, db, "judge", 1) if is_on else ("", [])
    if not keys:
        await core.judge_wakeup.wait(await store.run(queue.seconds_until_due, db, "judge") if is_on else None)
        return
    try:
        if source := await store.run(queue.payload_of, db, "judge", project, keys[0]):
            await _extract(core, project, source)
        elif place := await store.run(_place_holding, core, project, keys[0]):
            await _judge(core, place, keys[0])
        outcome = Outcome()
    except _Failed as failure:
        outcome = failure.outcome
    if not outcome.error:
        await store.run(queue.finish, db, "judge", project, keys)
    elif outcome.pause_seconds:
        await store.run(queue.hold_all, db, "judge", redact(f"{outcome.error}."), outcome.pause_seconds)
        # New work must not cut the pause short; a check or a change of settings does.
        with anyio.move_on_after(outcome.pause_seconds):
            while await store.run(queue.failures, db, "judge"):
                await store.run(queue.hold_all, db, "judge", redact(f"{outcome.error}."), 0)
                await core.judge_wakeup.wait()
    else:
        await store.run(queue.postpone, db, "judge", project, keys, redact(f"{outcome.error}."), _RETRY_SECONDS)


def _place_holding(core: Core, project: str, key: str) -> OpenCheckout | None:
    """A checkout where the decision is still in force, if there is one."""
    for path in (path for path in core.registry.paths if project_id(path) == project):
        if location := find_project(path, (path,)):
            core.open(location)
    places = (place for place in core.places() if place.project.id == project)
    return next(
        (place for place in places if (held := place.view.active.get(key.partition(":")[0])) and held.key == key), None
    )


async def _judge(core: Core, place: OpenCheckout, key: str) -> None:
    if (held := place.view.live.get(key)) is None:
        return
    ranked, total, _ = await candidates_for(core, place, held, set())
    prompt, shown = prompt_for(held, ranked)
    if len(shown) < total and core.worker.info.state in ("loading", "downloading"):
        with anyio.move_on_after(_MODEL_WAIT_SECONDS):  # The call is paid for, so it is worth choosing well.
            while core.worker.info.state in ("loading", "downloading"):  # noqa: ASYNC110
                await anyio.sleep(0.2)
        prompt, shown = prompt_for(held, (await candidates_for(core, place, held, set()))[0])

    def is_sound(verdict: Verdict) -> bool:
        return all(each.other in shown and each.reason.strip() for each in verdict.conflicts)

    question = asking.question_for(core.settings, INSTRUCTIONS, SCHEMA, prompt, core.judge_model)
    verdict = await _answer(core, question, Verdict, is_sound) if shown else Verdict([])
    claims = [(each.other, each.reason) for each in verdict.conflicts]
    await core.store.run(
        lambda: review.submit(place.conflict_log, place.view, held, [c for c in claims if place.view.get(c[0])], JUDGE)
    )


async def _extract(core: Core, project: str, prompt: str) -> None:
    source = msgspec.json.decode(prompt, type=extraction.Source)
    question = asking.question_for(core.settings, extraction.INSTRUCTIONS, extraction.SCHEMA, prompt, core.judge_model)
    found = await _answer(core, question, extraction.Findings, lambda _: True)
    for each in found.findings[: extraction.MOST_FINDINGS]:
        # A finding whose quote is not in the text was made up.
        if each.title.strip() and (quote := one_line(each.quote)) and quote in one_line(source.text):
            draft = Draft(
                title=one_line(each.title, 300),
                rationale=each.rationale,
                origin=source.source,
                author=source.author,
                created=source.created,
            )
            await core.store.run(
                proposals.propose,
                core.db,
                project,
                draft,
                one_line(quote, 500),
                JUDGE,
                kind=each.kind,
                is_private=source.is_private,
            )


async def _answer(core: Core, question: Question, form: type[Answer], is_sound: Callable[[Answer], bool]) -> Answer:
    """From the cache, or else from the judge. Raises _Failed."""
    if text := await core.store.run(usage.cached, core.db, question.digest):
        return msgspec.json.decode(text, type=form)
    if (outcome := await _ask_within_cap(core, question)).error:
        raise _Failed(outcome)
    try:
        answer = without_secrets(msgspec.json.decode(outcome.answer, type=form))
    except msgspec.DecodeError as error:
        raise _Failed(Outcome(error="the model gave no verdict in the form asked for")) from error
    if not is_sound(answer):
        raise _Failed(Outcome(error="the judge named a decision that it was not shown, or gave no reason"))
    await core.store.run(usage.keep, core.db, question.digest, msgspec.json.encode(answer).decode())
    return answer


async def _ask_within_cap(core: Core, question: Question) -> Outcome:
    spent = await core.store.run(usage.info, core.db, core.settings.values)
    if spent is None or spent.calls >= spent.daily_calls:
        return Outcome(
            error="today's calls are used up (`judge_daily_calls`)", pause_seconds=usage.seconds_until_tomorrow()
        )
    await core.store.run(usage.spend, core.db, calls=1)  # Before the call, which a kill would not unmake.
    outcome = await asking.ask(question)
    await core.store.run(usage.spend, core.db, 0, outcome.input_tokens, outcome.output_tokens)
    return outcome
