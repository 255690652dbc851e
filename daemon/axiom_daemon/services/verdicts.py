"""Judging a tool call from what is in files. The daemon's pre-tool hook and `axiomd --once` both come through here.

It runs on the caller's own thread, and waits for no other work. Leases, reflexes and the context gate need a live
session, so the daemon adds those itself.
"""

import logging
import os
from collections.abc import Container, Iterator

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Problem
from axiom_daemon import clock
from axiom_daemon.checks import changes
from axiom_daemon.guard import decisions, gates
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.defaults import protection
from axiom_daemon.guard.defaults.own_records import record_file_at
from axiom_daemon.guard.guard import Guard
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.guard.shell_calls import ShellCall
from axiom_daemon.guard.verdict import Verdict
from axiom_daemon.hosts import installed
from axiom_daemon.projects.agent_edits import AgentEdits, Author
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records.reading import current_text, merge_marker_line
from axiom_daemon.sessions.events import Event
from axiom_daemon.shell.access import Access
from axiom_shims.location import Location

_log = logging.getLogger(__name__)


def parse_event(guard: Guard, event: Event, location: Location) -> ParsedCall:
    host_files = installed.current().files
    return guard.parse(
        event.tool, location, event.cwd, session=event.session, temp=event.temp_folder, host_files=host_files
    )


def objections(
    guard: Guard, event: Event, call: ParsedCall, session_started: str, warned_of: Container[tuple[str, str]] = ()
) -> Iterator[Objection]:
    """Yield all that stands against a call, the quickest checks first.

    A commit is also judged by the files that changed since `session_started`. A breach in them is left out if a person
    has allowed it, or if the session has been warned of it.
    """
    found = []
    for objection in _before_scanning(guard, event, call):
        found.append(objection)
        yield objection
    if event.tool.is_exempt or not call.is_commit():
        return
    # The scan can take seconds, and would change nothing for a commit that is denied and that nobody has allowed.
    if call.verdict(found).action != "deny" or guard.allowances.has(call.code):
        allowed = guard.allowed_breaches.of(event.session)
        for objection in _in_uncommitted_files(guard, call, session_started):
            breach = (objection.rule, objection.topic)
            was_warned_of = objection.action == "warn" and breach in warned_of
            if breach not in allowed and not was_warned_of:
                yield objection


def _before_scanning(guard: Guard, event: Event, call: ParsedCall) -> Iterator[Objection]:
    if guard.ended_sessions.has(event.session):
        yield gates.session_ended(event.tool.name)
    if event.tool.is_exempt:
        return
    yield from call.objections()
    yield from decisions.objections(guard, call)
    if call.is_commit():
        yield from gates.open_conflicts(guard, call.context.location, event.session)


def _in_uncommitted_files(guard: Guard, call: ParsedCall, since: str) -> list[Objection]:
    location = call.context.location
    check_set = guard.enforcer.checks(location)
    if not check_set.checks or not location.git_dir:
        return []
    try:
        result = gates.uncommitted_breaches(check_set, location.root, changes.since(location.root), since, call.off)
    except AxiomError as error:
        return [decisions.unchecked(Problem("git commit", None, str(error)))]
    return decisions.objections_in(result)


def use_allowance(guard: Guard, event: Event, call: ParsedCall, verdict: Verdict) -> bool:
    """Use up a person's allowance for a call that `verdict` would stop, and say whether there was one."""
    if not guard.allowances.use(call.code):
        return False
    guard.allowed_breaches.add(event.session, verdict.stopping)
    return True


def acts_for_a_person(call: ParsedCall, overridden: list[Objection]) -> bool:
    """Say whether a person has let the call do what only a person may, by allowing it or by switching that rule off."""
    return protection.RULE in call.off or any(objection.rule == protection.RULE for objection in overridden)


def changes_decision_files(call: ParsedCall) -> bool:
    return any(_decision_files(call))


def attribute_to_agent(guard: Guard, event: Event, call: ParsedCall, shell_call: ShellCall | None) -> None:
    """Before a call runs, store that its commands, and the decisions that it will write, are the agent's."""
    try:
        if shell_call:
            guard.shell_calls.add(shell_call)
        _attribute_decision_files(guard, event, call)
    except AxiomError as error:  # A full disk must not lose the verdict.
        _log.error("A call could not be stored as an agent's: %s", error)


def _attribute_decision_files(guard: Guard, event: Event, call: ParsedCall) -> None:
    for access, name in _decision_files(call):
        location = guard.registry.locate(os.path.dirname(access.path))
        if location is None or merge_marker_line(current_text(access.path) or ""):
            continue  # What an agent makes of an unfinished merge is looked at after the call.
        reader = guard.enforcer.readers.of(location)
        if reader.edits and access.mode == "write":
            author = Author(event.session, clock.now(), may_withdraw=True)
            reader.edits.add(AgentEdits(authors={name: author}))
        reader.note_permitted([name])


def _decision_files(call: ParsedCall) -> Iterator[tuple[Access, str]]:
    """Yield each change to a decision's file, with the file's name under `.axiom/`."""
    for access in call.activity.accesses:
        file = record_file_at(access.path) if access.mode != "read" else None
        if file and file.name.startswith(f"{decision_file.FOLDER}/"):
            yield access, file.name
