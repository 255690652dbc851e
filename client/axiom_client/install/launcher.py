"""The shell file between a host's hook entry and the shim.

A hook entry names only this file, so it stays the same when Axiom is upgraded or moved. Both check that the next
step exists, because `python missing.py` exits 2, which hosts take for a denial.
"""

import shlex
import sys
from pathlib import Path

import axiom_shims
from axiom_client.files import write_atomically
from axiom_shims.home import socket_path, state_file

_NAME = "hook.sh"


def hook_command(host: str, moment: str) -> str:
    launcher = shlex.quote(state_file(_NAME))
    # Sourced, not run: a second shell would cost a tenth of the hook's time.
    return f"if [ -r {launcher} ]; then set -- {host} {moment}; . {launcher}; fi"


def is_our_command(command: object) -> bool:
    return isinstance(command, str) and f"/state/axiom/{_NAME}" in command


def write_launcher() -> None:
    """Point the hooks at this installation."""
    python, shim = shlex.quote(sys.executable), shlex.quote(str(Path(axiom_shims.__file__).with_name("hook.py")))
    text = (
        "# Written by Axiom, and read by the hook entries in each agent's configuration.\n"
        f'if [ -x {python} ] && [ -r {shim} ]; then exec {python} -I -S {shim} {shlex.quote(socket_path())} "$@"; fi\n'
    ).encode()
    path = Path(state_file(_NAME))
    if not path.exists() or path.read_bytes() != text:
        write_atomically(path, text)


def remove_launcher() -> None:
    Path(state_file(_NAME)).unlink(missing_ok=True)
