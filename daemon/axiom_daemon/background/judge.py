"""Putting queued decisions and texts to the independent judge. Whatever goes wrong, each stays queued, with the cause."""

import anyio
import msgspec

from axiom_client.protocol.decisions import Draft
from axiom_client.text import one_line
from axiom_daemon.background.judge_calls import JudgeFailed, ask_judge
from axiom_daemon.capture import proposals
from axiom_daemon.conflicts import review
from axiom_daemon.conflicts.log import JUDGE
from axiom_daemon.judge import client, extraction
from axiom_daemon.judge.question import INSTRUCTIONS, SCHEMA, Outcome, Verdict, prompt_for
from axiom_daemon.projects.record import DecisionRecord, id_in
from axiom_daemon.projects.registry import project_id
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.secrets import redact
from axiom_daemon.services.search import candidates_for
from axiom_daemon.settings import Settings
from axiom_daemon.store import queue
from axiom_daemon.worker.supervisor import Worker
from axiom_shims.location import find_project

# A refusal or an invented id is likely to recur, and each try is paid for.
_RETRY_SECONDS = 600
_MODEL_WAIT_SECONDS = 60
_MODEL_POLL_SECONDS = 0.2


async def step(projects: OpenProjects, search: Search, settings: Settings) -> None:
    """Judge one item that is due, or wait for one."""
    store = projects.store
    judge = projects.judge
    if not judge.is_on:
        await judge.wakeup.wait()
        return
    project, keys = await store.run(queue.due, store.db, "judge", 1)
    if not keys:
        await judge.wakeup.wait(await store.run(queue.seconds_until_due, store.db, "judge"))
        return
    try:
        if source := await store.run(queue.payload_of, store.db, "judge", project, keys[0]):
            await _extract(projects, settings, project, source)
        elif checkout := await _checkout_where_active(projects, project, keys[0]):
            await _review(projects, search, settings, checkout, checkout.view.live[keys[0]])
    except JudgeFailed as failure:
        await _try_later(projects, project, keys, failure.outcome)
    else:
        await store.run(queue.finish, store.db, "judge", project, keys)


async def _try_later(projects: OpenProjects, project: str, keys: list[str], outcome: Outcome) -> None:
    """Postpone one item or, if the cause is no item's own, pause the whole queue."""
    store = projects.store
    cause = redact(f"{outcome.error}.")
    if not outcome.pause_seconds:
        await store.run(queue.postpone, store.db, "judge", project, keys, cause, _RETRY_SECONDS)
        return
    await store.run(queue.postpone_all, store.db, "judge", cause, outcome.pause_seconds)
    # New work must not cut the pause short. A `check` or a change of settings does, by clearing the failures.
    with anyio.move_on_after(outcome.pause_seconds):
        while await store.run(queue.failures, store.db, "judge"):
            await store.run(queue.postpone_all, store.db, "judge", cause, 0)
            await projects.judge.wakeup.wait()


async def _checkout_where_active(projects: OpenProjects, project: str, key: str) -> OpenCheckout | None:
    """Return a checkout where a revision is still in force, if there is one."""
    for path in projects.registry.paths:
        location = find_project(path, (path,)) if project_id(path) == project else None
        if location:
            await projects.open(location)
    for checkout in projects.checkouts():
        record = checkout.view.active.get(id_in(key))
        if checkout.project.id == project and record and record.key == key:
            return checkout
    return None


async def _review(
    projects: OpenProjects, search: Search, settings: Settings, checkout: OpenCheckout, record: DecisionRecord
) -> None:
    """Have the judge compare a decision with the likeliest others, and record its verdict as a review."""
    candidates = await candidates_for(projects, search, checkout, record)
    prompt, shown_ids = prompt_for(record, candidates.likeliest)
    if len(shown_ids) < candidates.total and _is_loading(search.worker):
        # The call is paid for, so it is worth waiting for the embedding model to choose well.
        with anyio.move_on_after(_MODEL_WAIT_SECONDS):
            while _is_loading(search.worker):  # noqa: ASYNC110 - the worker's one event belongs to the indexer
                await anyio.sleep(_MODEL_POLL_SECONDS)
        candidates = await candidates_for(projects, search, checkout, record)
        prompt, shown_ids = prompt_for(record, candidates.likeliest)

    def is_sound(verdict: Verdict) -> bool:
        return all(conflict.other in shown_ids and conflict.reason.strip() for conflict in verdict.conflicts)

    verdict = Verdict([])
    if shown_ids:
        question = client.question_for(settings, INSTRUCTIONS, SCHEMA, prompt, projects.judge.model)
        verdict = await ask_judge(projects.store, settings, question, Verdict, is_sound)

    def submit() -> None:
        view = checkout.view  # A decision may have gone while the judge was thinking.
        claims = [(conflict.other, conflict.reason) for conflict in verdict.conflicts if view.get(conflict.other)]
        review.submit(checkout.conflict_log, view, record, claims, JUDGE)

    await projects.store.run(submit)


def _is_loading(worker: Worker) -> bool:
    return worker.info.state in ("loading", "downloading")


async def _extract(projects: OpenProjects, settings: Settings, project: str, prompt: str) -> None:
    """Have the judge search a text for what nobody recorded, and make a proposal of each finding."""
    store = projects.store
    source = msgspec.json.decode(prompt, type=extraction.Source)
    question = client.question_for(settings, extraction.INSTRUCTIONS, extraction.SCHEMA, prompt, projects.judge.model)
    answer = await ask_judge(store, settings, question, extraction.Findings, is_sound=lambda findings: True)
    for found in answer.findings[: extraction.MOST_FINDINGS]:
        quote = one_line(found.quote)
        # A finding whose quote is not in the text was made up.
        if not found.title.strip() or not quote or quote not in one_line(source.text):
            continue
        draft = Draft(
            title=one_line(found.title, 300),
            rationale=found.rationale,
            origin=source.source,
            author=source.author,
            created=source.created,
        )
        quote = one_line(quote, 500)
        await store.run(
            proposals.propose, store.db, project, draft, quote, JUDGE, kind=found.kind, is_private=source.is_private
        )
