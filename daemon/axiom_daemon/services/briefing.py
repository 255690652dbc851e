"""Giving a briefing, or what has changed since one, and recording what it showed once it is delivered."""

import os
from collections.abc import Iterable, Set
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from axiom_client.errors import UsageError
from axiom_client.protocol.decisions import ConflictInfo, Problem
from axiom_client.text import counted
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.checks.added_code import added_between
from axiom_daemon.enforcement.succession import what_is_dropped
from axiom_daemon.projects import revisions, vanished
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records.reading import current_text
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.search import subjects
from axiom_daemon.search.retrieval import WORKER_SECONDS
from axiom_daemon.search.subjects import Subject
from axiom_daemon.services.briefing_context import background_for
from axiom_daemon.services.relevance import rank_decisions
from axiom_daemon.sessions import briefing
from axiom_daemon.sessions.briefing import ASKED, Background
from axiom_daemon.sessions.decision_lists import Composed
from axiom_daemon.sessions.inbox import Inbox, LastBriefing, Message, exception_digests, soul_digests
from axiom_daemon.store import recovery
from axiom_daemon.store import sessions as stored_sessions
from axiom_daemon.store import vanished as stored_vanished
from axiom_daemon.store.thread import Store
from axiom_shims.spelling import real_path

# The occasions on which an agent still has all that it was told before.
_KEEPING_CONTEXT = (ASKED, "resume")
_MOST_NOTICES = 3


class _Prepared(NamedTuple):
    """A text that the store's thread has composed, with what an agent that has read it knows."""

    composed: Composed
    last_briefing: LastBriefing
    version: object
    memories: tuple[str, ...] = ()
    names_vanished: bool = False
    notices: tuple[str, ...] = ()
    """For the person."""


async def brief(
    projects: OpenProjects, sessions: LiveSessions, checkout: OpenCheckout, actor: Actor, occasion: str
) -> Composed:
    """Compose a briefing, and queue it for the agent's next hook unless the occasion is `ASKED`.

    A person's look at the briefing uses up no notice and is not logged.
    """
    background = await background_for(projects, sessions, checkout, actor, occasion)
    problems = await projects.problems(checkout) + (await projects.open(projects.personal_location)).problems
    prepared = await projects.store.run(_prepare_briefing, projects, checkout, actor, occasion, background, problems)
    inbox = sessions.table.inbox_of(actor)
    if inbox is None:
        return prepared.composed

    inbox.personal_keys = set(background.personal_keys)
    inbox.personal_version = 0  # So that any which had no room follow.
    heard_before = inbox.waiting_keys
    if inbox.last_briefing and occasion in _KEEPING_CONTEXT:
        heard_before.update(inbox.last_briefing.decisions)
    known = prepared.last_briefing.decisions | (heard_before & checkout.view.live.keys())
    prepared = prepared._replace(last_briefing=replace(prepared.last_briefing, decisions=known))
    _note_prepared(inbox, prepared, checkout)
    message = _message(projects.store, checkout, actor, inbox, occasion, prepared)
    if occasion == ASKED:
        inbox.send_briefing(None)
        message.on_delivery()
    else:
        inbox.send_briefing(message)
    return prepared.composed


async def catch_up(
    projects: OpenProjects, sessions: LiveSessions, checkout: OpenCheckout, actor: Actor, inbox: Inbox
) -> Message | None:
    """Return what has changed since an agent's briefing, or None if nothing has."""
    last = inbox.last_briefing
    assert last is not None
    prepared = await projects.store.run(_prepare_changes, checkout, actor, last)
    heard_meanwhile = (inbox.last_briefing or last).decisions - last.decisions
    _note_prepared(inbox, prepared, checkout)
    inbox.note_seen(heard_meanwhile)
    inbox.forget_heard(last.decisions - prepared.last_briefing.decisions)
    if session := sessions.table.get(actor.session):
        session.undelivered_notices += prepared.notices
    if not prepared.composed.text:
        return None
    return _message(projects.store, checkout, actor, inbox, "changes", prepared)


async def brief_on_path(
    projects: OpenProjects, sessions: LiveSessions, search: Search, cwd: str, path: str, actor: Actor
) -> Composed:
    """Return the decisions that bind a file: those of the checkout that holds it, whichever project that is."""
    target, is_folder = await in_pool(_resolve, cwd, path)
    location = projects.registry.locate(target)
    if location is None:
        raise UsageError(f"{target} is not in an Axiom project, so no decision binds it.")
    checkout = await projects.open(location)
    if target == checkout.root:
        return await brief(projects, sessions, checkout, actor, ASKED)
    relative = target.removeprefix(f"{checkout.root}/")
    if is_folder:
        relative += "/"
    inbox = sessions.inbox_of(actor)
    subject = await in_pool(_subject_of_file, target, relative, inbox.prompt)
    ranking = await rank_decisions(projects, search, checkout, subject, WORKER_SECONDS)
    scores = {found.record.key: found.score for found in ranking.scored}
    composed = await in_pool(briefing.for_path, checkout.view, relative, scores, briefing.SESSION_BYTES)
    if not actor.is_person:
        inbox.note_heard([record.key for record in composed.shown], checkout.view.active_by_key)
        projects.store.submit(_audit, checkout, actor, "file", composed)
    return composed


def _subject_of_file(full_path: str, path: str, prompt: str) -> Subject:
    text = current_text(full_path) or ""
    return subjects.of_code([added_between(path, "", "" if "\0" in text else text)], prompt)


def _resolve(cwd: str, path: str) -> tuple[str, bool]:
    """Return the real path that a caller means, and whether it means a folder."""
    target = real_path(os.path.join(cwd, path.replace("\0", "")))
    return target, os.path.isdir(target) or path.endswith("/")


def _note_prepared(inbox: Inbox, prepared: _Prepared, checkout: OpenCheckout) -> None:
    """Count a text as known from now on, so that it is not composed twice. It waits in the inbox until delivered."""
    inbox.note_briefing(prepared.last_briefing, checkout.location)
    inbox.version = prepared.version
    inbox.note_heard(prepared.memories)


def _message(
    store: Store, checkout: OpenCheckout, actor: Actor, inbox: Inbox, occasion: str, prepared: _Prepared
) -> Message:
    def on_delivery() -> None:
        delivered = prepared._replace(last_briefing=inbox.delivered_part(prepared.last_briefing))
        store.submit(_record_delivery, checkout, actor, occasion, delivered)

    return Message(prepared.composed.text, on_delivery)


def _budget(actor: Actor, occasion: str) -> int:
    if occasion == "subagent" or (actor.subagent and occasion != ASKED):
        return briefing.SUBAGENT_BYTES
    return briefing.SESSION_BYTES


# The rest runs on the store's thread.


def _prepare_briefing(
    projects: OpenProjects,
    checkout: OpenCheckout,
    actor: Actor,
    occasion: str,
    background: Background,
    problems: list[Problem],
) -> _Prepared:
    view = checkout.view
    db = checkout.project.db
    uses_notices = not (actor.is_person or actor.subagent or projects.store_problem)
    vanished_notice = vanished.report(db, checkout.project.id, view)
    notices = [projects.store_problem, vanished_notice]
    if uses_notices:
        notices.append(recovery.report(db.path))
    if view.reworded and not actor.subagent:
        notices.append(
            f"{counted(len(view.reworded), 'rule')} reworded since adoption: the user should run `axiomctl review`."
        )
    if backlog := checkout.finder.backlog(view):
        notices.append(f"The conflict check is pending for {counted(backlog, 'decision')}.")
    notices += [f"Could not read {problem}" for problem in problems]

    closing = []
    if view.active and not actor.subagent:
        closing.append(f"Checked for conflicts: {checkout.conflict_log.tally(view)}.")

    conflicts = checkout.all_conflicts()
    notices = [notice for notice in notices if notice]
    # An agent that asks may be on a host whose hooks can tell it nothing later.
    fills_budget = occasion == ASKED and not actor.is_person
    budget = _budget(actor, occasion)
    composed = briefing.compose(view, conflicts, notices, background, closing, budget, fills_budget=fills_budget)
    last_briefing = _knowledge(checkout, {record.key for record in composed.shown}, conflicts, background.loaded_files)
    return _Prepared(
        composed, last_briefing, checkout.version, tuple(background.memories), uses_notices and bool(vanished_notice)
    )


def _prepare_changes(checkout: OpenCheckout, actor: Actor, last: LastBriefing) -> _Prepared:
    view = checkout.view
    conflicts = checkout.all_conflicts()
    composed = briefing.compose_changes(view, conflicts, last, _budget(actor, "changes"))
    known_keys = {record.key for record in composed.shown} | (last.decisions & view.live.keys())
    notices = () if actor.subagent else _loosening_notices(checkout, last)
    return _Prepared(
        composed, _knowledge(checkout, known_keys, conflicts, last.loaded_files), checkout.version, notices=notices
    )


def _loosening_notices(checkout: OpenCheckout, last: LastBriefing) -> tuple[str, ...]:
    """Name the required decisions of a briefing that now hold less. A hand edit or a pull has no reply that would."""
    view = checkout.view
    project = checkout.project
    notices = []
    for key in sorted(last.decisions - view.live.keys()):
        old = view.by_key.get(key) or revisions.by_key(project.db, project.id, key)
        if not isinstance(old, DecisionRecord) or not old.is_required:
            continue
        successor = view.active.get(view.lost_to(old.id) or old.id)
        title = old.decision.title_with_scope(100)
        if successor is None:
            notices.append(f"Axiom: the required decision {old.id} “{title}” is no longer in force here.")
        elif dropped := what_is_dropped(project.snapshot.stances, view, old, successor):
            notices.append(f"Axiom: “{title}” has been replaced. {dropped}")
    if len(notices) > _MOST_NOTICES:
        rest = counted(len(notices) - _MOST_NOTICES, "more required decision")
        notices[_MOST_NOTICES:] = [f"The same goes for {rest}."]
    return tuple(notices)


def _knowledge(
    checkout: OpenCheckout, keys: Set[str], conflicts: list[ConflictInfo], loaded_files: frozenset[str]
) -> LastBriefing:
    open_ids = frozenset(conflict.id for conflict in conflicts if conflict.state == "open")
    view = checkout.view
    exceptions = exception_digests(view.active.values())
    return LastBriefing(clock.now(), frozenset(keys), open_ids, soul_digests(view.soul), exceptions, loaded_files)


def _record_delivery(checkout: OpenCheckout, actor: Actor, occasion: str, prepared: _Prepared) -> None:
    """Store what an agent now knows, so that a later daemon does not brief it again."""
    project = checkout.project
    with project.db.transaction():
        _audit(checkout, actor, occasion, prepared.composed, prepared.memories)
        stored_sessions.save_briefing(
            project.db, actor.session, actor.subagent, msgspec.json.encode(prepared.last_briefing)
        )
        if prepared.names_vanished:
            stored_vanished.mark_reported(project.db, project.id)


def _audit(
    checkout: OpenCheckout, actor: Actor, occasion: str, composed: Composed, memories: Iterable[str] = ()
) -> None:
    shown = [*(record.key for record in composed.shown), *memories]
    checkout.project.audit("briefing", actor, occasion=occasion, shown=shown, bytes=len(composed.text.encode()))
