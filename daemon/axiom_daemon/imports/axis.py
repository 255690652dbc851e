"""Axis's `.axis/` and `history/` folders."""

import os
from typing import get_args

from axiom_client.nested import text_at
from axiom_client.protocol.coordination import Priority
from axiom_daemon.imports.batch import At, ImportBatch, Job, lowered, word
from axiom_daemon.imports.outline import as_markdown, sections_of, within
from axiom_daemon.memory.soul import CONTEXT, CONVENTIONS
from axiom_daemon.secrets import strings_in


def _users_own(text: str) -> str:
    sections = sections_of(text)
    stock = [
        e
        for at, each in enumerate(sections)
        if "agent behavioral norms" in each.name
        for e in (each, *within(sections, at))
    ]
    return as_markdown(
        [each._replace(heading="") if each.level == 1 else each for each in sections if each not in stock]
    )


def read(haul: ImportBatch, folder: str) -> None:
    top = os.path.dirname(folder)
    home = f"{folder}/instructions" if os.path.isdir(f"{folder}/instructions") else f"{top}/agent-instructions"
    for name in (CONTEXT, CONVENTIONS):
        if text := _users_own(haul.text_of(path := f"{home}/{os.path.basename(name)}") or ""):
            haul.soul.append((name, text, At(path)))
    at = At(f"{top}/history/nerve-center-state.json")
    state = lowered(haul.json_of(at.path))
    for key, fields in ((key, lowered(value)) for key, value in lowered(state.get("jobs")).items()):
        priority: Priority = next(
            (each for each in get_args(Priority) if each == word(fields.get("priority"))), "medium"
        )
        job = Job(
            f"axis job {key}",
            text_at(fields, "title"),
            text_at(fields, "description"),
            priority,
            status if (status := word(fields.get("status"))) in ("done", "cancelled") else "open",
            haul.date(fields.get("createdat"), at),
            tuple(f"axis job {each.lower()}" for each in strings_in(fields.get("dependencies"))),
        )
        haul.jobs.append((job, at))
    for path in lowered(state.get("locks")):
        haul.skip(at, f"the lock on {path}, whose holder is no session of Axiom's.")
    notepads = (
        sorted(name for name in os.listdir(f"{top}/history") if name.startswith("session-"))
        if os.path.isdir(f"{top}/history")
        else []
    )
    for path in filter(os.path.exists, [f"{home}/activity.md", *(f"{top}/history/{name}" for name in notepads)]):
        haul.skip(At(path), "a log of past activity.")
