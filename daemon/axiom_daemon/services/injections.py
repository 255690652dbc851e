"""Pointing an agent to the decisions and memories that bear on its prompt, or on a file that it touches."""

import os
from collections.abc import Iterable
from functools import partial
from typing import NamedTuple, TypeVar

from axiom_client.text import one_line
from axiom_daemon.actor import Actor
from axiom_daemon.decisions.lines import full_line
from axiom_daemon.memory import recall
from axiom_daemon.projects import revisions
from axiom_daemon.projects.record import DecisionRecord, MemoryRecord, Searchable
from axiom_daemon.projects.registry import project_id
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.runtime.search import Search
from axiom_daemon.sessions.briefing import importance
from axiom_daemon.sessions.inbox import Inbox, LastBriefing, shown_topic

# A warm search takes a fifth of this. Beyond it, keywords answer.
_MODEL_SECONDS = 0.15
_MAX_PROMPT_CHARACTERS = 1500
# Decisions are many and alike, so only a close one is worth a line.
_DECISION_COSINE = 0.5
_MOST_DECISIONS_FOR_A_PROMPT = 3
_MEMORIES_IN_FULL = 2
_MOST_DECISIONS_FOR_A_FILE = 5
_MOST_MEMORIES_FOR_A_FILE = 3

AnyRecord = TypeVar("AnyRecord", bound=Searchable)


class _AboutFile(NamedTuple):
    checkout: OpenCheckout
    path: str
    decisions: list[DecisionRecord]
    memories: list[MemoryRecord]


async def recall_for_prompt(
    projects: OpenProjects, search: Search, checkout: OpenCheckout, actor: Actor, inbox: Inbox, prompt: str
) -> None:
    """Queue the memories, and the decisions beyond the agent's briefing, that bear on a prompt."""
    prompt = prompt[:_MAX_PROMPT_CHARACTERS]
    found = await _memories_for_prompt(projects, search, checkout, prompt)
    if inbox.last_briefing:
        found += await _decisions_for_prompt(search, checkout, inbox.last_briefing, prompt)
    fresh = _take_unshown(inbox, found, len(found))
    if not fresh:
        return
    lines = ["Axiom: remembered, and perhaps relevant to this request"]
    for rank, record in enumerate(fresh):
        if isinstance(record, DecisionRecord):
            lines.append(full_line(record.decision, 200))
        else:
            lines.append(recall.line_for(record, 400 if rank < _MEMORIES_IN_FULL else 160))
    _send(projects, checkout, actor, inbox, lines, fresh)


async def _memories_for_prompt(
    projects: OpenProjects, search: Search, checkout: OpenCheckout, prompt: str
) -> list[Searchable]:
    memories = _injectable_memories(projects, checkout)
    if not memories:
        return []
    project_keys = checkout.view.active_memories.keys()
    keys_by_collection = {
        revisions.memories_of(checkout.project.id): memories.keys() & project_keys,
        revisions.memories_of(project_id(projects.personal_location.project)): memories.keys() - project_keys,
    }
    wanted = {collection: keys for collection, keys in keys_by_collection.items() if keys}
    cosines = await search.retriever.cosines(wanted, prompt, _MODEL_SECONDS)
    return await in_pool(recall.for_prompt, prompt, memories, cosines)


async def _decisions_for_prompt(
    search: Search, checkout: OpenCheckout, last: LastBriefing, prompt: str
) -> list[DecisionRecord]:
    view = checkout.view
    if len(view.active) <= len(last.decisions):  # The briefing showed them all.
        return []
    cosines = await search.retriever.cosines(
        {checkout.project.id: view.live.keys()}, prompt, _MODEL_SECONDS, fill=False
    )
    close = [
        view.live[key] for key, cosine in cosines.items() if cosine >= _DECISION_COSINE and key not in last.decisions
    ]
    return [record for record in close if record.id in view.active][:_MOST_DECISIONS_FOR_A_PROMPT]


def untouched(inbox: Inbox, paths: Iterable[str]) -> list[str]:
    """Return those of the files that the agent has not been told about."""
    return [path for path in dict.fromkeys(paths) if not inbox.has_been_told(f"file {path}")]


async def tell_about_files(projects: OpenProjects, actor: Actor, inbox: Inbox, paths: list[str]) -> None:
    """Queue the decisions and memories about each file that the agent has not been pointed to yet."""
    found = await in_pool(_about_files, projects, paths)
    for full_path, about in found.items():
        inbox.mark_told(f"file {full_path}")
        if about is None:
            continue
        decisions = _take_unshown(inbox, about.decisions, _MOST_DECISIONS_FOR_A_FILE)
        memories = _take_unshown(inbox, about.memories, _MOST_MEMORIES_FOR_A_FILE)
        if decisions or memories:
            lines = [f"Axiom: what bears on {one_line(about.path, 200)}"]
            lines += [full_line(record.decision, 200) for record in decisions]
            lines += [recall.line_for(record, 240) for record in memories]
            _send(projects, about.checkout, actor, inbox, lines, [*decisions, *memories], path=about.path)


def _about_files(projects: OpenProjects, paths: list[str]) -> dict[str, _AboutFile | None]:
    """Return what bears on each file, or None outside any project. A file whose project is not open is left for later."""
    found: dict[str, _AboutFile | None] = {}
    for full_path in paths:
        location = projects.registry.locate(os.path.dirname(full_path))
        if location is None:
            found[full_path] = None
        elif checkout := projects.cached(location):
            path = os.path.relpath(full_path, location.root)
            decisions = sorted(checkout.view.scoped_to(path), key=importance, reverse=True)
            memories = recall.for_file(path, _injectable_memories(projects, checkout).values())
            found[full_path] = _AboutFile(checkout, path, decisions, memories)
    return found


def _injectable_memories(projects: OpenProjects, checkout: OpenCheckout) -> dict[str, MemoryRecord]:
    """Return them by key. Core memories are among them, in case the briefing had no room."""
    return {key: record for key, record in projects.memories(checkout).items() if record.memory.tier != "search"}


def _take_unshown(inbox: Inbox, records: list[AnyRecord], limit: int) -> list[AnyRecord]:
    """Return the first records that the agent has not been pointed to, and mark them as shown."""
    unshown = [record for record in records if not inbox.has_been_told(shown_topic(record.key))][:limit]
    inbox.mark_told(*(shown_topic(record.key) for record in unshown))
    return unshown


def _send(
    projects: OpenProjects,
    checkout: OpenCheckout,
    actor: Actor,
    inbox: Inbox,
    lines: list[str],
    shown: list[Searchable],
    **details: str,
) -> None:
    text = "\n".join(lines)
    keys = [record.key for record in shown]
    audit = partial(projects.audit_later, checkout, "injection", actor, **details, shown=keys, bytes=len(text.encode()))
    inbox.send(text, audit)
