"""Having systemd or launchd run the daemon."""

import importlib.metadata
import os
import sys
from pathlib import Path
from string import Template
from xml.sax.saxutils import escape

from axiom_client.connection import stop_daemon
from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_client.install.launcher import launcher_path, write_launcher
from axiom_shims import service
from axiom_shims.home import socket_path, state_file
from axiom_shims.service import LABEL, manage

_IS_LAUNCHD = sys.platform == "darwin"
_DOMAIN = f"gui/{os.getuid()}"


def _filled(name: str, **values: str) -> str:
    template = next(each for each in importlib.metadata.files("axiomd") or () if each.name == name)
    return Template(template.read_text("utf-8")).substitute(values)


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("\n", "\\n") + '"'


def units() -> dict[Path, str]:
    """A service gets a bare environment, so the PATH that finds git and the judge goes with it."""
    folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user")
    environment = " ".join(_quoted(f"{name}={os.environ.get(name, '')}") for name in ("HOME", "PATH"))
    values = {
        "socket": socket_path().replace("%", "%%"),
        "launcher": _quoted(launcher_path()).replace("$", "$$"),
        "environment": environment,
    }
    return {folder / name: _filled(name, **values) for name in ("axiomd.socket", "axiomd.service")}


def agent() -> dict[Path, str]:
    name = f"{LABEL}.plist"
    text = _filled(name, launcher=escape(launcher_path()), path=escape(os.environ.get("PATH", "")))
    return {Path.home() / "Library/LaunchAgents" / name: text}


def is_available() -> bool:
    return not (manage("print", _DOMAIN) if _IS_LAUNCHD else manage("show-environment"))


def problem() -> str:
    """What is wrong with an installed service, or nothing."""
    if missing := [path for path in _installed_files() if not path.exists()]:
        return f"{missing[0]} is gone"
    return (
        manage("print", f"{_DOMAIN}/{LABEL}")
        if _IS_LAUNCHD
        else manage("is-active", "axiomd.socket") and "axiomd.socket is not active"
    )


def _installed_files() -> list[Path]:
    return (
        list(map(Path, Path(state_file(service.MARK)).read_text("utf-8").splitlines()))
        if service.is_installed()
        else []
    )


def install() -> list[Path]:
    """If the manager refuses, nothing is left behind."""
    if not is_available():
        raise AxiomError(
            "No service manager answers for this user. Axiom needs none: the daemon starts when it is wanted."
        )
    files = agent() if _IS_LAUNCHD else units()
    write_launcher()
    for path, text in files.items():
        write_atomically(path, text.encode())
    write_atomically(Path(state_file(service.MARK)), "".join(f"{path}\n" for path in files).encode())
    stop_daemon()
    if _IS_LAUNCHD:
        manage("bootout", f"{_DOMAIN}/{LABEL}")
        failure = manage("bootstrap", _DOMAIN, *map(str, files))
    else:
        manage("reset-failed", "axiomd.socket", "axiomd.service")
        failure = manage("daemon-reload") or manage("enable", "axiomd.socket") or service.wake(30)
    if failure:
        uninstall()
        raise AxiomError(f"The service was not installed: {failure}")
    return list(files)


def uninstall() -> list[Path]:
    """It works even if the manager is gone."""
    if not service.is_installed():
        return []
    files = _installed_files()
    if _IS_LAUNCHD:
        manage("bootout", f"{_DOMAIN}/{LABEL}")
    else:
        manage("disable", "axiomd.socket")
        manage("stop", "axiomd.socket", "axiomd.service")
    for path in (*files, Path(state_file(service.MARK))):
        path.unlink(missing_ok=True)
    if not _IS_LAUNCHD:
        manage("daemon-reload")
    return files
