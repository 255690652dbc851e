"""Taking a reviewer's verdict on one decision."""

from collections.abc import Iterable

from axiom_client.errors import UsageError
from axiom_client.text import one_line
from axiom_daemon.actor import Actor
from axiom_daemon.conflicts.log import ConflictLog, finding
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View
from axiom_daemon.secrets import redact

_MAX_REASON_BYTES = 600


def submit(
    conflict_log: ConflictLog, view: View, held: DecisionRecord, verdicts: Iterable[tuple[str, str]], reviewer: Actor
) -> None:
    """Record which decisions `held` contradicts, each with a reason. One bad id refuses the whole verdict."""
    findings = []
    for prefix, reason in verdicts:
        other = view.find(prefix)
        if other.id == held.id:
            raise UsageError(f"{held.id} cannot contradict itself. Name the other decision in `with`.")
        if not reason.strip():
            raise UsageError(f"The reason for {other.id} is empty. Say in one sentence why both cannot hold.")
        findings.append(finding(held, other, "judged", one_line(redact(reason), _MAX_REASON_BYTES), str(reviewer)))
    # A review clears what an earlier one said of an earlier revision. It never clears a claim about this one.
    outdated = [
        each for each in conflict_log.findings(held.id) if each.variant == "review" and held.key not in (each.a, each.b)
    ]
    conflict_log.withdraw(outdated)
    conflict_log.add(findings, reviewer)
    conflict_log.mark_reviewed(held, reviewer, [side for each in findings for side in each.pair if side != held.id])
