"""Notes of Axiom's own files that were found damaged and written again, for `status` and the next hook to report.

Each note is an empty file with the damaged file's name, so any process can leave one.
"""

import contextlib
import os
import shutil
import time
from collections.abc import Iterable
from pathlib import Path

from axiom_shims.home import state_file

_UNTOLD = "repairs-untold"
_TOLD = "repairs-told"
_SHOWN_SECONDS = 24 * 3600


def note(names: Iterable[str]) -> None:
    """Note that these files in the state folder were damaged."""
    folder = Path(state_file(_UNTOLD))
    with contextlib.suppress(OSError):  # The repair matters more than the note.
        folder.mkdir(exist_ok=True)
        for name in names:
            (folder / name).touch()


def recent() -> list[str]:
    """Return a sentence for each file that was repaired in the last day."""
    return sorted({*_sentences(_UNTOLD), *_sentences(_TOLD)})


def forget() -> None:
    for name in (_UNTOLD, _TOLD):
        shutil.rmtree(state_file(name), ignore_errors=True)


class UntoldRepairs:
    """The repairs that no hook has reported yet. Every hook asks, so the usual answer costs one system call."""

    def __init__(self) -> None:
        self._folder = state_file(_UNTOLD)

    def take(self) -> list[str]:
        """Return a sentence for each, and count them as told."""
        if not os.access(self._folder, os.F_OK):
            return []
        shutil.rmtree(state_file(_TOLD), ignore_errors=True)
        try:
            os.rename(self._folder, state_file(_TOLD))
        except OSError:
            return []
        return _sentences(_TOLD)


def _sentences(folder: str) -> list[str]:
    sentences = []
    with contextlib.suppress(OSError):
        for path in sorted(Path(state_file(folder)).iterdir()):
            if time.time() - path.stat().st_mtime < _SHOWN_SECONDS:
                sentences.append(f"{state_file(path.name)} was damaged or missing, and Axiom has written it again.")
    return sentences
