"""Capturing from GitHub, by request and on a schedule."""

import os
import re
import time
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import anyio
import anyio.to_thread
from msgspec.structs import replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.nested import text_at
from axiom_client.protocol.capture import Captured, CaptureGitHub
from axiom_client.protocol.exchange import Progress
from axiom_daemon.actor import Actor
from axiom_daemon.api.core import Core, OpenCheckout
from axiom_daemon.api.extracting import queue_extraction
from axiom_daemon.api.routing import Call, route
from axiom_daemon.capture import proposals
from axiom_daemon.capture.github import cursor as cursors
from axiom_daemon.capture.github import items
from axiom_daemon.git import run as git
from axiom_daemon.judge.extraction import TEXT_BYTES
from axiom_daemon.records.tidying import tidy_time
from axiom_daemon.secrets import redact

if TYPE_CHECKING:
    from axiom_daemon.capture.github.api import GitHub, Page

_ACTOR = Actor("github")
_LONGEST_WAIT_SECONDS = 10
_TRIES = 3
_SCHEDULE_SECONDS = 600


class _Capture:
    def __init__(self, core: Core, place: OpenCheckout, source: str, cursor: cursors.Cursor, since: str) -> None:
        self.core, self.place, self.source, self.cursor, self.since = core, place, source, cursor, since
        self.found = self.proposed = self.queued = self.read = 0

    async def run(self, variables: Mapping[str, str], report: Callable[[Progress], None]) -> Captured:
        from axiom_daemon.capture.github import api  # HTTP and mail parsing, which most daemons never need.

        url, cursor = self.core.settings.values.github_url, self.cursor
        try:
            github = api.GitHub(url, await anyio.to_thread.run_sync(api.token_for, url, variables))
            for kind in cursors.LISTS:
                state = cursor.passes.setdefault(f"{kind} {self.since}", cursors.Pass())
                if state.resume_at:
                    await self._walk(github, kind, state, report)
                await self._walk(github, kind, state, report)
            cursor.problem = ""
        except AxiomError as error:
            cursor.problem = redact(str(error))
        retry = max(cursor.not_before, time.time() + _SCHEDULE_SECONDS)
        cursor.due = retry if cursor.problem else time.time() + 3600 * cursor.every_hours
        await self.core.store.run(cursors.save, self.core.db, self.place.project.id, self.source, cursor)
        return Captured(self.found, self.proposed, self.queued, cursor.problem)

    async def _walk(self, github: "GitHub", kind: str, state: cursors.Pass, report: Callable[[Progress], None]) -> None:
        url = state.resume_at or f"{self.source}/{cursors.LISTS[kind]}"
        visited = set()
        while url and url not in visited:
            visited.add(url)
            report(Progress(f"Reading {kind}: {self.read:,} so far"))
            page = await self._fetch(github, url, "" if state.resume_at else state.etag)
            if page.items is None:
                return
            times = [text_at(each, "updated_at") for each in page.items]
            if not state.resume_at:
                state.newest, state.newest_etag = max(times, default=""), page.etag
            is_past = kind != "releases" and times and max(times) < max(state.done_through, self.since[:19])
            is_last = is_past or not page.next
            after = (
                cursors.Pass(max(state.newest, state.done_through), state.newest_etag)
                if is_last
                else replace(state, resume_at=url)
            )
            await self.core.store.run(self._take, kind, page.items, state, after)
            url = "" if is_last else page.next

    async def _fetch(self, github: "GitHub", url: str, etag: str) -> "Page":
        from axiom_daemon.capture.github import api

        cursor = self.cursor
        for attempt in range(_TRIES):
            if (wait := cursor.not_before - time.time()) > _LONGEST_WAIT_SECONDS:
                break
            await anyio.sleep(max(wait, 0))
            try:
                page = await anyio.to_thread.run_sync(github.page, url, etag, abandon_on_cancel=True)
            except api.RateLimited as limit:
                cursor.not_before = max(limit.until or time.time() + 60 * 2 ** min(cursor.strikes, 6), time.time() + 1)
                cursor.strikes += limit.until is None
            except api.Unavailable:
                if attempt == _TRIES - 1:
                    raise
                await anyio.sleep(0.5 * (attempt + 1))
            else:
                cursor.not_before, cursor.strikes = page.not_before, 0
                return page
        raise AxiomError(
            f"GitHub's rate limit holds until {datetime.fromtimestamp(min(cursor.not_before, 4e9), UTC):%H:%M:%S} UTC."
        )

    def _take(self, kind: str, page: list[dict[str, Any]], state: cursors.Pass, after: cursors.Pass) -> None:
        core, project = self.core, self.place.project.id
        recorded = {held.decision.title.casefold() for held in self.place.view.decisions.values()}
        with core.db.transaction():
            for item in filter(None, (items.item_of(kind, each) for each in page)):
                if item.date < self.since[:19] or cursors.is_seen(core.db, project, item.url):
                    continue
                if has_judge := core.settings.values.judge != "off" and item.is_final:
                    text = redact(item.text).encode()[:TEXT_BYTES].decode(errors="ignore")
                    queue_extraction(core, self.place, item.url, text, author=item.author, created=item.date)
                found = [] if has_judge else list(items.decisions_in(item))
                self.found, self.queued = self.found + len(found), self.queued + has_judge
                self.proposed += sum(
                    proposals.propose(core.db, project, d, quote, _ACTOR)
                    for d, quote in found
                    if d.title.casefold() not in recorded
                )
                if found or item.is_final:
                    cursors.mark_seen(core.db, project, item.url)
            passes = {key: after if each is state else each for key, each in self.cursor.passes.items()}
            cursors.save(core.db, project, self.source, replace(self.cursor, passes=passes))
        for name in state.__struct_fields__:
            setattr(state, name, getattr(after, name))
        self.read += len(page)


def _repository(root: str, named: str, api_url: str) -> str:
    remote = named or (git.ask(root, "remote", "get-url", "origin") or "").strip()
    found = re.search(r"(?:^|[/:])([\w-][\w.-]*/[\w.-]*[\w-])/?$", remote.removesuffix("/").removesuffix(".git"))
    is_elsewhere = not named and api_url.startswith("https://api.github.com") and "github" not in remote
    if not found or is_elsewhere:
        raise UsageError(
            "Give --repo OWNER/NAME." + " The remote `origin` does not name a repository on GitHub." * (not named)
        )
    return found[1]


@route
async def capture_github(call: Call, request: CaptureGitHub) -> Captured:
    core, place, since = call.core, await call.enter(), tidy_time(request.since, "--since")
    url = core.settings.values.github_url.rstrip("/")
    source = f"{url}/repos/{await anyio.to_thread.run_sync(_repository, place.root, request.repository, url)}"
    async with core.capturing:
        cursor = await core.store.run(cursors.load, core.db, place.project.id, source)
        if request.every_hours is not None:
            cursor.every_hours, cursor.since, cursor.root = request.every_hours, since, place.root
            await core.store.run(cursors.save, core.db, place.project.id, source, cursor)
        if request.every_hours == 0:
            return Captured(0, 0)
        with core.reporting(place.root) as report:
            return await _Capture(core, place, source, cursor, since).run(request.variables, report)


async def step(core: Core) -> None:
    """Run the captures that are due, then wait."""
    async with core.capturing:
        for source, cursor in await core.store.run(cursors.scheduled, core.db):
            is_configured = source.startswith(core.settings.values.github_url.rstrip("/") + "/")
            if cursor.due <= time.time() and is_configured and core.registry.locate(cursor.root):
                await _Capture(core, await core.enter(cursor.root), source, cursor, cursor.since).run(
                    os.environ, lambda _: None
                )
    await anyio.sleep(_SCHEDULE_SECONDS)
