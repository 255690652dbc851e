"""A user's files as version 0.2.0 left them, put in place in a scratch home."""

import contextlib
import json
import shutil
import sqlite3
import sys
import time
from pathlib import Path

import axiom_shims
from axiom_daemon.projects.registry import project_id
from axiom_shims.home import socket_path
from tests.support.sandbox import DATA

SOURCE = DATA / "formats/0.2.0"
WITH_SECRETS = DATA / "formats/0.2.0-secrets"
WRITTEN_IN = "/tmp/axiom-fixture/home"
STORED_SOCKET = f"{WRITTEN_IN}/.local/state/axiom/daemon.sock"
STORED_PYTHON = "/tmp/axiom-fixture/installation/bin/python"
STORED_PACKAGES = "/tmp/axiom-fixture/installation/packages"
STORED_PROJECT_ID = "dbwp37f8"
STORED_PERSONAL_ID = "d115zntm"

STATE = ".local/state/axiom"
DATABASE = ".local/share/axiom/axiom.db"
PERSONAL = ".local/share/axiom/personal"


def install(box):
    """Make `box`, a git repository, the home of someone who ran 0.2.0 and has upgraded. No daemon is started."""
    folders = {
        "records": box.project / ".axiom",
        "git-hooks": box.project / ".git/hooks",
        "state": box.home / STATE,
        "config": box.home / ".config/axiom",
        "data": (box.home / DATABASE).parent,
        "personal": box.home / PERSONAL / ".axiom",
    }
    for name, target in folders.items():
        shutil.copytree(SOURCE / name, target, dirs_exist_ok=True)
    (box.home / ".claude").mkdir()
    shutil.copy(SOURCE / "hosts/settings.json", box.home / ".claude/settings.json")
    shutil.copy(SOURCE / "hosts/claude.json", box.home / ".claude.json")

    _move_paths(box)
    _move_data(box)
    return box


def install_with_secrets(box):
    """Do the same with the home in which 0.2.0 was given secrets in forms that it did not know."""
    folders = {
        "records": box.project / ".axiom",
        "state": box.home / STATE,
        "data": (box.home / DATABASE).parent,
        "personal": box.home / PERSONAL / ".axiom",
    }
    for name, target in folders.items():
        shutil.copytree(WITH_SECRETS / name, target, dirs_exist_ok=True)
    _move_data(box)
    return box


def _move_data(box):
    for policy in list((box.home / STATE / "policies").iterdir()):
        policy.rename(policy.with_stem(project_id(str(box.project))))
    with contextlib.closing(sqlite3.connect(box.home / DATABASE)) as db, db:
        _move_rows(db, box)
        _move_lock(db, box)
    box.configure(model="none", retention_days=36_500)


def _move_paths(box):
    replacements = {
        STORED_SOCKET: socket_path(),
        STORED_PYTHON: sys.executable,
        STORED_PACKAGES: str(Path(axiom_shims.__file__).parents[1]),
        WRITTEN_IN: str(box.home),
    }
    names = [".claude.json", ".claude/settings.json", ".config/axiom/rules-off.json"]
    names += [f"{STATE}/{name}" for name in ("hook.sh", "projects.json", "installed.json", "folders.json")]
    for name in names:
        path = box.home / name
        text = path.read_text()
        for stored, current in replacements.items():
            text = text.replace(stored, current)
        path.write_text(text)


def _move_rows(db, box):
    """Give each row the id and path that its project has here. The audit trail is left as it was hashed."""
    ids = {
        STORED_PROJECT_ID: project_id(str(box.project)),
        STORED_PERSONAL_ID: project_id(str(box.home / PERSONAL)),
    }
    tables = (
        "revisions files vanished findings checks reviews proposals had_files handoffs queue jobs captures captured"
    )
    for stored, current in ids.items():
        for table in tables.split():
            db.execute(f"UPDATE {table} SET project = ? WHERE project = ?", (current, stored))
        db.execute("UPDATE revisions SET collection = replace(collection, ?, ?)", (stored, current))
    home = (WRITTEN_IN, str(box.home))
    for table in ("files", "checks", "sessions"):
        db.execute(f"UPDATE {table} SET root = replace(root, ?, ?)", home)
    db.execute("UPDATE handoffs SET handoff = CAST(replace(handoff, ?, ?) AS BLOB)", home)


def _move_lock(db, box):
    """Move the lock to this home, and give it another hour."""
    ((lock_id, stored),) = db.execute("SELECT id, lock FROM locks").fetchall()
    lock = json.loads(stored.decode().replace(WRITTEN_IN, str(box.home)))
    lock["until"] = time.time() + 3600
    moved_id = lock_id.replace(WRITTEN_IN, str(box.home))
    db.execute("UPDATE locks SET id = ?, lock = ?", (moved_id, json.dumps(lock).encode()))
