"""The hook: a byte pipe from an agent host to the daemon and back.

Run as `python -I -S hook.py SOCKET HOST MOMENT`, on every tool call. The usual path imports only
built-in modules, because `import socket` alone doubles the cost of starting the interpreter.
"""

import _socket
import posix
import sys
import time

# A tool call waits for its hook, so the daemon gets little time before the fallback takes over.
# A briefing or a commit's check may have to wait for a large project to be read.
DEADLINE_SECONDS = 1.5
BRIEFING_DEADLINE_SECONDS = 8.0
# Hosts send whole files and whole command outputs; the largest seen in use are under 10 MB.
MAX_PAYLOAD_BYTES = 32 << 20
# It names the layout of a frame, and changes whenever that does.
HOOK = b"I"
FORWARDED = (b"CLAUDE_PROJECT_DIR", b"DEVIN_PROJECT_DIR", b"PWD", b"TMPDIR", b"COPILOT_CLI")


def frame(host: str, moment: str, payload: bytes) -> bytes:
    """`HOOK`, a four-byte length, then host, moment, parent pid, each forwarded variable and the payload, between NULs."""
    variables = [posix.environ.get(name, b"") for name in FORWARDED]
    body = b"\0".join([host.encode(), moment.encode(), b"%d" % posix.getppid(), *variables, payload])
    return HOOK + len(body).to_bytes(4) + body


def exchange(path: str, message: bytes, seconds: float) -> bytes:
    """Send one message and return the reply's body. Raises OSError unless a whole reply arrives in time."""
    if posix.stat(path).st_uid != posix.geteuid():
        raise PermissionError(f"{path} belongs to another user")
    chunks = []
    connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM)
    try:
        connection.settimeout(seconds)
        connection.connect(path)
        connection.sendall(message)
        while chunk := connection.recv(1 << 16):
            chunks.append(chunk)
    except ConnectionResetError:
        pass  # A daemon that refuses a message leaves it unread. Its reply may still be whole.
    finally:
        connection.close()
    reply = b"".join(chunks)
    if len(reply) < 5 or int.from_bytes(reply[:4]) != len(reply) - 4:
        raise ConnectionResetError("the daemon stopped before it answered")
    return reply[4:]


def ask(path: str, message: bytes, seconds: float) -> bytes:
    """As `exchange`, for a hook's frame. Raises ConnectionAbortedError if the daemon does not know its layout."""
    reply = exchange(path, message, seconds)
    if reply.startswith(b"{"):
        raise ConnectionAbortedError("the daemon is of another version")
    return reply


def main() -> int:
    path, host, moment = sys.argv[1:4]
    payload = sys.stdin.buffer.read(MAX_PAYLOAD_BYTES + 1)
    # The daemon refuses an oversized payload by its length; reading on keeps the host from a broken pipe.
    while sys.stdin.buffer.read(1 << 20):
        pass
    message = frame(host, moment, payload)
    seconds = BRIEFING_DEADLINE_SECONDS if moment.endswith(("-start", "pre-commit")) else DEADLINE_SECONDS
    deadline = time.monotonic() + seconds
    try:
        reply = ask(path, message, seconds)
    except OSError as error:
        sys.path.append(__file__.rsplit("/", 2)[0])
        from axiom_shims.recovery import recover

        reply = recover(error, message, moment, deadline)
    # One byte of exit code, then stdout, a NUL and stderr.
    stdout, _, stderr = reply[1:].partition(b"\0")
    sys.stdout.buffer.write(stdout)
    sys.stderr.buffer.write(stderr)
    sys.stdout.flush()
    sys.stderr.flush()
    return reply[0]


if __name__ == "__main__":
    try:
        code = main()
    except Exception as error:  # Some hosts block the tool on any failure, so a bug here must not look like one.
        print(f"axiom: the hook failed: {error!r}", file=sys.stderr, flush=True)
        code = 0
    posix._exit(code)  # Skips the interpreter's teardown, which costs more than the exchange.
