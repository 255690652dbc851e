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


def listen(first_port: int) -> socket.socket:
    for port in range(first_port, min(first_port + _PORTS_TRIED, 65536)):
        try:
            return socket.create_server(("127.0.0.1", port))
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise AxiomError(f"Could not listen on port {port}: {error.strerror}.") from error
    raise AxiomError(f"No port from {first_port} on is free. Give another with --port.")


@contextlib.contextmanager
def shown_in_browser(url: str) -> Iterator[None]:
    """Through a private file that redirects, since other users can read a browser's command line."""
    # A browser that is packaged as a snap can read neither /tmp nor hidden folders.
    with tempfile.NamedTemporaryFile(
        "w", prefix="axiom-dashboard-", suffix=".html", dir=Path.home(), delete=False
    ) as file:
        file.write(f"<!doctype html><title>Axiom</title><script>location.replace({json.dumps(url)})</script>")
    path = Path(file.name)
    removal = threading.Timer(30, path.unlink, [True])
    removal.daemon = True
    removal.start()
    threading.Thread(target=webbrowser.open, args=[path.as_uri()], daemon=True).start()
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def serve(listener: socket.socket, token: str) -> None:
    """Until interrupted."""
    app = Gate(create(token), token, listener.getsockname()[1])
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
