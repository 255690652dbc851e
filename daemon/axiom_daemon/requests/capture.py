"""Requests that make proposals, from git or from GitHub."""

import re

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.capture import Captured, CaptureGit, CaptureGitHub
from axiom_daemon.capture import commits, proposals
from axiom_daemon.capture.github import cursor as cursors
from axiom_daemon.git import head
from axiom_daemon.records.tidying import tidy_time
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.services.github import GitHubCapture
from axiom_daemon.settings import Settings

_OWNER_AND_NAME = re.compile(r"(?:^|[/:])([\w-][\w.-]*/[\w.-]*[\w-])/?$")


@route(Role.ANYONE)
async def capture_git(caller: Caller, request: CaptureGit, projects: OpenProjects) -> Captured:
    checkout = await projects.enter(caller.cwd)
    if not checkout.location.git_dir:
        raise AxiomError(f"{checkout.root} is not a git repository, so it has no history to read.")
    drafts = await in_pool(lambda: list(commits.from_trailers(checkout.root, request.since)))

    def propose() -> Captured:
        project = checkout.project
        recorded_titles = {record.decision.title.casefold() for record in checkout.view.decisions.values()}
        unrecorded = [draft for draft in drafts if draft.title.casefold() not in recorded_titles]
        proposed = 0
        with project.db.transaction():
            for draft in unrecorded:
                if proposals.propose(project.db, project.id, draft, f"Axiom-Decision: {draft.title}", caller.actor):
                    proposed += 1
        return Captured(len(drafts), proposed)

    return await projects.store.run(propose)


@route(Role.ANYONE)
async def capture_github(
    caller: Caller, request: CaptureGitHub, projects: OpenProjects, settings: Settings, tasks: Tasks
) -> Captured:
    store = projects.store
    checkout = await projects.enter(caller.cwd)
    since = tidy_time(request.since, "--since")
    api_url = settings.values.github_url
    repository = await in_pool(_repository, checkout.root, request.repository, api_url)
    source = f"{api_url.rstrip('/')}/repos/{repository}"
    async with tasks.capturing:
        cursor = await store.run(cursors.load, store.db, checkout.project.id, source)
        if request.every_hours is not None:
            cursor.every_hours = request.every_hours
            cursor.since = since
            cursor.root = checkout.root
            await store.run(cursors.save, store.db, checkout.project.id, source, cursor)
        if request.every_hours == 0:  # That only ends the schedule.
            return Captured(0, 0)
        with tasks.reporting(checkout.root) as report:
            return await GitHubCapture(projects, checkout, source, cursor, since).run(
                api_url, request.variables, report
            )


def _repository(root: str, named: str, api_url: str) -> str:
    """Return OWNER/NAME from what the person named, or else from the remote `origin`. Raises UsageError."""
    address = named or head.origin_url(root)
    match = _OWNER_AND_NAME.search(address.removesuffix("/").removesuffix(".git"))
    if named:
        if not match:
            raise UsageError("Give --repo OWNER/NAME.")
        return match[1]
    is_on_another_host = api_url.startswith("https://api.github.com") and "github" not in address
    if not match or is_on_another_host:
        raise UsageError("Give --repo OWNER/NAME. The remote `origin` does not name a repository on GitHub.")
    return match[1]
