"""Keeping each joined project and its team server in step. No hook waits for any of this."""

import logging
import random
import time
from collections.abc import Awaitable, Callable
from functools import partial

import anyio

from axiom_daemon.projects.registry import project_id
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.runtime.teams import Link, Teams
from axiom_daemon.services.team import comparing, joining, receiving, sending
from axiom_daemon.team import unmerged
from axiom_daemon.team.messages import LONGEST_WAIT_SECONDS
from axiom_shims.location import Location

_log = logging.getLogger(__name__)
_LOOK_SECONDS = 0.4
# News that comes meanwhile arrives in one page, which spares a busy server most of its requests.
_PAUSE_AFTER_NEWS_SECONDS = 0.7
# Nothing announces that a session's process has died, or that git has moved a branch in a folder of branches.
_FULL_LOOK_SECONDS = 20
_FIRST_RETRY_SECONDS = 0.5
_LONGEST_RETRY_SECONDS = 5


async def step(teams: Teams, projects: OpenProjects, tasks: Tasks) -> None:
    """Wait for a project to join, then start its loops."""
    await teams.has_new_link.wait()
    for link in teams.links.values():
        if not link.is_started:
            link.is_started = True
            tasks.spawn(_run, teams, link, projects)


async def _run(teams: Teams, link: Link, projects: OpenProjects) -> None:
    with link.running:
        async with anyio.create_task_group() as loops:
            loops.start_soon(_repeat, link, receiving.RECEIVING, partial(_receive, link, projects))
            loops.start_soon(_repeat, link, sending.SENDING, _Sender(teams, link, projects).send_if_changed)


async def _repeat(link: Link, activity: str, action: Callable[[], Awaitable[None]]) -> None:
    """Repeat an action, more slowly while its activity fails."""
    retry_seconds = _FIRST_RETRY_SECONDS
    while True:
        try:
            await action()
        except Exception as error:
            if activity not in link.problems:
                _log.exception("The link to %s failed", link.membership.url)
            link.problems[activity] = f"Axiom hit a bug ({type(error).__name__}). `axiomctl logs` has the details."
        if activity in link.problems:
            await anyio.sleep(retry_seconds * random.uniform(0.5, 1))  # So that members do not all return at once.
            retry_seconds = min(2 * retry_seconds, _LONGEST_RETRY_SECONDS)
        else:
            retry_seconds = _FIRST_RETRY_SECONDS


def _main_checkout(link: Link, projects: OpenProjects) -> Location | None:
    """Return the link's project, unless that is missing or is no longer one of Axiom's."""
    for path in projects.registry.paths:
        if project_id(path) == link.project:
            return projects.registry.locate(path)
    return None


async def _receive(link: Link, projects: OpenProjects) -> None:
    if _main_checkout(link, projects) is None:  # The server takes the silence for a dead machine, and frees its holds.
        await anyio.sleep(_LONGEST_RETRY_SECONDS)
        return
    is_caught_up = False
    with link.trying(receiving.RECEIVING):
        is_caught_up = await receiving.pull(link, 0 if receiving.RECEIVING in link.problems else LONGEST_WAIT_SECONDS)
    link.has_more_to_send.set()
    if is_caught_up:
        await anyio.sleep(_PAUSE_AFTER_NEWS_SECONDS)


class _Sender:
    def __init__(self, teams: Teams, link: Link, projects: OpenProjects) -> None:
        self._teams = teams
        self._link = link
        self._projects = projects
        self._sent_state: object = None
        self._full_look_due = 0.0

    async def send_if_changed(self) -> None:
        link = self._link
        await link.has_more_to_send.wait(_LOOK_SECONDS)
        location = _main_checkout(link, self._projects)
        if location is None:
            return
        if time.monotonic() >= self._full_look_due:
            self._full_look_due = time.monotonic() + _FULL_LOOK_SECONDS
            self._sent_state = None
            link.branch_stamps = None
            await self._projects.store.run(link.sessions.board(location).reopen_abandoned)
        if unmerged.stamps_of_branches(location) != link.branch_stamps:
            with link.trying(comparing.READING_BRANCHES):
                await joining.leave_if_replaced(self._teams, self._projects, location)
            if self._teams.of(location) is not link:
                return
        state = self._state(location)
        if state != self._sent_state or sending.SENDING in link.problems:
            await sending.send_all(link, self._projects, location)
            self._sent_state = state

    def _state(self, location: Location) -> object:
        """Return a value that changes whenever there may be something to send."""
        link = self._link
        return (
            self._projects.store.db.changes,
            self._projects.current_version(location),
            link.sessions.leases.version,
            link.changes,
            unmerged.stamps_of_branches(location),
        )
