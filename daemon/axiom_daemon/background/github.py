"""Running the captures from GitHub that are on a schedule."""

import os
import time

import anyio

from axiom_daemon.capture.github import cursor as cursors
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services.github import RETRY_SECONDS, GitHubCapture
from axiom_daemon.settings import Settings


async def step(projects: OpenProjects, settings: Settings, tasks: Tasks) -> None:
    """Run the captures that are due, then wait."""
    async with tasks.capturing:
        for source, cursor in await projects.store.run(cursors.scheduled, projects.store.db):
            api_url = settings.values.github_url
            location = projects.registry.locate(cursor.root)
            # A token is sent only to the address that is configured now.
            if location and cursor.due <= time.time() and source.startswith(api_url.rstrip("/") + "/"):
                capture = GitHubCapture(projects, await projects.open(location), source, cursor, cursor.since)
                await capture.run(api_url, os.environ, report=lambda progress: None)
    await anyio.sleep(RETRY_SECONDS)
