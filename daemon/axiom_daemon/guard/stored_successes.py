"""Keeping a session's successes in a file, so that a new daemon does not ask for them again."""

import contextlib
import math

from msgspec import Struct

from axiom_client.errors import AxiomError
from axiom_daemon.guard.reflexes import Success, SuccessHistory
from axiom_daemon.projects import session_files
from axiom_daemon.projects.registry import project_id
from axiom_daemon.secrets import redact
from axiom_daemon.state_files import StateFile


class _Stored(Struct, frozen=True):
    successes: dict[str, list[Success]] = {}
    edited_at: float | None = None


def _file(session: str, project: str) -> StateFile[_Stored]:
    return StateFile(session_files.name_of(session, project_id(project), "successes"), _Stored, _Stored())


def load(session: str, project: str) -> SuccessHistory:
    stored = _file(session, project).read()
    history = SuccessHistory()
    history.edited_at = stored.edited_at or -math.inf
    for reflex_id, successes in stored.successes.items():
        history.successes[reflex_id].extend(successes)
    return history


def save(session: str, project: str, history: SuccessHistory) -> None:
    """Store the history without secrets. If it cannot be written, it lasts only as long as this process."""

    def current(_earlier: _Stored) -> _Stored:
        successes = {}
        # Copies, since another call of the session may be recorded meanwhile.
        for reflex_id, kept in list(history.successes.items()):
            successes[reflex_id] = [Success(success.at, redact(success.text)) for success in list(kept)]
        return _Stored(successes, history.edited_at if math.isfinite(history.edited_at) else None)

    with contextlib.suppress(AxiomError):
        _file(session, project).update(current)
