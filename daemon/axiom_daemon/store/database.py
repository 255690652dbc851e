"""The connection and its transactions."""

import contextlib
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from axiom_client.errors import AxiomError
from axiom_daemon.store.migrations import migrate

CORRUPT_MARK = "-corrupt"


class StoreError(AxiomError):
    """The database could not be read or written, and the change was not made."""


class Database:
    """One connection, used by one thread at a time."""

    def __init__(self, path: str, *, only_reads: bool = False) -> None:
        self.path, self.is_corrupt = path, False
        with self._explaining():
            if only_reads:
                self._connection = sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True, isolation_level=None)
                return
            self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            self._connection.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;"
            )
            migrate(self._connection, path)

    @property
    def changes(self) -> int:
        """Rises with each row that is written. Any thread may look."""
        return self._connection.total_changes

    def condemn(self, why: str) -> StoreError:
        """Mark the file for the next daemon to set aside."""
        self.is_corrupt = True
        with contextlib.suppress(OSError):
            Path(self.path + CORRUPT_MARK).touch()
        return StoreError(f"{self.path} is corrupt ({why}). It is being set aside and replaced; try again in a moment.")

    def close(self) -> None:
        self._connection.close()

    def run(self, sql: str, *parameters: Any) -> list[Any]:
        with self._explaining():
            return self._connection.execute(sql, parameters).fetchall()

    def each(self, sql: str, *parameters: Any) -> Iterator[Any]:
        """Like `run`, for results too large to hold at once."""
        with self._explaining():
            yield from self._connection.execute(sql, parameters)

    def run_many(self, sql: str, rows: Iterable[tuple[Any, ...]]) -> None:
        with self.transaction():
            self._connection.executemany(sql, rows)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit on leaving, or roll back on an exception. An inner transaction joins the outer one."""
        if self._connection.in_transaction:
            yield
            return
        with self._explaining(), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")  # Text that is not UTF-8 has none.
            if name.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
                raise self.condemn(str(error)) from error
            is_full = name in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
            cause = (
                "the disk is full. Free some space and try again" if is_full else f"{error}. Check the file and disk"
            )
            raise StoreError(f"Could not use {self.path}: {cause}.") from error
