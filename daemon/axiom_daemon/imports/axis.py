"""Axis's `.axis/` and `history/` folders."""

import os
from typing import Any

from axiom_client.nested import lower_keys, text_at
from axiom_daemon.imports.batch import ImportBatch, ImportedJob, Position, SoulText
from axiom_daemon.imports.values import keyword, read_priority
from axiom_daemon.memory.soul import CONTEXT, CONVENTIONS
from axiom_daemon.rulefiles.outline import as_markdown, sections_of, with_subsections, without_title
from axiom_daemon.secrets import strings_in
from axiom_daemon.store.jobs import State

_FINISHED: dict[str, State] = {"done": "done", "cancelled": "cancelled"}


def read(batch: ImportBatch, folder: str) -> None:
    """Read Axis's instructions as the soul, and its jobs. `folder` is `.axis/`."""
    project_folder = os.path.dirname(folder)
    history_folder = f"{project_folder}/history"
    instructions_folder = f"{folder}/instructions"
    if not os.path.isdir(instructions_folder):
        instructions_folder = f"{project_folder}/agent-instructions"
    _read_soul(batch, instructions_folder)
    _read_state(batch, f"{history_folder}/nerve-center-state.json")
    for path in [f"{instructions_folder}/activity.md", *_session_logs(history_folder)]:
        if os.path.exists(path):
            batch.skip(Position(path), "a log of past activity.")


def _read_soul(batch: ImportBatch, instructions_folder: str) -> None:
    for soul_name in (CONTEXT, CONVENTIONS):
        path = f"{instructions_folder}/{os.path.basename(soul_name)}"
        text = _without_stock_text(batch.read_text(path) or "")
        if text:
            batch.soul.append(SoulText(soul_name, text, Position(path)))


def _without_stock_text(text: str) -> str:
    sections = sections_of(text)
    stock = []
    for index, section in enumerate(sections):
        if "agent behavioral norms" in section.name:
            stock += with_subsections(sections, index)
    kept = [section for section in sections if section not in stock]
    return as_markdown(without_title(kept))


def _read_state(batch: ImportBatch, path: str) -> None:
    state = lower_keys(batch.read_json(path))
    position = Position(path)
    for job_id, fields in lower_keys(state.get("jobs")).items():
        _add_job(batch, job_id, lower_keys(fields), position)
    for locked_path in lower_keys(state.get("locks")):
        batch.skip(position, f"the lock on {locked_path}, whose holder is no session of Axiom's.")


def _add_job(batch: ImportBatch, job_id: str, fields: dict[str, Any], position: Position) -> None:
    status = keyword(fields.get("status"))
    job = ImportedJob(
        origin=_job_origin(job_id),
        title=text_at(fields, "title"),
        description=text_at(fields, "description"),
        priority=read_priority(fields.get("priority")),
        state=_FINISHED.get(status, "open"),
        created=batch.read_date(fields.get("createdat"), position),
        depends_on=tuple(_job_origin(other_id) for other_id in strings_in(fields.get("dependencies"))),
    )
    batch.jobs.append((job, position))


def _job_origin(job_id: str) -> str:
    return f"axis job {job_id.lower()}"


def _session_logs(history_folder: str) -> list[str]:
    if not os.path.isdir(history_folder):
        return []
    return [f"{history_folder}/{name}" for name in sorted(os.listdir(history_folder)) if name.startswith("session-")]
