"""The hook's work: relaying a host's payload to the daemon, and the reply back.

It runs on every tool call. The usual path imports only built-in modules, because `import socket` alone doubles the cost
of starting the interpreter.
"""

import _socket
import posix
import sys
import time

# The daemon answers every hook within this, and sends heartbeats until it does.
DAEMON_DEADLINE_SECONDS = 12.0
# The shim waits longer than that for a daemon that is at work. Hosts give a hook 20 seconds, so the fallback has time too.
DEADLINE_SECONDS = 14.0
# After this much silence the shim looks at whether the daemon is frozen. It is also the time that one gets to start in.
SILENCE_SECONDS = 1.5
# A briefing or a commit is worth a longer wait for a daemon that is starting.
LONG_SILENCE_SECONDS = 8.0
# Hosts send whole files and whole command outputs; the largest seen in use are under 10 MB.
MAX_PAYLOAD_BYTES = 32 << 20

# A message is its kind, a four-byte length and a body. A hook's kind changes whenever the layout of its body does.
HOOK = b"I"
REQUEST = b"R"
HEADER_BYTES = 5
FORWARDED = (b"CLAUDE_PROJECT_DIR", b"DEVIN_PROJECT_DIR", b"PWD", b"TMPDIR", b"COPILOT_CLI")
# A reply is a four-byte length and a body, which is never empty. So a length of zero can be a heartbeat.
HEARTBEAT = b"\0\0\0\0"
# The shim's receipt. Until the daemon has it, no text in the reply counts as delivered.
PASSED_ON = b"!"


def frame(host: str, moment: str, payload: bytes) -> bytes:
    """Return a hook's message: host, moment, parent pid, each forwarded variable and the payload, between NULs."""
    variables = [posix.environ.get(name, b"") for name in FORWARDED]
    fields = b"\0".join([host.encode(), moment.encode(), b"%d" % posix.getppid(), *variables, b""])
    return HOOK + (len(fields) + len(payload)).to_bytes(4) + fields + payload


class Exchange:
    """One message to the daemon, and its reply."""

    def __init__(self, path: str, message: bytes, silence_seconds: float) -> None:
        """Connect. Raises OSError if no daemon of this user's listens."""
        if posix.stat(path).st_uid != posix.geteuid():
            raise PermissionError(f"{path} belongs to another user")
        self._unsent = memoryview(message)
        self._received = bytearray()
        self._socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
        try:
            self._socket.settimeout(silence_seconds)
            self._socket.connect(path)
        except OSError:
            self._socket.close()
            raise

    def reply(self, deadline: float) -> bytes:
        """Return the reply's body. Raises TimeoutError after a silence or at the deadline; it can then be called again."""
        while self._unsent:
            try:
                self._unsent = self._unsent[self._socket.send(self._unsent) :]
            except ConnectionError:  # A daemon that refuses a message leaves it unread. Its reply may still be whole.
                break
        while not self._has_whole_reply():
            if time.monotonic() > deadline:
                raise TimeoutError("timed out")
            chunk = self._socket.recv(1 << 16)
            if not chunk:
                raise ConnectionResetError("the daemon stopped before it answered")
            self._received += chunk
            while self._received.startswith(HEARTBEAT):
                del self._received[: len(HEARTBEAT)]
        return bytes(self._received[4:])

    def hook_reply(self, deadline: float) -> bytes:
        """As `reply`. Raises ConnectionAbortedError if the daemon does not know the layout of the hook's message."""
        reply = self.reply(deadline)
        if reply.startswith(b"{"):
            raise ConnectionAbortedError("the daemon is of another version")
        return reply

    def confirm(self) -> None:
        """Tell the daemon that its reply has been passed on."""
        try:  # noqa: SIM105 - importing contextlib would slow every hook
            self._socket.send(PASSED_ON)
        except OSError:  # The daemon had nothing riding on the reply, and has closed the connection.
            pass

    def close(self) -> None:
        self._socket.close()

    def _has_whole_reply(self) -> bool:
        return len(self._received) > 4 and int.from_bytes(self._received[:4]) == len(self._received) - 4


def exchange(path: str, message: bytes, seconds: float) -> bytes:
    """Send one message and return the reply's body. Raises OSError unless a whole reply arrives in time."""
    connection = Exchange(path, message, seconds)
    try:
        reply = connection.reply(time.monotonic() + seconds)
        if message.startswith(HOOK):
            connection.confirm()
        return reply
    finally:
        connection.close()


def silence_seconds_at(moment: str) -> float:
    return LONG_SILENCE_SECONDS if moment.endswith(("-start", "pre-commit")) else SILENCE_SECONDS


def relay(path: str, host: str, moment: str) -> int:
    """Relay standard input to the daemon at the socket `path`, write its reply, and return the exit code."""
    payload = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    # The daemon refuses an oversized payload by its length; reading on keeps the host from a broken pipe.
    while sys.stdin.buffer.read(1 << 20):
        pass
    message = frame(host, moment, payload)
    began = time.monotonic()
    connection = None
    try:
        connection = Exchange(path, message, silence_seconds_at(moment))
        reply = connection.hook_reply(began + DEADLINE_SECONDS)
    except OSError as error:
        from axiom_shims.recovery import recover

        reply, connection = recover(error, connection, message, moment, began)

    # The reply is one byte of exit code, then stdout, a NUL and stderr.
    stdout, _, stderr = reply[1:].partition(b"\0")
    sys.stdout.buffer.write(stdout)
    sys.stderr.buffer.write(stderr)
    sys.stdout.flush()
    sys.stderr.flush()
    if connection:
        connection.confirm()
    return reply[0]
