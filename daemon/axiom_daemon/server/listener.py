"""The socket: one message and one reply on each connection, for this user alone."""

import asyncio
import contextlib
import os
import socket
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from axiom_client.protocol.envelope import MAX_REQUEST_BYTES
from axiom_daemon.hooks.dispatch import HookDispatcher, skipped
from axiom_daemon.requests.dispatch import RequestDispatcher, failure
from axiom_daemon.runtime.answers import Answer
from axiom_daemon.runtime.tasks import Tasks
from axiom_daemon.server.connection import Connection
from axiom_shims.home import make_private_folder, socket_path
from axiom_shims.relay import HEADER_BYTES, HEARTBEAT, HOOK, MAX_PAYLOAD_BYTES, PASSED_ON, REQUEST

# A third of the time for which a shim puts up with silence.
_HEARTBEAT_SECONDS = 0.5
_BACKLOG = 1024
# macOS's socket options for the peer's user and process, which Python does not name.
_SOL_LOCAL = 0
_LOCAL_PEERCRED = 1
_LOCAL_PEERPID = 2
_XUCRED_BYTES = 76


class Peer(NamedTuple):
    uid: int
    pid: int
    """Zero for a process in a container whose pids the daemon cannot see."""


def listen() -> socket.socket:
    """Bind the socket, replacing a dead one. Only the holder of the lifetime lock may call this."""
    make_private_folder(os.path.dirname(socket_path()))
    remove_socket()
    listener = socket.create_server(socket_path(), family=socket.AF_UNIX, backlog=_BACKLOG)
    os.chmod(socket_path(), 0o600)
    return listener


def remove_socket() -> None:
    Path(socket_path()).unlink(missing_ok=True)


def peer_of(connection: socket.socket) -> Peer:
    """Return who is at the other end, as the kernel knows it."""
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
        pid, uid, _ = struct.unpack("iII", credentials)
    else:
        _, uid = struct.unpack_from("II", connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERCRED, _XUCRED_BYTES))
        pid = connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERPID)
    return Peer(uid, pid)


class Connections:
    """Hands each connection's message to the dispatcher for its kind, and sends back the answer."""

    def __init__(self, hooks: HookDispatcher, requests: RequestDispatcher, tasks: Tasks) -> None:
        self._hooks = hooks
        self._requests = requests
        self._tasks = tasks

    async def serve(self, client: socket.socket) -> None:
        """Answer a client's message, and close its socket."""
        with client, contextlib.suppress(OSError):
            peer = peer_of(client)
            if peer.uid == os.geteuid():
                await self._serve(client, peer)

    async def _serve(self, client: socket.socket, peer: Peer) -> None:
        connection = Connection(client)
        kind, message = await _receive(connection)
        if isinstance(message, Answer):
            await _send(connection, message, awaits_receipt=False)
            return
        with self._tasks.handling_request():
            if kind == HOOK:
                with _heartbeats(client):
                    answer = await self._hooks.answer(message)
            else:
                answer = await self._requests.answer(message, peer.pid)
            await _send(connection, answer, awaits_receipt=kind == HOOK)


async def _receive(connection: Connection) -> tuple[bytes, bytes | Answer]:
    """Return a message's kind, and either its body or the answer that refuses it."""
    header = await connection.receive(HEADER_BYTES)
    kind = header[:1]
    length = int.from_bytes(header[1:])
    if kind not in (HOOK, REQUEST):
        return kind, failure("This is not Axiom's protocol.", usage=True)
    if kind == REQUEST and length > MAX_REQUEST_BYTES:
        return kind, failure(f"The request is over the limit of {MAX_REQUEST_BYTES >> 20} MB.", usage=True)
    if kind == HOOK and length > MAX_PAYLOAD_BYTES:
        await connection.discard(length)  # The shim reads its reply only once it has sent everything.
        return kind, skipped(f"the host's message is over the limit of {MAX_PAYLOAD_BYTES >> 20} MB.")
    return kind, await connection.receive(length)


@contextlib.contextmanager
def _heartbeats(connection: socket.socket) -> Iterator[None]:
    """Keep telling a shim that its hook is being worked on, so that it does not take a busy daemon for a frozen one."""
    loop = asyncio.get_running_loop()
    timer: asyncio.TimerHandle

    def beat() -> None:
        nonlocal timer
        with contextlib.suppress(OSError):  # The shim has gone.
            connection.send(HEARTBEAT)
        timer = loop.call_later(_HEARTBEAT_SECONDS, beat)

    timer = loop.call_later(_HEARTBEAT_SECONDS, beat)
    try:
        yield
    finally:
        timer.cancel()


async def _send(connection: Connection, answer: Answer, *, awaits_receipt: bool) -> None:
    """Send an answer and settle it. With `awaits_receipt`, it is delivered only once the shim says it has passed it on."""
    is_delivered = False
    try:
        await connection.send(len(answer.body).to_bytes(4) + answer.body)
        if answer.settle and awaits_receipt and await connection.receive(1) != PASSED_ON:
            return
        is_delivered = True
    finally:
        if answer.settle:
            answer.settle(is_delivered)
