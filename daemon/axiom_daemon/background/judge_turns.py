"""Having the judge read a queued turn's diff, and passing on what it finds to the session."""

from datetime import UTC, datetime, timedelta

import msgspec
from msgspec.structs import replace

from axiom_client.protocol.enforcement import Violation
from axiom_client.text import list_files
from axiom_daemon import clock
from axiom_daemon.judge.diff import INSTRUCTIONS, SCHEMA, Claims, findings_in, prompt_for
from axiom_daemon.records.ids import derived_id
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.services import judged_changes, relevance
from axiom_daemon.services.judge_calls import ask_judge, question_about
from axiom_daemon.services.judged_turns import Turn
from axiom_daemon.settings import Settings
from axiom_daemon.store import judge_notes, queue
from axiom_daemon.store import sessions as stored_sessions
from axiom_daemon.store.database import Database
from axiom_daemon.store.judge_notes import Note

_MODEL_SECONDS = 10.0
# Diffs that the daily cap holds back would otherwise use up the next day's calls, with nobody left to tell.
_LONGEST_WAIT_OF_AN_ENDED_SESSION = timedelta(hours=1)


async def read_turn(
    projects: OpenProjects, sessions: LiveSessions, search: Search, settings: Settings, item: queue.Item
) -> None:
    """Judge a turn, unless its checkout is gone or its session is long over. Raises JudgeFailed."""
    turn = msgspec.json.decode(item.payload, type=Turn)
    location = await in_pool(projects.registry.locate, turn.root)
    store = projects.store
    if location is None or await store.run(_is_stale, store.db, item, turn):
        return
    checkout = await projects.open(location)
    findings = await _find_breaches(projects, search, settings, checkout, item, turn) if turn.diff.files else []
    notes = [_note_on(finding) for finding in findings]
    if turn.diff.cut_paths and checkout.view.active:
        text = f"The changes were too large for it to read whole. Not read in full: {list_files(turn.diff.cut_paths)}."
        notes.append(Note(derived_id(text), text))

    def save() -> list[Note]:
        if queue.find(store.db, "judge", item.project, item.key) is None:  # It was purged meanwhile.
            return []
        with store.db.transaction():
            judge_notes.add(store.db, item.project, turn.session, notes)
        return judge_notes.untold(store.db, turn.session)

    untold = await store.run(save)
    if session := sessions.table.get(turn.session):
        sessions.send_judge_notes(session, untold)


def _is_stale(db: Database, item: queue.Item, turn: Turn) -> bool:
    session = stored_sessions.find(db, turn.session)
    has_ended = session is None or session.ended is not None
    return has_ended and item.made < clock.stamp(datetime.now(UTC) - _LONGEST_WAIT_OF_AN_ENDED_SESSION)


async def _find_breaches(
    projects: OpenProjects, search: Search, settings: Settings, checkout: OpenCheckout, item: queue.Item, turn: Turn
) -> list[Violation]:
    active = checkout.view.active_by_key
    scored = []
    for subject in await in_pool(judged_changes.subjects_of, turn.diff):
        ranking = await relevance.rank_decisions(projects, search, checkout, subject, _MODEL_SECONDS)
        scored += ranking.scored
    shown = await in_pool(judged_changes.pick_decisions, turn.diff, scored, active.values())
    if not shown:
        return []
    question = question_about(item, projects, settings, INSTRUCTIONS, SCHEMA, prompt_for(turn.diff, shown))
    # The pick changes once the embedding model has loaded, which is no reason to pay for one diff twice.
    question = replace(question, about=msgspec.json.encode([turn.diff.files, sorted(active)]).decode())
    answer = await ask_judge(projects.store, settings, question, Claims)
    still_in_force = [record for record in shown if record.id in checkout.view.active]
    return findings_in(answer, turn.diff, still_in_force)


def _note_on(finding: Violation) -> Note:
    # The line's number is no part of the topic, since later edits move it.
    topic = derived_id(f"{finding.decision} {finding.path} {finding.what}")
    return Note(topic, f"{finding.path}:{finding.line}: {finding.message}")
