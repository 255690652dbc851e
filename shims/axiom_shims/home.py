"""The files that clients and the daemon must agree on.

They depend on the home directory alone, because hosts strip `XDG_*` variables from some children and not others.
"""

import functools
import os
import zlib

# `sun_path` holds 104 bytes on macOS and 108 on Linux.
MAX_SOCKET_PATH_BYTES = 100
ENDED_SESSIONS = "ended-sessions.json"
CLOUD_LAUNCHER = "cloud.sh"
TEAM_TOKENS = "team-tokens.json"


class DamagedState(OSError):
    """One of the small files beside the lock cannot be read."""

    def __init__(self, name: str, then: str) -> None:
        super().__init__(f"{state_file(name)} is damaged. Delete it, then {then}.")


def state_folder() -> str:
    return _state_folder_in(os.path.expanduser("~"))


@functools.cache
def _state_folder_in(home: str) -> str:
    return os.path.join(os.path.realpath(home), ".local", "state", "axiom")


def state_file(name: str) -> str:
    return os.path.join(state_folder(), name)


def is_cloud_home() -> bool:
    """Say whether a cloud agent's set-up step has run in this home folder."""
    return os.path.exists(state_file(CLOUD_LAUNCHER))


def socket_path() -> str:
    path = state_file("daemon.sock")
    encoded = os.fsencode(path)
    if len(encoded) <= MAX_SOCKET_PATH_BYTES:
        return path
    return f"/tmp/axiom-{os.geteuid()}-{zlib.crc32(encoded):08x}/daemon.sock"


def make_private_folder(path: str) -> None:
    """Make `path` a folder that only this user can enter. Raises PermissionError if it is someone else's."""
    os.makedirs(path, mode=0o700, exist_ok=True)
    status = os.lstat(path)
    if status.st_uid != os.geteuid():
        raise PermissionError(f"{path} belongs to another user; remove it and try again")
    if status.st_mode & 0o077:
        os.chmod(path, 0o700)
