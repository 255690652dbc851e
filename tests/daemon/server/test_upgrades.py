import shutil
import sqlite3
import subprocess
import sys
import venv
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import pytest

from axiom_client import __version__
from axiom_client.install.launcher import write_launcher
from axiom_client.protocol.coordination import ChangeJob
from axiom_daemon.store import migrations
from axiom_daemon.store.database import Database
from axiom_shims.relay import HOOK
from tests.support.sandbox import DATA, REPOSITORY, eventually, has_ended


@pytest.fixture
def other(box):
    """A second installation, whose version can be set."""
    folder = box.folder / "other"
    venv.create(folder, symlinks=True)
    (packages,) = folder.glob("lib/*/site-packages")
    for package in REPOSITORY.glob("*/axiom_*"):
        shutil.copytree(package, packages / package.name)
    (packages / "libraries.pth").write_text(str(Path(click.__file__).parents[1]))

    def ctl(*arguments, **options):
        return box.run(folder / "bin/python", "-m", "axiom_client.cli", *arguments, **options)

    ctl.set_version = lambda version: (packages / "axiom_client/__init__.py").write_text(f'__version__ = "{version}"\n')
    ctl.packages = packages
    ctl.remove = lambda: shutil.rmtree(folder)
    return ctl


def test_the_newer_installation_wins_and_the_hook_entries_stay_the_same(axiom, other):
    entries, older = (axiom.home / ".claude/settings.json").read_bytes(), axiom.pid
    other.set_version("99.0.0")
    other("add", "From the newer")
    newer = axiom.pid
    axiom.ctl("init")
    axiom.ctl("add", "From the older")
    assert (axiom.pid, axiom.status().daemon.version, len(axiom.titles())) == (newer, "99.0.0", 2) and newer != older

    for start in (lambda: axiom.hook("SessionStart"), axiom.titles):
        axiom.ctl("stop")
        start()
        assert axiom.status().daemon.version == "99.0.0"
    other.remove()
    eventually(lambda: axiom.pid is None)
    assert axiom.status().daemon.version == __version__
    assert axiom.bash("git push --force origin main").verdict == "deny"
    assert (axiom.home / ".claude/settings.json").read_bytes() == entries


def test_a_daemon_whose_files_change_drains_and_exits_and_no_write_fails_or_is_lost(axiom, other):
    other.set_version("99.0.0")
    other("decisions")
    first = axiom.pid

    def write():
        made = []
        while not has_ended(first) or len(made) < 20:
            made.append(axiom.call(ChangeJob("post", title="Work")).id)
        return made

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        other.set_version("99.0.1")
    assert sorted(each["id"] for each in axiom.json("jobs")) == sorted(writing.result())


def test_a_hook_replaces_a_daemon_that_cannot_read_its_frame(axiom, other):
    axiom.ctl("stop")
    shim = other.packages / "axiom_shims/relay.py"
    shim.write_text(shim.read_text().replace(f'HOOK = b"{HOOK.decode()}"', 'HOOK = b"?"'))
    other("decisions")
    older = axiom.pid
    write_launcher()
    assert axiom.bash("git push --force origin main").verdict == "deny"
    eventually(lambda: has_ended(older))


def test_without_a_service_it_exits_when_long_idle(axiom):
    axiom.configure(model="none", idle_seconds=1)
    eventually(lambda: axiom.pid is None)
    assert axiom.bash("git push --force origin main").verdict == "deny"


KILLED = """
import os, sqlite3, sys
from axiom_daemon.store.migrations import migrate
connection, left = sqlite3.connect(sys.argv[1], isolation_level=None), iter(range(int(sys.argv[2])))
connection.set_trace_callback(lambda statement: next(left, None) is None and os.kill(os.getpid(), 9))
migrate(connection, sys.argv[1])
"""


def test_a_migration_killed_at_any_step_loses_nothing_and_a_backup_comes_first(tmp_path):
    def contents(path):
        return sqlite3.connect(path).execute("SELECT * FROM audit").fetchall()

    for step in range(100):
        path = shutil.copy(DATA / "formats/1/axiom.db", tmp_path / f"{step}.db")
        before = contents(path)
        code = subprocess.run([sys.executable, "-c", KILLED, path, str(step)], check=False).returncode
        assert Database(str(path)).run("PRAGMA user_version") == [(len(migrations.MIGRATIONS),)]
        assert contents(path) == contents(f"{path}.format-1") == before
        if code == 0:
            break
    assert 5 < step < 99
