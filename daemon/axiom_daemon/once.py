"""`axiomd --once`: judge one hook's call with no socket, lock or database, when the daemon does not answer."""

import functools
import sys

from axiom_client.folders import current_folders
from axiom_daemon.checks import check_set
from axiom_daemon.checks.calls import check_call
from axiom_daemon.guard import blocks
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.decisions import objection_to
from axiom_daemon.guard.verdict import Guard
from axiom_daemon.hosts import delivery, installed, translation
from axiom_daemon.sessions.events import SILENCE, Response
from axiom_daemon.sessions.judging import case_of, stopping, verdict_on
from axiom_shims.location import find_project, registered_projects
from axiom_shims.recovery import is_first_warning

_NOTICE = (
    "Axiom's daemon is not answering. The guard's rules still apply; briefings, gates and reflexes are skipped. "
    "See `axiomctl logs`."
)


def main() -> None:
    """Reads the shim's message from standard input, and writes the reply that the daemon would."""
    event = translation.read(delivery.unpack(sys.stdin.buffer.read()[5:]))
    assert event is not None
    projects = registered_projects()
    location = next(
        filter(None, (find_project(each, projects) for each in (event.cwd, *event.launch_folders) if each)), None
    )
    response = SILENCE

    @functools.cache
    def find_checks(folder: str) -> tuple[str, check_set.CheckSet] | None:
        holder = find_project(folder, projects)
        return (holder.root, check_set.saved(holder.root)) if holder else None

    if location and not event.tool.is_exempt:
        case = case_of(Guard(current_folders(), may_write=False), event, location, installed.current().files)
        result = check_call(case.activity, find_checks)
        unchecked = [Objection("unchecked", "warn", problem.path, problem.message) for problem in result.unchecked]
        verdict = verdict_on(case, event, [*case.objections(), *map(objection_to, result.breaches), *unchecked])
        if verdict.stopping:
            blocks.keep(blocks.block_of(case, verdict, event.actor))
            response = stopping(verdict)
        else:
            warnings = "\n".join(f"Axiom warns: {each}" for each in verdict.objections)
            response = Response(warnings * event.carries_context, _NOTICE * is_first_warning())
    sys.stdout.buffer.write(translation.write(event, response))
