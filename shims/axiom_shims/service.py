"""Whether a service manager runs the daemon, and asking it to."""

import os
import subprocess
import sys

from axiom_shims.home import state_file

MARK = "service"
LABEL = "dev.axiom.daemon"


def is_installed() -> bool:
    return os.path.exists(state_file(MARK))


def manage(*arguments: str, seconds: float = 30) -> str:
    """Run `systemctl --user` or `launchctl`. Returns what went wrong, or nothing."""
    command = ["launchctl"] if sys.platform == "darwin" else ["systemctl", "--user"]
    # Hosts strip this from their children, and systemctl finds the manager by it.
    environment = {"XDG_RUNTIME_DIR": f"/run/user/{os.getuid()}"} | dict(os.environ)
    try:
        result = subprocess.run(
            [*command, *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=seconds,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    if result.returncode == 0:
        return ""
    return result.stderr.strip() or f"{command[0]} exited with status {result.returncode}"


def wake(seconds: float) -> str:
    """Ask the service manager to start the daemon. Returns what went wrong, or nothing."""
    if sys.platform == "darwin":
        return manage("kickstart", f"gui/{os.getuid()}/{LABEL}", seconds=seconds)
    return manage("restart", "axiomd.socket", seconds=seconds)
