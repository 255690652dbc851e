"""Searching and counting a project's audit events, on either database."""

import re
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import msgspec

from axiom_client.protocol.audit import AuditEvent
from axiom_daemon.store.sql import Sql, places

COLUMNS = "seq, at, project, kind, actor, session, subject, digest, hash, payload"


class Term(NamedTuple):
    text: str
    """In an event's subject or payload, in any case."""
    or_kinds: Collection[str] = ()
    """Events of these kinds count as having it."""


class Filter(NamedTuple):
    """What an event must meet. An empty part matches every event."""

    kinds: Collection[str] = ()
    except_kinds: Collection[str] = ()
    session: str = ""
    member: str = ""
    subject: str = ""
    before: int = 0
    terms: Collection[Term] = ()
    or_subjects: Collection[str] = ()
    """Events about these count as having all the terms."""


def _escaped(text: str) -> str:
    return re.sub(r"[\\%_]", r"\\\g<0>", text)


def latest(db: Sql, project: str, wanted: Filter, limit: int) -> list[AuditEvent]:
    """Return the last events that meet a filter, the latest first."""
    # The unary plus keeps SQLite from an index whose rows would all have to be sorted.
    conditions: dict[str, Collection[object]] = {
        "project = ?" if wanted.kinds or wanted.subject else "+project = ?": [project]
    }
    if wanted.kinds:
        conditions[f"kind IN ({places(wanted.kinds)})"] = wanted.kinds
    if wanted.except_kinds:
        conditions[f"kind NOT IN ({places(wanted.except_kinds)})"] = wanted.except_kinds
    if wanted.session:
        conditions["session = ?"] = [wanted.session]
    if wanted.subject:
        conditions["subject = ?"] = [wanted.subject]
    if wanted.member:
        conditions[r"actor LIKE ? ESCAPE '\'"] = [f"{_escaped(wanted.member)}:%"]
    if wanted.before:
        conditions["seq < ?"] = [wanted.before]
    if wanted.terms:
        condition, term_values = _has_terms(wanted)
        conditions[condition] = term_values
    values = [value for group in conditions.values() for value in group]
    statement = f"SELECT {COLUMNS} FROM audit WHERE {' AND '.join(conditions)} ORDER BY seq DESC LIMIT ?"
    return [AuditEvent(*row) for row in db.run(statement, *values, limit)]


def _has_terms(wanted: Filter) -> tuple[str, list[str]]:
    each_term = []
    values = list(wanted.or_subjects)
    for term in wanted.terms:
        # In SQLite, `lower` is Python's, which knows all of Unicode. Its own `upper` is many times quicker.
        fold, text = ("upper", term.text.upper()) if term.text.isascii() else ("lower", term.text.lower())
        has_text = rf"{fold}(subject || ' ' || coalesce(payload, '')) LIKE ? ESCAPE '\'"
        each_term.append(f"(kind IN ({places(term.or_kinds)}) OR {has_text})")
        values += [*term.or_kinds, f"%{_escaped(text)}%"]
    return f"(subject IN ({places(wanted.or_subjects)}) OR {' AND '.join(each_term)})", values


def next_by_actor(db: Sql, event: AuditEvent, kinds: Collection[str]) -> AuditEvent | None:
    """Return the first event of these kinds that the same agent of the same session caused after this one."""
    if not event.session:
        return None
    statement = (
        f"SELECT {COLUMNS} FROM audit WHERE session = ? AND seq > ? AND actor = ? AND kind IN ({places(kinds)})"
        " ORDER BY seq LIMIT 1"
    )
    rows = db.run(statement, event.session, event.seq, event.actor, *kinds)
    return AuditEvent(*rows[0]) if rows else None


def kinds(db: Sql, project: str) -> list[str]:
    """List the kinds of event that the project has had."""
    return [kind for (kind,) in db.run("SELECT DISTINCT kind FROM audit WHERE project = ? ORDER BY kind", project)]


def last_of_each_subject(db: Sql, project: str, kind: str) -> dict[str, int]:
    """Return, by subject, the number of the last event of a kind."""
    rows = db.run("SELECT subject, seq FROM audit WHERE project = ? AND kind = ? ORDER BY seq", project, kind)
    return dict(rows)


def payloads(db: Sql, project: str, kind: str, *, since: str = "") -> list[tuple[str, str]]:
    """Return the time and the payload of each event of a kind that has not been purged, oldest first."""
    statement = (
        "SELECT at, payload FROM audit WHERE project = ? AND kind = ? AND at >= ? AND payload IS NOT NULL ORDER BY seq"
    )
    return db.run(statement, project, kind, since)


def count_by_day(db: Sql, project: str, of_kinds: Collection[str], since: str) -> dict[str, int]:
    statement = (
        f"SELECT substr(at, 1, 10), count(*) FROM audit WHERE project = ? AND kind IN ({places(of_kinds)})"
        " AND at >= ? GROUP BY 1"
    )
    return dict(db.run(statement, project, *of_kinds, since))


def count_by_item(db: Sql, project: str, of_kinds: Collection[str], field: str) -> Counter[str]:
    """Count the events of these kinds by each item of a list in their payloads."""
    statement = f"SELECT payload FROM audit WHERE project = ? AND kind IN ({places(of_kinds)}) AND payload LIKE ?"
    decoder = msgspec.json.Decoder(msgspec.defstruct("Payload", [(field, tuple[str, ...], ())]))
    counts: Counter[str] = Counter()
    for (payload,) in db.run(statement, project, *of_kinds, f'%"{field}":[%'):
        counts.update(getattr(decoder.decode(payload), field))
    return counts
