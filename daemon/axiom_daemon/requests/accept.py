"""`axiomctl accept`: a person consents to what a branch loosens, in a file that goes into its pull request."""

from functools import partial

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.enforcement import Accept, Accepted, FindUnaccepted, Loosening
from axiom_client.protocol.upkeep import ListUnaccepted, Unaccepted
from axiom_daemon import clock
from axiom_daemon.enforcement.base import unaccepted
from axiom_daemon.enforcement.base.unaccepted import LastComparison
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.git import head, history, trunk
from axiom_daemon.projects.reader import reader_of_checkout_alone
from axiom_daemon.records import acceptance as acceptance_file
from axiom_daemon.records import ids, layout
from axiom_daemon.records.acceptance import Acceptance
from axiom_daemon.records.reading import check_storable
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_shims.location import Location


@route(Role.PERSON)
async def accept(caller: Caller, request: Accept, projects: OpenProjects) -> list[Accepted]:
    reason = request.reason.strip()
    if not reason:
        raise UsageError("The reason is empty. Say why, for whoever reviews the change.")
    checkout = await projects.enter_to_write(caller.cwd)
    loosenings = await in_pool(_chosen_loosenings, checkout.location, request)

    project = checkout.project
    author = project.checkouts[checkout.root].author
    files = {}
    accepted = []
    for loosening in loosenings:
        acceptance = _acceptance_of(loosening, author, reason)
        name = acceptance_file.file_name(acceptance)
        files[name] = acceptance_file.render(acceptance)
        check_storable(files[name].encode(), files[name])
        accepted.append(Accepted(loosening, layout.shown(name)))
    log = partial(project.audit, "loosening.accepted", caller.actor, files=sorted(files))
    await projects.store.run(project.write, checkout.root, files, caller.actor, log)
    return accepted


@route(Role.ANYONE)
async def find_unaccepted(
    caller: Caller, request: FindUnaccepted, projects: OpenProjects, enforcer: Enforcer, last: LastComparison
) -> list[str]:
    if not caller.registry.locate_first([caller.cwd]):  # A personal decision can be changed from anywhere.
        return []
    checkout = await projects.enter(caller.cwd)
    records = [checkout.view.decisions.get(decision_id) for decision_id in request.ids]
    # Comparing reads every record from git, so it is done only where it can find something.
    required = [record.id for record in records if record and record.is_required]
    if not required or not checkout.location.git_dir or not await in_pool(head.commit_id, checkout.root):
        return []
    snapshot = checkout.project.snapshot
    waiting = await in_pool(last.against, "HEAD", snapshot, checkout.root, enforcer.builder(snapshot))
    return [decision_id for decision_id in dict.fromkeys(required) if decision_id in waiting]


@route(Role.ANYONE)
async def list_unaccepted(
    caller: Caller, request: ListUnaccepted, projects: OpenProjects, enforcer: Enforcer, last: LastComparison
) -> Unaccepted:
    checkout = await projects.enter(caller.cwd)
    root = checkout.root

    def find() -> Unaccepted:
        if not checkout.location.git_dir or layout.is_private(root) or not head.commit_id(root):
            return Unaccepted("", [])
        default = trunk.default_branch(root)
        base = default.commit if default and history.merge_base(root, default.commit) else "HEAD"
        snapshot = checkout.project.snapshot
        return Unaccepted(base, list(last.against(base, snapshot, root, enforcer.builder(snapshot)).values()))

    return await in_pool(find)


def _chosen_loosenings(location: Location, request: Accept) -> list[Loosening]:
    """Return those that the request names. Raises AxiomError."""
    from_files_alone = reader_of_checkout_alone(location).read()  # An acceptance must match what `axiomctl ci` sees.
    waiting = unaccepted.against(request.base, from_files_alone, location.root)
    if not waiting:
        raise AxiomError(f"This checkout loosens nothing against `{request.base}` that is still to be accepted.")
    listing = f"These are still to be accepted: {', '.join(waiting)}."
    named = [ids.complete(subject, waiting, "loosening of", listing) for subject in request.subjects]
    return [waiting[subject] for subject in dict.fromkeys(named or waiting)]


def _acceptance_of(loosening: Loosening, author: str, reason: str) -> Acceptance:
    return Acceptance(
        id=ids.random_id(),
        subject=loosening.subject,
        title=loosening.title,
        losses=loosening.losses,
        before=loosening.before,
        after=loosening.after,
        created=clock.now(),
        author=author,
        reason=reason,
    )
