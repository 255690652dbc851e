"""Judging a tool call from what is in files. The daemon's pre-tool hook and `axiomd --once` both come through here.

It runs on the caller's own thread, and waits for no other work. Leases, reflexes and the context gate need a live
session, so the daemon adds those itself.
"""

import logging
import os
from collections.abc import Container, Iterator

from axiom_client.errors import AxiomError
from axiom_daemon import clock
from axiom_daemon.checks import check_file
from axiom_daemon.guard import decisions, gates, stated_rules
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
from axiom_daemon.services import agent_work
from axiom_daemon.sessions.events import Event
from axiom_daemon.shell.access import Access
from axiom_shims.location import Location

_log = logging.getLogger(__name__)


def parse_event(guard: Guard, event: Event, location: Location) -> ParsedCall:
    host_files = installed.current().files
    return guard.parse(
        event.tool,
        location,
        event.cwd,
        session=event.session,
        temp=event.temp_folder,
        host_files=host_files,
        reads_scripts=event.moment != "post-tool",
    )


def objections(
    guard: Guard, event: Event, call: ParsedCall, warned_of: Container[tuple[str, str]] = ()
) -> Iterator[Objection]:
    """Yield all that stands against a call, the quickest checks first.

    A commit or a push is also judged by the checkout's code, without the advisory breaches in `warned_of`.
    """
    found = []
    for objection in _before_scanning(guard, event, call):
        found.append(objection)
        yield objection
    # The scan can take seconds, and would change nothing for a call that is denied and that nobody has allowed.
    if call.verdict(found).action != "deny" or guard.allowances.has(call.code):
        for objection in agent_work.objections(guard, call):
            if objection.action != "warn" or (objection.rule, objection.topic) not in warned_of:
                yield objection


def _before_scanning(guard: Guard, event: Event, call: ParsedCall) -> Iterator[Objection]:
    if guard.ended_sessions.has(event.session):
        yield gates.session_ended(event.tool.name)
    if event.tool.is_exempt:
        return
    yield from call.objections()
    yield from decisions.objections(call)
    yield from stated_rules.objections(guard, call)
    if call.is_commit():
        yield from gates.open_conflicts(guard, call.context.location, event.session)


def use_allowance(guard: Guard, call: ParsedCall, verdict: Verdict) -> bool:
    """Use up a person's allowance for a call that `verdict` would stop, and say whether there was one."""
    if not guard.allowances.use(call.code):
        return False
    agent_work.allow(guard, verdict.stopping)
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
        location = call.checkouts.locate(os.path.dirname(access.path))
        if location is None or merge_marker_line(current_text(access.path) or ""):
            continue  # What an agent makes of an unfinished merge is looked at after the call.
        reader = guard.enforcer.readers.of(location)
        if reader.edits and access.mode == "write":
            author = Author(event.session, clock.now(), may_withdraw=True)
            reader.edits.add(AgentEdits(authors={name: author}))
        reader.note_permitted([name])


def _decision_files(call: ParsedCall) -> Iterator[tuple[Access, str]]:
    """Yield each change to a decision's or a check's file, with the file's name under `.axiom/`."""
    for access in call.activity.accesses:
        file = record_file_at(access.path) if access.mode != "read" else None
        if file and file.name.startswith((f"{decision_file.FOLDER}/", f"{check_file.FOLDER}/")):
            yield access, file.name
