"""Writing a file so that a reader, or a crash, sees the old content or the new and never a part."""

import contextlib
import os
from pathlib import Path

from axiom_client.errors import write_failure


def write_atomically(
    path: Path, content: bytes, *, mode: int = 0o666, syncs_folder: bool = True, is_synced: bool = True
) -> None:
    """Replace `path`, keeping its permissions if it exists. Raises AxiomError, with the old content in place.

    Of several files in one folder, only the last needs `syncs_folder`. A file that need not outlast a power cut need
    not be `is_synced`.
    """
    temporary = path.with_name(f".axiom-{os.urandom(6).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        with open(descriptor, "wb") as file:
            with contextlib.suppress(FileNotFoundError):
                os.fchmod(file.fileno(), path.stat().st_mode & 0o777)
            file.write(content)
            if is_synced:
                file.flush()
                os.fsync(file.fileno())
        os.replace(temporary, path)
        if is_synced and syncs_folder:
            _sync_folder(path.parent)
    except OSError as error:
        with contextlib.suppress(OSError):
            temporary.unlink()
        raise write_failure(path, error) from error


def _sync_folder(folder: Path) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
