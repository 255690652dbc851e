"""Giving the conflict rules what the replica has of teammates' decisions. None of this waits for the server."""

from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.runtime.teams import Link
from axiom_daemon.team import unmerged
from axiom_shims.location import Location

READING_BRANCHES = "reading branches"


async def update_rules(link: Link, projects: OpenProjects, location: Location) -> None:
    """Pass on the teammates' decisions, and what git now says is merged. A failure is kept as the link's problem."""
    with link.trying(READING_BRANCHES):
        checkout = projects.cached(location) or await projects.open(location)
        async with link.reading_branches:
            stamps = unmerged.stamps_of_branches(location)
            if link.branches is None or stamps != link.branch_stamps:
                link.branches = await in_pool(unmerged.read_branches, location)
                link.branch_stamps = stamps
        await projects.store.run(checkout.finder.teammates.update, link.teammate_decisions, link.branches.merged)
