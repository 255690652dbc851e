"""The pool: threads that parse, match and run git, and return values."""

import importlib
import math
from collections.abc import Callable
from functools import partial
from typing import ParamSpec, TypeVar

import anyio.to_thread

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


def remove_limit() -> None:
    """Let the pool grow with the number of requests, so that no hook queues for a thread behind slow work."""
    anyio.to_thread.current_default_thread_limiter().total_tokens = math.inf


async def in_pool(work: Callable[Parameters, Result], *args: Parameters.args, **kwargs: Parameters.kwargs) -> Result:
    """Run `work` on a thread of its own. If the caller is cancelled, the work goes on and its result is dropped."""
    return await anyio.to_thread.run_sync(partial(work, *args, **kwargs), abandon_on_cancel=True)


async def import_in_pool(*modules: str) -> None:
    """Import modules off the event loop. It is for those that most daemons never need, and so never hold."""
    for module in modules:
        await in_pool(importlib.import_module, module)
