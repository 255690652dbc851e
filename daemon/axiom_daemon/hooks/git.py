"""The optional git hooks: checking a commit, proposing what it implies, and adding trailers to its message."""

import anyio

from axiom_client.text import counted
from axiom_daemon.actor import Actor
from axiom_daemon.capture import commits as captured_commits
from axiom_daemon.capture import proposals
from axiom_daemon.checks import changes
from axiom_daemon.checks.change import Change
from axiom_daemon.git import head, history
from axiom_daemon.guard import blocks
from axiom_daemon.guard.guard import Guard
from axiom_daemon.hosts import git_hooks
from axiom_daemon.hosts.git_hooks import GitHook
from axiom_daemon.projects import stored
from axiom_daemon.projects.record import DecisionRecord, by_age
from axiom_daemon.records import layout
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.services import commits
from axiom_daemon.services.extraction import cut_to_fit, queue_extraction
from axiom_shims.location import Location

_GIT = Actor("git")
_MOST_WITH_TRAILERS = 10
# A commit that has passed waits this long for the store to make proposals and count conflicts.
_PROPOSING_SECONDS = 3.0
_NOT_FOR_THE_JUDGE = ("*.lock", "*-lock.*", "*.sum", ".env*", "*/.env*", layout.FOLDER)
_TOO_SLOW = "axiom: this commit could not be checked in time, so nothing was committed. Try again, or use --no-verify."


async def answer_git_hook(hook: GitHook, deadline: float, guard: Guard, projects: OpenProjects) -> bytes:
    if hook.name == "post-commit":  # What the main checkout has committed no longer binds its worktrees.
        projects.needs_upkeep.set()
        return git_hooks.reply()
    location = commits.locate(guard, hook)
    if location is None:
        return git_hooks.reply()
    if hook.name == "commit-msg":
        return await _on_message(guard, projects, location, hook, deadline)
    return await _before_commit(guard, projects, location, hook.index_in(location), deadline)


async def _on_message(
    guard: Guard, projects: OpenProjects, location: Location, hook: GitHook, deadline: float
) -> bytes:
    if head.is_replaying(location):
        return git_hooks.reply()
    with anyio.CancelScope(deadline=deadline):
        check = await in_pool(commits.check_message, guard, location, hook)
        if check.is_refused:
            projects.store.submit(blocks.audit_waiting, projects.store.db)
            return git_hooks.reply(git_hooks.REFUSED, messages=check.lines)
        return git_hooks.reply(trailers=await in_pool(_trailers, guard, location, hook), messages=check.lines)
    return git_hooks.reply(git_hooks.REFUSED, messages=[_TOO_SLOW])


async def _before_commit(
    guard: Guard, projects: OpenProjects, location: Location, index: str, deadline: float
) -> bytes:
    with anyio.CancelScope(deadline=deadline) as checking:
        check = await in_pool(commits.check_commit, guard, location, index)
    if checking.cancelled_caught:
        return git_hooks.reply(git_hooks.REFUSED, messages=[_TOO_SLOW])
    if check.is_refused:
        projects.store.submit(blocks.audit_waiting, projects.store.db)
        return git_hooks.reply(git_hooks.REFUSED, messages=check.lines)

    if head.is_replaying(location):  # Its changes were made, and proposed from, elsewhere.
        return git_hooks.reply(messages=check.lines)

    lines = list(check.lines)
    code = git_hooks.PASSED
    with anyio.CancelScope(deadline=min(deadline, anyio.current_time() + _PROPOSING_SECONDS)):
        if proposed := await _propose(projects, location, check.staged, index):
            lines.append(f"axiom: this commit implies {counted(proposed, 'decision')}; see `axiomctl review`.")
        checkout = await projects.open(location)
        if conflicts := await projects.store.run(checkout.conflict_log.open_conflicts, checkout.view):
            lines.append(f"axiom: {counted(len(conflicts), 'open conflict')}; see `axiomctl review`.")
            code = git_hooks.HAS_CONFLICTS
    return git_hooks.reply(code, messages=lines)


async def _propose(projects: OpenProjects, location: Location, staged: list[Change], index: str) -> int:
    """Propose a decision for each notable new dependency, and give the judge the diff. Returns how many were proposed."""
    dependencies = await in_pool(captured_commits.new_dependencies, staged)
    if not dependencies and not projects.judge.is_on:
        return 0
    checkout = await projects.open(location)
    project = checkout.project
    if projects.judge.is_on:
        diff = await in_pool(history.staged_diff, location.root, index, _NOT_FOR_THE_JUDGE)
        text = await in_pool(cut_to_fit, diff)
        projects.store.submit(queue_extraction, projects.judge, checkout, "a commit's diff", text)

    def propose() -> int:
        titles = "\n".join(record.decision.title for record in checkout.view.decisions.values())
        proposed = 0
        for draft, quote in captured_commits.from_dependencies(dependencies, checkout.finder.rules.catalogue, titles):
            if proposals.propose(project.db, project.id, draft, quote, _GIT):
                proposed += 1
        return proposed

    return await projects.store.run(propose)


def _trailers(guard: Guard, location: Location, hook: GitHook) -> list[str]:
    """Return the trailers for each decision that the commit adds. An empty message gets none, so that it still aborts."""
    message = commits.message_of(hook)
    if not message:
        return []
    trailers = []
    for record in sorted(_added_decisions(guard, location, hook.index_in(location)), key=by_age):
        own_trailers = captured_commits.trailers_for(record.decision)
        if own_trailers[0] not in message:
            trailers += own_trailers
    return trailers


def _added_decisions(guard: Guard, location: Location, index: str) -> list[DecisionRecord]:
    snapshot = guard.enforcer.snapshot(location)
    records = snapshot.checkouts[location.root].on_disk
    added = []
    for change in changes.since(location.root, target=changes.Target(index)):
        record = records.get(stored.name_of(change.path))
        if (
            isinstance(record, DecisionRecord)
            and not record.pack
            and record.id in snapshot.views[location.root].active
            and not change.before().content
        ):
            added.append(record)
        if len(added) == _MOST_WITH_TRAILERS:
            break
    return added
