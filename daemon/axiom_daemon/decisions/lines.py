"""Decisions and conflicts as single lines for an agent to read, and fitting lines into a budget."""

import re
from collections.abc import Iterable

from axiom_client.protocol.decisions import ConflictInfo, Decision
from axiom_client.text import one_line

_TITLE_BYTES = 400
_HEADING = re.compile(r"^#{2,6} .*", re.MULTILINE)


def size(lines: Iterable[str]) -> int:
    return sum(len(line.encode()) + 1 for line in lines)


def fitting(lines: Iterable[str], budget: int) -> list[str]:
    """The leading lines that fit in `budget` bytes."""
    taken = []
    for line in lines:
        budget -= size([line])
        if budget < 0:
            break
        taken.append(line)
    return taken


def headline(decision: Decision, mark: str | None = "") -> str:
    """The id and title, with `mark`, or its enforcement if that is empty, or nothing if that is None."""
    if mark == "" and decision.enforcement != "advisory":
        mark = decision.enforcement
    return f"- {decision.id}{f' ({mark})' if mark else ''}: {one_line(decision.title, _TITLE_BYTES)}"


def reason_of(decision: Decision) -> str:
    """The rationale without its Markdown headings, which mean nothing on one line."""
    return _HEADING.sub("", decision.rationale[:4000])


def full_line(decision: Decision, detail_bytes: int, mark: str = "") -> str:
    """The headline, then its scope, constraints, rejected alternatives and reason in about `detail_bytes`."""
    parts = [
        ("in ", ", ".join(decision.paths)),
        ("must hold: ", "; ".join(decision.constraints)),
        ("rejected: ", ", ".join(each.partition(": ")[0] for each in decision.alternatives)),
        ("why: ", reason_of(decision)),
    ]
    line = headline(decision, mark)
    for label, text in parts:
        # Less than this would be a word and an ellipsis.
        if text and (room := detail_bytes - len(label) - 3) >= min(len(text.encode()), 24):
            part = f" | {label}{one_line(text, room)}"
            line, detail_bytes = line + part, detail_bytes - len(part.encode())
    return line


def conflict_line(conflict: ConflictInfo) -> str:
    where = f" One side is in the worktree {one_line(conflict.elsewhere, 120)}." if conflict.elsewhere else ""
    return (
        f"- conflict {conflict.id}: {conflict.a} “{one_line(conflict.a_title, 100)}” against "
        f"{conflict.b} “{one_line(conflict.b_title, 100)}”. {one_line(conflict.reason, 300)}{where}"
    )
