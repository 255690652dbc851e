"""Axiom Hub's `.smm/` folder. Its decisions have no status; that follows from its conflicts and reviews."""

import os
import re
from collections import defaultdict
from typing import Any, get_args

from msgspec.structs import replace

from axiom_client.nested import list_at, lower_keys, text_at
from axiom_client.protocol.decisions import Decision, DecisionType, Outcome, Status
from axiom_client.text import one_line
from axiom_daemon.imports.adr.status import read_status, unknown_status_warning
from axiom_daemon.imports.batch import ImportBatch, ImportedConflict, ImportedJob, Position, id_for
from axiom_daemon.imports.values import first_text, keyword, read_choice
from axiom_daemon.records.tidying import tidy_line
from axiom_daemon.secrets import strings_in

_DECISION_TYPES: tuple[DecisionType, ...] = get_args(DecisionType)
_OUTCOME_BY_STATE: dict[str, Outcome] = {"dismissed": "dismiss", "ignored": "dismiss", "deferred": "defer"}
_FROM_ZERO_TO_ONE = re.compile(r"0?\.\d+|0|1(?:\.0*)?")


class _DecisionIndex:
    """The ids of the decisions read, which the other files name by uuid or by title."""

    def __init__(self, batch: ImportBatch) -> None:
        self._batch = batch
        self._ids_by_title: defaultdict[str, list[str]] = defaultdict(list)
        self.id_by_uuid: dict[str, str] = {}

    def add(self, uuid: str, decision: Decision) -> None:
        if uuid not in self.id_by_uuid:
            self._ids_by_title[decision.title.casefold()].append(decision.id)
        self.id_by_uuid[uuid] = decision.id

    def find_or_warn(self, uuid_or_title: object, position: Position) -> str:
        """Return the id of the one decision that fits. If none or several fit, warn and return ""."""
        key = tidy_line(str(uuid_or_title or "")).casefold()
        if key in self.id_by_uuid:
            return self.id_by_uuid[key]
        ids = self._ids_by_title.get(key, [])
        if len(ids) == 1:
            return ids[0]
        title = one_line(str(uuid_or_title), 80)
        self._batch.warn(position, f"{len(ids) or 'no'} decisions have the title “{title}”, so this line changes none.")
        return ""


def read(batch: ImportBatch, folder: str) -> None:
    """Read the decisions, conflicts, reviews and jobs in `.smm/`."""
    index = _read_decisions(batch, f"{folder}/decisions.jsonl")
    for fields, position in batch.read_json_lines(f"{folder}/contradictions.jsonl"):
        _add_conflict(batch, index, fields, position)
    _read_reviews(batch, index, f"{folder}/compliance_lineage.jsonl")
    _read_board(batch, f"{folder}/board.json")
    graph_path = f"{folder}/graph"
    if os.path.exists(graph_path):
        reason = "a binary graph. Batch imports and GitHub captures that are only in it are not taken."
        batch.skip(Position(graph_path), reason)


def _read_decisions(batch: ImportBatch, path: str) -> _DecisionIndex:
    index = _DecisionIndex(batch)
    superseded = []
    for fields, position in batch.read_json_lines(path):
        uuid = text_at(fields, "uuid").lower() or id_for(text_at(fields, "title"))
        decision = _decision_from(batch, fields, uuid, position)
        batch.add_decision(decision, position)
        if decision.id not in batch.decisions:  # It was reported as unreadable.
            continue
        index.add(uuid, decision)
        if successor := fields.get("superseded_by"):
            superseded.append((decision.id, successor, position))
    for decision_id, successor, position in superseded:
        _supersede(batch, decision_id, index.find_or_warn(successor, position))
    return index


def _decision_from(batch: ImportBatch, fields: dict[str, Any], uuid: str, position: Position) -> Decision:
    written_status = text_at(fields, "status") or "active"
    status = read_status([written_status])
    if status is None:
        batch.warn(position, unknown_status_warning(written_status))
    confidence = str(fields.get("confidence"))
    context = lower_keys(fields.get("context"))
    return Decision(
        id=id_for(f"smm {uuid}"),
        title=tidy_line(text_at(fields, "title")),
        rationale=first_text(fields, "rationale", "content"),
        status=status or "proposed",
        type=read_choice(fields.get("type"), _DECISION_TYPES, "technical"),
        confidence=float(confidence) if _FROM_ZERO_TO_ONE.fullmatch(confidence) else None,
        alternatives=_split_list(fields.get("alternatives"), "; "),
        # The separator is not escaped. What follows it in lower case continues a sentence.
        constraints=_split_list(fields.get("constraints"), r"; (?![a-z])"),
        created=batch.read_date(fields.get("timestamp"), position),
        author=text_at(fields, "made_by"),
        branch=text_at(context, "branch"),
        origin=f".smm/decisions.jsonl#{uuid}",
    )


def _split_list(value: Any, separator_pattern: str) -> tuple[str, ...]:
    if isinstance(value, str):
        return tuple(re.split(separator_pattern, value))
    return tuple(strings_in(value))


def _set_status(batch: ImportBatch, decision_id: str, status: Status) -> None:
    decision, position = batch.decisions[decision_id]
    batch.decisions[decision_id] = replace(decision, status=status), position


def _supersede(batch: ImportBatch, old_id: str, successor_id: str) -> None:
    """Mark a decision as superseded, and link its successor to it unless `successor_id` is empty."""
    _set_status(batch, old_id, "superseded")
    if not successor_id:
        return
    successor, position = batch.decisions[successor_id]
    if old_id not in successor.supersedes:
        batch.decisions[successor_id] = replace(successor, supersedes=(*successor.supersedes, old_id)), position


def _add_conflict(batch: ImportBatch, index: _DecisionIndex, fields: dict[str, Any], position: Position) -> None:
    a = index.find_or_warn(fields.get("decision_a"), position)
    b = index.find_or_warn(fields.get("decision_b"), position)
    state = _conflict_state(fields)
    outcome = _OUTCOME_BY_STATE.get(state)
    kept_id = ""
    if state == "resolved" and not _written_winner(fields):
        outcome = "dismiss"
    elif state == "resolved":
        winner, loser = _winner_and_loser(index, fields, a, b, position)
        if loser:
            _supersede(batch, loser, winner)
        if {winner, loser} == {a, b}:
            outcome = "keep"
            kept_id = winner
    if not a or not b or a == b:
        return
    written_date = fields.get("resolved_at") or fields.get("dismissed_at") or fields.get("detected_at")
    conflict = ImportedConflict(
        a=a,
        b=b,
        reason=first_text(fields, "reason", "explanation"),
        outcome=outcome,
        winner=kept_id,
        note=first_text(fields, "note", "resolution_note", "resolution", "dismiss_note", "ignore_reason"),
        created=batch.read_date(written_date, position),
    )
    batch.conflicts.append((conflict, position))


def _conflict_state(fields: dict[str, Any]) -> str:
    if state := keyword(fields.get("status")):
        return state
    return "resolved" if fields.get("resolved") is True else "open"


def _written_winner(fields: dict[str, Any]) -> object:
    """Return the winner as the file names it: `a`, `b`, a uuid or a title."""
    return fields.get("winner") or fields.get("resolved_winner")


def _winner_and_loser(
    index: _DecisionIndex, fields: dict[str, Any], a: str, b: str, position: Position
) -> tuple[str, str]:
    """Return the ids of a resolved conflict's two sides. Either is "" if it cannot be found."""
    written_winner = _written_winner(fields)
    id_by_side = {"a": a, "b": b}
    winner = id_by_side.get(keyword(written_winner)) or index.find_or_warn(written_winner, position)
    if written_loser := fields.get("loser"):
        return winner, index.find_or_warn(written_loser, position)
    if not winner or winner not in (a, b):
        return winner, ""
    loser = b if winner == a else a
    return winner, loser


def _read_reviews(batch: ImportBatch, index: _DecisionIndex, path: str) -> None:
    last_review = {}
    for fields, position in batch.read_json_lines(path):
        event = keyword(fields.get("event_type"))
        if event not in ("decision-rejected", "decision-approved"):
            continue
        uuid = text_at(fields, "decision_id").lower()
        decision_id = index.id_by_uuid.get(uuid) or index.find_or_warn(fields.get("decision_title"), position)
        if decision_id:
            last_review[decision_id] = event
    for decision_id, event in last_review.items():
        if event == "decision-rejected":
            _set_status(batch, decision_id, "rejected")


def _read_board(batch: ImportBatch, path: str) -> None:
    board = batch.read_json(path)
    position = Position(path)
    items = board if isinstance(board, list) else list_at(lower_keys(board), "items")
    for item in items:
        fields = lower_keys(item)
        title = text_at(fields, "title")
        job = ImportedJob(
            origin=f".smm/board.json#{fields.get('id') or title}",
            title=title,
            description=text_at(fields, "description"),
            priority="medium",
            state="done" if keyword(fields.get("status")) == "done" else "open",
            created=batch.read_date(fields.get("created_at"), position),
        )
        batch.jobs.append((job, position))
