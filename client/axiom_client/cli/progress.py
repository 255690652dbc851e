"""Progress on standard error, shown only on a terminal."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait

from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn

from axiom_client.connection import call
from axiom_client.protocol.daemon import GetStatus
from axiom_client.protocol.envelope import Request, Result
from axiom_client.protocol.exchange import GetProgress
from axiom_client.protocol.exchange import Progress as Step

_POLL_SECONDS = 0.25
# Downloading a model on a slow line and indexing 50,000 decisions each take minutes.
_WAIT_SECONDS = 4 * 3600.0


def progress_bar() -> Progress:
    console = Console(stderr=True)
    columns = SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn()
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


def _queue() -> Callable[[], Step]:
    longest = 0

    def look() -> Step:
        nonlocal longest
        status = call(GetStatus())
        longest = max(longest, status.queue)
        if status.model and status.model.state == "downloading":
            return Step(f"Downloading {status.model.name}: {status.model.downloaded_bytes / 1e6:.0f} MB")
        if status.model and status.model.state == "loading":
            return Step("Loading the model")
        return Step("Indexing and checking", longest - status.queue, longest or None)

    return look


def call_showing_queue(request: Request[Result]) -> Result:
    """Make a request that waits for the model and the queue, and show how they are getting on."""
    return call_showing_progress(request, _queue())


def call_showing_progress(
    request: Request[Result], look: Callable[[], Step | None] = lambda: call(GetProgress())
) -> Result:
    outcome: Future[Result] = Future()

    def ask() -> None:
        try:
            outcome.set_result(call(request, seconds=_WAIT_SECONDS))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=ask, daemon=True).start()  # Not an executor, which would hold up Ctrl-C.
    with progress_bar() as bar:
        task = bar.add_task("Starting", total=None)
        while not bar.disable and not wait([outcome], _POLL_SECONDS).done:
            if step := look():
                bar.update(task, description=step.doing, total=step.total, completed=step.done)
    return outcome.result()
