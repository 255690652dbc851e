"""One client's end of the socket."""

import socket

import anyio

# A client that stops in mid-message, or never reads its reply, holds nothing for longer than this.
_TRANSFER_SECONDS = 30
_CHUNK_BYTES = 1 << 20


class Connection:
    """Yields to the event loop only when it must wait. anyio's streams yield at each step, which every hook would pay for.

    Its methods raise OSError if the client has gone or stalls.
    """

    def __init__(self, client: socket.socket) -> None:
        client.setblocking(False)
        self._socket = client
        self._deadline = anyio.current_time() + _TRANSFER_SECONDS

    async def receive(self, count: int) -> bytes:
        """Return exactly `count` bytes."""
        chunks = []
        while count:
            chunks.append(await self._receive_up_to(count))
            count -= len(chunks[-1])
        return b"".join(chunks)

    async def discard(self, count: int) -> None:
        while count:
            count -= len(await self._receive_up_to(count))

    async def send(self, data: bytes) -> None:
        """Send all of `data`. The client's time to take it, and to answer, starts now."""
        self._deadline = anyio.current_time() + _TRANSFER_SECONDS
        unsent = memoryview(data)
        while unsent:
            try:
                unsent = unsent[self._socket.send(unsent) :]
            except BlockingIOError:
                with anyio.fail_after(self._deadline - anyio.current_time()):
                    await anyio.wait_writable(self._socket)

    async def _receive_up_to(self, count: int) -> bytes:
        while True:
            try:
                chunk = self._socket.recv(min(count, _CHUNK_BYTES))
            except BlockingIOError:
                with anyio.fail_after(self._deadline - anyio.current_time()):
                    await anyio.wait_readable(self._socket)
                continue
            if not chunk:
                raise ConnectionResetError("the client has gone")
            return chunk
