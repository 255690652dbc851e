"""Decisions at the edit: their bans, the few that bind a file, and what slipped in some other way."""

import functools
import os
from functools import partial
from itertools import islice

import anyio.from_thread

from axiom_client.text import one_line
from axiom_daemon.api.core import Core
from axiom_daemon.api.recalling import topical
from axiom_daemon.checks import check_set as books
from axiom_daemon.checks import tree
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.calls import check_call
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.decisions.lines import full_line
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.decisions import objection_to
from axiom_daemon.guard.verdict import ParsedCall
from axiom_daemon.memory import recall
from axiom_daemon.records.reading import stamp_of
from axiom_daemon.sessions import architecture
from axiom_daemon.sessions.briefing import importance
from axiom_daemon.sessions.events import Event
from axiom_daemon.sessions.inbox import Inbox
from axiom_daemon.sessions.session import Session
from axiom_daemon.shell.command import is_known
from axiom_shims.location import Location

_BOOK_SECONDS = 0.5
_MOST_FOR_A_FILE = 5
_MOST_FILES = 20


def book_for(core: Core, location: Location) -> CheckSet:
    """Called from a hook's thread. It waits briefly for a book that is out of date, then makes do with the last one."""
    if not core.has_current_book(location):
        anyio.from_thread.run(core.attempt, _BOOK_SECONDS, lambda: core.check_set(core.open(location)))
    return core.books[location.root][1] if location.root in core.books else books.saved(location.root)


def objections(core: Core, case: ParsedCall) -> list[Objection]:
    @functools.cache
    def find_checks(folder: str) -> tuple[str, CheckSet] | None:
        location = core.registry.locate(folder)
        return (location.root, book_for(core, location)) if location else None

    result = check_call(case.activity, find_checks)
    unchecked = [Objection("unchecked", "warn", problem.path, problem.message) for problem in result.unchecked]
    return [*map(objection_to, result.breaches), *unchecked]


def tell_what_binds(core: Core, case: ParsedCall, event: Event, audience: Inbox) -> None:
    """The first time that the agent touches a file, the decisions and memories about it that it has not been pointed to yet."""
    for access in case.activity.accesses[:_MOST_FILES]:
        is_first = is_known(access.path) and not audience.has_heard(f"file {access.path}")
        location = core.registry.locate(os.path.dirname(access.path)) if is_first else None
        if not (location and (place := core.peek(location)) and audience.is_new(f"file {access.path}")):
            continue
        path = os.path.relpath(access.path, location.root)
        binding = sorted(place.view.scoped_to(path), key=importance, reverse=True)
        fresh = list(islice((held for held in binding if audience.is_new(f"shown {held.key}")), _MOST_FOR_A_FILE))
        lessons = list(
            islice(
                (e for e in recall.for_file(path, topical(core, place).values()) if audience.is_new(f"shown {e.key}")),
                3,
            )
        )
        lines = [*(full_line(held.decision, 200) for held in fresh), *(recall.line_for(held, 240) for held in lessons)]
        if lines:
            audience.send(text := "\n".join([f"Axiom: what bears on {one_line(path, 200)}", *lines]))
            shown = [held.key for held in fresh] + [held.key for held in lessons]
            anyio.from_thread.run(
                core.attempt,
                0,
                partial(core.log, place, "injection", event.actor, path=path, shown=shown, bytes=len(text.encode())),
            )


def remind_to_record(core: Core, case: ParsedCall, session: Session, audience: Inbox) -> None:
    if session.own_decisions or session.is_reminded:
        return
    activity, context, place = case.activity, case.context, core.peek(session.location)
    changes = list(architecture.new_structure(activity, context))
    if packages := list(architecture.new_dependencies(activity, context)):
        decided = "\n".join(held.decision.title for held in place.view.active.values()).lower() if place else ""
        changes += [f"the dependency {name}" for name in packages if name.rpartition("/")[2].lower() not in decided]
    if changes:
        session.is_reminded = True
        audience.send(
            f"Axiom: you added {one_line(', '.join(changes[:3]), 200)}, and this session has recorded no decision. "
            "If later sessions should keep to this choice, call add_decision."
        )


def slipped_in(core: Core, session: Session) -> list[Breach]:
    """Breaches in the files changed since the session began, beyond the last commit's, that have not been raised."""
    location, off = session.location, core.guard.loosening.off(session.location.project)
    if not (session.has_acted and location.git_dir and (check_set := book_for(core, location)).checks):
        return []
    changed = [
        each
        for each in tree.changes(location.root)
        if (stamp_of(f"{location.root}/{each.path}") or (0,))[0] >= session.started_ns
    ]
    return [
        breach
        for breach in tree.check_changes(check_set, location.root, changed).breaches
        if breach.check.decision not in off and breach.check.enforcement != "informational"
        if f"{breach.check.decision} {breach.check}" not in session.tolerated
        and session.audience("").is_new(f"slip {breach.check} {breach.path}")
    ]
