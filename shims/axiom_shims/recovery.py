"""What the hook does when the daemon does not answer. Memory fails open; the guard does not."""

import contextlib
import json
import os
import signal
import subprocess
import time

from axiom_shims.home import DamagedState, socket_path, state_file
from axiom_shims.hook import FORWARDED, ask
from axiom_shims.launch import daemon_command, start_daemon
from axiom_shims.location import find_project, registered_projects
from axiom_shims.lock import has_gone, running_pid

_MISSES, _WARNED, _STARTING = "missed-deadlines", "warned", "starting"
_MISSES_BEFORE_REPLACING = 3
# It usually takes a third of a second. On a machine that is swapping, a late verdict is better than none.
_ONCE_SECONDS = 10
_SILENCE = b"\0{}\0"


def recover(error: OSError, message: bytes, moment: str, deadline: float) -> bytes:
    """The reply for a hook `message` whose first delivery failed with `error`. `deadline` is on the monotonic clock."""
    try:
        if moment == "session-end" or not _is_in_a_project(message):
            return _SILENCE
    except DamagedState as damage:
        return _warning(f"Axiom is off, and checked nothing. {damage}")
    if not isinstance(error, TimeoutError | BlockingIOError) and time.monotonic() < deadline:
        try:
            if isinstance(error, ConnectionAbortedError):
                _retire_daemon(deadline)
            start_daemon(deadline - time.monotonic())
            return ask(socket_path(), message, max(deadline - time.monotonic(), 0.2))
        except OSError as second:
            error = second
    elif isinstance(error, TimeoutError | BlockingIOError):
        with contextlib.suppress(OSError):
            _count_miss()
    if moment != "pre-tool":
        return (
            _warning(f"Axiom's daemon is not answering ({error}). See `axiomctl logs`.")
            if moment == "pre-commit" or is_first_warning()
            else _SILENCE
        )
    try:
        once = subprocess.run(
            daemon_command("--once"), input=message, capture_output=True, timeout=_ONCE_SECONDS, check=True
        )
    except (OSError, subprocess.SubprocessError):
        return _warning(f"Axiom could not check this call, and let it through ({error}). See `axiomctl logs`.")
    return once.stdout


def is_first_warning() -> bool:
    """True once in each outage."""
    try:
        os.close(os.open(state_file(_WARNED), os.O_CREAT | os.O_EXCL, 0o600))
    except OSError as error:
        return not isinstance(error, FileExistsError)
    return True


def note_start() -> None:
    """systemd's socket takes connections before the daemon can answer, and a migration must not be killed as frozen."""
    with contextlib.suppress(OSError):
        os.close(os.open(state_file(_STARTING), os.O_CREAT, 0o600))


def end_outage() -> None:
    """The daemon calls this while it is healthy."""
    for name in (_MISSES, _WARNED, _STARTING):
        with contextlib.suppress(OSError):
            os.unlink(state_file(name))


def _is_in_a_project(message: bytes) -> bool:
    """By any folder that the message names, in whichever host's format."""
    *header, payload = message[5:].split(b"\0", 3 + len(FORWARDED))
    variables = dict(zip(FORWARDED, header[3:], strict=True))
    folders = [os.curdir, *(os.fsdecode(value) for name, value in variables.items() if name.endswith(b"_PROJECT_DIR"))]
    with contextlib.suppress(ValueError, AttributeError, TypeError, RecursionError):
        fields = json.loads(payload)
        info = fields.get("tool_info") or {}
        named = [fields.get("cwd"), info.get("cwd"), os.path.dirname(info.get("file_path", ""))]
        named += fields.get("workspace_roots") or fields.get("workspaceRoots") or []
        folders += [each for each in named if isinstance(each, str)]
    projects = registered_projects()
    return any(os.path.isdir(folder) and find_project(folder, projects) for folder in folders)


def _retire_daemon(deadline: float) -> None:
    """The launcher runs the newest installation's hook, so a daemon that cannot read it is the older one."""
    if pid := running_pid():
        os.kill(pid, signal.SIGTERM)
        has_gone(pid, deadline - time.monotonic())


def _count_miss() -> None:
    """Kill a daemon that keeps missing deadlines, so that the next hook starts another."""
    if (pid := running_pid()) and not os.path.exists(state_file(_STARTING)):
        with open(state_file(_MISSES), "a+", encoding="ascii") as misses:
            misses.write(f"{pid}\n")
            misses.seek(0)
            if misses.read().split().count(str(pid)) >= _MISSES_BEFORE_REPLACING:
                os.kill(pid, signal.SIGKILL)


def _warning(text: str) -> bytes:
    return b"\0" + json.dumps({"systemMessage": text}).encode() + b"\0" + text.encode(errors="replace") + b"\n"
