"""Small files beside the lock, for what a verdict needs even when there is no daemon or database."""

import logging
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

import msgspec

from axiom_client.files import write_atomically
from axiom_daemon.stamps import Stamp, stamp_of
from axiom_shims.home import state_file

_log = logging.getLogger(__name__)
Value = TypeVar("Value")
# Several objects may stand for one file, so its path chooses the lock.
_LOCKS = [threading.Lock() for _ in range(64)]


class StateFile(Generic[Value]):
    """One value, kept as JSON and read again whenever its file changes. Any thread may use it."""

    def __init__(self, name: str, value_type: type[Value], empty: Value) -> None:
        self._path = state_file(name)
        self._type = value_type
        self._empty = empty
        self._loaded: tuple[Stamp | None, Value] = (None, empty)
        self.problem = ""
        """Why the file cannot be read, if it cannot. The last good value then stays."""

    def read(self) -> Value:
        """Return the value, which the caller must not change. It is the same object until the file changes."""
        stamp = stamp_of(self._path)
        loaded_stamp, value = self._loaded
        if stamp == loaded_stamp:
            return value
        try:
            value = msgspec.json.decode(Path(self._path).read_bytes(), type=self._type)
            self.problem = ""
        except FileNotFoundError:
            value = self._empty
            self.problem = ""
        except (OSError, msgspec.DecodeError) as error:
            self.problem = f"{self._path} is damaged ({error}). Delete it."
            _log.error("%s", self.problem)
        self._loaded = (stamp, value)
        return value

    def delete(self) -> None:
        Path(self._path).unlink(missing_ok=True)

    def update(self, change: Callable[[Value], Value], *, is_synced: bool = True) -> bool:
        """Replace the value with `change(value)`, and say whether that differs. Raises AxiomError.

        What matters only until the turn ends need not be `is_synced`, since a power cut ends the turn too.
        """
        with _LOCKS[hash(self._path) % len(_LOCKS)]:
            before = self.read()
            after = change(before)
            if after == before:
                return False
            write_atomically(Path(self._path), msgspec.json.encode(after), mode=0o600, is_synced=is_synced)
            return True
