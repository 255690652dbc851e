"""What agents have done to a project's record files behind Axiom's back, which the files themselves cannot show."""

from msgspec import Struct
from msgspec.structs import replace

from axiom_daemon.projects.record import Record, decode
from axiom_daemon.records.ids import derived_id
from axiom_daemon.state_files import StateFile


class Author(Struct, frozen=True):
    """The session that wrote a decision's file."""

    session: str
    at: str
    may_withdraw: bool
    """False where the file only appeared or changed while the session's command ran, and may be a person's."""
    digest: str = ""
    """For an edit of someone else's file, the text that the session left. A later edit makes the file a person's again."""


class Refusal(Struct, frozen=True):
    """A change by an agent that would loosen a required decision. It does not count while the file stays as it is."""

    root: str
    name: str
    stamp: int | None
    """The file as the agent left it, or None if the agent deleted it."""
    earlier: str | None
    """The record that stays in force, as JSON, or None if the agent created the file."""

    @property
    def code(self) -> str:
        """What a person gives `axiomctl allow` to accept the change."""
        return derived_id(f"{self.root}\0{self.name}")

    @property
    def message(self) -> str:
        return (
            "an agent's command changed this file in a way that would loosen a required decision, so the change does "
            f"not count. Undo it; or a person can accept it with `axiomctl allow {self.code}`."
        )

    def earlier_record(self) -> Record | None:
        return decode(self.name, self.earlier) if self.earlier else None


class AgentEdits(Struct, frozen=True):
    authors: dict[str, Author] = {}
    """By the file's name under `.axiom/`."""
    refusals: dict[str, Refusal] = {}
    """By code."""


class AgentEditsFile(StateFile[AgentEdits]):
    def __init__(self, project_id: str) -> None:
        super().__init__(f"agent-edits/{project_id}.json", AgentEdits, AgentEdits())

    def add(self, authors: dict[str, Author], refusals: list[Refusal]) -> None:
        by_code = {refusal.code: refusal for refusal in refusals}
        self.update(lambda edits: AgentEdits(edits.authors | authors, edits.refusals | by_code))

    def drop_refusals(self, codes: set[str]) -> None:
        def without(edits: AgentEdits) -> AgentEdits:
            kept = {code: refusal for code, refusal in edits.refusals.items() if code not in codes}
            return replace(edits, refusals=kept)

        self.update(without)
