"""Running a job in a parser process. Any thread may call `run`, and none waits for another's job."""

import contextlib
import math
import os
import select
import signal
import subprocess
import sys
import threading
from collections.abc import Hashable
from typing import Any, NamedTuple

from axiom_daemon.checks.parser import messages

# Processor time, so that a verdict does not depend on the machine's load. It parses about 2 MB of ordinary code.
JOB_CPU_SECONDS = 1.0
IDLE_SECONDS = 300.0
# Only a process that is stopped uses no processor time for this long.
_SILENCE_SECONDS = 60
# A process keeps the memory that a large job took, so it is ended after one.
_LARGE_JOB_CPU_SECONDS = 0.3
_MAX_IDLE_PROCESSES = 4
PARALLEL_JOBS = min((os.cpu_count() or 1) + 1, _MAX_IDLE_PROCESSES)
_PIPE_BYTES = 1 << 16
_MAX_FAILURES_REMEMBERED = 1000
_CRASH_SIGNALS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGILL, signal.SIGFPE, signal.SIGTRAP)


class ParseFailed(Exception):
    """A job gave no result. The message is the cause, as a clause about the file."""

    def __init__(self, cause: str, rows_done: int = 0) -> None:
        super().__init__(cause)
        self.rows_done = rows_done
        """How many rows the job had found by then."""


class NoParser(ParseFailed):
    """No process could be kept running, which says nothing about the job."""


class _Reply(NamedTuple):
    cause: str
    rows: list[tuple[Any, ...]]
    cpu_seconds: float
    rows_done: int


class CpuBudget:
    """The processor time that a series of jobs may still use between them."""

    def __init__(self, seconds: float = math.inf) -> None:
        self.seconds = seconds


class _ParserProcess:
    """One child. It ends by itself when its pipe closes, so it cannot outlive its parent."""

    def __init__(self) -> None:
        self._progress, childs_end = os.pipe()
        os.set_blocking(self._progress, False)
        os.set_blocking(childs_end, False)
        try:
            self._process = subprocess.Popen(
                [sys.executable, "-E", "-P", "-m", "axiom_daemon.checks.parser", str(IDLE_SECONDS), str(childs_end)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                cwd="/",
                pass_fds=[childs_end],
            )
        except OSError:
            os.close(self._progress)
            raise
        finally:
            os.close(childs_end)
        assert self._process.stdin and self._process.stdout
        self._requests = self._process.stdin
        self._replies = self._process.stdout
        os.set_blocking(self._requests.fileno(), False)
        # A child that ends while idle would otherwise stay a zombie until the next job.
        threading.Thread(target=self._process.wait, name="parser-reaper", daemon=True).start()

    def ask(self, request: Any) -> Any:
        """Send a request and return the reply. Raises EOFError or OSError if the process ends or is stuck."""
        self._send(request)
        return messages.receive(self._read)

    def _send(self, request: Any) -> None:
        for part in messages.pack(request):
            unsent = memoryview(part)
            while unsent:
                _wait_for(self._requests.fileno(), select.POLLOUT)
                sent = os.write(self._requests.fileno(), unsent)
                unsent = unsent[sent:]

    def take_progress(self) -> int:
        """Return how many rows have been found since this was last asked."""
        with contextlib.suppress(BlockingIOError):
            return len(os.read(self._progress, _PIPE_BYTES))
        return 0

    def _read(self, length: int) -> bytes:
        _wait_for(self._replies.fileno(), select.POLLIN)
        return os.read(self._replies.fileno(), length)

    def close(self) -> int:
        """End the process if it still runs, and return its exit status."""
        self._process.kill()
        self._requests.close()
        self._replies.close()
        os.close(self._progress)
        return self._process.wait()


def _wait_for(descriptor: int, event: int) -> None:
    poller = select.poll()
    poller.register(descriptor, event)
    if not poller.poll(_SILENCE_SECONDS * 1000):
        raise TimeoutError


# Threads share these with no lock: each use is one atomic operation.
_idle: list[_ParserProcess] = []
_failures: dict[int, _Reply] = {}
"""By the hash of the job. A file that stays in a checkout is met again at the end of every turn."""


def run(job: str, arguments: tuple[Hashable, ...], budget: CpuBudget) -> list[tuple[Any, ...]]:
    """Call a function of this package, named as `module.function`, in a parser process. Raises ParseFailed.

    The function yields rows of plain values, each of which starts with a text.
    """
    # Hashing a large file takes time, and usually nothing has failed.
    if _failures and (earlier := _failures.get(hash((job, arguments)))):
        raise ParseFailed(earlier.cause, earlier.rows_done)
    if budget.seconds < JOB_CPU_SECONDS:
        raise ParseFailed("the other files in the call used up the time for parsing")
    reply = _ask_a_process((job, arguments, JOB_CPU_SECONDS))
    budget.seconds -= reply.cpu_seconds
    if reply.cause:
        if len(_failures) >= _MAX_FAILURES_REMEMBERED:
            _failures.clear()
        _failures[hash((job, arguments))] = reply
        raise ParseFailed(reply.cause, reply.rows_done)
    return reply.rows


def warm() -> None:
    """Start a process now, so that the first job does not wait for one."""
    with contextlib.suppress(NoParser):  # The first job will say so.
        _idle.append(_new_process())


def _ask_a_process(request: Any) -> _Reply:
    """Return the reply, or one that stands for the job having killed its process. Raises NoParser on other faults."""
    # An idle process may have ended, by itself or by a kill. Then a new one gets the job.
    for get_process in (_idle_or_new_process, _new_process):
        process = get_process()
        try:
            cause, rows, cpu_seconds = process.ask(request)
        except (EOFError, OSError):
            rows_done = process.take_progress()
            status = process.close()
            if status == -signal.SIGPROF:
                return _Reply("it takes too long to parse", [], JOB_CPU_SECONDS, rows_done)
            if -status in _CRASH_SIGNALS:
                return _Reply("it crashes the parser", [], JOB_CPU_SECONDS, rows_done)
            continue
        reply = _Reply(cause, rows, cpu_seconds, process.take_progress())
        if cause or cpu_seconds > _LARGE_JOB_CPU_SECONDS or len(_idle) >= _MAX_IDLE_PROCESSES:
            process.close()
        else:
            _idle.append(process)
        return reply
    raise NoParser(f"the parser process stopped with status {status}")


def _idle_or_new_process() -> _ParserProcess:
    try:
        return _idle.pop()  # The one used last, so that the others reach their idle time.
    except IndexError:
        return _new_process()


def _new_process() -> _ParserProcess:
    try:
        return _ParserProcess()
    except OSError as error:
        raise NoParser(f"the parser process could not start ({error.strerror})") from error
