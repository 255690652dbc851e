"""Which files a session has made, and the commit that it started from.

A tool names the file that it makes, but a command does not, so a file is also the session's if it appeared while one
of its commands ran. The notes are lines in a file, so that `axiomd --once` goes by them too, and hold no names.
"""

import contextlib
import math
import os
import time
from functools import cached_property
from pathlib import Path

from axiom_daemon.checks.activity import Activity
from axiom_daemon.projects import session_files
from axiom_daemon.projects.registry import project_id
from axiom_daemon.records.ids import derived_id
from axiom_daemon.stamps import file_time
from axiom_shims.home import state_file
from axiom_shims.location import Location

_EVERY_CALL = "*"


class MadeFiles:
    """The notes of one session in one project. With no session there are none. A full disk loses only the note."""

    def __init__(self, session: str = "", location: Location | None = None) -> None:
        self._session = session
        self._location = location

    def note_start(self, commit: str) -> None:
        """Note the commit that the session finds. Only the first such note counts."""
        self._add([f"start {commit or 'none'} -"])

    def note_call(self, activity: Activity, key: str) -> None:
        """Note a call that is about to run: the files that it names and, for a command, when it began."""
        lines = []
        for path in dict.fromkeys(access.path for access in activity.accesses if access.mode == "write"):
            try:
                lines.append(f"found {derived_id(path)} {os.lstat(path).st_ctime}")
            except OSError:
                lines.append(f"made {derived_id(path)} -")
        if activity.tool.script:
            lines.append(f"begin {derived_id(key)} {file_time()}")
        self._add(lines)

    def note_end(self, key: str | None = None) -> None:
        """Note that a command has ended, or that all have."""
        if self.has_notes:
            self._add([f"end {_EVERY_CALL if key is None else derived_id(key)} {time.time()}"])

    @property
    def has_notes(self) -> bool:
        return bool(self._path) and os.path.exists(self._path)

    @property
    def start_commit(self) -> str:
        """The commit that the session started from, which is HEAD until it has changed anything."""
        return next((subject for kind, subject, _ in self._notes if kind == "start"), "HEAD")

    def has_made(self, path: str) -> bool:
        """Say whether the session made the file at a full path, which git does not have."""
        kind, moment = self._first_notes.get(derived_id(path), ("", ""))
        if kind == "made":
            return True
        try:
            changed_at = float(moment) if kind == "found" else os.lstat(path).st_ctime
            folder_changed_at = os.stat(os.path.dirname(path)).st_mtime
        except OSError:
            return False
        # Rewriting a file in place leaves its folder's time alone.
        return any(began <= changed_at <= ended and began <= folder_changed_at for began, ended in self._runs)

    @cached_property
    def _path(self) -> str:
        if not self._session or self._location is None:
            return ""
        return state_file(session_files.name_of(self._session, project_id(self._location.project), "made"))

    def _add(self, lines: list[str]) -> None:
        if not self._path or not lines:
            return
        with contextlib.suppress(OSError):
            if not self.has_notes:
                os.makedirs(os.path.dirname(self._path), exist_ok=True)
            with open(self._path, "ab", buffering=0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write("".join(f"\n{line} ." for line in lines).encode())

    @cached_property
    def _notes(self) -> list[tuple[str, str, str]]:
        """The kind, the subject and the time of each note. One that was cut short lacks its full stop."""
        notes = []
        with contextlib.suppress(OSError):
            for line in Path(self._path).read_text(errors="replace").splitlines():
                match line.split():
                    case [kind, subject, moment, "."]:
                        notes.append((kind, subject, moment))
        return notes

    @cached_property
    def _first_notes(self) -> dict[str, tuple[str, str]]:
        """For each file that a call has named, whether it was `made` or `found`, and then when it had last changed."""
        return {subject: (kind, moment) for kind, subject, moment in reversed(self._notes) if kind in ("made", "found")}

    @cached_property
    def _runs(self) -> list[tuple[float, float]]:
        """When each command began and ended."""
        runs = []
        running: dict[str, float] = {}
        for kind, key, moment in self._notes:
            if kind == "begin":
                running.setdefault(key, float(moment))
            elif kind == "end":
                ended = list(running) if key == _EVERY_CALL else running.keys() & {key}
                runs += [(running.pop(each), float(moment)) for each in ended]
        return runs + [(began, math.inf) for began in running.values()]
