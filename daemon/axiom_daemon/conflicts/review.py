"""Taking a reviewer's verdict on one decision."""

from collections.abc import Iterable

from axiom_client.errors import UsageError
from axiom_daemon.actor import Actor
from axiom_daemon.conflicts.findings import REVIEW_VARIANT, Finding, finding
from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View
from axiom_daemon.records.review import tidy_reason


def submit(
    conflict_log: ConflictLog, view: View, record: DecisionRecord, claims: Iterable[tuple[str, str]], reviewer: Actor
) -> None:
    """Store which decisions a decision contradicts, each with a reason. One bad id refuses the whole review."""
    findings = findings_from(view, record, claims, reviewer)
    # A review clears what an earlier one said of an earlier revision. It never clears a claim about this revision.
    outdated = [
        found
        for found in conflict_log.findings(record.id)
        if found.variant == REVIEW_VARIANT and record.key not in (found.a, found.b)
    ]
    conflict_log.withdraw(outdated)
    conflict_log.add(findings.values(), reviewer)
    conflict_log.mark_reviewed(record, reviewer, list(findings))


def findings_from(
    view: View, record: DecisionRecord, claims: Iterable[tuple[str, str]], reviewer: Actor
) -> dict[str, Finding]:
    """Return a finding for each id and reason that a reviewer gave, by the other decision's id. Raises AxiomError."""
    findings = {}
    for prefix, reason in claims:
        other = view.find(prefix)
        if other.id == record.id:
            raise UsageError(f"{record.id} cannot contradict itself. Name the other decision in `with`.")
        if not reason.strip():
            raise UsageError(f"The reason for {other.id} is empty. Say in one sentence why both cannot hold.")
        findings[other.id] = finding(record, other, "judged", tidy_reason(reason), str(reviewer))
    return findings
