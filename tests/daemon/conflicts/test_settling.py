import shutil

import pytest

from axiom_client.errors import AxiomError
from axiom_client.protocol.daemon import Register
from axiom_client.protocol.decision_requests import AddDecisions, Resolve, Restore
from axiom_client.protocol.decisions import Draft
from tests.support.sandbox import CELERY, SQLITE, eventually
from tests.support.terminal import on_terminal


@pytest.fixture
def pair(axiom):
    sqlite, celery = axiom.add(SQLITE), axiom.add(CELERY)
    return sqlite, celery, celery.conflicts[0].id


@pytest.mark.parametrize("side", [0, 1])
def test_either_side_can_win(axiom, pair, side):
    winner, loser = pair[side], pair[1 - side]
    axiom.ctl("resolve", pair[2][:4], "--keep", winner.id[:5], "--note", "Because.")

    lost = "superseded" if side else "rejected"
    assert axiom.statuses() == {winner.title: "active", loser.title: lost}
    assert f"status: {lost}" in (axiom.project / loser.file).read_text()
    assert loser.title not in axiom.briefing()
    assert [(each.state, each.winner, each.note) for each in axiom.conflicts(everything=True)] == [
        ("resolved", winner.id, "Because.")
    ]
    axiom.ctl("check")


def test_a_ruling_holds_even_if_the_losers_file_was_never_marked(axiom, pair):
    sqlite, celery, conflict = pair
    unmarked = (axiom.project / celery.file).read_text()
    axiom.call(Resolve(conflict, "keep", sqlite.id))
    axiom.ctl("stop")
    axiom.write(celery.file, unmarked)
    assert axiom.titles() == [SQLITE]


def test_a_person_can_change_their_mind(axiom, pair):
    sqlite, celery, conflict = pair
    for winner in (sqlite, celery, celery):
        axiom.call(Resolve(conflict, "keep", winner.id))
        assert axiom.titles() == [winner.title]
    assert len(list(axiom.project.glob(".axiom/rulings/*"))) == 2

    axiom.call(Restore(sqlite.id))
    assert axiom.titles() == [SQLITE, CELERY]
    assert [each.id for each in axiom.conflicts()] == [conflict]


def test_no_detector_changes_a_status(axiom, pair):
    assert axiom.ctl("check", "--all", expect=1).stdout.count("one writer lock") == 1
    assert set(axiom.statuses().values()) == {"active"}


@pytest.mark.parametrize(("outcome", "state"), [("dismiss", "dismissed"), ("defer", "deferred")])
def test_a_ruling_survives_restart_reindex_and_clone_until_a_side_changes(axiom, pair, outcome, state):
    axiom.call(Resolve(pair[2], outcome))
    axiom.commit()
    axiom.ctl("stop")
    shutil.rmtree(axiom.home / ".local/share/axiom", ignore_errors=True)
    clone = axiom.home / "clone"
    axiom.git("clone", "--quiet", axiom.project, clone)
    axiom.ctl("init", cwd=clone)

    for checkout in (axiom.project, clone):
        axiom.ctl("check", "--all", cwd=checkout)
        assert [(each.id, each.state) for each in axiom.conflicts(checkout, everything=True)] == [(pair[2], state)]
    path = clone / pair[1].file
    path.write_text(path.read_text().replace("3 workers", "8 workers"))
    assert [each.id for each in eventually(lambda: axiom.conflicts(clone))] == [pair[2]]


def test_a_conflict_ends_when_an_edit_removes_its_cause(axiom, pair):
    path = axiom.project / pair[1].file
    path.write_text(path.read_text().replace(CELERY, "Ping from one process"))
    eventually(lambda: not axiom.conflicts())


def test_decisions_from_two_branches_are_compared_when_they_meet(axiom):
    axiom.commit()
    for branch, title in (("left", SQLITE), ("right", CELERY)):
        axiom.git("switch", "--quiet", "-c", branch, "main")
        assert axiom.add(title).conflicts == []
        axiom.commit()
    axiom.git("merge", "--quiet", "--no-edit", "left")
    assert len(axiom.conflicts()) == 1


def test_a_person_supersedes_at_once_and_can_restore(axiom):
    old = axiom.add("Prisma as the ORM")
    new = axiom.add("Drizzle as the ORM", supersedes=(old.id[:4],))
    assert (new.supersedes, new.conflicts) == ((old.id,), [])
    assert axiom.statuses() == {old.title: "superseded", new.title: "active"}

    axiom.call(Restore(old.id))
    assert set(axiom.statuses().values()) == {"active"}
    assert len(axiom.conflicts()) == 1


def test_wrong_ids_name_the_next_step(axiom, pair):
    with pytest.raises(AxiomError, match="axiomctl conflicts --all"):
        axiom.call(Resolve("nope", "dismiss"))
    with pytest.raises(AxiomError, match=f"is between {pair[0].id} and {pair[1].id}"):
        axiom.call(Resolve(pair[2], "keep", axiom.add("A third").id))
    assert "Give one of" in axiom.ctl("resolve", pair[2], "--dismiss", "--defer", expect=2).stderr
    assert len(axiom.conflicts()) == 1


def test_resolve_says_to_commit_the_ruling(axiom, pair):
    assert "Commit .axiom/" in axiom.ctl("resolve", pair[2], "--dismiss").stdout


@pytest.mark.parametrize("kind", ["private", "plain folder", "personal"])
def test_resolve_does_not_say_to_commit_a_ruling_that_stays_out_of_git(box, kind):
    if kind != "plain folder":
        box.git("init", "--quiet")
    box.call(Register(private=kind == "private"))
    box.call(AddDecisions([Draft(title=SQLITE), Draft(title=CELERY)], personal=kind == "personal"))
    assert "Commit" not in box.ctl("resolve", box.conflicts()[0].id, "--dismiss").stdout


@pytest.mark.parametrize(
    ("first", "second", "merged"),
    [
        (["src/**"], ["src/api/**"], ["src/**", "src/api/**"]),
        (["src/**"], ["src/**", "!src/gen/**"], ["src/**"]),
        (["src/**", "!src/gen/**"], ["src/**"], ["src/**"]),
        (["!tests/**"], ["src/**"], ["!tests/**"]),
    ],
)
def test_a_merged_decision_applies_wherever_either_side_did(axiom, first, second, merged):
    axiom.add("Use PostgreSQL as the database", paths=tuple(first))
    axiom.add("PostgreSQL is our primary database", paths=tuple(second))
    assert "Merged as" in on_terminal("axiomctl", "review", typed="a\n")
    assert [decision["paths"] for decision in axiom.json("decisions")] == [merged]


def test_decisions_whose_exclusions_cut_into_each_other_are_not_merged(axiom):
    axiom.add("Use PostgreSQL as the database", paths=("src/**", "lib/**", "!**/gen/**"))
    axiom.add("PostgreSQL is our primary database", paths=("src/**", "app/**", "!**/old/**"))
    assert "Nothing was merged" in on_terminal("axiomctl", "review", typed="a\nq\n")
    assert len(axiom.json("decisions")) == 2
