"""Auditing blocks. One made while the daemon or its database is away waits in a file."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.guard.verdict import ParsedCall, Verdict
from axiom_daemon.projects.project import project_id
from axiom_daemon.secrets import redact
from axiom_daemon.store import audit
from axiom_daemon.store.database import Database
from axiom_shims.home import state_file

_FILE = "unaudited.jsonl"


class Block(Struct, frozen=True):
    project: str
    actor: Actor
    code: str
    details: dict[str, Any]

    def audit(self, db: Database) -> None:
        audit.record(db, self.project, "guard.blocked", self.actor, self.code, **self.details)


def block_of(case: ParsedCall, verdict: Verdict, actor: Actor) -> Block:
    details = {
        "action": verdict.action,
        "tool": case.activity.tool.name,
        "rules": list(dict.fromkeys(each.rule for each in verdict.stopping)),
        "objections": [redact(str(each)) for each in verdict.stopping[:10]],
        "at": clock.now(),
    }
    return Block(project_id(case.context.location.project), actor, verdict.code, details)


def keep(block: Block) -> None:
    with contextlib.suppress(OSError), open(state_file(_FILE), "ab", buffering=0) as file:
        file.write(b"\n" + msgspec.json.encode(block))


def are_waiting() -> bool:
    return any(os.path.exists(state_file(name)) for name in (_FILE, f"{_FILE}.taken"))


def take_in(db: Database) -> None:
    taken = Path(state_file(f"{_FILE}.taken"))
    with contextlib.suppress(FileNotFoundError):
        if not taken.exists():
            os.rename(state_file(_FILE), taken)
        with db.transaction():
            for block in _whole_lines(taken.read_bytes()):
                block.audit(db)
        taken.unlink()


def _whole_lines(content: bytes) -> Iterator[Block]:
    for line in content.splitlines():
        with contextlib.suppress(msgspec.DecodeError):  # Cut short by a full disk.
            yield msgspec.json.decode(line, type=Block)
