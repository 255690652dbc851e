"""Listening on loopback, and opening the browser."""

import contextlib
import errno
import json
import socket
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from pathlib import Path

import uvicorn

from axiom_client.dashboard.app import create
from axiom_client.dashboard.gate import Gate
from axiom_client.errors import AxiomError

_PORTS_TRIED = 100
_PORT_LIMIT = 65536
# Long enough for a browser to start and read the file that redirects it.
_REDIRECT_SECONDS = 30


def listen(first_port: int) -> socket.socket:
    """Listen on the first free loopback port from `first_port` on. Raises AxiomError if that fails."""
    end_port = min(first_port + _PORTS_TRIED, _PORT_LIMIT)
    for port in range(first_port, end_port):
        try:
            return socket.create_server(("127.0.0.1", port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise AxiomError(f"Could not listen on port {port}: {error.strerror}.") from error
    raise AxiomError(f"No port from {first_port} on is free. Give another with --port.")


@contextlib.contextmanager
def shown_in_browser(url: str) -> Iterator[None]:
    """Open `url` in the user's browser.

    The browser gets a private file that redirects, since other users can read its command line. The file is removed
    after some seconds, or when the block ends.
    """
    # A browser that is packaged as a snap can read neither /tmp nor hidden folders.
    with tempfile.NamedTemporaryFile(
        "w", prefix="axiom-dashboard-", suffix=".html", dir=Path.home(), delete=False
    ) as file:
        file.write(f"<!doctype html><title>Axiom</title><script>location.replace({json.dumps(url)})</script>")
    path = Path(file.name)
    removal = threading.Timer(_REDIRECT_SECONDS, path.unlink, kwargs={"missing_ok": True})
    removal.daemon = True
    removal.start()
    threading.Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def serve(listener: socket.socket, token: str) -> None:
    """Serve the dashboard until interrupted."""
    _address, port = listener.getsockname()
    app = Gate(create(token), token, port)
    config = uvicorn.Config(
        app,
        log_level="critical",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=1,
    )
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
