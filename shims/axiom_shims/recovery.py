"""What the hook does when the daemon does not answer.

It waits for a busy daemon, or starts one. Failing that, `axiomd --once` gives the verdict on a tool call or a commit,
and briefings and news are skipped. If that fails too, the call goes ahead unchecked, and the person is warned.
"""

import contextlib
import json
import os
import signal
import subprocess
import time
from typing import NamedTuple

from axiom_shims.home import ENDED_SESSIONS, DamagedState, socket_path, state_file
from axiom_shims.launch import daemon_command, failure_of, start_daemon
from axiom_shims.location import may_be_in_a_project
from axiom_shims.lock import running_pid, wait_until_gone
from axiom_shims.outage import SignsOfLife, count_miss, note_outage
from axiom_shims.relay import (
    DEADLINE_SECONDS,
    FORWARDED,
    HEADER_BYTES,
    LONG_SILENCE_SECONDS,
    Exchange,
    silence_seconds_at,
)

# From the hook's start. The fallback usually takes a third of a second, and hosts give up on a hook at 20.
_FALLBACK_DEADLINE_SECONDS = 19.0
_MOMENTS_WITH_A_VERDICT = ("pre-tool", "pre-commit", "commit-msg")
_SAY_NOTHING = b"\0{}\0"


class Recovered(NamedTuple):
    reply: bytes
    connection: Exchange | None = None
    """If the reply is the daemon's after all, where to confirm that it was passed on."""


def recover(error: OSError, connection: Exchange | None, message: bytes, moment: str, began: float) -> Recovered:
    """Get a reply for a hook whose first try failed with `error`. `began` is on the monotonic clock."""
    try:
        if moment == "session-end" or not _is_in_a_project(message):
            return Recovered(_SAY_NOTHING)
    except DamagedState as damage:
        return Recovered(_warning(f"Axiom is off, and checked nothing. {damage}"))
    try:
        if connection and isinstance(error, TimeoutError):
            return _wait_while_it_works(connection, began, error)
        return _start_and_ask(message, moment, began, is_outdated=isinstance(error, ConnectionAbortedError))
    except OSError as last_error:
        return Recovered(_without_the_daemon(last_error, message, moment, began))


def _wait_while_it_works(connection: Exchange, began: float, silence: TimeoutError) -> Recovered:
    """Keep waiting for a silent daemon that is only busy. Raises OSError for one that is frozen or gone."""
    deadline = began + DEADLINE_SECONDS
    signs_of_life = SignsOfLife()
    try:
        while time.monotonic() < deadline and signs_of_life.look():
            with contextlib.suppress(TimeoutError):
                return Recovered(connection.hook_reply(deadline), connection)
        count_miss(began)
        raise silence
    except OSError:
        connection.close()  # A daemon that wakes later learns from this that its reply was not delivered.
        raise


def _start_and_ask(message: bytes, moment: str, began: float, *, is_outdated: bool) -> Recovered:
    """Start a daemon, in place of an outdated one if need be, and ask it. Raises OSError."""
    silence_seconds = silence_seconds_at(moment)
    # Only the daemon can check a turn's work, so a turn's end waits longer for one that is starting.
    started_by = began + (LONG_SILENCE_SECONDS if moment == "turn-end" else silence_seconds)
    # The launcher runs the newest installation's hook, so a daemon that cannot read it is the older one.
    outdated_pid = running_pid() if is_outdated else None
    if outdated_pid:
        os.kill(outdated_pid, signal.SIGTERM)
        wait_until_gone(outdated_pid, started_by - time.monotonic())
    start_daemon(started_by - time.monotonic())
    connection = Exchange(socket_path(), message, silence_seconds)
    try:
        return Recovered(connection.hook_reply(began + DEADLINE_SECONDS), connection)
    except TimeoutError as silence:
        return _wait_while_it_works(connection, began, silence)


def _without_the_daemon(error: OSError, message: bytes, moment: str, began: float) -> bytes:
    """Have `axiomd --once` answer a tool's hook or reopen an ended session. Any other hook is skipped, with one warning."""
    has_verdict = moment in _MOMENTS_WITH_A_VERDICT
    if has_verdict or moment == "post-tool" or (moment == "prompt" and _is_any_session_ended()):
        seconds = began + _FALLBACK_DEADLINE_SECONDS - time.monotonic()
        with contextlib.suppress(OSError, subprocess.SubprocessError):
            once = subprocess.run(
                daemon_command("--once"), input=message, capture_output=True, timeout=seconds, check=False
            )
            if once.returncode == 0:
                return once.stdout
            error = failure_of(once)  # It names the cause, where the daemon may only have been late.
    if has_verdict:
        return _warning(f"Axiom could not check this call, and let it through ({error}). See `axiomctl logs`.")
    if note_outage():
        return _warning(f"Axiom's daemon is not answering ({error}). See `axiomctl logs`.")
    return _SAY_NOTHING


def _is_any_session_ended() -> bool:
    try:
        return os.path.getsize(state_file(ENDED_SESSIONS)) > len("{}")
    except OSError:
        return False


def _is_in_a_project(message: bytes) -> bool:
    """Say whether the working directory, or any folder that the message names, is in a project."""
    _host, _moment, _pid, *values, payload = message[HEADER_BYTES:].split(b"\0", 3 + len(FORWARDED))
    folders = _folders_in(payload)
    with contextlib.suppress(FileNotFoundError):  # The working directory may have been deleted.
        folders.append(os.getcwd())
    for name, value in zip(FORWARDED, values, strict=True):
        if name.endswith(b"_PROJECT_DIR"):
            folders.append(os.fsdecode(value))
    return any(may_be_in_a_project(folder) for folder in folders if _is_usable(folder))


def _is_usable(folder: str) -> bool:
    """Say whether a path can be looked up. A host may still name a folder that has moved."""
    return os.path.isdir(folder) or (folder.startswith("/") and folder.isprintable())


def _folders_in(payload: bytes) -> list[str]:
    """Return the folders that a payload names, in whichever host's format."""
    try:
        fields = json.loads(payload)
        tool_info = fields.get("tool_info") or {}
        named = [fields.get("cwd"), tool_info.get("cwd"), os.path.dirname(tool_info.get("file_path", ""))]
        named += fields.get("workspace_roots") or fields.get("workspaceRoots") or []
    except (ValueError, AttributeError, TypeError, RecursionError):
        return []
    return [folder for folder in named if isinstance(folder, str)]


def _warning(text: str) -> bytes:
    """Return the reply that shows the person a text, and lets the agent go on."""
    return b"\0" + json.dumps({"systemMessage": text}).encode() + b"\0" + text.encode(errors="replace") + b"\n"
