"""Describing checks and waivers, and counting how each check has fared."""

from collections import Counter
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import msgspec
import yaml
from msgspec.structs import replace

from axiom_client.protocol.checks import CheckInfo, WaiverInfo
from axiom_client.protocol.upkeep import CheckFile
from axiom_daemon.browsing.stops import OVERRIDES, STOPS
from axiom_daemon.checks.definition import Example
from axiom_daemon.projects.record import CheckRecord, WaiverRecord
from axiom_daemon.projects.view import View
from axiom_daemon.records import layout, pack
from axiom_daemon.sessions.steps import payload_of
from axiom_daemon.store import audit_search
from axiom_daemon.store.audit_search import Filter
from axiom_daemon.store.authorship import UNDONE
from axiom_daemon.store.sql import Sql

KEPT = "check.kept"
# A check is noisy once a person has overridden it this often, and for at least this share of its stops.
_NOISY_OVERRIDES = 3
_NOISY_SHARE = 0.25
_MOST_OVERRIDES = 100_000
_WAIVER_NOTICE = timedelta(days=14)


def describe(record: CheckRecord, view: View, file: str, *, is_personal: bool = False) -> CheckInfo:
    """Return a check, without its counts."""
    definition = record.definition
    decision = view.decisions.get(definition.decision)
    return CheckInfo(
        id=record.id,
        decision=definition.decision,
        kind=definition.condition.kind,
        title=decision.decision.title if decision else "",
        enforcement=decision.decision.enforcement if decision else "informational",
        is_in_force=definition.decision in view.active,
        file=file,
        paths=definition.paths,
        message=definition.message,
        from_pack=pack.pack_of(record.name),
        personal=is_personal,
    )


def with_text(record: CheckRecord, info: CheckInfo, text: str) -> CheckFile:
    definition = record.definition
    breaks = [_as_typed(example) for example in definition.breaks]
    keeps = [_as_typed(example) for example in definition.keeps]
    return CheckFile(info, record.key, text, record.digest, breaks, keeps)


def _as_typed(example: str | Example) -> str:
    if isinstance(example, str):
        return example
    fields = msgspec.json.decode(msgspec.json.encode(example))
    return yaml.safe_dump(fields, sort_keys=False, allow_unicode=True).strip()


def describe_waiver(record: WaiverRecord, view: View) -> WaiverInfo:
    waiver = record.waiver
    decision = view.get(waiver.decision)
    return WaiverInfo(
        id=waiver.id,
        decision=waiver.decision,
        title=decision.decision.title if decision else "",
        paths=waiver.paths,
        until=waiver.until,
        has_expired=waiver.has_expired,
        reason=waiver.reason,
        author=waiver.author,
        file=layout.shown(record.name),
        from_pack=pack.pack_of(record.name),
    )


def waivers_of(decision_id: str, view: View) -> list[WaiverInfo]:
    return [describe_waiver(record, view) for record in view.waivers.values() if record.waiver.decision == decision_id]


def expiring(waivers: Iterable[WaiverInfo], view: View) -> list[WaiverInfo]:
    """Return the project's own waivers of decisions in force that have expired or soon will, the earliest first."""
    soon = str(datetime.now(UTC).date() + _WAIVER_NOTICE)
    own = [waiver for waiver in waivers if waiver.decision in view.active and not waiver.from_pack]
    return sorted((waiver for waiver in own if waiver.until and waiver.until <= soon), key=lambda waiver: waiver.until)


class Counts(NamedTuple):
    """By a check's key."""

    stops: Counter[str]
    overrides: Counter[str]
    unanswered: Counter[str]
    """The overrides since a person last chose to keep it as it is."""

    def added_to(self, info: CheckInfo, key: str) -> CheckInfo:
        info = replace(info, stops=self.stops[key], overrides=self.overrides[key])
        is_often = self.unanswered[key] >= _NOISY_OVERRIDES and info.overrides >= info.stops * _NOISY_SHARE
        if info.is_in_force and is_often:
            return replace(info, concern="noisy")
        return info


def count(db: Sql, projects: Iterable[str]) -> Counts:
    counts = Counts(Counter(), Counter(), Counter())
    for project in projects:
        counts.stops.update(audit_search.count_by_item(db, project, STOPS, "checks"))
        answered: dict[str, int] = {}
        wanted = Filter(kinds=(*OVERRIDES, KEPT, UNDONE))
        for event in reversed(audit_search.latest(db, project, wanted, _MOST_OVERRIDES)):
            for key in payload_of(event).get("checks", ()):
                if event.kind == KEPT:
                    answered[key] = counts.unanswered.pop(key, 0)
                elif event.kind == UNDONE:
                    counts.unanswered[key] += answered.pop(key, 0)
                else:
                    counts.overrides[key] += 1
                    counts.unanswered[key] += 1
    return counts
