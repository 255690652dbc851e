"""Giving the judge a text to search for what nobody recorded."""

import heapq

import msgspec

from axiom_client.text import one_line
from axiom_daemon.judge import extraction
from axiom_daemon.records.ids import derived_id
from axiom_daemon.runtime.judge_queue import JudgeQueue
from axiom_daemon.runtime.projects import OpenCheckout
from axiom_daemon.search.ranking import importance
from axiom_daemon.secrets import redact
from axiom_daemon.store import queue

_MOST_TITLES = 100


def queue_extraction(
    judge: JudgeQueue,
    checkout: OpenCheckout,
    name: str,
    text: str,
    *,
    is_private: bool = False,
    author: str = "",
    created: str = "",
) -> None:
    """Have the judge look for decisions in a text, which `name` says the source of. Runs on the store's thread."""
    if not text.strip():
        return
    view = checkout.view
    decisions = heapq.nlargest(_MOST_TITLES, view.active.values(), key=importance)
    memories = list(view.memories.values())[-_MOST_TITLES:]
    titles = [record.decision.title for record in decisions] + [record.memory.title for record in memories]
    recorded = [one_line(title, 120) for title in titles]
    source = extraction.Source(name, redact(text), recorded, is_private, author, created)
    project = checkout.project
    queue.put_with_payload(project.db, "judge", project.id, derived_id(text), msgspec.json.encode(source).decode())
    judge.wakeup.set()


def cut_to_fit(text: str) -> str:
    """Return as much of a text as the judge is given at once. It is redacted first, since half a key would be missed."""
    return redact(text).encode()[: extraction.TEXT_BYTES].decode(errors="ignore")
