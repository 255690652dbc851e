"""The messages of the script that git's own hooks run, and the replies that it understands."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from axiom_daemon.hosts.delivery import Delivery
from axiom_shims.location import Location
from axiom_shims.spelling import real_path

HOST = "git"
# The script's exit codes.
PASSED = 0
REFUSED = 10
HAS_CONFLICTS = 11


class GitHook(NamedTuple):
    name: str
    cwd: str
    index_file: str
    message_file: str

    def index_in(self, location: Location) -> str:
        """Return the path of the index that is being committed."""
        return os.path.join(self.cwd, self.index_file or f"{location.git_dir}/index")


def read(delivery: Delivery) -> GitHook:
    """Read a payload: the working directory, the index file and the message file, between NULs."""
    cwd, index_file, message_file = (os.fsdecode(field) for field in delivery.payload.split(b"\0")[:3])
    return GitHook(delivery.moment, real_path(cwd), index_file, message_file)


def reply(code: int = PASSED, *, trailers: Sequence[str] = (), messages: Sequence[str] = ()) -> bytes:
    stdout = "".join(f"{trailer}\n" for trailer in trailers)
    stderr = "".join(f"{message}\n" for message in messages)
    return bytes([code]) + stdout.encode() + b"\0" + stderr.encode(errors="replace")
