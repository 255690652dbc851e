"""Axiom Hub's `.smm/` folder. Its decisions have no status; that follows from its conflicts and reviews."""

import os
import re
from collections import defaultdict
from typing import Any, get_args

from msgspec.structs import replace

from axiom_client.nested import text_at
from axiom_client.protocol.decisions import Decision, DecisionType, Outcome, Status
from axiom_client.text import one_line
from axiom_daemon.imports.adr.status import read_status
from axiom_daemon.imports.batch import At, ImportBatch, Job, Verdict, id_for, lowered, word
from axiom_daemon.records.tidying import tidy_line
from axiom_daemon.secrets import strings_in

_OUTCOMES: dict[str, Outcome] = {"dismissed": "dismiss", "ignored": "dismiss", "deferred": "defer"}


class _Log:
    def __init__(self, haul: ImportBatch) -> None:
        self.haul = haul
        self._titled: defaultdict[str, list[str]] = defaultdict(list)
        self.ids: dict[str, str] = {}

    def note(self, uuid: str, decision: Decision) -> None:
        if uuid not in self.ids:
            self._titled[decision.title.casefold()].append(decision.id)
        self.ids[uuid] = decision.id

    def find(self, name: object, at: At) -> str:
        """By uuid or by title. Nothing, with a warning, unless exactly one fits."""
        key = tidy_line(str(name or "")).casefold()
        found = [self.ids[key]] if key in self.ids else self._titled.get(key, [])
        if len(found) != 1:
            self.haul.warn(
                at,
                f"{len(found) or 'no'} decisions have the title “{one_line(str(name), 80)}”, so this line changes none.",
            )
        return found[0] if len(found) == 1 else ""

    def set_status(self, decision_id: str, status: Status, winner: str = "") -> None:
        decisions = self.haul.decisions
        decisions[decision_id] = replace(decisions[decision_id][0], status=status), decisions[decision_id][1]
        if winner and decision_id not in (kept := decisions[winner][0]).supersedes:
            decisions[winner] = replace(kept, supersedes=(*kept.supersedes, decision_id)), decisions[winner][1]


def _items(value: Any, separator: str) -> tuple[str, ...]:
    return tuple(re.split(separator, value)) if isinstance(value, str) else tuple(strings_in(value))


def _decision(haul: ImportBatch, fields: dict[str, Any], uuid: str, at: At) -> Decision:
    status = read_status([text_at(fields, "status") or "active"])
    if status is None:
        haul.warn(
            at, f"the status `{fields['status']}` is not one that Axiom knows, so the record is taken as proposed."
        )
    confidence, context = str(fields.get("confidence")), lowered(fields.get("context"))
    return Decision(
        id=id_for(f"smm {uuid}"),
        title=tidy_line(text_at(fields, "title")),
        rationale=text_at(fields, "rationale") or text_at(fields, "content"),
        status=status or "proposed",
        type=next((each for each in get_args(DecisionType) if each == word(fields.get("type"))), "technical"),
        confidence=float(confidence) if re.fullmatch(r"0?\.\d+|0|1(?:\.0*)?", confidence) else None,
        alternatives=_items(fields.get("alternatives"), "; "),
        # The separator is not escaped. What follows it in lower case continues a sentence.
        constraints=_items(fields.get("constraints"), r"; (?![a-z])"),
        created=haul.date(fields.get("timestamp"), at),
        author=text_at(fields, "made_by"),
        branch=text_at(context, "branch"),
        origin=f".smm/decisions.jsonl#{uuid}",
    )


def _conflict(log: _Log, fields: dict[str, Any], at: At) -> None:
    state = word(fields.get("status")) or ("resolved" if fields.get("resolved") is True else "open")
    a, b = (log.find(fields.get(side), at) for side in ("decision_a", "decision_b"))
    named = fields.get("winner") or fields.get("resolved_winner") if state == "resolved" else None
    winner = {"a": a, "b": b}.get(word(named)) or log.find(named, at) if named else ""
    loser = (
        log.find(fields["loser"], at)
        if named and fields.get("loser")
        else {a: b, b: a}.get(winner, "")
        if winner
        else ""
    )
    if loser:
        log.set_status(loser, "superseded", winner)
    if not (a and b) or a == b:
        return
    outcome: Outcome | None = (
        "keep"
        if {winner, loser} == {a, b}
        else "dismiss"
        if state == "resolved" and not named
        else _OUTCOMES.get(state)
    )
    notes = (text_at(fields, key) for key in ("note", "resolution_note", "resolution", "dismiss_note", "ignore_reason"))
    when = log.haul.date(fields.get("resolved_at") or fields.get("dismissed_at") or fields.get("detected_at"), at)
    reason = text_at(fields, "reason") or text_at(fields, "explanation")
    log.haul.verdicts.append(
        (Verdict(a, b, reason, outcome, winner * (outcome == "keep"), next(filter(None, notes), ""), when), at)
    )


def read(haul: ImportBatch, folder: str) -> None:
    log, replaced = _Log(haul), []
    for fields, at in haul.objects_in(f"{folder}/decisions.jsonl"):
        uuid = text_at(fields, "uuid").lower() or id_for(text_at(fields, "title"))
        haul.add_decision(decision := _decision(haul, fields, uuid, at), at)
        if decision.id in haul.decisions:
            log.note(uuid, decision)
            replaced += [(decision.id, fields["superseded_by"], at)] if fields.get("superseded_by") else []
    for decision_id, successor, at in replaced:
        log.set_status(decision_id, "superseded", log.find(successor, at))
    for fields, at in haul.objects_in(f"{folder}/contradictions.jsonl"):
        _conflict(log, fields, at)
    reviews = {}
    for fields, at in haul.objects_in(f"{folder}/compliance_lineage.jsonl"):
        if (event := word(fields.get("event_type"))) in ("decision-rejected", "decision-approved"):
            reviews[
                log.ids.get(text_at(fields, "decision_id").lower()) or log.find(fields.get("decision_title"), at)
            ] = event
    for decision_id in (each for each, event in reviews.items() if each and event == "decision-rejected"):
        log.set_status(decision_id, "rejected")
    board, at = haul.json_of(f"{folder}/board.json"), At(f"{folder}/board.json")
    items = board if isinstance(board, list) else lowered(board).get("items")
    for item in map(lowered, items if isinstance(items, list) else ()):
        title, state = text_at(item, "title"), "done" if word(item.get("status")) == "done" else "open"
        origin = f".smm/board.json#{item.get('id') or title}"
        haul.jobs.append(
            (
                Job(
                    origin, title, text_at(item, "description"), "medium", state, haul.date(item.get("created_at"), at)
                ),
                at,
            )
        )
    if os.path.exists(f"{folder}/graph"):
        haul.skip(
            At(f"{folder}/graph"),
            "a binary graph. Batch imports and GitHub captures that are only in it are not taken.",
        )
