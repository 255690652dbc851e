"""Telling an agent the decisions and memories that bear on its prompt, on a file that it touches, or on its new code.

Each time, the first places of the ranking are taken, and only what the agent has not heard among them is sent. So
work in one area soon brings nothing more.
"""

import os
from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from axiom_client.text import counted, one_line
from axiom_daemon.actor import Actor
from axiom_daemon.checks.added_code import AddedCode
from axiom_daemon.decisions.lines import full_line, headline, lines_that_fit
from axiom_daemon.memory import recall
from axiom_daemon.projects.record import DecisionRecord, MemoryRecord
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.runtime.tasks import side_by_side
from axiom_daemon.search import ranking, subjects
from axiom_daemon.search.ranking import Ranked, Scored
from axiom_daemon.search.subjects import Subject
from axiom_daemon.services.relevance import WITHOUT_THE_MODEL, Ranking, rank_decisions, rank_memories
from axiom_daemon.sessions.briefing import is_loaded
from axiom_daemon.sessions.inbox import Inbox, Message
from axiom_daemon.store import sessions as stored_sessions

# A warm model takes a tenth of this. Beyond it, words and scope answer.
_MODEL_SECONDS = 0.3
_MESSAGE_BYTES = 6000
_WITH_REASON = 3
_REASON_BYTES = 160
_MEND_IT = "If it breaks one, mend it or tell the user."

# A prompt says little about the code that it will lead to, and that code says much.
_DECISIONS_FOR_A_PROMPT = 6
_DECISIONS_FOR_A_FILE = 5
_MOST_DECISIONS_FOR_CODE = 56
_LEAST_DECISIONS_FOR_CODE = 12
_FROM_ELSEWHERE = 5
# A required decision that ranks this high bears on the work, although its paths do not say so.
_BEARING_PLACES = 10
_LEAST_NEW_WORDS = 3
# A rule that the host has loaded is repeated only if it ranks this high, or has paths.
_REMINDED_PLACES = 5

# Those this far behind the best are left out, so a clear match comes with few others.
_MEMORY_LIKENESS_GAP = 0.25
_MEMORIES_FOR_A_PROMPT = 16
_MEMORIES_FOR_A_FILE = 3
_MEMORIES_IN_FULL = 2
_LEAST_MEMORY_LIKENESS = 0.12
_MEMORY_LIKENESS_FOR_CODE = 0.45


class Recipient(NamedTuple):
    """An agent in a checkout, with what it takes to rank for it."""

    projects: OpenProjects
    search: Search
    checkout: OpenCheckout
    actor: Actor
    inbox: Inbox

    @property
    def has_unheard_decisions(self) -> bool:
        return not self.inbox.has_heard_all(self.checkout.view.active_by_key)

    def has_loaded(self, record: DecisionRecord) -> bool:
        """Say whether the agent's host has given it a decision's words, so that it needs only a reminder."""
        last = self.inbox.last_briefing
        return last is not None and is_loaded(record, last.loaded_files)

    def needs_to_hear(self, record: DecisionRecord) -> bool:
        """Say whether a turn should go on until the agent has been told of a decision that bears on it."""
        return record.is_required and not self.inbox.has_heard(record.key) and not self.has_loaded(record)

    @property
    def memories(self) -> dict[str, MemoryRecord]:
        """By key, those that may be sent unasked. Core memories are among them, in case the briefing had no room."""
        memories = self.projects.memories(self.checkout)
        return {key: record for key, record in memories.items() if record.memory.tier != "search"}

    async def rank_decisions(self, subject: Subject, seconds: float) -> Ranking[DecisionRecord]:
        if not self.has_unheard_decisions:
            return Ranking([], ranking.Meaning())
        return await rank_decisions(self.projects, self.search, self.checkout, subject, seconds)

    async def rank_memories(self, subject: Subject, seconds: float) -> Ranking[MemoryRecord]:
        return await rank_memories(self.projects, self.search, self.checkout, subject, seconds, self.memories)

    async def rank(self, subject: Subject, seconds: float) -> tuple[Ranking[DecisionRecord], Ranking[MemoryRecord]]:
        """Rank the decisions and the memories side by side."""
        return await side_by_side(self.rank_decisions(subject, seconds), self.rank_memories(subject, seconds))


async def tell_about_prompt(to: Recipient, prompt: str) -> None:
    """Queue the memories and decisions that bear on a prompt, and nothing if it is on no topic of theirs."""
    subject = subjects.of_prompt(prompt)
    decisions, memories = await to.rank(subject, _MODEL_SECONDS)
    on_topic = ranking.on_topic(memories.scored, memories.meaning, len(to.memories))[:_MEMORIES_FOR_A_PROMPT]
    least_likeness = max(_LEAST_MEMORY_LIKENESS, on_topic[0].likeness - _MEMORY_LIKENESS_GAP) if on_topic else 0
    recalled = [found for found in on_topic if found.cosine is None or found.likeness >= least_likeness]

    likeliest = ranking.on_topic(decisions.scored, decisions.meaning, len(to.checkout.view.active))
    _send(
        to, "Axiom: perhaps relevant to this request", _records(likeliest[:_DECISIONS_FOR_A_PROMPT]), _records(recalled)
    )


async def tell_about_file(to: Recipient, file: AddedCode) -> None:
    """Queue what is written for a file that the agent is about to read or edit. It never waits for the model."""
    view = to.checkout.view
    decisions, memories = await in_pool(
        lambda: (view.scoped_to(file.path), recall.for_file(file.path, to.memories.values()))
    )
    if to.inbox.has_heard_all([record.key for record in decisions] + [record.key for record in memories]):
        return
    if len(decisions) <= _DECISIONS_FOR_A_FILE and len(memories) <= _MEMORIES_FOR_A_FILE:  # There is nothing to choose.
        decisions.sort(key=ranking.importance, reverse=True)
    else:
        subject = await in_pool(subjects.of_code, [file], to.inbox.prompt)
        ranked_decisions, ranked_memories = await to.rank(subject, WITHOUT_THE_MODEL)
        selecting = [found for found in ranked_decisions.scored if found.reach == "selects"]
        decisions = _records(_with_required(selecting[:_DECISIONS_FOR_A_FILE], selecting))
        memories = [found.record for found in ranked_memories.scored if found.reach == "selects"][:_MEMORIES_FOR_A_FILE]
    _send(to, f"Axiom: what bears on {one_line(file.path, 200)}", decisions, memories, path=file.path)


async def tell_about_file_read(to: Recipient, file: AddedCode) -> None:
    """Queue the few decisions that are nearest to what a file holds, whether or not their paths say so."""
    subject = await in_pool(subjects.of_code, [file], to.inbox.prompt)
    ranked = await to.rank_decisions(subject, _MODEL_SECONDS)
    likeliest = _within_reach(ranked.scored)[:_DECISIONS_FOR_A_FILE]
    _send(to, f"Axiom: what bears on {one_line(file.path, 200)}", _records(likeliest), [], path=file.path)


async def tell_about_code(to: Recipient, files: Sequence[AddedCode]) -> None:
    """Queue what bears on code that the agent has just written. A required decision among it may extend the turn."""
    inbox = to.inbox
    subject = await in_pool(subjects.of_code, files, inbox.prompt)
    new_words = inbox.take_new_words(subject.words)
    has_news = new_words >= _LEAST_NEW_WORDS
    seconds = _MODEL_SECONDS if has_news else WITHOUT_THE_MODEL
    decisions, memories = await to.rank(subject, seconds)
    ranked = _within_reach(decisions.scored)
    chosen = _with_required(ranked[: _depth_for(inbox, subject) if has_news else 0], ranked)

    likeliest = memories.scored[:_MEMORIES_FOR_A_FILE]
    close = [found for found in likeliest if found.reach == "selects" or found.likeness >= _MEMORY_LIKENESS_FOR_CODE]
    bearing = [found for place, found in enumerate(chosen) if place < _BEARING_PLACES or found.reach == "selects"]
    is_urgent = any(to.needs_to_hear(found.record) for found in bearing)
    heading = f"Axiom: these may bear on your change to {_named(files)}, the likeliest first. {_MEND_IT}"
    inbox.sent_about_code += _send(
        to, heading, _records(chosen), _records(close), extends_turn=is_urgent, path=files[0].path
    )


async def tell_about_required(to: Recipient, paths: Sequence[str]) -> None:
    """Queue, to extend the turn, the unheard required decisions whose paths select any of the turn's changed files."""
    view = to.checkout.view

    def find() -> list[DecisionRecord]:
        required = {record.key: record for path in paths for record in view.scoped_to(path) if record.is_required}
        return sorted(required.values(), key=ranking.importance, reverse=True)

    unheard = [record for record in await in_pool(find) if to.needs_to_hear(record)]
    heading = f"Axiom: these bind what this turn changed. {_MEND_IT}"
    _send(to, heading, unheard, [], extends_turn=True)


def _depth_for(inbox: Inbox, subject: Subject) -> int:
    """Return how many places of the ranking to take: fewer for a small change, and fewer as a turn goes on."""
    depth = min(_MOST_DECISIONS_FOR_CODE - inbox.sent_about_code // 2, 2 * len(subject.words))
    return max(depth, _LEAST_DECISIONS_FOR_CODE)


def _within_reach(scored: list[Scored[DecisionRecord]]) -> list[Scored[DecisionRecord]]:
    """Leave out the decisions for other parts of the project, but for those most like the subject. Paths can be wrong."""
    most_alike = sorted(scored, key=lambda found: found.likeness, reverse=True)[:_FROM_ELSEWHERE]
    exempt = {found.record.key for found in most_alike if found.nearness >= ranking.RELATED_COSINE or found.words >= 1}
    return [found for found in scored if found.reach != "elsewhere" or found.record.key in exempt]


def _with_required(
    chosen: list[Scored[DecisionRecord]], ranked: list[Scored[DecisionRecord]]
) -> list[Scored[DecisionRecord]]:
    """Add to the first places of a ranking each required decision further down whose paths select the file."""
    further_down = ranked[len(chosen) :]
    return chosen + [found for found in further_down if found.reach == "selects" and found.record.is_required]


def _records(scored: list[Scored[Ranked]]) -> list[Ranked]:
    return [found.record for found in scored]


def _named(files: Sequence[AddedCode]) -> str:
    first = one_line(os.path.basename(files[0].path), 100)
    return first if len(files) == 1 else f"{first} and {counted(len(files) - 1, 'more file')}"


def _send(
    to: Recipient,
    heading: str,
    decisions: Sequence[DecisionRecord],
    memories: Sequence[MemoryRecord],
    *,
    extends_turn: bool = False,
    **details: str,
) -> int:
    """Queue a line for each record that the agent has not heard, as far as one message holds. Returns how many."""
    inbox = to.inbox
    lines: dict[str, str] = {}
    for place, memory in enumerate(memories):
        lines[memory.key] = recall.line_for(memory, 400 if place < _MEMORIES_IN_FULL else 0)
    for place, record in enumerate(decisions):
        decision = record.decision
        if place >= _REMINDED_PLACES and not decision.paths and to.has_loaded(record):
            continue
        has_reason = place < _WITH_REASON
        lines[record.key] = full_line(decision, _REASON_BYTES) if has_reason else headline(decision)
    unheard = [key for key in lines if not inbox.has_heard(key)]
    keys = _keys_that_fit(unheard, lines, {record.key for record in decisions if record.is_required})
    if not keys:
        return 0

    fitting = [lines[key] for key in keys]
    inbox.note_heard(keys, to.checkout.view.active_by_key)
    if len(keys) < len(unheard):
        fitting.append(f"- {len(unheard) - len(keys)} more: call get_project_context with the path")
    text = "\n".join([heading, *fitting])
    size = len(text.encode())
    inbox.send_message(Message(text, lambda: _record_delivery(to, keys, size, details), extends_turn, tuple(keys)))
    return len(keys)


def _keys_that_fit(keys: list[str], lines: dict[str, str], required: set[str]) -> list[str]:
    """Return, in their order, the keys whose lines one message holds. The required have first call on the room."""
    required_first = sorted(keys, key=lambda key: key not in required)
    fitting = lines_that_fit((lines[key] for key in required_first), _MESSAGE_BYTES)
    chosen = set(required_first[: len(fitting)])
    return [key for key in keys if key in chosen]


def _record_delivery(to: Recipient, keys: list[str], size: int, details: dict[str, str]) -> None:
    """Audit what an agent was sent, and store it so that a later daemon does not send it again."""
    project = to.checkout.project
    actor = to.actor
    last_briefing = to.inbox.last_briefing
    if last_briefing:
        last_briefing = to.inbox.delivered_part(last_briefing)

    def record() -> None:
        with project.db.transaction():
            project.audit("injection", actor, **details, shown=keys, bytes=size)
            if last_briefing:
                encoded = msgspec.json.encode(last_briefing)
                stored_sessions.save_briefing(project.db, actor.session, actor.subagent, encoded)

    to.projects.store.submit(record)
