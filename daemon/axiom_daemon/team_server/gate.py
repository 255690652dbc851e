"""Who is asking, and whether they ask too often."""

import time
from http import HTTPStatus

import anyio.to_thread

from axiom_client.protocol.team import TokenInfo
from axiom_client.text import one_line
from axiom_daemon import clock
from axiom_daemon.store.postgres import access
from axiom_daemon.store.postgres.database import Connection
from axiom_daemon.team_server import tokens
from axiom_daemon.team_server.batches import Batcher, Database
from axiom_daemon.team_server.grants import Grant
from axiom_daemon.team_server.open_id import Verifier
from axiom_daemon.team_server.options import Options
from axiom_daemon.team_server.refusals import Refused, forbidden, no_provider, unauthorised

_BURST_SECONDS = 10
_MOST_COUNTED = 100_000
_STRANGERS_A_SECOND = 10


class RateLimit:
    """Lets each key make a number of requests a second, and ten seconds' worth at once. Each server counts alone."""

    def __init__(self, a_second: int) -> None:
        self._a_second = a_second
        self._busy_until: dict[str, float] = {}

    def knows(self, key: str) -> bool:
        return key in self._busy_until

    def check(self, key: str) -> None:
        """Raise Refused if a key has used up its share."""
        if self._busy_until.get(key, 0) - time.monotonic() >= _BURST_SECONDS:
            raise Refused(HTTPStatus.TOO_MANY_REQUESTS, f"The limit is {self._a_second} requests a second.")

    def count(self, key: str) -> None:
        busy_until = self._busy_until.pop(key, 0)
        self._busy_until[key] = max(busy_until, time.monotonic()) + 1 / self._a_second
        if len(self._busy_until) > _MOST_COUNTED:
            del self._busy_until[next(iter(self._busy_until))]


def _look_up(db: Connection, hashes: list[str]) -> list[TokenInfo | None]:
    found = access.tokens_with_hashes(db, hashes)
    return [found.get(token_hash) for token_hash in hashes]


class Gate:
    """Used on the event loop. It remembers no token, so one that is revoked fails at once on every server."""

    def __init__(self, database: Database, options: Options) -> None:
        self._database = database
        self._open_id = options.open_id
        self._verifier = Verifier(options.open_id) if options.open_id else None
        self._own_tokens = Batcher(database, _look_up)
        self._bearers = RateLimit(options.requests_a_second)
        self._strangers = RateLimit(_STRANGERS_A_SECOND)

    async def admit(self, token: str, audience: str, address: str) -> Grant:
        """Count a request from an IP address, and return what its token grants. Raises Refused or Unreachable."""
        token_hash = tokens.hash_of(token)
        if self._bearers.knows(token_hash):  # So that a stranger at the same address cannot lock a member out.
            self._bearers.check(token_hash)
            self._bearers.count(token_hash)
            return await self.grant_of(token, audience)
        self._strangers.check(address)
        try:
            grant = await self.grant_of(token, audience)
        except Refused:
            self._strangers.count(address)
            raise
        self._bearers.count(token_hash)
        return grant

    def verifier_for(self, address: str) -> Verifier:
        """Count a step of a sign-in from an IP address. Raises Refused if there are too many, or there is no provider."""
        if self._verifier is None or self._open_id is None or not self._open_id.client_id:
            raise no_provider()
        self._strangers.check(address)
        self._strangers.count(address)
        return self._verifier

    async def grant_of(self, token: str, audience: str) -> Grant:
        """Return what a token grants now. Raises Refused or Unreachable."""
        if not token:
            raise unauthorised("The request has no bearer token.")
        if token.startswith(tokens.PREFIX) or self._verifier is None:
            return _grant_of_own(await self._own_tokens.submit(tokens.hash_of(token)))
        signed_in = await anyio.to_thread.run_sync(self._verifier.verify, token, audience)
        member = await self._database.run(access.member_with_subject, signed_in.subjects)
        if member is None:
            raise forbidden(
                "You have signed in, but are not a member. Ask an admin to run "
                f"`axiomctl team members add NAME --role member --subject {one_line(signed_in.subjects[-1], 300)}`."
            )
        assert self._open_id is not None
        is_person = bool(signed_in.client_id) and signed_in.client_id == self._open_id.client_id
        return Grant(f"oauth {member.name}", member.name, member.role, not is_person, member.projects)


def _grant_of_own(info: TokenInfo | None) -> Grant:
    if info is None:
        raise unauthorised("It is not a token of this server's.")
    if info.revoked:
        raise unauthorised("It has been revoked.")
    if info.expires <= clock.now():
        raise unauthorised("It has expired.")
    return Grant(info.id, info.name, info.role, info.is_agent, info.projects)
