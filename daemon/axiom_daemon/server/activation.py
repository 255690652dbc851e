"""The socket that systemd made, when it starts the daemon."""

import contextlib
import os
import socket

from axiom_daemon.requests.dispatch import failure
from axiom_shims.relay import REQUEST

_FIRST_DESCRIPTOR = 3


def inherited_socket() -> socket.socket | None:
    """Return the socket that systemd passed to this process, if it passed one."""
    meant_for = os.environ.pop("LISTEN_PID", "")
    count = os.environ.pop("LISTEN_FDS", "")
    if meant_for != str(os.getpid()) or count != "1":
        return None
    os.set_inheritable(_FIRST_DESCRIPTOR, False)
    return socket.socket(fileno=_FIRST_DESCRIPTOR)


def turn_away(listener: socket.socket, why: str) -> None:
    """Refuse the waiting clients of a daemon that cannot start. While one waits, systemd would start it again and again."""
    reply = failure(why).body
    listener.settimeout(0.05)
    with contextlib.suppress(OSError):
        while True:
            connection, _ = listener.accept()
            with connection, contextlib.suppress(OSError):
                connection.settimeout(0.2)
                if connection.recv(1 << 20).startswith(REQUEST):  # A hook that gets no reply runs the guard by itself.
                    connection.sendall(len(reply).to_bytes(4) + reply)
