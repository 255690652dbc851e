"""Listing, filtering and sorting decisions."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple, get_args

from msgspec import Struct

from axiom_client.protocol.browsing import BrowseDecisions, DecisionPage, DecisionRow
from axiom_client.protocol.decisions import Enforcement, HeldBy
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View

_STRONGEST_FIRST = get_args(Enforcement)


class DecisionLog(NamedTuple):
    """The decisions of a checkout, of the user's own records, or of what a team server was sent."""

    view: View
    held_by: Mapping[str, HeldBy]
    in_conflict: Set[str]
    is_personal: bool = False

    def row(self, record: DecisionRecord) -> DecisionRow:
        decision = record.decision
        return DecisionRow(
            id=record.id,
            title=decision.title,
            paths=decision.paths,
            ruled_exceptions=decision.ruled_exceptions,
            status=self.view.status(record.id),
            enforcement=decision.enforcement,
            type=decision.type,
            held_by=self.held_by.get(record.id),
            author=decision.author,
            agent=decision.agent,
            created=decision.created,
            from_pack=record.pack,
            personal=self.is_personal,
            source=record.source_file,
            is_in_conflict=record.id in self.in_conflict,
            is_pending=record.id in self.view.elsewhere,
        )


class _Found(Struct, frozen=True, gc=False):
    log: DecisionLog
    record: DecisionRecord


def page(
    logs: Sequence[DecisionLog], request: BrowseDecisions, close: Sequence[DecisionRecord] = (), caveat: str = ""
) -> DecisionPage:
    """Return the decisions that have the query's words, and then those of the first log that a search found `close`."""
    words = request.query.casefold().split()
    found = [_Found(log, record) for log in logs for record in log.view.newest_first if _has_words(record, words)]
    if len(logs) > 1:
        found.sort(key=lambda each: each.record.age, reverse=True)
    found += [_Found(logs[0], record) for record in close if not _has_words(record, words)]
    if request.type or request.enforcement or request.held_by or request.only:
        found = [each for each in found if _passes_filters(each, request)]
    counts: Counter[str] = Counter(each.log.view.status(each.record.id) for each in found)
    if request.status:
        found = [each for each in found if each.log.view.status(each.record.id) == request.status]
    if close or request.order != "newest":
        _sort(found, request)
    shown = found[request.offset : request.offset + request.limit]
    return DecisionPage([each.log.row(each.record) for each in shown], len(found), dict(counts), caveat)


def _has_words(record: DecisionRecord, words: list[str]) -> bool:
    if not words:
        return True
    text = f"{record.id} {record.decision.title} {' '.join(record.decision.paths)} {record.source_file}".casefold()
    return all(word in text for word in words)


def _passes_filters(found: _Found, request: BrowseDecisions) -> bool:
    decision = found.record.decision
    return (
        request.type in (None, decision.type)
        and request.enforcement in (None, decision.enforcement)
        and request.held_by in (None, found.log.held_by.get(decision.id))
        and _is_among(found, request.only)
    )


def _is_among(found: _Found, group: str | None) -> bool:
    log = found.log
    record = found.record
    match group:
        case "in conflict":
            return record.id in log.in_conflict
        case "packs":
            return bool(record.pack)
        case "personal":
            return log.is_personal
        case "sourced":
            return bool(record.source_file)
        case "agents":
            return bool(record.decision.agent)
    return True


def _sort(found: list[_Found], request: BrowseDecisions) -> None:
    if request.order in ("newest", "oldest"):
        found.sort(key=lambda each: each.record.age, reverse=request.order == "newest")
    elif request.order == "title":
        found.sort(key=lambda each: each.record.decision.title.casefold())
    elif request.order == "strongest":
        found.sort(key=lambda each: _STRONGEST_FIRST.index(each.record.decision.enforcement))
