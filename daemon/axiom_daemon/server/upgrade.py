"""Erasing, once, the secrets that an earlier version stored. Records' own files are never touched."""

import logging
import shutil
from pathlib import Path

from axiom_client.errors import AxiomError
from axiom_client.folders import Folders
from axiom_daemon.projects import revisions
from axiom_daemon.secrets import has_secret, redact
from axiom_daemon.store import old_secrets, recovery
from axiom_daemon.store.database import Database
from axiom_shims.home import state_file

_log = logging.getLogger(__name__)


def erase_old_secrets(db: Database, folders: Folders) -> None:
    """Do the erasing if it is due. If it fails or is killed, the next start does it again."""
    if not old_secrets.is_due(db):
        return
    try:
        _erase(db, folders)
    except (AxiomError, OSError) as error:  # A full disk must not keep the guard from starting.
        _log.error("Could not erase the secrets that an earlier version stored: %s", error)


def _erase(db: Database, folders: Folders) -> None:
    policies = Path(state_file("policies"))
    # Copies go before the transaction commits, since afterwards nothing would show that they hold secrets.
    with db.transaction():
        erased = old_secrets.erase(db)
        if "revisions" in erased.rows:
            revisions.rebuild_keywords(db)
            _delete_index(Path(folders.data, "index"))
            for saved_checks in policies.glob("*.bans"):
                saved_checks.unlink()
        for copy in recovery.backups(db.path):
            if erased.events or erased.rows or _holds_secret(copy):
                copy.unlink()
    for copy in recovery.set_aside_files(db.path):
        if _holds_secret(copy):
            copy.unlink()
    for path in (*policies.glob("*.toml"), *Path(folders.logs).glob(f"{folders.log_file.name}*")):
        _redact_file(path)
    old_secrets.finish(db)


def _delete_index(folder: Path) -> None:
    """Delete the search index, which is refilled from the database."""
    if folder.exists():
        shutil.rmtree(folder)


def _holds_secret(path: Path) -> bool:
    """Search the raw bytes of a copy of the database, which may be too damaged to open."""
    with path.open(encoding="latin-1") as file:
        return any(has_secret(line.replace("\0", "")) for line in file)


def _redact_file(path: Path) -> None:
    text = path.read_text(encoding="utf-8", errors="replace")
    redacted = redact(text)
    if redacted != text:
        path.write_text(redacted, encoding="utf-8")  # In place, since the log is open.
