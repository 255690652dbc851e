from axiom_client.protocol.memory import Resolve
from tests.support.sandbox import CELERY, SQLITE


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
    assert repo.titles(repo.worktree("feature")) == ["Only mine"]
