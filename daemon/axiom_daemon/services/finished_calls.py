"""Finding what a finished call did to the records. The daemon's post-tool hook and `axiomd --once` both come here."""

import os
import re

from axiom_client.text import one_line
from axiom_daemon.enforcement import tampering
from axiom_daemon.enforcement.stored_baselines import BaselineFile
from axiom_daemon.guard.guard import Guard
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.guard.read_only import only_reads
from axiom_daemon.projects.agent_edits import Refusal
from axiom_daemon.records import layout
from axiom_daemon.records.reading import read_bytes
from axiom_daemon.services import verdicts
from axiom_daemon.sessions.events import Event
from axiom_daemon.shell import gitcall
from axiom_daemon.shell.command import is_known
from axiom_shims.location import Location

_MOST_NAMED = 3
_DETACHES = re.compile(r"(?<![&>|<])&(?![&>])|\b(?:nohup|setsid|disown)\b")
_MOST_COMMANDS_READ = 20
# A script is the program, or comes soon after its interpreter.
_WORDS_THAT_MAY_BE_A_SCRIPT = 3
_SCRIPT_BYTES = 64 << 10


def needs_baseline(event: Event, call: ParsedCall) -> bool:
    return event.tool.may_change_things and not event.tool.is_exempt and not only_reads(call.activity)


def stored_baseline(guard: Guard, event: Event, call: ParsedCall, *, or_latest: bool) -> tampering.Baseline | None:
    """Use up the baseline that `axiomd --once` stored for a call. With `or_latest`, fall back on the session's latest."""
    if not needs_baseline(event, call):
        return None
    location = call.context.location
    file = BaselineFile(event.session, location, event.call_key)
    if baseline := file.load(guard.enforcer):
        file.delete()
        return baseline
    if or_latest:
        return BaselineFile(event.session, location).load(guard.enforcer)
    return None


def describe(guard: Guard, event: Event, call: ParsedCall, began_in: Location) -> tampering.FinishedCall:
    """Return what `tampering` needs to know of a call."""
    merged = []
    for command in call.activity.commands:
        git_call = gitcall.read(command)
        if git_call and git_call.subcommand in ("merge", "cherry-pick"):
            merged += [word for word in git_call.arguments if is_known(word) and not word.startswith("-")]
    roots = {began_in.root, call.context.location.root}
    if began_in.root != began_in.project:
        folders = {command.cwd for command in call.activity.commands if is_known(command.cwd)}
        roots.update(location.root for location in map(guard.registry.locate, folders) if location)
    may_edit_records = bool(event.tool.script) or event.tool.is_mcp or verdicts.changes_decision_files(call)
    return tampering.FinishedCall(event.session, merged, roots, may_edit_records)


def may_change_records_later(event: Event, call: ParsedCall) -> bool:
    """Say whether a call left a script running that names the records' folder.

    Any other background process, such as a server, is no reason to take a person's later edits for the agent's.
    """
    if not (event.tool.arguments.get("run_in_background") or _DETACHES.search(event.tool.script)):
        return False
    for command in call.activity.commands[:_MOST_COMMANDS_READ]:
        for word in command.words[:_WORDS_THAT_MAY_BE_A_SCRIPT]:
            if _names_the_records(os.path.join(command.cwd, word)):
                return True
    return False


def _names_the_records(path: str) -> bool:
    try:
        return is_known(path) and f"{layout.FOLDER}/".encode() in read_bytes(path, _SCRIPT_BYTES)
    except (OSError, ValueError):
        return False


def refusal_texts(refusals: list[Refusal]) -> list[str]:
    """Word the first few changes that do not count, for the agent and the person alike."""
    return [f"Axiom: {one_line(refusal.file, 200)}: {refusal.message}" for refusal in refusals[:_MOST_NAMED]]
