"""Requests to list, copy and remove packs. The client fetches, so that the user's own credentials are at hand."""

from collections.abc import Mapping
from functools import partial

from msgspec.structs import asdict, replace

from axiom_client import __version__
from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Problem
from axiom_client.protocol.packs import (
    STARTER,
    ListPacks,
    PackInfo,
    PackList,
    PackPlan,
    PackSource,
    PutPack,
    RemovePack,
    StartPackChange,
)
from axiom_daemon.actor import Actor
from axiom_daemon.enforcement.base.state import State
from axiom_daemon.enforcement.enforcer import EVERY_FILE, Enforcer
from axiom_daemon.enforcement.policy import RulesFile
from axiom_daemon.git import files as git_files
from axiom_daemon.packs import builtin, source
from axiom_daemon.packs.plan import count_in_force, plan_for
from axiom_daemon.projects import pack_folders, sparse
from axiom_daemon.projects.snapshot import Snapshot
from axiom_daemon.records import layout, pack
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.services import privacy
from axiom_shims.location import Location


@route(Role.ANYONE)
async def list_packs(caller: Caller, request: ListPacks, projects: OpenProjects, enforcer: Enforcer) -> PackList:
    checkout = await projects.enter(caller.cwd)
    packs = await in_pool(_describe_packs, enforcer, checkout.location)
    scan = await in_pool(projects.scans.current, checkout.location)
    urls = {info.url for info in packs}
    starters = [starter for starter in builtin.starters_for(scan.languages) if STARTER + starter.name not in urls]
    problems = _problems_under(await projects.problems(checkout), f"{pack.FOLDER}/")
    if format_problem := checkout.project.snapshot.checkouts[checkout.root].format_problem:
        problems = [format_problem]
    return PackList(checkout.root, checkout.location.project, packs, starters, problems)


@route(Role.PERSON)
async def start_pack_change(
    caller: Caller, request: StartPackChange, projects: OpenProjects, enforcer: Enforcer
) -> PackList:
    await projects.store.run(pack_folders.recover, caller.location.root)
    return await list_packs(caller, ListPacks(), projects, enforcer)


@route(Role.PERSON)
async def put_pack(caller: Caller, request: PutPack, projects: OpenProjects, enforcer: Enforcer) -> PackPlan:
    name = pack.check_name(request.name)
    checkout = await projects.enter(caller.cwd)
    pack_source = replace(request.source, commit=__version__) if request.source.is_starter else request.source
    contents = await in_pool(_read, pack_source, request.clone)
    pin = pack.pin_for(name, pack_source, contents.texts)
    texts = contents.texts | {pack.PIN: pack.render(pin)}

    before = await in_pool(_state_of, enforcer, checkout.location)
    if not request.may_replace:
        _refuse_other_copy(name, before.view.pins.get(name), pin)
    plan = await in_pool(plan_for, before, name, texts, checks_code=request.checks_code)
    checkout = await projects.enter(caller.cwd)
    is_whole = not _problems_under(checkout.view.problems, pack.name_in(name))
    is_up_to_date = is_whole and before.view.pins.get(name) == pin and _has_copy(checkout, name)
    if not request.dry_run and not is_up_to_date:
        await _replace(projects, checkout, plan, texts, caller.actor)
    ignored = await in_pool(_ignored_files, checkout.location, name, pin)
    is_private = await in_pool(privacy.is_private, checkout.location)
    return replace(plan, is_up_to_date=is_up_to_date, notes=contents.notes, is_private=is_private, ignored=ignored)


@route(Role.PERSON)
async def remove_pack(caller: Caller, request: RemovePack, projects: OpenProjects, enforcer: Enforcer) -> PackPlan:
    name = pack.check_name(request.name)
    checkout = await projects.enter(caller.cwd)
    if not sparse.exists(checkout.root, f"{pack.FOLDER}/{name}"):
        if name in checkout.view.pins and not _has_own_pin(checkout, name):
            raise AxiomError(f"The pack {name} is the main checkout's. Remove it in {checkout.location.project}.")
        raise AxiomError(f"This checkout has no pack `{name}` on disk. `axiomctl packs list` lists them.")
    before = await in_pool(_state_of, enforcer, checkout.location)
    plan = await in_pool(plan_for, before, name, {}, checks_code=False)
    await _replace(projects, checkout, plan, None, caller.actor)
    return replace(plan, is_private=await in_pool(privacy.is_private, checkout.location))


def _refuse_other_copy(name: str, old: pack.Pin | None, new: pack.Pin) -> None:
    if old is None or old == new:
        return
    version = f"{old.source.ref} ({old.source.version})" if old.source.ref else old.source.version
    option = "" if old.source.ref == new.source.ref else f" --ref {new.source.ref or 'HEAD'}"
    raise AxiomError(
        f"There is a pack {name} already, at {version}, so nothing was changed. "
        f"`axiomctl packs update {name}{option}` takes this version."
    )


def _read(pack_source: PackSource, clone: str) -> source.Contents:
    if pack_source.is_starter:
        return source.Contents(builtin.texts_of(pack_source.url.removeprefix(STARTER)), [])
    return source.read_commit(clone, pack_source)


def _state_of(enforcer: Enforcer, location: Location) -> State:
    return _state_in(enforcer.snapshot(location, EVERY_FILE), enforcer, location.root)


def _state_in(snapshot: Snapshot, enforcer: Enforcer, root: str) -> State:
    """Return what a checkout's files put in force. Its own rules are left out, since no pack changes them."""
    checkout = snapshot.checkouts[root]
    return State(checkout.location, checkout.in_force, RulesFile(), enforcer.builder(snapshot))


def _describe_packs(enforcer: Enforcer, location: Location) -> list[PackInfo]:
    """List the packs that bind a checkout, which for a worktree may include the main checkout's."""
    snapshot = enforcer.snapshot(location, EVERY_FILE)
    own = _state_in(snapshot, enforcer, location.root)
    described = []
    for name, pin in sorted(snapshot.views[location.root].pins.items()):
        held_in = "" if name in own.view.pins else location.project
        counts = count_in_force(_state_in(snapshot, enforcer, held_in) if held_in else own, name)
        described.append(
            PackInfo(
                **asdict(pin.source),
                name=name,
                decisions=counts["decision"],
                checks=counts["check"],
                rules=counts["rule"],
                memories=counts["memory"],
                held_in=held_in,
                ignored=_ignored_files(location, name, pin),
            )
        )
    return described


def _ignored_files(location: Location, name: str, pin: pack.Pin) -> list[str]:
    """List the files of a pack's copy that a commit would leave out, unless the project means to leave all out."""
    if not location.git_dir or privacy.is_private(location):
        return []
    ignored = git_files.ignored_under(location.root, layout.shown(pack.name_in(name)))
    paths = [layout.shown(pack.name_in(name, inner_name)) for inner_name in (pack.PIN, *pin.digests)]
    return [path for path in paths if path in ignored]


def _problems_under(problems: list[Problem], folder: str) -> list[Problem]:
    return [problem for problem in problems if problem.path.startswith(layout.shown(folder))]


def _has_own_pin(checkout: OpenCheckout, name: str) -> bool:
    return pack.name_in(name, pack.PIN) in checkout.project.snapshot.checkouts[checkout.root].in_force


def _has_copy(checkout: OpenCheckout, name: str) -> bool:
    """Say whether a pack is in force because its files are there, and not because their deletion was refused."""
    return pack.name_in(name, pack.PIN) in checkout.project.snapshot.checkouts[checkout.root].on_disk


async def _replace(
    projects: OpenProjects, checkout: OpenCheckout, plan: PackPlan, texts: Mapping[str, str] | None, actor: Actor
) -> None:
    if any(pack.pack_of(name) == plan.name for name in sparse.left_out(checkout.root)):
        raise AxiomError(f"The sparse checkout leaves this pack out. Run `git sparse-checkout add {layout.FOLDER}`.")
    project = checkout.project
    log = partial(project.audit, "pack.removed", actor, plan.name)
    if plan.after:
        kind = "pack.updated" if plan.before else "pack.added"
        log = partial(project.audit, kind, actor, plan.name, url=plan.after.url, commit=plan.after.commit)
    await projects.store.run(project.replace_pack, checkout.root, plan.name, texts, log)
