"""Handing each handler the parts of the daemon that it asks for."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

Result = TypeVar("Result")


class Parts:
    """The daemon's long-lived objects, one of each type. Only the dispatchers hold this."""

    def __init__(self, *parts: object) -> None:
        self._by_type = {type(part): part for part in parts}

    def supply(self, handler: Callable[..., Result]) -> Callable[..., Result]:
        """Return the handler with a part filled in for each parameter whose annotation is that part's type."""
        wanted = {name: self._by_type[kind] for name, kind in handler.__annotations__.items() if kind in self._by_type}
        wanted.pop("return", None)
        return partial(handler, **wanted)
