"""Putting queued decisions, turns and texts to the independent judge. Whatever goes wrong, each stays queued, with the cause."""

import anyio
import msgspec

from axiom_client.protocol.decisions import Draft
from axiom_client.text import one_line
from axiom_daemon.background.judge_turns import read_turn
from axiom_daemon.capture import proposals
from axiom_daemon.conflicts import review
from axiom_daemon.conflicts.log import JUDGE
from axiom_daemon.judge import extraction
from axiom_daemon.judge.client import JudgeFailed
from axiom_daemon.judge.question import INSTRUCTIONS, SCHEMA, Outcome, Verdict, prompt_for
from axiom_daemon.projects.record import id_in
from axiom_daemon.projects.registry import project_id
from axiom_daemon.runtime.judge_queue import is_reviewed_by_a_teammate
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.secrets import redact
from axiom_daemon.services import judged_turns
from axiom_daemon.services.judge_calls import ask_judge, question_about
from axiom_daemon.services.search import candidates_for
from axiom_daemon.settings import Settings
from axiom_daemon.store import queue
from axiom_daemon.store.thread import Store
from axiom_daemon.worker.supervisor import Worker
from axiom_shims.location import find_project

# A refusal or an invented id is likely to recur, and each try is paid for.
_RETRY_SECONDS = 600
_MOST_PAID_TRIES = 3
_MODEL_WAIT_SECONDS = 60
_MODEL_POLL_SECONDS = 0.2


async def step(projects: OpenProjects, sessions: LiveSessions, search: Search, settings: Settings) -> None:
    """Judge one item that is due, or wait for one."""
    store = projects.store
    judge = projects.judge
    if not judge.is_on:
        await judge.wakeup.wait()
        return
    item = await store.run(queue.next_due, store.db, "judge")
    if item is None:
        await judge.wakeup.wait(await store.run(queue.seconds_until_due, store.db, "judge"))
        return
    try:
        if item.key.startswith(judged_turns.KEY_PREFIX):
            await read_turn(projects, sessions, search, settings, item)
        elif item.payload:
            await _extract(projects, settings, item)
        elif checkout := await _checkout_where_active(projects, item.project, item.key):
            await _review(projects, search, settings, checkout, item)
    except JudgeFailed as failure:
        if failure.outcome.pause_seconds:
            await _pause(projects, failure.outcome)
        else:
            await _count_failure(projects.store, item, failure.outcome)
    else:
        await store.run(queue.finish, store.db, "judge", item.project, [item.key])


async def _count_failure(store: Store, item: queue.Item, outcome: Outcome) -> None:
    """Postpone an item, or give it up if it has cost enough."""
    cause = redact(f"{outcome.error}.")
    if item.failed_tries + 1 < _MOST_PAID_TRIES:
        await store.run(queue.postpone, store.db, "judge", item.project, [item.key], cause, _RETRY_SECONDS)
    else:
        cause += " Given up, since each try is paid for; `axiomctl check` tries again."
        await store.run(queue.give_up, store.db, "judge", item.project, item.key, cause)


async def _pause(projects: OpenProjects, outcome: Outcome) -> None:
    """Hold up the whole queue, for a cause that is no item's own."""
    store = projects.store
    cause = redact(f"{outcome.error}.")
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
    projects: OpenProjects, search: Search, settings: Settings, checkout: OpenCheckout, item: queue.Item
) -> None:
    """Have the judge compare a decision with the likeliest others, and record its verdict as a review."""
    record = checkout.view.live[item.key]
    # A pull may have brought a review since the decision was queued.
    is_reviewed = await projects.store.run(is_reviewed_by_a_teammate, checkout.conflict_log, record.key)
    if is_reviewed and not projects.judge.is_checking_all:
        return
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
        question = question_about(item, projects, settings, INSTRUCTIONS, SCHEMA, prompt)
        verdict = await ask_judge(projects.store, settings, question, Verdict, is_sound)

    def submit() -> None:
        view = checkout.view  # A decision may have gone while the judge was thinking.
        claims = [(conflict.other, conflict.reason) for conflict in verdict.conflicts if view.get(conflict.other)]
        review.submit(checkout.conflict_log, view, record, claims, JUDGE)

    await projects.store.run(submit)


def _is_loading(worker: Worker) -> bool:
    return worker.info.state in ("loading", "downloading")


async def _extract(projects: OpenProjects, settings: Settings, item: queue.Item) -> None:
    """Have the judge search a text for what nobody recorded, and make a proposal of each finding."""
    store = projects.store
    source = msgspec.json.decode(item.payload, type=extraction.Source)
    question = question_about(item, projects, settings, extraction.INSTRUCTIONS, extraction.SCHEMA, item.payload)
    answer = await ask_judge(store, settings, question, extraction.Findings)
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
            proposals.propose,
            store.db,
            item.project,
            draft,
            quote,
            JUDGE,
            kind=found.kind,
            is_private=source.is_private,
        )
