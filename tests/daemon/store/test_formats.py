"""What a released version stored opens whole. Each folder of `tests/data/formats` was written by one."""

import shutil
import sqlite3
from pathlib import Path

import pytest

from axiom_client.folders import current_folders
from axiom_client.protocol.coordination import ChangeJob
from axiom_daemon.projects.project import project_id
from tests.support.sandbox import DATA

WRITTEN_IN = "/tmp/axiom-fixture/home"


@pytest.fixture(params=sorted(path.name for path in (DATA / "formats").iterdir()))
def old(repo, request):
    """The stored files, moved into this test's home. The audit trail is left as it was hashed."""
    source, path = DATA / "formats" / request.param, Path(current_folders().data, "axiom.db")
    shutil.copytree(source / "records", repo.project / ".axiom")
    path.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(source / "axiom.db", path)
    with sqlite3.connect(path) as db:
        for table in (
            "revisions",
            "files",
            "findings",
            "checks",
            "reviews",
            "handoffs",
            *["jobs"] * (request.param != "1"),
        ):
            db.execute(
                f"UPDATE {table} SET project = ? WHERE project = ?",
                (project_id(str(repo.project)), project_id(f"{WRITTEN_IN}/project")),
            )
        for table in ("files", "checks", "sessions"):
            db.execute(f"UPDATE {table} SET root = replace(root, ?, ?)", (WRITTEN_IN, str(repo.home)))
    db.close()
    (state := repo.home / ".local/state/axiom").mkdir(parents=True, exist_ok=True)
    (state / "installed.json").write_text((source / "installed.json").read_text().replace(WRITTEN_IN, str(repo.home)))
    repo.configure(model="none", retention_days=36_500)
    repo.stored_jobs = ["Write the roll-up"] * (request.param != "1")
    return repo.init()


def test_records_sessions_and_the_audit_trail_open_and_new_features_work(old):
    assert old.statuses() == {"Validate with Joi": "superseded", "Validate with Zod": "active"}
    assert [each.state for each in old.conflicts(everything=True)] == ["resolved"]
    briefing = old.hook("SessionStart", "new").context
    assert "The schema is half done" in briefing
    assert [each["title"] for each in old.json("memory")] == ["Money is integer cents"]
    assert old.bash("terraform destroy").verdict == "deny"
    assert [each["title"] for each in old.json("jobs")] == old.stored_jobs
    assert old.call(ChangeJob("post", title="New")).state == "ready"
    assert old.json("audit", "verify")["events"] > 15
    old.ctl("uninstall")
    assert not (old.home / ".claude").exists()
