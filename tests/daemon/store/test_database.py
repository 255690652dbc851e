import json
import sqlite3
import sys

import pytest

from axiom_daemon.actor import PERSON
from axiom_daemon.store import audit, migrations, queue
from axiom_daemon.store.database import Database, StoreError


@pytest.fixture
def db(tmp_path):
    database = Database(str(tmp_path / "test.db"))
    for number in range(5):
        audit.record(database, "p", "thing", PERSON, f"s{number}", number=number)
    yield database
    database.close()


@pytest.mark.parametrize(
    ("tampering", "first_bad"),
    [
        ("SELECT 1", None),
        ("UPDATE audit SET payload = NULL", 1),
        ("UPDATE audit SET actor = 'other' WHERE seq = 3", 3),
        ("UPDATE audit SET payload = '{}' WHERE seq = 2", 2),
        ("DELETE FROM audit WHERE seq = 4", 4),
        ("UPDATE audit SET seq = 9 WHERE seq = 1", 1),
    ],
)
def test_the_chain_names_the_first_altered_event_and_survives_a_purge(db, tampering, first_bad):
    db.run(tampering)
    assert audit.verify(db).first_bad == first_bad


def test_an_event_is_rolled_back_with_its_change(db):
    with pytest.raises(ZeroDivisionError), db.transaction():
        audit.record(db, "p", "thing", PERSON)
        _ = 1 / 0
    assert audit.verify(db).events == 5


def test_a_failed_migration_leaves_the_previous_version_whole(db, monkeypatch):
    monkeypatch.setattr(migrations, "MIGRATIONS", (*migrations.MIGRATIONS, "DROP TABLE audit; SELECT nonsense()"))
    with pytest.raises(StoreError):
        Database(db.path)
    assert sqlite3.connect(db.path).execute("SELECT count(*) FROM audit").fetchone() == (5,)
    assert db.run("PRAGMA user_version") == [(len(migrations.MIGRATIONS) - 1,)]


def test_queued_work_outlives_the_connection_and_backs_off(db):
    queue.put(db, "index", "p", ["a", "b", "a"])
    queue.postpone(db, "index", "p", ["a"], "it broke")
    reopened = Database(db.path)

    assert queue.due(reopened, "index", 10) == ("p", ["b"])
    assert queue.failures(reopened, "index") == {"it broke": 1}
    queue.retry_now(reopened)
    assert queue.due(reopened, "index", 10) == ("p", ["a", "b"])


FULL_DISK = """
mount -t tmpfs -o size=4m tmpfs "$1" && cd "$PROJECT" && axiomctl init >/dev/null && axiomctl add Before >/dev/null
cat /dev/zero > "$1/filler" 2>/dev/null
axiomctl add During; echo "status $?" >&2
axiomctl context >&2
rm "$1/filler"
axiomctl add After >/dev/null && axiomctl audit verify >&2 && axiomctl decisions --json; ls -A .axiom/decisions >&2
axiomctl stop >/dev/null
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it mounts a small tmpfs")
@pytest.mark.parametrize(
    ("full", "kept"), [("project", ["Before", "After"]), (".local", ["Before", "During", "After"])]
)
def test_a_full_disk_is_named_and_loses_nothing(box, namespaces, full, kept):
    (box.home / full).mkdir(exist_ok=True)
    script = FULL_DISK.replace("$PROJECT", str(box.project))
    result = box.run("unshare", "-rm", "sh", "-c", script, "sh", box.home / full)

    assert "the disk is full. Free some space" in result.stderr
    assert "status 1" in result.stderr
    assert ": Before" in result.stderr
    assert ".tmp" not in result.stderr
    assert [each["title"] for each in json.loads(result.stdout)] == kept
