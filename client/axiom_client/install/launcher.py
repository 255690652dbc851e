"""The shell file between a host's hook entry and the shim.

A hook entry names only this file, so the entry stays the same when Axiom is upgraded or moved. The entry and the file
each check that the next step exists, because `python missing.py` exits 2, which hosts take for a denial.
"""

import json
import shlex
import sys
from pathlib import Path

import axiom_shims
from axiom_client import __version__
from axiom_client.files import write_atomically
from axiom_client.protocol.envelope import is_newer
from axiom_shims.home import socket_path, state_file

_LAUNCHER = "hook.sh"
GIT_SCRIPT = "git-hook.sh"


def launcher_path() -> str:
    return state_file(_LAUNCHER)


def hook_command(host: str, moment: str) -> str:
    """Return the POSIX shell command that a host's hook entry runs at this moment."""
    launcher = shlex.quote(launcher_path())
    # Sourced, not run: a second shell would cost a tenth of the hook's time.
    return f"if [ -r {launcher} ]; then set -- {host} {moment}; . {launcher}; fi"


def portable_hook_command(host: str, moment: str) -> str:
    """Return `hook_command` for a host that runs its hooks in the user's own shell, which may be fish."""
    return f"/bin/sh -c {shlex.quote(hook_command(host, moment))}"


def is_our_command(command: object) -> bool:
    """Whether a hook entry's command, or a file's text, runs Axiom's launcher."""
    return isinstance(command, str) and f"/state/axiom/{_LAUNCHER}" in command


def has_a_newer_installation() -> bool:
    """Whether the launcher points at another installation of Axiom that is newer than this one and still exists."""
    try:
        lines = Path(launcher_path()).read_text("utf-8").splitlines()
        version, shims, python = json.loads(lines[1].removeprefix("#"))
    except (OSError, ValueError, IndexError):
        return False
    if not is_newer(version, __version__) or shims == axiom_shims.__file__:
        return False
    return Path(shims).exists() and Path(python).exists()


def refresh_launcher() -> None:
    """Rewrite the launcher if there is one, without creating one."""
    if Path(launcher_path()).exists():
        write_launcher()


def write_launcher() -> None:
    """Point the hooks at this installation, unless they already point at a newer installation."""
    if has_a_newer_installation():
        return
    _write_if_changed(_LAUNCHER, _launcher_text().encode())
    _write_if_changed(GIT_SCRIPT, Path(__file__).with_name(GIT_SCRIPT).read_bytes())


def _launcher_text() -> str:
    """The second line names this installation, for `has_a_newer_installation` to read."""
    python = shlex.quote(sys.executable)
    shim_path = Path(axiom_shims.__file__).with_name("hook.py")
    shim = shlex.quote(str(shim_path))
    return (
        "# Written by Axiom, and read by the hook entries in each agent's configuration.\n"
        f"# {json.dumps([__version__, axiom_shims.__file__, sys.executable])}\n"
        f"if [ -x {python} ] && [ -r {shim} ]; then\n"
        f'    if [ "$1" = axiomd ]; then shift; exec {python} -E -P -Xutf8 -m axiom_daemon "$@"; fi\n'
        f'    if [ "$1" = axiomctl ]; then shift; exec {python} -E -P -m axiom_client.cli "$@"; fi\n'
        f'    exec {python} -I -S {shim} {shlex.quote(socket_path())} "$@"\n'
        "fi\n"
    )


def _write_if_changed(name: str, content: bytes) -> None:
    path = Path(state_file(name))
    if not path.exists() or path.read_bytes() != content:
        write_atomically(path, content)


def remove_launcher() -> None:
    for name in (_LAUNCHER, GIT_SCRIPT):
        Path(state_file(name)).unlink(missing_ok=True)
