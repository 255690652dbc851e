"""Checking what agents leave in a checkout, whichever tool or script wrote it.

A breach that got in stays open until the code is fixed or a person allows it. It stops commits and pushes meanwhile.
The daemon and `axiomd --once` both come through here, on a thread that may run git.
"""

import contextlib
import logging
import os
from collections.abc import Callable, Container, Iterable, Iterator, Set
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Problem
from axiom_daemon.checks import conditions, disk, engine, scanning
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.change import Change, between
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.context import Context
from axiom_daemon.enforcement.open_breaches import BreachKey, Mark, OpenBreach, Work
from axiom_daemon.enforcement.work_scan import Sighting, WorkScan
from axiom_daemon.git import moves, repository
from axiom_daemon.guard import decisions
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.guard import Guard
from axiom_daemon.guard.made_files import MadeFiles
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.records.reading import is_inside, printable_path
from axiom_daemon.services.whole_work import WholeWork
from axiom_daemon.shell import gitcall, pushes
from axiom_daemon.shell.command import is_known
from axiom_daemon.shell.staging import Staging
from axiom_daemon.stamps import file_time, is_touched_since
from axiom_shims.location import Location

_log = logging.getLogger(__name__)
_SHORT_LOOK_CPU_SECONDS = 1.0


class TurnCheck(NamedTuple):
    """What a checkout holds at the end of a turn."""

    root: str
    sightings: list[Sighting]
    """One for each check and file, without what is allowed."""
    unchecked: list[Problem]
    uncommitted: list[Change]
    undone: list[Breach]
    """The breaches of must-run, companion and commit checks."""


def begin(guard: Guard, session: str, call: ParsedCall, since: float | None = None) -> None:
    """Note that what changes in the checkouts where a call runs, from now or `since` until the turn ends, is an agent's."""
    for location in _checkouts_of(call):
        if not location.git_dir or session in guard.work.of(location.root).sessions:
            continue
        try:
            if call.checkouts.checks(location).checks:
                guard.work.begin(location.root, session, _mark(guard, location, since or file_time()))
        except AxiomError as error:  # A full disk must not lose the verdict.
            _log.error("The start of a turn's work could not be stored: %s", error)


def before_call(guard: Guard, session: str, call: ParsedCall) -> None:
    """Begin an agent's work, and note a person's uncommitted breaches if the call is about to touch one."""
    begin(guard, session, call)
    location = call.context.location
    mark = guard.work.of(location.root).unchecked_since
    with contextlib.suppress(AxiomError):  # The verdict has already said that the decisions could not be read.
        if mark and _may_touch_older_breach(call.checkouts.checks(location), call, mark):
            note_persons_work(guard, location)


def note_start(guard: Guard, session: str, location: Location) -> None:
    """Note the commit that a session starts from, unless it has been noted."""
    _note_start(guard, MadeFiles(session, location), location)


def _note_start(guard: Guard, made_files: MadeFiles, location: Location) -> None:
    if location.git_dir and not made_files.has_notes:
        with contextlib.suppress(AxiomError):
            made_files.note_start(guard.enforcer.readers.of(location).git.head_commit(location))


def note_call(guard: Guard, call: ParsedCall, key: str) -> None:
    """Note what is needed to tell, later, which files a call that may now run has made."""
    _note_start(guard, call.context.made_files, call.context.location)
    call.context.made_files.note_call(call.activity, key)


def note_persons_work(guard: Guard, location: Location, agents_idle_since: float | None = None) -> None:
    """Store which uncommitted breaches are a person's, so that they are not held against an agent."""
    try:
        scan = WorkScan(guard.enforcer.checks(location), location, guard.work.of(location.root))
        guard.work.note_left_by_person(location.root, scan.left_by_person(agents_idle_since), scan.persons_files())
    except AxiomError as error:
        _log.error("A person's uncommitted work could not be told from an agent's: %s", error)


def _may_touch_older_breach(check_set: CheckSet, call: ParsedCall, mark: Mark) -> bool:
    """Say whether a call stashes, or writes to a file that has had a breach and uncommitted work since `mark`."""
    location = call.context.location
    if location in call.checkouts_running("stash"):
        return True
    root = location.root
    written = {access.path for access in call.activity.accesses if access.mode == "write"}
    existing = [os.path.relpath(path, root) for path in written if is_inside(root, path) and os.path.isfile(path)]
    untouched = [path for path in sorted(existing) if not is_touched_since(root, path, mark.time)]
    context = Context(root, cpu_seconds=_SHORT_LOOK_CPU_SECONDS)
    with_breaches = []
    for name in untouched:
        path = printable_path(name)
        as_if_new = between(path, None, "")._replace(after=partial(disk.read_to_check, root, name))
        if scanning.is_scanned(check_set, path) and engine.check_file(check_set, as_if_new, context).breaches:
            with_breaches.append(name)
    return bool(repository.every_changed_file(root, with_breaches))


def _checkouts_of(call: ParsedCall) -> set[Location]:
    own = call.context.location
    folders = {command.cwd for command in call.activity.commands if is_known(command.cwd)}
    located = map(call.checkouts.locate, folders)
    return {own, *(location for location in located if location), *call.checkouts_running("commit")}


def _mark(guard: Guard, location: Location, moment: float) -> Mark:
    assert location.git_dir
    read_commit = partial(guard.enforcer.readers.of(location).git.head_commit, location)
    return Mark(moment, moves.position(location.git_dir, read_commit))


def objections(guard: Guard, call: ParsedCall) -> Iterator[Objection]:
    """Yield the breaches that stand in the way of a call's commits and pushes."""
    committing = call.checkouts_running("commit")
    for location in sorted(committing | call.checkouts_running("push")):
        check_set = call.checkouts.checks(location)
        if not check_set.checks or not location.git_dir:
            continue
        work = guard.work.of(location.root)
        scan = WorkScan(check_set, location, work)
        try:
            whole_work = WholeWork(check_set, location, work, activity=call.activity, scan=scan)
            if location in committing:
                sightings = scan.before_commit(Staging(location.root, call.activity.commands, call.activity.accesses))
                as_a_whole = whole_work.before_commits()
            else:
                sightings = scan.before_push(pushes.pushed_from(location.root, call.activity.commands))
                as_a_whole = whole_work.before_push()
        except AxiomError as error:
            yield decisions.unchecked(Problem("git", None, str(error)))
            continue
        for sighting in _to_report(sightings, work, call.off):
            remark = _where_it_is(sighting)
            if _may_fix_first(call):
                remark += " If this command is meant to fix that, run the fix by itself first."
            yield decisions.objection_to(sighting.breach, location.root, remark)
        # A person lets a message through once, and a file for as long as it is uncommitted.
        not_allowed = [breach for breach in as_a_whole.breaches if not breach.line or not work.allows(breach)]
        yield from decisions.objections_to(not_allowed, location.root)
        yield from map(decisions.unchecked, [*scan.unchecked, *as_a_whole.unchecked])


def _may_fix_first(call: ParsedCall) -> bool:
    """Say whether a call does more than stage, commit and push, so that it may be meant to fix a breach on the way."""
    for command in call.activity.commands:
        git_call = gitcall.read(command)
        is_routine = git_call is not None and git_call.subcommand in ("add", "commit", "push", "status", "log", "diff")
        if not is_routine and command.program != "cd":
            return True
    return False


def allow(guard: Guard, allowed: Iterable[Objection]) -> None:
    """Store that a person has let these breaches in, so that they are not held against the agent afterwards."""
    keys_by_root: dict[str, list[BreachKey]] = {}
    for objection in allowed:
        if objection.breach:
            root, key = objection.breach
            keys_by_root.setdefault(root, []).append(key)
    for root, keys in keys_by_root.items():
        guard.work.allow(root, keys)


def committed_breaches(guard: Guard, location: Location) -> list[Sighting]:
    """Return the required decisions' breaches that agents have committed. Raises AxiomError."""
    work = guard.work.of(location.root)
    if work.unchecked_since is None:
        return []
    check_set = guard.enforcer.checks(location)
    sightings = WorkScan(check_set, location, work).in_commits()
    sightings += [Sighting(breach, "HEAD") for breach in WholeWork(check_set, location, work).in_commits_made()]
    reported = _to_report(sightings, work, guard.disabled_rules.in_project(location.project))
    return [sighting for sighting in reported if sighting.breach.check.enforcement == "required"]


def written_by_call(
    guard: Guard, location: Location, began: float, list_uncommitted: Callable[[], list[Change]]
) -> list[Sighting]:
    """Return the breaches in the files that have changed since a call began, by whatever means. Raises AxiomError."""
    check_set = guard.enforcer.checks(location)
    if not location.git_dir or not check_set.has_any(*conditions.ON_FILES):
        return []
    work = guard.work.of(location.root)
    sightings = WorkScan(check_set, location, work).touched_since(began, list_uncommitted())
    return _to_report(sightings, work, guard.disabled_rules.in_project(location.project))


def end_turn(guard: Guard, roots: list[str], session: str, live_sessions: Set[str]) -> list[TurnCheck]:
    """Check the checkouts that a session has worked in, and store what stays open. Raises AxiomError."""
    results = []
    for root in roots:
        location = guard.registry.locate(root)
        if location and location.root == root and location.git_dir:
            results.append(_end_turn_in(guard, location, session, live_sessions))
        else:
            guard.work.change(root, lambda _: Work())
    return results


def _end_turn_in(guard: Guard, location: Location, session: str, live_sessions: Set[str]) -> TurnCheck:
    root = location.root
    mark = _mark(guard, location, file_time())
    work = guard.work.of(root)
    check_set = guard.enforcer.checks(location)
    scan = WorkScan(check_set, location, work)
    sightings = scan.everywhere()
    as_a_whole = WholeWork(check_set, location, work, session, scan=scan).at_turn_end()

    def after_scan(current: Work) -> Work:
        joined_meanwhile = current.sessions - work.sessions
        at_work = ((current.sessions & live_sessions) | joined_meanwhile) - {session}
        allowed = _allowed_in_uncommitted(sightings, current)
        if at_work:  # An allowed call of theirs may be about to write.
            allowed |= current.allowed
        open_breaches = _open_breaches(sightings, current, work, {problem.path for problem in scan.unchecked})
        if not at_work:
            return Work(open_breaches=open_breaches, allowed=allowed)
        return Work(at_work, mark, open_breaches, allowed, current.left_by_person, current.persons_files)

    guard.work.change(root, after_scan)
    off = guard.disabled_rules.in_project(location.project)
    return TurnCheck(
        root,
        _to_report(sightings, work, off),
        [*scan.unchecked, *as_a_whole.unchecked],
        scan.uncommitted,
        [breach for breach in as_a_whole.breaches if _counts(breach, work, off)],
    )


def _allowed_in_uncommitted(sightings: list[Sighting], work: Work) -> frozenset[BreachKey]:
    """Return the allowances that are still needed. Once committed, an allowed breach is old code."""
    uncommitted = (sighting.breach for sighting in sightings if not sighting.commit)
    return frozenset(BreachKey.of(breach) for breach in uncommitted if work.allows(breach))


def _open_breaches(
    sightings: list[Sighting], current: Work, scanned: Work, unchecked_paths: Container[str]
) -> tuple[OpenBreach, ...]:
    """Return what is open after a scan of the work `scanned`, which another turn's end may have changed to `current`."""
    earlier = {breach.key: breach for breach in current.open_breaches}
    looked_for = {breach.key for breach in scanned.open_breaches if breach.key.path not in unchecked_paths}
    still_open = {key: breach for key, breach in earlier.items() if key not in looked_for}
    for sighting in sightings:  # Those in commits come last, and say the most.
        if sighting.breach.check.enforcement == "required" and not current.allows(sighting.breach):
            key = BreachKey.of(sighting.breach)
            known = earlier.get(key, OpenBreach(key))
            still_open[key] = replace(known, commit=sighting.commit, base=sighting.base)
    return tuple(still_open.values())


def _to_report(sightings: list[Sighting], work: Work, off: Container[str]) -> list[Sighting]:
    """Return one sighting for each check and file that counts, a committed one if there is any."""
    by_key: dict[BreachKey, Sighting] = {}
    for sighting in sorted(sightings, key=lambda sighting: not sighting.commit):
        if _counts(sighting.breach, work, off):
            by_key.setdefault(BreachKey.of(sighting.breach), sighting)
    return list(by_key.values())


def _counts(breach: Breach, work: Work, off: Container[str]) -> bool:
    check = breach.check
    return check.enforcement != "informational" and check.decision not in off and not work.allows(breach)


def _where_it_is(sighting: Sighting) -> str:
    """Say where a breach is, if the file on disk does not tell."""
    if sighting.branch:
        return f"It is committed on the branch {sighting.branch}."
    if sighting.commit:
        return "It is already committed, so commit the fix too."
    if sighting.place == "index":
        return "It is in the staged version of the file, so stage the fix too."
    return ""


def line_of(sighting: Sighting) -> str:
    return f"Axiom: {sighting.breach.with_place()} {_where_it_is(sighting)}".strip()
