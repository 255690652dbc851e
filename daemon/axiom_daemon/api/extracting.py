"""Giving the judge a text to search for what nobody recorded."""

import heapq

import msgspec

from axiom_client.text import one_line
from axiom_daemon.api.core import Core, OpenCheckout
from axiom_daemon.judge import extraction
from axiom_daemon.records.ids import derived_id
from axiom_daemon.secrets import redact
from axiom_daemon.sessions.briefing import importance
from axiom_daemon.store import queue


def queue_extraction(
    core: Core,
    place: OpenCheckout,
    name: str,
    text: str,
    *,
    is_private: bool = False,
    author: str = "",
    created: str = "",
) -> None:
    """Have the judge look for decisions in a text. Runs on the store's thread."""
    if text.strip():
        recorded = [
            one_line(held.decision.title, 120)
            for held in heapq.nlargest(100, place.view.active.values(), key=importance)
        ]
        recorded += [one_line(held.memory.title, 120) for held in place.view.memories.values()][-100:]
        source = msgspec.json.encode(
            extraction.Source(name, redact(text), recorded, is_private, author, created)
        ).decode()
        queue.put_with_payload(core.db, "judge", place.project.id, derived_id(text), source)
        core.judge_wakeup.set()
