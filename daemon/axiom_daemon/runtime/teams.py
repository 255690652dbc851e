"""The projects that have joined a team server, and the daemon's link to each."""

import contextlib
import logging
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import anyio
import msgspec
from msgspec.structs import replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Decision
from axiom_client.protocol.envelope import Request, Result
from axiom_client.protocol.team import Credentials
from axiom_daemon.conflicts.teammates import TeammateDecision
from axiom_daemon.coordination.leases import Lease
from axiom_daemon.coordination.presence import Presence
from axiom_daemon.projects.record import decision_record
from axiom_daemon.projects.registry import project_id
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.store.team import PartName
from axiom_daemon.team import replica
from axiom_daemon.team.memberships import Membership, Memberships
from axiom_daemon.team.messages import Part
from axiom_daemon.team.replica_board import ReplicaBoard
from axiom_daemon.team.unmerged import Branches
from axiom_daemon.wakeup import Wakeup
from axiom_shims.location import Location

if TYPE_CHECKING:
    from axiom_daemon.team.connection import Connection

_log = logging.getLogger(__name__)
ANSWER_SECONDS = 8


class Link:
    """One project's connection to its server, and the other machines' parts as last heard. Used on the event loop."""

    def __init__(self, project: str, membership: Membership, sessions: LiveSessions, saved_in: Memberships) -> None:
        self.project = project
        """Its id on this machine."""
        self.membership = membership
        self.sessions = sessions
        self.sending = anyio.Lock()
        """Held while jobs or locks are on their way to the server, so that they arrive in order."""
        self.sharing = anyio.Lock()
        """Held while sessions and decisions are gathered and sent, so that no older list replaces a newer one."""
        self.reading_branches = anyio.Lock()
        """Held while git is asked for `branches`, for the same reason."""
        self.has_more_to_send = Wakeup()
        self.running = anyio.CancelScope()
        self.is_started = False
        self.problems: dict[str, str] = {}
        """By activity, why its last try failed."""
        self.branches: Branches | None = None
        self.branch_stamps: object = None
        self.own_locks: list[Lease] = []
        self.own_sessions: list[Presence] = []
        self.own_decisions: list[Decision] = []
        """What the server has of this machine's."""
        self.changes = 0
        """Rises with each part that is taken in."""
        self._versions: dict[tuple[str, PartName], int] = {}
        self._locks: dict[str, list[Lease]] = {}
        self._presences: dict[str, list[Presence]] = {}
        self._decisions: dict[str, list[TeammateDecision]] = {}
        self._saved_in = saved_in
        self._connection: Connection | None = None
        self._connecting = anyio.Lock()
        self._is_closed = False

    @property
    def machine(self) -> str:
        return self.membership.welcome.machine

    @property
    def may_write(self) -> bool:
        return self.membership.welcome.role != "viewer"

    @property
    def problem(self) -> str:
        return " ".join(dict.fromkeys(self.problems.values()))

    @property
    def teammate_decisions(self) -> list[TeammateDecision]:
        return [each for of_machine in self._decisions.values() for each in of_machine]

    def require_member(self) -> None:
        """Raise AxiomError if this machine may only read."""
        if not self.may_write:
            raise AxiomError(f"You are a viewer on {self.membership.url}, and cannot change what the team shares.")

    def board(self) -> ReplicaBoard:
        """Return the replica of the board, to be used once, on the store's thread."""
        return ReplicaBoard(self.sessions.store.db, self.project, self.machine, self.sessions.holders.snapshot())

    async def ask(self, request: Request[Result], seconds: float = ANSWER_SECONDS) -> Result:
        """Return the server's answer. Raises Unreachable, or AxiomError if it refuses."""
        connection = await self.connection()
        return await connection.ask(request, self.membership.welcome.project, seconds)

    async def connection(self) -> "Connection":
        async with self._connecting:
            if self._is_closed:
                raise AxiomError("The project's membership of its team has just changed. Try again.")
            if self._connection is None:
                self._connection = await in_pool(self._connect)
        return self._connection

    def _connect(self) -> "Connection":
        from axiom_daemon.team.connection import Connection  # Only a member's daemon loads an HTTP library.

        return Connection(self.membership.credentials, self.membership.secret, self._save_renewal)

    def _save_renewal(self, credentials: Credentials) -> None:
        self.membership = replace(self.membership, credentials=credentials)
        if not self._is_closed:
            self._saved_in.put(self.project, self.membership)

    async def close(self) -> None:
        """Stop the link's loops, and let nothing of the other machines' hold here any longer."""
        self._is_closed = True
        self.running.cancel()
        self.forget_parts()
        if self._connection:
            await self._connection.close()

    @contextlib.contextmanager
    def trying(self, activity: str) -> Iterator[None]:
        """Keep an expected failure as the activity's problem, in place of raising it. Success clears that."""
        try:
            yield
        except AxiomError as error:
            if activity not in self.problems:
                _log.warning("%s", error)
            self.problems[activity] = str(error)
        else:
            self.problems.pop(activity, None)

    def take_parts(self, parts: Iterable[Part]) -> None:
        """Put in force those of the parts that are newer than the ones heard before."""
        if self._is_closed:
            return
        for part in parts:
            if part.version > self._versions.get((part.machine, part.name), 0):
                self._versions[part.machine, part.name] = part.version
                self._take_part(part)
        self._publish()

    def forget_parts(self) -> None:
        self._versions.clear()
        self._locks.clear()
        self._presences.clear()
        self._decisions.clear()
        self.own_locks = []
        self.own_sessions = []
        self.own_decisions = []
        self.changes += 1
        self._publish()

    def version_of_own_locks(self) -> int:
        return self._versions.get((self.machine, "locks"), 0)

    def _take_part(self, part: Part) -> None:
        self.changes += 1
        is_own = part.machine == self.machine
        if part.name == "locks":
            locks = msgspec.json.decode(part.content, type=list[Lease])
            if is_own:
                self.own_locks = locks
            else:
                self._locks[part.machine] = locks
        elif part.name == "sessions":
            presences = msgspec.json.decode(part.content, type=list[Presence])
            if is_own:
                self.own_sessions = presences
            else:
                self._presences[part.machine] = [replace(each, member=part.member) for each in presences]
        else:
            decisions = msgspec.json.decode(part.content, type=list[Decision])
            if is_own:
                self.own_decisions = decisions
            else:
                records = [decision_record(decision, "", "") for decision in decisions]
                self._decisions[part.machine] = [TeammateDecision(record, part.member) for record in records]

    def _publish(self) -> None:
        locks = [lock for of_machine in self._locks.values() for lock in of_machine]
        self.sessions.leases.replace_team_locks(self.project, locks)
        self.sessions.teammates.pop(self.project, None)
        if presences := [each for of_machine in self._presences.values() for each in of_machine]:
            self.sessions.teammates[self.project] = presences


class Teams:
    """Used on the event loop."""

    def __init__(self, sessions: LiveSessions) -> None:
        """Make it before the store's thread has any work, so that the first hook meets the teammates' locks."""
        self.memberships = Memberships()
        self.links: dict[str, Link] = {}
        """By the project's id."""
        self.has_new_link = Wakeup()
        self.joining = anyio.Lock()
        self._sessions = sessions
        for project, membership in self.memberships.all().items():
            self.add(project, membership).take_parts(replica.stored_parts(sessions.store.db, project))

    def add(self, project: str, membership: Membership) -> Link:
        link = Link(project, membership, self._sessions, self.memberships)
        self.links[project] = link
        self.has_new_link.set()
        return link

    def of(self, location: Location) -> Link | None:
        return self.links.get(project_id(location.project)) if self.links else None

    def require(self, location: Location) -> Link:
        """Return a project's link. Raises AxiomError if it is in no team."""
        link = self.of(location)
        if link is None:
            raise AxiomError(self.memberships.problem or "This project is in no team. Run `axiomctl team join URL`.")
        return link
