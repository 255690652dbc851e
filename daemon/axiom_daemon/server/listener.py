"""The socket: one request and one reply on each connection, for this user alone."""

import contextlib
import os
import socket
import struct
import sys

import anyio
from anyio.abc import SocketAttribute, SocketListener, SocketStream
from anyio.streams.buffered import BufferedByteReceiveStream

from axiom_client.protocol.envelope import MAX_REQUEST_BYTES
from axiom_daemon.api.core import Core
from axiom_daemon.api.dispatch import answer_request, failure
from axiom_daemon.api.hooks import answer_hook, warning
from axiom_shims.home import make_private_folder, socket_path
from axiom_shims.hook import HOOK, MAX_PAYLOAD_BYTES

# A client that stops in mid-message, or never reads its reply, holds nothing for longer than this.
_TRANSFER_SECONDS = 30
_SOL_LOCAL, _LOCAL_PEERCRED, _XUCRED_BYTES = 0, 1, 76


async def listen() -> SocketListener:
    """Bind the socket, replacing a dead one. Only the holder of the lifetime lock may call this."""
    make_private_folder(os.path.dirname(socket_path()))
    return await anyio.create_unix_listener(socket_path(), mode=0o600, backlog=1024)


def peer_uid(connection: socket.socket) -> int:
    if sys.platform == "linux":
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
    else:
        credentials = connection.getsockopt(_SOL_LOCAL, _LOCAL_PEERCRED, _XUCRED_BYTES)
    return int(struct.unpack_from("iI", credentials)[1])  # The second field of both `ucred` and `xucred`.


async def serve_connection(core: Core, stream: SocketStream) -> None:
    with contextlib.suppress(OSError, anyio.IncompleteRead, anyio.BrokenResourceError):
        async with stream:
            if peer_uid(stream.extra(SocketAttribute.raw_socket)) == os.geteuid():
                reply = await _reply_to(core, BufferedByteReceiveStream(stream))
                with anyio.fail_after(_TRANSFER_SECONDS):
                    await stream.send(len(reply).to_bytes(4) + reply)


async def _reply_to(core: Core, stream: BufferedByteReceiveStream) -> bytes:
    with anyio.fail_after(_TRANSFER_SECONDS):
        header = await stream.receive_exactly(5)
        kind, length = header[:1], int.from_bytes(header[1:])
        if kind not in (HOOK, b"R"):
            return failure("This is not Axiom's protocol.", usage=True)
        if kind == b"R" and length > MAX_REQUEST_BYTES:
            return failure(f"The request is over the limit of {MAX_REQUEST_BYTES >> 20} MB.", usage=True)
        if kind == HOOK and length > MAX_PAYLOAD_BYTES:
            while length > 0:  # The shim reads its reply only once it has sent everything.
                length -= len(await stream.receive_exactly(min(length, 1 << 20)))
            return warning(f"the host's message is over the limit of {MAX_PAYLOAD_BYTES >> 20} MB.")
        body = await stream.receive_exactly(length)
    with core.traffic.counting():
        return await (answer_hook if kind == HOOK else answer_request)(core, body)
