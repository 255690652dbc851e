"""Leases at the edit: taken before it, confirmed after it, and watched in between."""

import contextlib
import glob
import os
from collections.abc import Iterator
from itertools import islice

import anyio.to_thread

from axiom_client.errors import AxiomError
from axiom_client.text import one_line
from axiom_daemon.api.core import Core
from axiom_daemon.coordination.leases import IDLE_SECONDS, Lease, Target
from axiom_daemon.coordination.patterns import intersect, is_plain
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.verdict import ParsedCall
from axiom_daemon.records import layout
from axiom_daemon.records.reading import stamp_of
from axiom_daemon.sessions import handoffs
from axiom_daemon.sessions.events import Event
from axiom_daemon.sessions.inbox import head_of
from axiom_daemon.sessions.session import Session
from axiom_daemon.shell.command import is_known

_MOST_FILES, _MOST_WALKED = 200, 20_000
_WAY_ON = (
    "Work on something else and try again later, or leave a note with notepad. "
    "If it is stuck, the user can run `axiomctl locks release PATH`."
)


def _files_under(folder: str) -> Iterator[str]:
    return islice((f"{parent}/{name}" for parent, _, names in os.walk(folder) for name in names), _MOST_WALKED)


def _changed_paths(core: Core, case: ParsedCall) -> Iterator[str]:
    for access in (each for each in case.activity.accesses if each.mode != "read" and is_known(each.path)):
        is_glob = access.command and not is_plain(access.path) and not os.path.lexists(access.path)
        for path in map(os.path.realpath, islice(glob.iglob(access.path), _MOST_FILES)) if is_glob else [access.path]:
            if not os.path.isdir(path):
                yield path
            elif access.mode == "delete":
                yield path
                # Whether a glob has any file in a folder, only the disk can say.
                for lock in core.leases.globs_over(path):
                    yield from islice(
                        (e for e in _files_under(path) if intersect(lock.pattern, e[len(lock.root) + 1 :])), 1
                    )


def targets_of(core: Core, case: ParsedCall) -> list[Target]:
    """The files of any project that the call would change, and the folders that it would delete. Runs off the event loop."""
    found = []
    for path in islice(_changed_paths(core, case), _MOST_FILES):
        if location := core.registry.locate(os.path.dirname(path)):
            name = os.path.relpath(path, location.root)
            if not (name.startswith((".git/", f"{layout.FOLDER}/")) or name.endswith(".log")):
                found.append(Target(location.project, location.root, name, is_folder=os.path.isdir(path)))
    return list(dict.fromkeys(found))


async def end_committed(core: Core, leases: list[Lease]) -> None:
    """Hooks do not see a commit that a person makes. It ends the leases of the files that it took."""
    for root in {each.target.root for each in leases if each.is_used and not each.until}:
        if not (location := core.registry.locate(root)):
            continue
        head = head_of(location)
        if earlier := [
            each
            for each in leases
            if each.target.root == root and each.is_used and not each.until and each.head != head
        ]:
            with contextlib.suppress(AxiomError):
                changed = await anyio.to_thread.run_sync(handoffs.uncommitted, location)
                for lease in earlier:
                    lease.head = head
                    if lease.target.pattern not in changed:
                        core.leases.drop(lease)


def objections(core: Core, event: Event, targets: list[Target]) -> Iterator[Objection]:
    for target in targets:
        for lease in core.leases.against(target, event.session)[:3]:
            reason = f"{str(lease)[0].upper()}{str(lease)[1:]}."
            reason += f" Its lease ends with its turn, a commit, or {IDLE_SECONDS // 60} idle minutes." * (
                not lease.until
            )
            if event.abilities.denial_ends_run:
                yield Objection("file-lease", "warn", target.pattern, reason, "Your changes may collide.", lease.id)
            else:
                yield Objection("file-lease", "deny", target.pattern, reason, _WAY_ON)


def take(core: Core, event: Event, session: Session, targets: list[Target]) -> None:
    session.audience(event.subagent).is_writing = event.tool.may_change_things
    for target in (each for each in targets if not each.is_folder):
        _take_if_free(core, event, session, target)
        _warn_of_merge(core, event, session, target)


def _take_if_free(core: Core, event: Event, session: Session, target: Target) -> None:
    if not core.leases.against(target, session.id):
        core.leases.take(target, core.holders.of(event.actor), session.task, event.subagent)


def _warn_of_merge(core: Core, event: Event, session: Session, target: Target) -> None:
    audience = session.audience(event.subagent)
    for other in core.table.in_project(target.project):
        if (root := other.location.root) == target.root or other is session:
            continue
        has_file = target.pattern in other.handoff.files or core.leases.against(target._replace(root=root), session.id)
        if has_file and core.table.is_live(other) and audience.is_new(f"merge {root} {target.pattern}"):
            audience.send(
                f"Axiom warns: {one_line(target.pattern, 200)} is also being changed in the worktree {one_line(root, 200)}"
                f"{f' (branch {one_line(other.handoff.branch, 80)})' * bool(other.handoff.branch)}. "
                "Expect a merge conflict: keep this change small, or agree on it with notepad."
            )


def confirm(core: Core, event: Event, session: Session, targets: list[Target]) -> None:
    """After a call. A lease whose edit failed without touching the file is dropped."""
    for target in (each for each in targets if not each.is_folder):
        if event.succeeded:  # It may have waited a long time for the person's approval.
            _take_if_free(core, event, session, target)
        for lease in [each for each in core.leases.covering(target) if each.holder.session == session.id]:
            stamp = stamp_of(lease.target.path)
            if event.failed and not (lease.is_used or lease.until) and stamp == lease.stamp:
                core.leases.drop(lease)
            lease.stamp, lease.is_used, lease.head = stamp, True, head_of(session.location)


def notice_changes(core: Core, event: Event, session: Session) -> None:
    """Tell a holder of files that someone else changed. What changes while a call of its own runs is taken as its own."""
    audience = session.audience(event.subagent)
    was_writing, audience.is_writing = audience.is_writing, False
    if session.is_writing:
        return
    changed = set()
    for lease in core.leases.of_session(session.id):
        if (
            lease.target.is_file
            and (lease.is_used or lease.until)
            and (stamp := stamp_of(lease.target.path)) != lease.stamp
        ):
            lease.stamp = stamp
            changed.add(lease.target.pattern)
    if changed and not was_writing:
        listed = one_line(", ".join(sorted(changed)), 1000)
        audience.send(f"Axiom: {listed} changed on disk while you held it, and not by your edit. Read it again first.")


def end_turn(core: Core, session: Session) -> None:
    """A subagent that is still at work in the background keeps what it holds."""
    core.leases.end_edits(session.id, but=session.subagents_active_within(IDLE_SECONDS))
