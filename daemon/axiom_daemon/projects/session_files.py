"""The state files that let a session's verdicts outlast the daemon. They are session data, and are erased with it."""

import contextlib
import time
from pathlib import Path

from axiom_daemon.records.ids import derived_id
from axiom_shims.home import state_file

_FOLDER = "sessions"
_SECONDS_A_DAY = 86400


def name_of(session: str, project_id: str, subject: str) -> str:
    """Return the name, for a `StateFile`, of what a session keeps on one subject in a project."""
    return f"{_FOLDER}/{derived_id(session)}-{project_id}-{subject}.json"


def erase_session(session: str) -> None:
    _erase(f"{derived_id(session)}-*", days=0)


def purge(*, days: int = 0, project_id: str | None = None) -> None:
    """Erase the files that are older than `days`, of one project or of all."""
    _erase(f"*-{project_id}-*" if project_id else "*", days)


def _erase(pattern: str, days: int) -> None:
    cutoff = time.time() - days * _SECONDS_A_DAY
    for path in Path(state_file(_FOLDER)).glob(pattern):
        with contextlib.suppress(FileNotFoundError):
            if path.stat().st_mtime <= cutoff:
                path.unlink()
