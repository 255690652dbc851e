"""Auditing what the guard stops. Each event waits in a file until the store's thread takes it in.

So no verdict waits for the database, and an event is not lost when there is no daemon, or it is killed.
"""

import contextlib
import fcntl
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from axiom_client.protocol.checks import Hit
from axiom_client.protocol.sessions import NextStep
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.guard import excerpts, script_secrets
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.guard.verdict import Verdict
from axiom_daemon.projects.registry import project_id
from axiom_daemon.secrets import redact, redacted_opening
from axiom_daemon.store import audit
from axiom_daemon.store.database import Database
from axiom_shims.home import state_file

_WAITING = "unaudited.jsonl"
_BEING_TAKEN = f"{_WAITING}.taken"
_MOST_OBJECTIONS = 10
_COMMAND_CHARACTERS = 2000
FOLLOWED = "guard.followed"


class GuardEvent(Struct, frozen=True):
    project: str
    actor: Actor
    code: str
    details: dict[str, Any]
    kind: str = "guard.blocked"


def blocked_event(call: ParsedCall, verdict: Verdict, actor: Actor) -> GuardEvent:
    details: dict[str, Any] = {
        "action": verdict.action,
        "tool": redact(call.activity.tool.name),
        "rules": list(dict.fromkeys(objection.rule for objection in verdict.stopping)),
        "objections": [_audited(objection) for objection in verdict.stopping[:_MOST_OBJECTIONS]],
        "at": clock.now(),
    }
    details |= _checks_in(objection.check for objection in verdict.stopping)
    stopped = {
        "command": as_audited(call.activity.tool.script),
        "lines": msgspec.to_builtins(excerpts.lines_of(call, verdict.stopping)),
        "diff": excerpts.diff_of(call, verdict.stopping),
    }
    details |= {name: value for name, value in stopped.items() if value}
    return GuardEvent(project_id(call.context.location.project), actor, verdict.code, details)


def as_audited(script: str) -> str:
    """Return the start of a command, without its secrets."""
    opening = redacted_opening(script, _COMMAND_CHARACTERS).encode(errors="replace").decode()
    opening = script_secrets.hide(opening, script_secrets.secrets_of(script))
    return f"{opening}…" if len(script) > _COMMAND_CHARACTERS else opening


def followed_event(project: str, actor: Actor, step: NextStep) -> GuardEvent:
    return GuardEvent(project_id(project), actor, "", msgspec.to_builtins(step), FOLLOWED)


def _audited(objection: Objection) -> str:
    """Word an objection for the trail. That can be exported, so it gets no personal decision's words."""
    if objection.is_personal:
        objection = replace(objection, reason="This breaks a personal decision.", advice="")
    return redact(str(objection))


def _checks_in(keys: Iterable[str]) -> dict[str, list[str]]:
    """Return the detail from which each check's stops and overrides are counted."""
    checks = sorted(set(keys) - {""})
    return {"checks": checks} if checks else {}


def let_through_event(call: ParsedCall, verdict: Verdict, actor: Actor) -> GuardEvent:
    details = _checks_in(objection.check for objection in verdict.stopping)
    return GuardEvent(project_id(call.context.location.project), actor, call.code, details, "guard.let-through")


def commit_blocked_event(project: str, breaches: list[Breach]) -> GuardEvent:
    return GuardEvent(project_id(project), Actor("git"), "", _details_of(breaches), "commit.blocked")


def turn_extended_event(project: str, actor: Actor, breaches: list[Breach]) -> GuardEvent:
    return GuardEvent(project_id(project), actor, "", _details_of(breaches), "turn.extended")


def _details_of(breaches: list[Breach]) -> dict[str, Any]:
    decision_ids = sorted({breach.check.decision for breach in breaches})
    shown = [breach for breach in breaches if not breach.check.is_personal][:_MOST_OBJECTIONS]
    places = [Hit(redact(breach.path), breach.line, redact(breach.what)) for breach in shown]
    checks = _checks_in(breach.check.key for breach in breaches)
    return {"decisions": decision_ids, "lines": msgspec.to_builtins(places)} | checks


def keep(event: GuardEvent) -> None:
    """Add an event to the waiting file. A disk that is full loses the event, and never the verdict."""
    line = b"\n" + msgspec.json.encode(event)
    with contextlib.suppress(OSError):
        while not _append(line):
            pass


def _append(line: bytes) -> bool:
    """Append to the waiting file. Returns False if `audit_waiting` took that file away after it was opened here."""
    with open(state_file(_WAITING), "ab", buffering=0) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        if os.fstat(file.fileno()).st_nlink == 0:
            return False
        file.write(line)
    return True


def are_waiting() -> bool:
    return os.path.exists(state_file(_WAITING)) or os.path.exists(state_file(_BEING_TAKEN))


def audit_waiting(db: Database) -> None:
    """Move the waiting events into the audit trail, beginning with any that a killed daemon had taken."""
    taken = Path(state_file(_BEING_TAKEN))
    if taken.exists():
        _audit_file(db, taken)
    with contextlib.suppress(FileNotFoundError):
        os.rename(state_file(_WAITING), taken)
        _audit_file(db, taken)


def _audit_file(db: Database, path: Path) -> None:
    with path.open("rb") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        with db.transaction():
            for event in _whole_lines(file.read()):
                audit.record(db, event.project, event.kind, event.actor, event.code, **event.details)
        path.unlink()


def _whole_lines(content: bytes) -> Iterator[GuardEvent]:
    for line in content.splitlines():
        with contextlib.suppress(msgspec.DecodeError):  # It was cut short by a full disk.
            yield msgspec.json.decode(line, type=GuardEvent)
