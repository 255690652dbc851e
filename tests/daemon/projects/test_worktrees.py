import sqlite3
from contextlib import closing
from pathlib import Path

from axiom_client.folders import current_folders
from axiom_client.protocol.decision_requests import Resolve
from tests.support.sandbox import CELERY, SQLITE, eventually


def test_a_decision_binds_only_the_checkouts_that_hold_it(axiom):
    axiom.commit()
    feature = axiom.worktree("feature")
    added = axiom.add("Throwaway idea", feature)

    assert axiom.titles(feature) == ["Throwaway idea"]
    assert axiom.titles() == []
    assert axiom.statuses() == {"Throwaway idea": "pending"}
    axiom.ctl("stop")
    assert axiom.statuses() == {"Throwaway idea": "pending"}

    axiom.git("worktree", "remove", "--force", feature)
    assert axiom.statuses() == {}
    assert added.id in axiom.status().warnings[0]


def test_the_main_checkouts_records_bind_its_worktrees_until_they_are_committed(axiom):
    axiom.commit()
    feature = axiom.worktree("feature")
    axiom.add("Fresh on main")
    assert axiom.titles(feature) == ["Fresh on main"]

    axiom.commit()
    assert axiom.statuses(feature) == {"Fresh on main": "pending"}
    axiom.git("merge", "--quiet", "main", cwd=feature)
    assert axiom.titles(feature) == ["Fresh on main"]


def test_a_ruling_takes_effect_wherever_its_winner_is_present(axiom):
    axiom.add(SQLITE)
    axiom.commit()
    feature = axiom.worktree("feature")
    celery = axiom.add(CELERY, feature)
    axiom.call(Resolve(celery.conflicts[0].id, "keep", celery.id))

    assert axiom.statuses(feature) == {SQLITE: "superseded", CELERY: "active"}
    assert axiom.statuses() == {SQLITE: "active", CELERY: "pending"}
    assert axiom.conflicts() == axiom.conflicts(feature) == []
    assert axiom.git("status", "--porcelain", "--untracked-files=no", cwd=feature) == ""


def test_a_private_project_reaches_its_worktrees_and_not_git(repo):
    repo.commit()
    repo.ctl("init", "--private")
    repo.add("Only mine")

    assert repo.git("status", "--porcelain") == ""
    feature = repo.worktree("feature")
    repo.add("Also mine", feature)
    assert sorted(repo.titles(feature)) == ["Also mine", "Only mine"]
    assert repo.git("status", "--porcelain", cwd=feature) == ""


def test_a_folder_that_later_becomes_a_repository_keeps_its_project(box):
    box.init().add("Early")
    box.git("init", "--quiet")
    box.commit()
    assert box.titles(box.worktree("feature")) == ["Early"]


def test_a_worktrees_decision_can_be_rejected_from_the_main_checkout(axiom):
    sqlite = axiom.add(SQLITE)
    axiom.commit()
    feature = axiom.worktree("feature")
    conflict = axiom.add(CELERY, feature).conflicts[0].id

    assert axiom.call(Resolve(conflict, "keep", sqlite.id)).state == "resolved"
    assert axiom.titles() == axiom.titles(feature) == [SQLITE]
    assert axiom.call(Resolve(conflict, "undo")).state == "open"


def test_a_reversal_in_a_worktree_leaves_the_main_checkout_with_the_new_winner(axiom):
    sqlite, celery = axiom.add(SQLITE), axiom.add(CELERY)
    axiom.call(Resolve(celery.conflicts[0].id, "keep", celery.id))
    axiom.commit()
    axiom.call(Resolve(celery.conflicts[0].id, "keep", sqlite.id), axiom.worktree("feature"))
    assert axiom.titles() == [SQLITE]


def test_a_removed_worktree_leaves_no_checks_or_bans_behind(axiom):
    axiom.add("Validate with Zod, not Joi")
    axiom.commit()
    axiom.ctl("check", cwd=(tree := axiom.worktree("task")))
    bans = axiom.home / ".local/state/axiom/policies"
    eventually(lambda: len(list(bans.glob("*.bans"))) == 2)
    axiom.git("worktree", "remove", tree)
    eventually(lambda: axiom.titles() and len(list(bans.glob("*.bans"))) == 1)
    with closing(sqlite3.connect(Path(current_folders().data, "axiom.db"))) as db:
        assert db.execute("SELECT DISTINCT root FROM checks").fetchall() == [(str(axiom.project),)]
