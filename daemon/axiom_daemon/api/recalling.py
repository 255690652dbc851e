"""Giving an agent the memories, and the decisions beyond its briefing, that bear on a prompt."""

from functools import partial

from axiom_daemon.api.core import Core, OpenCheckout
from axiom_daemon.decisions.lines import full_line
from axiom_daemon.memory import recall
from axiom_daemon.projects import revisions
from axiom_daemon.projects.record import DecisionRecord, MemoryRecord, Searchable
from axiom_daemon.sessions.events import Event
from axiom_daemon.sessions.inbox import Inbox

# A warm search takes a fifth of this. Beyond it, keywords answer.
_MODEL_SECONDS = 0.15
_MAX_PROMPT_CHARACTERS = 1500
# Decisions are many and alike, so only a close one is worth a line.
_DECISION_COSINE = 0.5
_MOST_DECISIONS = 3


def topical(core: Core, place: OpenCheckout) -> dict[str, MemoryRecord]:
    """By key, the memories that may be injected. Core ones are among them, in case the briefing had no room."""
    return {key: held for key, held in core.memories(place).items() if held.memory.tier != "search"}


async def recall_for_prompt(core: Core, place: OpenCheckout, event: Event, audience: Inbox, prompt: str) -> None:
    prompt, memories, told = prompt[:_MAX_PROMPT_CHARACTERS], topical(core, place), audience.told
    view, ours = place.view, place.view.active_memories.keys()
    wanted = {
        revisions.memories_of(place.project.id): memories.keys() & ours,
        revisions.memories_of(core.personal_id): memories.keys() - ours,
    }
    cosines = await core.retriever.cosines(
        {name: keys for name, keys in wanted.items() if keys}, prompt, _MODEL_SECONDS
    )
    found: list[Searchable] = recall.for_prompt(prompt, memories, cosines)
    if told and len(view.active) > len(told.decisions):
        closeness = await core.retriever.cosines(
            {place.project.id: view.live.keys()}, prompt, _MODEL_SECONDS, fill=False
        )
        close = (
            view.live[key]
            for key, cosine in closeness.items()
            if cosine >= _DECISION_COSINE and key not in told.decisions
        )
        found += [held for held in close if held.id in view.active][:_MOST_DECISIONS]
    if fresh := [held for held in found if audience.is_new(f"shown {held.key}")]:
        lines = (
            full_line(held.decision, 200)
            if isinstance(held, DecisionRecord)
            else recall.line_for(held, 400 if rank < 2 else 160)
            for rank, held in enumerate(fresh)
        )
        audience.send(text := "\n".join(["Axiom: remembered, and perhaps relevant to this request", *lines]))
        await core.attempt(
            0,
            partial(
                core.log, place, "injection", event.actor, shown=[held.key for held in fresh], bytes=len(text.encode())
            ),
        )
