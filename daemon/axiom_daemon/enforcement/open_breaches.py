"""What is known, from one hook to the next, of the code that agents have left in each checkout.

It is a state file, so it outlasts the daemon and the session, and `axiomd --once` goes by it too.
"""

import os
from collections.abc import Callable, Iterable, Set
from pathlib import PurePosixPath

from msgspec import Struct
from msgspec.structs import replace

from axiom_daemon.checks import manifests
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.git.moves import Position
from axiom_daemon.projects import identities
from axiom_daemon.records.ids import derived_id
from axiom_daemon.state_files import StateFile

ANY_MANIFEST = ""


class Mark(Struct, frozen=True):
    """A moment in a checkout, from which changes to its files and its new commits can be found."""

    time: float
    position: Position


class BreachKey(Struct, frozen=True):
    """A check that a file breaks, on however many lines."""

    decision: str
    check: str
    path: str
    """In what a person has allowed, it may be a folder, or `ANY_MANIFEST` for an install."""

    @classmethod
    def of(cls, breach: Breach) -> "BreachKey":
        is_in_command = breach.line == 0
        return cls(breach.check.decision, str(breach.check), ANY_MANIFEST if is_in_command else breach.path)

    def code_in(self, root: str) -> str:
        """Return what a person gives `axiomctl allow` to accept the check's open breaches in a checkout."""
        return derived_id(f"{root} {self.decision} {self.check}")


class OpenBreach(Struct, frozen=True):
    """A breach of a required decision that got in during an agent's turn, and is still there."""

    key: BreachKey
    commit: str = ""
    """A commit that has it, if any does."""
    base: str = ""
    """A commit from before it was committed."""
    raised_in: frozenset[str] = frozenset()
    """The sessions that have had a turn extended for it."""


class Work(Struct, frozen=True):
    """Agents' work in one checkout."""

    sessions: frozenset[str] = frozenset()
    """Those that may have changed it in a turn that has not ended."""
    unchecked_since: Mark | None = None
    """None while no session is at work, since what changes then is a person's."""
    open_breaches: tuple[OpenBreach, ...] = ()
    allowed: frozenset[BreachKey] = frozenset()
    left_by_person: frozenset[BreachKey] = frozenset()
    """The breaches that a person's uncommitted work had before an agent touched it."""
    persons_files: dict[str, str] = {}
    """A hash of each file of that work, which tells a stash that was put back from an agent's edit."""

    def allows(self, breach: Breach) -> bool:
        key = BreachKey.of(breach)
        paths = [key.path, *map(str, PurePosixPath(key.path).parents)]
        if manifests.is_manifest(key.path):
            paths.append(ANY_MANIFEST)
        return any(replace(key, path=path) in self.allowed for path in paths)


_NO_WORK = Work()


class WorkFile(StateFile[dict[str, Work]]):
    """By the root of each checkout."""

    def __init__(self) -> None:
        super().__init__("open-breaches.json", dict[str, Work], {})

    def of(self, root: str) -> Work:
        return self.read().get(root, _NO_WORK)

    def roots_of(self, session: str) -> list[str]:
        """Return the checkouts that a session has worked in since its last turn ended."""
        return [root for root, work in self.read().items() if session in work.sessions]

    def roots_to_check(self, session: str, own_root: str) -> list[str]:
        """Return those checkouts, and the session's own if it has an open breach that no agent has been told of."""
        roots = self.roots_of(session)
        if own_root not in roots and any(not breach.raised_in for breach in self.of(own_root).open_breaches):
            roots.append(own_root)
        return roots

    def begin(self, root: str, session: str, mark: Mark) -> None:
        """Note that a session is at work in a checkout."""
        self.change(
            root,
            lambda work: replace(
                work, sessions=work.sessions | {session}, unchecked_since=work.unchecked_since or mark
            ),
            is_synced=False,
        )

    def allow(self, root: str, keys: Iterable[BreachKey]) -> None:
        self.change(root, lambda work: replace(work, allowed=work.allowed.union(keys)))

    def note_left_by_person(self, root: str, keys: Iterable[BreachKey], files: dict[str, str]) -> None:
        def noted(work: Work) -> Work:
            return replace(
                work, left_by_person=work.left_by_person.union(keys), persons_files=work.persons_files | files
            )

        self.change(root, noted)

    def mark_raised(self, root: str, session: str, keys: Set[BreachKey]) -> set[BreachKey]:
        """Note that a session's turn is extended for these open breaches, and return those for which that is new."""
        newly_raised = set()

        def marked(breach: OpenBreach) -> OpenBreach:
            if breach.key not in keys or session in breach.raised_in:
                return breach
            newly_raised.add(breach.key)
            return replace(breach, raised_in=breach.raised_in | {session})

        self.change(root, lambda work: replace(work, open_breaches=tuple(map(marked, work.open_breaches))))
        return newly_raised

    def find_code(self, code: str) -> tuple[str, list[BreachKey]] | None:
        """Return the checkout and the open breaches that a code stands for."""
        for root, work in self.read().items():
            if keys := [breach.key for breach in work.open_breaches if breach.key.code_in(root) == code]:
                return root, keys
        return None

    def change(self, root: str, change: Callable[[Work], Work], *, is_synced: bool = True) -> None:
        """Replace a checkout's entry with `change(entry)`. Raises AxiomError."""

        def changed(by_root: dict[str, Work]) -> dict[str, Work]:
            after = by_root | {root: change(by_root.get(root, _NO_WORK))}
            return {folder: work for folder, work in after.items() if work != _NO_WORK and _may_be_used(folder)}

        self.update(changed, is_synced=is_synced)

    def move(self, old_root: str, new_root: str) -> None:
        """Give a checkout that has moved the entry that it had. Raises AxiomError."""
        self.update(lambda by_root: {new_root if root == old_root else root: work for root, work in by_root.items()})


def _may_be_used(root: str) -> bool:
    """Say whether a checkout exists, or is one that a lookup may yet find in a new place."""
    if os.path.isdir(root):
        return True
    return any(root == path or root in identity.worktrees for path, identity in identities.current().items())
