"""Taking back what one session recorded in a checkout, and putting that back. All of it runs on the store's thread."""

from collections.abc import Container, Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from axiom_client.protocol.adoption import Undone
from axiom_client.protocol.decisions import Status
from axiom_daemon.actor import Actor
from axiom_daemon.capture import proposals
from axiom_daemon.decisions import recording
from axiom_daemon.enforcement.policy import RULES_FILE
from axiom_daemon.guard import authoring
from axiom_daemon.projects import editing, revisions, sparse
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.record import CheckRecord, DecisionRecord, MemoryRecord, ReviewRecord, WaiverRecord, id_in
from axiom_daemon.records import layout
from axiom_daemon.records import memory as memory_file
from axiom_daemon.records.ids import derived_id
from axiom_daemon.secrets import redact
from axiom_daemon.sessions.steps import payload_of
from axiom_daemon.state_files import StateFile
from axiom_daemon.store import audit

RECORDING_EVENTS = (
    "decision.added",
    "decision.imported",
    "check.added",
    "memory.added",
    "rule.added",
    "soul.written",
    "proposal.skipped",
)


class _Step(Struct, frozen=True):
    """A change to one file under `.axiom/`."""

    name: str
    what: str
    """The record, as a person would name it."""
    after: str | None
    """None deletes the file."""
    decision: str = ""
    """The id of the decision whose force it changes."""
    before: str | None = None


def _journal(root: str, session: str) -> StateFile[list[_Step]]:
    return StateFile(f"undone/{derived_id(f'{root} {session}')}.json", list[_Step], [])


def undo(project: Project, root: str, session: str, actor: Actor, *, is_dry_run: bool) -> Undone:
    """Take back a session's records, having first stored what that replaces. Raises AxiomError."""
    recorded = _Recorded(project, root, session)
    steps = []
    for step in recorded.steps():
        text = _text_of(root, step.name)
        if text and redact(text) != text:  # The journal could not keep it, and so could not put it back.
            recorded.left.append(f"{layout.shown(step.name)} holds a secret, so {step.what} stays. Remove the secret.")
        elif text != step.after:
            steps.append(replace(step, before=text))
    if not is_dry_run:
        _journal(root, session).update(lambda earlier: [*earlier, *steps])
        _apply(project, root, steps, actor, partial(project.audit, "session.undone", actor, session))
        for proposal in proposals.waiting(project.db, project.id):
            if proposal.skipped_in == session:
                proposals.update(project.db, project.id, replace(proposal, skipped="", skipped_in=""))
    return _result(session, steps, recorded.left)


def revert(project: Project, root: str, session: str, actor: Actor, *, is_dry_run: bool) -> Undone:
    """Put back what `undo` took, but not in a file that has changed since. Raises AxiomError."""
    journal = _journal(root, session)
    steps = []
    left = []
    latest_by_file = {step.name: step for step in journal.read()}  # A session may have been undone more than once.
    for step in latest_by_file.values():
        text = _text_of(root, step.name)
        if text == step.after:
            steps.append(replace(step, after=step.before))
        elif text != step.before:
            left.append(f"{layout.shown(step.name)} has changed since, so {step.what} is not put back.")
    if not is_dry_run:
        _apply(project, root, steps, actor, partial(project.audit, "session.redone", actor, session))
        journal.delete()
    return _result(session, steps, left)


def _result(session: str, steps: list[_Step], left: list[str]) -> Undone:
    decisions = dict.fromkeys(step.decision for step in steps if step.decision)
    return Undone(session, [step.what for step in steps], left, list(decisions))


def _text_of(root: str, name: str) -> str | None:
    return sparse.read_text(root, name) if sparse.exists(root, name) else None


def _apply(project: Project, root: str, steps: list[_Step], actor: Actor, log: "partial[None]") -> None:
    if texts := {step.name: step.after for step in steps if step.after is not None}:
        project.write(root, texts, actor, partial(log, files=sorted(texts)))
    records = project.checkouts[root].records
    if deleted := [records[step.name] for step in steps if step.after is None and step.name in records]:
        project.delete(root, deleted, partial(log, deleted=[record.name for record in deleted]))


class _Recorded:
    """What a session has recorded in a checkout, by the audit trail and by who was seen to write each file."""

    def __init__(self, project: Project, root: str, session: str) -> None:
        self._project = project
        self._root = root
        self._session = session
        self._view = project.views[root]
        self._files = project.checkouts[root].records
        self._events = [event for event in audit.of_session(project.db, session) if event.project == project.id]
        self.left: list[str] = []
        """What `steps` has found that it cannot take back."""

    def steps(self) -> Iterator[_Step]:
        """Yield the changes that take it all back. Raises AxiomError."""
        decisions = self._decisions()
        for record in decisions.values():
            yield _Step(
                record.name, f"the decision {record.id} “{record.decision.title_with_scope(100)}”", None, record.id
            )
        yield from self._displaced_by(decisions)
        yield from self._attachments(decisions)
        yield from self._memories()
        yield from self._soul()
        yield from self._rules()

    def _subjects(self, *kinds: str) -> set[str]:
        return {event.subject for event in self._events if event.kind in kinds}

    def _has_written(self, name: str) -> bool:
        author = self._project.snapshot.authors.get(name)
        return author is not None and author.session == self._session and not author.keys

    def _decisions(self) -> dict[str, DecisionRecord]:
        added = self._subjects("decision.added", "decision.imported")
        own = {}
        for record in self._files.values():
            if isinstance(record, DecisionRecord) and (record.id in added or self._has_written(record.name)):
                own[record.id] = record
        for decision_id in sorted(added - own.keys()):
            if self._view.get(decision_id):
                self.left.append(f"The decision {decision_id} is in another checkout. Run this there too.")
        return own

    def _displaced_by(self, decisions: dict[str, DecisionRecord]) -> Iterator[_Step]:
        """Put back in force what the decisions replaced, unless another's decision has since replaced them."""
        for record in self._view.decisions.values():
            if record.id in decisions or self._view.lost_to(record.id) not in decisions:
                continue
            if record.decision.status not in ("active", "superseded", "rejected"):
                continue
            status: Status = "active" if self._has_lost_only_to(record.id, decisions) else "superseded"
            for name, text in recording.with_status(self._project, self._root, record, status).items():
                yield _Step(name, f"the replacing of {record.id} “{record.decision.title_with_scope(100)}”", text)

    def _has_lost_only_to(self, decision_id: str, decisions: Container[str]) -> bool:
        """Say whether a decision was replaced by one of these, and that by no other decision in its turn."""
        winners: list[str] = []
        winner = self._view.lost_to(decision_id)
        while winner and winner not in winners:
            winners.append(winner)
            winner = self._view.lost_to(winner)
        return all(each in decisions for each in winners)

    def _attachments(self, decisions: dict[str, DecisionRecord]) -> Iterator[_Step]:
        """Delete the session's checks, and the checks, reviews and waivers of its decisions."""
        added = self._subjects("check.added")
        for record in self._files.values():
            if isinstance(record, ReviewRecord) and id_in(record.id) in decisions:
                yield _Step(record.name, f"the review of {id_in(record.id)}", None)
            if isinstance(record, WaiverRecord) and record.waiver.decision in decisions:
                yield _Step(record.name, f"the waiver of {record.waiver.decision}", None)
            if not isinstance(record, CheckRecord):
                continue
            decision_id = record.definition.decision
            if record.id in added or self._has_written(record.name) or decision_id in decisions:
                yield _Step(record.name, f"the check {record.id}", None, decision_id)

    def _memories(self) -> Iterator[_Step]:
        added = self._subjects("memory.added")
        for record in self._files.values():
            if isinstance(record, MemoryRecord) and record.id in added and record.memory.status == "active":
                retired = editing.with_fields(self._root, record.name, memory_file.parse, status="retired")
                yield _Step(record.name, f"the memory {record.id} “{record.memory.title}”", retired[record.name])

    def _soul(self) -> Iterator[_Step]:
        """Give each page the text that it had before the session's first write, unless another has come since its last."""
        digests: dict[str, list[str]] = {}
        for event in self._events:
            if event.kind == "soul.written":
                for name, pair in payload_of(event).get("digests", {}).items():
                    digests.setdefault(name, []).extend(pair)
        for name, (first, *_, last) in digests.items():
            now = self._files[name].digest if name in self._files else ""
            if now == last:
                versions = revisions.versions(self._project.db, self._project.id, name)
                text = next((version.text for version in versions if version.record.digest == first), None)
                yield _Step(name, f"the change to {layout.shown(name)}", text)
            elif now != first:
                self.left.append(f"{layout.shown(name)} has changed since. `axiomctl soul history` has its versions.")

    def _rules(self) -> Iterator[_Step]:
        added = self._subjects("rule.added")
        if added and sparse.exists(self._root, RULES_FILE):
            text = authoring.without_entries(sparse.read_text(self._root, RULES_FILE), added)
            yield _Step(RULES_FILE, f"the rules {', '.join(sorted(added))}", text)
