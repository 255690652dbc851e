"""What agents have done to a project's files under `.axiom/` behind Axiom's back, which the files cannot show."""

from msgspec import Struct
from msgspec.structs import replace

from axiom_daemon.projects.record import Record, decode
from axiom_daemon.records import layout
from axiom_daemon.records.ids import derived_id
from axiom_daemon.state_files import StateFile

DELETED = "deleted"
_MOST_DISPLACED = 1000


class Author(Struct, frozen=True):
    """The session that wrote a decision's file."""

    session: str
    at: str
    may_withdraw: bool
    """False where the file only appeared or changed while the session's command ran, and may be a person's."""
    keys: tuple[str, ...] = ()
    """For edits of someone else's file, the revisions that agents left. Any other revision is a person's."""


class Refusal(Struct, frozen=True):
    """A change by an agent that would loosen a required decision or a rule. It does not count while the file stays so."""

    root: str
    name: str
    stamp: int | None
    """The file as the agent left it, or None if the agent deleted it."""
    digest: str
    """A hash of the text that the agent left, or `DELETED`."""
    earlier: str | None
    """What stays in force: a record as JSON, or the text of the rules. None if the agent created the record."""
    call_began: float
    source: str = ""
    """The rule file or ADR that the agent took the decision's rule out of, if its own file is unchanged."""

    @property
    def file(self) -> str:
        """The file that the agent changed, from the top of the checkout."""
        return self.source or layout.shown(self.name)

    @property
    def code(self) -> str:
        """What a person gives `axiomctl allow` to accept the change."""
        return _code_for(self.root, self.name)

    @property
    def message(self) -> str:
        return (
            "an agent's command changed this file in a way that would loosen a required decision or a rule, so the "
            f"change does not count. Undo it; or a person can accept it with `axiomctl allow {self.code}`."
        )

    def earlier_record(self) -> Record | None:
        return decode(self.name, self.earlier) if self.earlier else None


class AgentEdits(Struct, frozen=True):
    authors: dict[str, Author] = {}
    """By the file's name under `.axiom/`."""
    refusals: dict[str, Refusal] = {}
    """By code."""
    committed_refusals: dict[str, str] = {}
    """By name, the digest of a refused change that an agent committed. It is refused again if git brings it back."""
    displaced: tuple[str, ...] = ()
    """The keys of people's decisions that an agent's command changed or removed, as `git stash` does."""

    def refusal_of(self, root: str, name: str) -> Refusal | None:
        return self.refusals.get(_code_for(root, name))

    def refused_with(self, refusal: Refusal) -> list[Refusal]:
        """List a refusal and, for an edit of a rule file, those of the other rules that the same edit removed."""
        if not refusal.source:
            return [refusal]
        edit = (refusal.root, refusal.source, refusal.call_began)
        return [each for each in self.refusals.values() if (each.root, each.source, each.call_began) == edit]


class AgentEditsFile(StateFile[AgentEdits]):
    def __init__(self, project_id: str) -> None:
        super().__init__(f"agent-edits/{project_id}.json", AgentEdits, AgentEdits())

    def add(self, new: AgentEdits) -> None:
        def with_new(edits: AgentEdits) -> AgentEdits:
            displaced = tuple(dict.fromkeys(edits.displaced + new.displaced))
            return AgentEdits(
                edits.authors | new.authors,
                edits.refusals | new.refusals,
                edits.committed_refusals | new.committed_refusals,
                displaced[-_MOST_DISPLACED:],
            )

        self.update(with_new)

    def drop_refusals(self, codes: set[str]) -> None:
        def without(edits: AgentEdits) -> AgentEdits:
            kept = {code: refusal for code, refusal in edits.refusals.items() if code not in codes}
            return replace(edits, refusals=kept)

        self.update(without)

    def accept(self, refusal: Refusal) -> None:
        """Let a refused change count, now and whenever git brings it back."""

        def without(edits: AgentEdits) -> AgentEdits:
            kept = {name: digest for name, digest in edits.committed_refusals.items() if name != refusal.name}
            return replace(edits, committed_refusals=kept)

        self.update(without)
        self.drop_refusals({refusal.code})


def _code_for(root: str, name: str) -> str:
    return derived_id(f"{root}\0{name}")
