"""A person exempts some files from a decision's checks, renews that, or ends it."""

import os
from functools import partial

from msgspec.structs import replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.checks import EndWaiver, RenewWaiver, Waive, WaiverInfo
from axiom_daemon import clock
from axiom_daemon.actor import Actor
from axiom_daemon.browsing.checks import describe_waiver
from axiom_daemon.projects.record import WaiverRecord
from axiom_daemon.records import ids, pack
from axiom_daemon.records import waiver as waiver_file
from axiom_daemon.records.reading import check_storable, is_inside
from axiom_daemon.records.scope import escape_glob, refuse_joined_globs
from axiom_daemon.records.waiver import Waiver
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_shims.spelling import real_path


@route(Role.PERSON)
async def waive(caller: Caller, request: Waive, projects: OpenProjects) -> WaiverInfo:
    reason = request.reason.strip()
    if not reason:
        raise UsageError("The reason is empty. Say why, for whoever reviews the change.")
    checkout = await projects.enter_holder_of(caller.cwd, request.decision)
    record = checkout.view.find(request.decision)
    if checkout.project.is_personal:
        raise UsageError(
            f"{record.id} is personal, so no file in the repository may name it. Narrow it with `axiomctl edit "
            f"{record.id} --path GLOB`, or stop its checks in this project with `axiomctl rules off {record.id}`."
        )
    if record.id not in checkout.view.active:
        raise AxiomError(f"The decision {record.id} is not in force here, so there is nothing to waive.")
    project = checkout.project
    given = Waiver(
        id=ids.random_id(),
        decision=record.id,
        paths=tuple(_as_glob(path.strip(), real_path(caller.cwd), checkout.root) for path in request.paths),
        until=request.until,
        created=clock.now(),
        author=project.checkouts[checkout.root].author,
        reason=reason,
    )
    return await _save(projects, checkout, waiver_file.file_name(given), given, "waiver.added", caller.actor)


@route(Role.PERSON)
async def renew_waiver(caller: Caller, request: RenewWaiver, projects: OpenProjects) -> WaiverInfo:
    checkout = await projects.enter_to_write(caller.cwd)
    record = _find(checkout, request.id)
    renewed = replace(record.waiver, until=request.until)
    return await _save(projects, checkout, record.name, renewed, "waiver.renewed", caller.actor)


@route(Role.PERSON)
async def end_waiver(caller: Caller, request: EndWaiver, projects: OpenProjects) -> None:
    checkout = await projects.enter(caller.cwd)
    record = _find(checkout, request.id)
    project = checkout.project
    log = partial(project.audit, "waiver.ended", caller.actor, record.id, decision=record.waiver.decision)
    await projects.store.run(project.delete, checkout.root, [record], log)


def _find(checkout: OpenCheckout, prefix: str) -> WaiverRecord:
    by_id = {record.id: record for record in checkout.view.waivers.values()}
    record = by_id[ids.complete(prefix, by_id, "waiver", "`axiomctl checks list` lists them.")]
    pack.refuse_change(record.name, "That waiver")
    return record


async def _save(
    projects: OpenProjects, checkout: OpenCheckout, name: str, given: Waiver, event_kind: str, actor: Actor
) -> WaiverInfo:
    project = checkout.project
    waiver = waiver_file.tidy(given)
    if waiver.has_expired:
        raise UsageError(f"{waiver.until} has passed. Give the last day on which the waiver is to hold.")
    text = waiver_file.render(waiver)
    check_storable(text.encode(), text)
    log = partial(project.audit, event_kind, actor, waiver.id, decision=waiver.decision, file=name)
    await projects.store.run(project.write, checkout.root, {name: text}, actor, log)
    return describe_waiver(checkout.view.waivers[name], checkout.view)


def _as_glob(path: str, cwd: str, root: str) -> str:
    """Return the glob for a path that is given from the folder `cwd`. One that names a file selects only that file."""
    if path.startswith("!"):
        return f"!{_as_glob(path[1:], cwd, root)}"
    full_path = os.path.normpath(os.path.join(cwd, path))
    if not path.strip() or not is_inside(root, full_path):
        raise UsageError(f"`{path}` is not in this checkout.")
    from_root = os.path.relpath(full_path, root)
    if from_root == ".":
        return "**"
    if not os.path.lexists(full_path):
        refuse_joined_globs([path])
        return from_root
    return escape_glob(from_root) if "/" in from_root else f"/{escape_glob(from_root)}"
