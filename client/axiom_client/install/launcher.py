"""The shell files between a host's hook entry and the shim.

A hook entry names only the launcher and the mender, so it stays the same when Axiom is upgraded or moved. A whole
launcher replaces the shell with the shim. So if the shell ever reaches its exit, the launcher is damaged, and a trap
runs the mender in its place. Each step checks that the next exists, because `python missing.py` exits 2, which hosts
take for a denial.
"""

import contextlib
import fcntl
import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import axiom_shims
from axiom_client import __version__, edition, repairs
from axiom_client.errors import write_failure
from axiom_client.files import write_atomically
from axiom_client.install import receipts
from axiom_client.protocol.envelope import is_newer
from axiom_shims.home import CLOUD_LAUNCHER, make_private_folder, socket_path, state_file, state_folder

_LAUNCHER = "hook.sh"
_MENDER = "mend.sh"
GIT_SCRIPT = "git-hook.sh"
_SCRIPTS = (_MENDER, _LAUNCHER, GIT_SCRIPT)
# The scripts set the trap too, for entries that set none. This line is their first, and is short and has no quotes so
# that a cut anywhere in it is no syntax error. An error further on ends the shell, which springs the trap.
_SET_TRAP = rf"Z=eval\ trap\ \'command\ .\ ~/.local/state/axiom/{_MENDER}\;exit\ 0\'\ 0;$Z"
_TRAP_IN_ENTRY = re.compile(r"trap \S*set -- .*?; exit 0\S* 0; ")
_INSTALLATION_IS_GONE = "Axiom is off, because its installation is gone. Install it again, and run `axiomctl init`."


class _Installation(NamedTuple):
    version: str
    shims: str
    python: str


def launcher_path() -> str:
    return state_file(_LAUNCHER)


def hook_command(host: str, moment: str) -> str:
    """Return the POSIX shell command that a host's hook entry runs at this moment."""
    launcher = shlex.quote(launcher_path())
    set_arguments = f"set -- {host} {moment}"
    mend = shlex.quote(f"{set_arguments}; command . {shlex.quote(state_file(_MENDER))}; exit 0")
    # Sourced, not run: a second shell would cost a tenth of the hook's time.
    return f"trap {mend} 0; if [ -r {launcher} ]; then {set_arguments}; . {launcher}; fi"


def portable_hook_command(host: str, moment: str) -> str:
    """Return `hook_command` for a host that runs its hooks in the user's own shell, which may be fish."""
    return f"/bin/sh -c {shlex.quote(hook_command(host, moment))}"


def without_trap(text: str) -> str:
    """Return a hook's command, or a file of them, with no trap.

    Such an entry works too, and is left as it is, because some hosts run a changed entry only once it is approved again.
    """
    return _TRAP_IN_ENTRY.sub("", text)


def is_our_command(command: object) -> bool:
    """Whether a hook entry's command, or a file's text, runs Axiom's launcher."""
    return isinstance(command, str) and f"/state/axiom/{_LAUNCHER}" in command


def has_a_better_installation() -> bool:
    """Whether the launcher points at another installation that still exists, and is newer or full where this is slim."""
    named = _named_installation()
    if named is None or named.shims == axiom_shims.__file__:
        return False
    if not Path(named.shims).exists() or not Path(named.python).exists():
        return False
    is_slim = edition.is_slim_in(str(Path(named.shims).parents[1]), named.version)
    if edition.IS_SLIM and not is_slim:
        return True
    return is_newer(named.version, __version__)


def python_in_charge() -> str:
    """Return the interpreter of the installation that `write_launcher` leaves the hooks pointing at."""
    named = _named_installation()
    if named and has_a_better_installation():
        return named.python
    return sys.executable


def refresh_launcher() -> None:
    """Mend the launcher and point it at this installation, if `init` has written one. Raises AxiomError."""
    mend_launcher()
    if Path(launcher_path()).exists():
        write_launcher()


def mend_launcher() -> None:
    """Write the scripts again if any is damaged or missing, and note the repair. Raises AxiomError."""
    if not Path(state_file(_MENDER)).exists() and not receipts.path().exists():
        return
    with _lock():
        installation = _named_installation() or _this_installation()
        damaged = [name for name, content in _scripts_for(installation).items() if _read(name) != content]
    if installation.version != __version__:  # Only that version knows what its scripts should hold.
        return
    if damaged and not has_a_better_installation():
        repairs.note(damaged)
        write_launcher()


def write_launcher() -> None:
    """Point the hooks at this installation, unless they already point at a better installation. Raises AxiomError."""
    if has_a_better_installation():
        return
    with _lock():
        for name, content in _scripts_for(_this_installation()).items():
            if _read(name) != content:
                _replace(Path(state_file(name)), content)


def remove_launcher() -> None:
    for name in (*_SCRIPTS, CLOUD_LAUNCHER):
        _remove(Path(state_file(name)))
    repairs.forget()


@contextlib.contextmanager
def _lock() -> Iterator[None]:
    """Keep one process from taking for damaged the scripts that another is halfway through writing."""
    try:
        make_private_folder(state_folder())
        descriptor = os.open(state_folder(), os.O_RDONLY)
    except OSError as error:
        raise write_failure(Path(launcher_path()), error) from error
    try:
        with contextlib.suppress(OSError):  # Some network disks cannot lock a folder.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def _this_installation() -> _Installation:
    return _Installation(__version__, axiom_shims.__file__, sys.executable)


def _named_installation() -> _Installation | None:
    """Return the installation that the second line of the launcher names, or else that of the mender."""
    for name in (_LAUNCHER, _MENDER):
        with contextlib.suppress(ValueError, IndexError, TypeError):
            second_line = _read(name).splitlines()[1]
            return _Installation(*map(str, json.loads(second_line.removeprefix(b"#"))))
    return None


def _scripts_for(installation: _Installation) -> dict[str, bytes]:
    """Return what each script should hold, in the order to write them."""
    python = shlex.quote(installation.python)
    shim = shlex.quote(str(Path(installation.shims).with_name("hook.py")))
    names_installation = f"# {json.dumps(installation)}\n"
    if_installed = f"if [ -x {python} ] && [ -r {shim} ]; then\n"
    run = (
        f'    if [ "$1" = axiomd ]; then shift; exec {python} -E -P -Xutf8 -m axiom_daemon "$@"; fi\n'
        f'    if [ "$1" = axiomctl ]; then shift; exec {python} -E -P -m axiom_client.cli "$@"; fi\n'
        f'    exec {python} -I -S -Xutf8 {shim} {shlex.quote(socket_path())} "$@"\n'
    )
    launcher = (
        f"{_SET_TRAP}\n{names_installation}"
        "# Written by Axiom, and read by the hook entries in each agent's configuration.\n"
        f"{if_installed}{run}fi\n"
    )
    warning = shlex.quote(json.dumps({"systemMessage": _INSTALLATION_IS_GONE}))
    mender = (
        f"# Written by Axiom. It runs in place of a damaged {_LAUNCHER} or {GIT_SCRIPT}.\n{names_installation}"
        f"{if_installed}"
        f"    {python} -E -P -m axiom_client.install.launcher </dev/null\n"
        "    case $1 in *commit*)\n"
        '        if [ -z "$AXIOM_MENDED" ]; then AXIOM_MENDED=1 exec sh "$0" "$@"; fi\n'
        "        exit 0\n"
        "    esac\n"
        f"{run}fi\n"
        f'if [ "$2" = session-start ]; then echo {warning}; fi\n'
    )
    git_script = f"{_SET_TRAP}\n{Path(__file__).with_name(GIT_SCRIPT).read_text('utf-8')}"
    return {_MENDER: mender.encode(), _LAUNCHER: launcher.encode(), GIT_SCRIPT: git_script.encode()}


def _read(name: str) -> bytes:
    """Return a script's content, or nothing if it cannot be read."""
    try:
        return Path(state_file(name)).read_bytes()
    except OSError:
        return b""


def _replace(path: Path, content: bytes) -> None:
    try:
        # A new file would keep the permissions of an unreadable one, and cannot take the place of a folder.
        if not path.is_file() or not os.access(path, os.R_OK):
            _remove(path)
    except OSError as error:
        raise write_failure(path, error) from error
    write_atomically(path, content)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


if __name__ == "__main__":
    mend_launcher()
