"""Each kind of audit event as a sentence, without its subject, in which records go by their titles."""

import re
from collections.abc import Callable, Iterable
from typing import Any

from axiom_client.protocol.audit import AuditEvent
from axiom_client.protocol.browsing import Mention
from axiom_client.text import counted, list_files, one_line
from axiom_daemon.browsing.names import Names
from axiom_daemon.projects.record import id_in

Part = str | Mention
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
OBJECTION = re.compile(r"\[(\S+)\] `(.*?)`: (.*)")
"""The rule, the target and the reason in an audited objection."""
_GONE = "a decision that is not here"

# By kind, or by kind and the value of the payload's `status`, `outcome` or `step`.
_SENTENCES = {
    "action.undone": "undid a change",
    "breach.allowed": "let code stay that breaks {its_decision}",
    "briefing": "was briefed on {shown}",
    "change.accepted": "accepted an agent's change to a record",
    "check.added": "added {check} to {its_decision}",
    "check.amended": "changed {check} of {its_decision}",
    "check.kept": "kept {check} of {its_decision} as it is",
    "check.removed": "removed {check} of {its_decision}",
    "checks.imported": "imported checks",
    "commit.blocked": "stopped a commit that breaks {rules}",
    "conflict.found": "found {conflict} between {sides}",
    "conflict.ruled": "ruled on {conflict} between {sides}",
    "conflict.ruled amend": "amended one side of {conflict} between {sides}",
    "conflict.ruled clear": "cleared the flag on {conflict} between {sides}",
    "conflict.ruled defer": "deferred {conflict} between {sides}",
    "conflict.ruled dismiss": "dismissed {conflict} between {sides}, so both hold",
    "conflict.ruled exception": "settled {conflict} between {sides} with an exception",
    "conflict.ruled keep": "settled {conflict}, keeping {winner} over {loser}",
    "conflict.ruled undo": "reopened {conflict} between {sides}",
    "decision.added": "recorded {decision}",
    "decision.added proposed": "proposed {decision}",
    "decision.edited": "edited {decision}",
    "decision.imported": "imported {decision}",
    "decision.redrafted": "redrafted {decision}",
    "decision.restored": "restored {decision}",
    "decision.reviewed": "compared {decision} with the other decisions",
    "decision.status active": "approved {decision}",
    "decision.status rejected": "rejected {decision}",
    "decision.status retired": "retired {decision}",
    "decisions.linked": "linked decisions to their sources, in {files}",
    "drift.measured": "counted {places} where the code breaks a decision",
    "guard.allowed": "allowed a stopped call once",
    "guard.blocked": "was stopped by {rules}{place}",
    "guard.followed approved": "ran the call that it had asked about",
    "guard.followed call": "went on after a stop",
    "guard.followed ended": "ended its turn after a stop",
    "guard.let-through": "made a call that a person had allowed",
    "injection": "was told of {shown}",
    "job.amended": "edited {job}",
    "job.cancelled": "cancelled {job}",
    "job.claimed": "claimed {job}",
    "job.done": "finished {job}",
    "job.late": "finished {job} after it had gone to another",
    "job.posted": "posted {job}",
    "job.refused": "had a change to {job} refused",
    "job.released": "put back {job}",
    "loosening.accepted": "accepted a loosening, in {files}",
    "memory.added": "saved the memory {memory}",
    "memory.edited": "edited the memory {memory}",
    "memory.imported": "imported the memory {memory}",
    "memory.merged": "merged a memory into {memory}",
    "memory.retired": "retired the memory {memory}",
    "memory.separated": "kept {memory} apart from a like memory",
    "memory.verified": "confirmed the memory {memory}",
    "note.posted": "wrote on the notepad",
    "pack.added": "added the pack {subject}",
    "pack.removed": "removed the pack {subject}",
    "pack.updated": "updated the pack {subject}",
    "paths.locked": "locked {files}",
    "paths.released": "released {files}",
    "prompt": "was prompted",
    "proposal.approved": "approved {proposal}",
    "proposal.edited": "edited {proposal}",
    "proposal.made": "made {proposal}",
    "proposal.rejected": "rejected {proposal}",
    "proposal.reopened": "put back {proposal}",
    "proposal.skipped": "took {proposal} for no rule",
    "query": "searched, and found {shown}",
    "record.seen": "read {files}",
    "records.pushed": "pushed the default branch's records",
    "records.removed": "saw {files} removed",
    "records.restored": "restored records that had vanished",
    "review.offered": "was asked to review {decision}",
    "reviews.written": "wrote {files}",
    "rule.added": "added the rule {subject}",
    "rules.imported": "imported rules",
    "rules.switched": "switched {rules} {on}",
    "rulings.imported": "imported rulings",
    "session.compacting": "compacted its context",
    "session.completed": "handed off",
    "session.ended": "ended the session",
    "session.redone": "put back what a session had recorded",
    "session.undone": "took back what a session had recorded",
    "sessions.purged": "purged old sessions' data",
    "soul.written": "wrote {files}",
    "subagent.finished": "finished as a subagent",
    "team.diverged": "found that the team's trail had changed",
    "team.joined": "joined a team",
    "team.left": "left a team",
    "turn.extended": "was kept from ending its turn by {rules}",
    "waiver.added": "waived {its_decision}",
    "waiver.ended": "ended a waiver of {its_decision}",
    "waiver.renewed": "renewed a waiver of {its_decision}",
}


def sentence_for(event: AuditEvent, payload: dict[str, Any], names: Names) -> list[Part]:
    """Return what the event's actor did, as text and mentions of records."""
    variant = payload.get("status") or payload.get("outcome") or payload.get("step")
    template = _SENTENCES.get(f"{event.kind} {variant}") or _SENTENCES.get(event.kind)
    if template is None:
        return [f"caused the event {event.kind}"]
    wording = _Wording(event, payload, names)
    parts: list[Part] = []
    for number, piece in enumerate(_PLACEHOLDER.split(template)):
        if number % 2:
            fill: Callable[[], list[Part]] = getattr(wording, piece)
            parts += fill()
        elif piece:
            parts.append(piece)
    return parts


def kinds_worded_with(word: str) -> set[str]:
    """Return the kinds of event whose sentence always has this word, which is in lower case."""
    plain = {kind: _PLACEHOLDER.sub("", template) for kind, template in _SENTENCES.items() if " " not in kind}
    return {kind for kind, text in plain.items() if word in text}


def _joined(items: Iterable[Part]) -> list[Part]:
    parts: list[Part] = []
    for item in items:
        parts += [" and ", item]
    return parts[1:]


class _Wording:
    """Each method fills in the placeholder of its name. A payload may be purged, or cut down for a team."""

    def __init__(self, event: AuditEvent, payload: dict[str, Any], names: Names) -> None:
        self._subject = event.subject
        self._payload = payload
        self._names = names

    def _title(self) -> str:
        return one_line(self._payload.get("title", ""), 200)

    def _named(self, decision_id: str | None) -> Part:
        return self._names.decision(decision_id or "") or _GONE

    def _side_ids(self) -> tuple[str, ...]:
        if "a" in self._payload and "b" in self._payload:
            return id_in(self._payload["a"]), id_in(self._payload["b"])
        return self._names.sides(self._subject)

    def subject(self) -> list[Part]:
        return [self._subject]

    def decision(self) -> list[Part]:
        title = self._title()
        return [self._names.decision(self._subject) or (f"“{title}”" if title else _GONE)]

    def its_decision(self) -> list[Part]:
        return [self._named(self._payload.get("decision"))]

    def check(self) -> list[Part]:
        return [Mention("check", self._subject, "a check") if self._names.check(self._subject) else "a check"]

    def conflict(self) -> list[Part]:
        return [Mention("conflict", self._subject, "a conflict")]

    def sides(self) -> list[Part]:
        return _joined(map(self._named, self._side_ids())) or ["two decisions"]

    def winner(self) -> list[Part]:
        return [self._named(self._payload.get("winner"))]

    def loser(self) -> list[Part]:
        others = [side for side in self._side_ids() if side != self._payload.get("winner")]
        return [self._named(others[0]) if others else "the other"]

    def job(self) -> list[Part]:
        return ["the job ", Mention("job", self._subject, self._title())] if self._title() else ["a job"]

    def memory(self) -> list[Part]:
        return [self._names.memory(self._subject) or "that is not here"]

    def proposal(self) -> list[Part]:
        title = self._title() or one_line(self._names.proposal_title(self._subject), 200)
        return [f"the proposal “{title}”" if title else "a proposal"]

    def rules(self) -> list[Part]:
        rule_ids = self._payload.get("rules") or self._payload.get("decisions") or ()
        return _joined(map(self._names.rule, rule_ids)) or ["a rule"]

    def place(self) -> list[Part]:
        """Name the file of a call that is no command. A command is shown whole."""
        first = OBJECTION.fullmatch(next(iter(self._payload.get("objections", ())), ""))
        return [f" at {first[2]}"] if first and "command" not in self._payload else []

    def files(self) -> list[Part]:
        files = self._payload.get("files") or self._payload.get("paths") or [self._payload.get("file", "files")]
        return [list_files(files)]

    def shown(self) -> list[Part]:
        return [counted(len(self._payload["shown"]), "record") if "shown" in self._payload else "the project"]

    def places(self) -> list[Part]:
        return [counted(self._payload.get("places", 0), "place")]

    def on(self) -> list[Part]:
        return ["on" if self._payload.get("on") else "off"]
