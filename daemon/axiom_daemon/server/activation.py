"""The socket that systemd made, when it starts the daemon."""

import contextlib
import os
import socket

from axiom_daemon.api.dispatch import failure

_FIRST_DESCRIPTOR = 3


def inherited_socket() -> socket.socket | None:
    owner, count = (os.environ.pop(name, "") for name in ("LISTEN_PID", "LISTEN_FDS"))
    if owner != str(os.getpid()) or count != "1":
        return None
    os.set_inheritable(_FIRST_DESCRIPTOR, False)
    return socket.socket(fileno=_FIRST_DESCRIPTOR)


def turn_away(listener: socket.socket, why: str) -> None:
    """For a daemon that cannot start. While a client waits, systemd would start it again without end."""
    listener.settimeout(0.05)
    with contextlib.suppress(OSError):
        while True:
            with listener.accept()[0] as connection, contextlib.suppress(OSError):
                connection.settimeout(0.2)
                if connection.recv(1 << 20)[:1] == b"R":  # A hook that gets no reply runs the guard by itself.
                    connection.sendall(len(reply := failure(why)).to_bytes(4) + reply)
