"""Leases at the edit: taken before it, confirmed after it, and watched in between."""

import os
from collections.abc import Iterator
from itertools import islice

from axiom_client.text import one_line
from axiom_daemon.coordination.leases import IDLE_SECONDS, Lease, Target
from axiom_daemon.coordination.patterns import intersect
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.guard.script_secrets import without_secret_names
from axiom_daemon.hooks.hook import Hook
from axiom_daemon.records import layout
from axiom_daemon.records.reading import is_inside, relative_to
from axiom_daemon.runtime.sessions import LiveSessions
from axiom_daemon.sessions.events import Event
from axiom_daemon.sessions.inbox import head_stamp
from axiom_daemon.sessions.session import Session
from axiom_daemon.shell.command import is_known
from axiom_daemon.stamps import stamp_of
from axiom_shims.location import Location

_MOST_FILES = 200
_MOST_WALKED = 20_000
_MOST_HOLDERS_NAMED = 3
_EXPECT = "Expect a merge conflict: keep this change small, or agree on it with notepad."
_ADVICE = (
    "Work on something else and try again later, or leave a note with notepad. "
    "If it is stuck, the user can run `axiomctl locks release PATH`."
)


def targets_of(glob_locks: list[Target], call: ParsedCall) -> list[Target]:
    """Return the files of any project that a call would change, and the folders that it would delete. Runs in the pool."""
    targets = []
    locations: dict[str, Location] = {}
    for path in islice(_changed_paths(glob_locks, call), _MOST_FILES):
        if location := call.checkouts.locate(os.path.dirname(path)):
            locations[path] = location
    for path in without_secret_names(list(locations), call.activity.tool.script):  # A lease is stored.
        location = locations[path]
        name = relative_to(location.root, path)
        if not name.startswith((".git/", f"{layout.FOLDER}/")) and not name.endswith(".log"):
            targets.append(Target(location.project, location.root, name, is_folder=os.path.isdir(path)))
    return list(dict.fromkeys(targets))


def _changed_paths(glob_locks: list[Target], call: ParsedCall) -> Iterator[str]:
    for access in call.activity.accesses:
        if access.mode == "read" or not is_known(access.path):
            continue
        for path in access.expanded(_MOST_FILES) or [access.path]:
            if not os.path.isdir(path):
                yield path
            elif access.mode == "delete":
                yield path
                yield from _locked_files_in(path, glob_locks)


def _locked_files_in(folder: str, glob_locks: list[Target]) -> Iterator[str]:
    """Yield one file for each lock whose glob has any in the folder, which only the disk can say."""
    for lock in glob_locks:
        if not is_inside(lock.root, folder):
            continue
        for path in islice(_files_under(folder), _MOST_WALKED):
            if intersect(lock.pattern, path.removeprefix(f"{lock.root}/")):
                yield path
                break


def _files_under(folder: str) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        for name in names:
            yield f"{parent}/{name}"


def objections(sessions: LiveSessions, event: Event, targets: list[Target]) -> list[Objection]:
    """Return an objection for each other session's lease on a target."""
    found = []
    for target in targets:
        for lease in sessions.leases.against(target, event.session)[:_MOST_HOLDERS_NAMED]:
            if event.abilities.denial_ends_run:
                advice = "Your changes may collide."
                found.append(Objection("file-lease", "warn", target.pattern, _reason(lease), advice, topic=lease.id))
            else:
                found.append(Objection("file-lease", "deny", target.pattern, _reason(lease), _ADVICE))
    return found


def _reason(lease: Lease) -> str:
    text = str(lease)
    if lease.holder.member:  # A name keeps its own letter case.
        return f"On another machine, {text}."
    sentence = f"{text[0].upper()}{text[1:]}."
    if lease.is_lock:
        return sentence
    return f"{sentence} Its lease ends with its turn, a commit, or {IDLE_SECONDS // 60} idle minutes."


def take(sessions: LiveSessions, hook: Hook, targets: list[Target]) -> None:
    """Before a call, take a lease on each file that it will change."""
    hook.inbox.is_writing = hook.event.tool.may_change_things
    for target in targets:
        if not target.is_folder:
            _take_if_free(sessions, hook, target)
            _warn_of_merge(sessions, hook, target)
            _warn_of_teammates(sessions, hook, target)


def _take_if_free(sessions: LiveSessions, hook: Hook, target: Target) -> None:
    if not sessions.leases.against(target, hook.session.id):
        sessions.leases.take(target, sessions.holders.of(hook.event.actor), hook.session.task, hook.event.subagent)


def _warn_of_merge(sessions: LiveSessions, hook: Hook, target: Target) -> None:
    """Tell the agent, once, of each other worktree in which a live session is changing the same file."""
    for other in sessions.table.in_project(target.project):
        root = other.location.root
        if root == target.root or other is hook.session:
            continue
        is_leased_there = bool(sessions.leases.against_here(target._replace(root=root), hook.session.id))
        if not (is_leased_there or target.pattern in other.handoff.files) or not sessions.table.is_live(other):
            continue
        worktree = one_line(root, 200)
        if other.handoff.branch:
            worktree += f" (branch {one_line(other.handoff.branch, 80)})"
        hook.inbox.send_once(
            f"merge {root} {target.pattern}",
            f"Axiom warns: {one_line(target.pattern, 200)} is also being changed in the worktree {worktree}. {_EXPECT}",
        )


def _warn_of_teammates(sessions: LiveSessions, hook: Hook, target: Target) -> None:
    """Tell the agent, once, of each session on another machine that is changing the same file."""
    changing = [other for other in sessions.teammates_in(target.project) if target.pattern in other.files]
    for other in changing[:_MOST_HOLDERS_NAMED]:
        hook.inbox.send_once(
            f"merge {other.member} {other.session} {target.pattern}",
            f"Axiom warns: {one_line(target.pattern, 200)} is also being changed by {other}. {_EXPECT}",
        )


def confirm(sessions: LiveSessions, hook: Hook, targets: list[Target]) -> None:
    """After a call, note how it left each file. A lease whose edit failed without touching the file is dropped."""
    for target in targets:
        if target.is_folder:
            continue
        if hook.event.succeeded:  # The call may have waited so long for the person's approval that its lease lapsed.
            _take_if_free(sessions, hook, target)
        for lease in list(sessions.leases.covering(target)):
            if lease.holder.session == hook.session.id:
                _confirm_lease(sessions, hook, lease)


def _confirm_lease(sessions: LiveSessions, hook: Hook, lease: Lease) -> None:
    stamp = stamp_of(lease.target.path)
    is_new_edit_lease = not lease.is_used and not lease.is_lock
    if hook.event.failed and is_new_edit_lease and stamp == lease.stamp:
        sessions.leases.drop(lease)
        return
    lease.stamp = stamp
    lease.is_used = True
    lease.head = head_stamp(hook.session.location)


def notice_changes(sessions: LiveSessions, hook: Hook) -> None:
    """Tell a session of the files that it holds and someone else changed. What changes during its own call is its own."""
    was_writing = hook.inbox.is_writing
    hook.inbox.is_writing = False
    if hook.session.is_writing:
        return
    changed = set()
    for lease in sessions.leases.of_session(hook.session.id):
        if not lease.target.is_file or not (lease.is_used or lease.is_lock):
            continue
        stamp = stamp_of(lease.target.path)
        if stamp != lease.stamp:
            lease.stamp = stamp
            changed.add(lease.target.pattern)
    if changed and not was_writing:
        listed = one_line(", ".join(sorted(changed)), 1000)
        hook.inbox.send(
            f"Axiom: {listed} changed on disk while you held it, and not by your edit. Read it again first."
        )


def end_turn(sessions: LiveSessions, session: Session) -> None:
    """End a session's edit leases. A subagent that is still at work in the background keeps its own."""
    sessions.leases.end_edits(session.id, except_subagents=session.subagents_active_within(IDLE_SECONDS))
