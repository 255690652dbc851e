"""The parser process: `python -m axiom_daemon.checks.parser IDLE_SECONDS PROGRESS_DESCRIPTOR`.

It reads a job from standard input, and answers with the cause of a failure (or nothing), the rows that the job found
and the processor time that it took. It writes a byte to the progress pipe for each row, so that the parent can tell how
far a job got before it killed the process.
"""

import contextlib
import functools
import importlib
import os
import resource
import select
import signal
import sys
import time
from typing import Any

from axiom_daemon.checks.parser import messages

# Two megabytes of dense code take about 400 MB to parse.
_MAX_MEMORY_BYTES = 512 << 20
# These two bound the memory that an answer takes in the parent.
_MAX_ROWS = 50_000
_MAX_TEXT_CHARACTERS = 300


def _limit_resources() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # macOS refuses this limit, and a lower one may be in force already.
        resource.setrlimit(resource.RLIMIT_AS, (_MAX_MEMORY_BYTES, _MAX_MEMORY_BYTES))
    # The timer's signal must end the process even inside C code, whatever the parent had done with that signal.
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGPROF])


def _run(job: str, arguments: tuple[Any, ...], progress: int) -> tuple[str, list[tuple[Any, ...]]]:
    """Call the function that `job` names. Return the cause of its failure, or else its rows."""
    module_name, function_name = job.split(".")
    rows: list[tuple[Any, ...]] = []
    try:
        module = importlib.import_module(f"{__package__}.{module_name}")
        for text, *others in getattr(module, function_name)(*arguments):
            if len(rows) == _MAX_ROWS:
                return f"it has over {_MAX_ROWS:,} imports or dependencies", []
            rows.append((text[:_MAX_TEXT_CHARACTERS], *others))
            with contextlib.suppress(BlockingIOError):
                os.write(progress, b".")
    except RecursionError:
        return "it is nested too deeply to parse", []
    except MemoryError:
        return "it takes too much memory to parse", []
    except Exception as error:
        return f"the parser failed on it with {type(error).__name__}", []
    return "", rows


def main() -> None:
    """Answer jobs until the pipe closes, or none comes for the given time."""
    idle_seconds = float(sys.argv[1])
    progress = int(sys.argv[2])
    read = functools.partial(os.read, sys.stdin.fileno())
    _limit_resources()
    while select.select([sys.stdin], [], [], idle_seconds)[0]:
        try:
            job, arguments, cpu_seconds = messages.receive(read)
        except EOFError:
            return
        started = time.thread_time()
        signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
        cause, rows = _run(job, arguments, progress)
        signal.setitimer(signal.ITIMER_PROF, 0)
        sys.stdout.buffer.writelines(messages.pack((cause, rows, time.thread_time() - started)))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
