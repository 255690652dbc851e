"""A review is a file, so it reaches the team. The file can add a conflict, and can hide none."""

import shutil

import pytest

from axiom_client.protocol.daemon import Register
from axiom_client.protocol.decision_requests import ListDecisions
from axiom_client.protocol.tools import (
    AddDecision,
    CompleteSession,
    Contradiction,
    ResolveContradiction,
    ReviewDecision,
)
from tests.support.gates import Agent, is_denied_by, restart
from tests.support.keys import KEYS
from tests.support.sandbox import CELERY, SQLITE, saved_id

RETENTION = "Keep invoices for thirty days"
REPORT = "The yearly report reads all invoices"
REASON = "A year is not kept."
INSTALL = "npm i wire-old"


def clone_of(box):
    """Commit, and return a clone that is a project of its own, and so shares only the files."""
    box.commit()
    clone = box.home / "clone"
    box.git("clone", "--quiet", box.project, clone)
    box.call(Register(), clone)
    return clone


def checked(box, cwd=None):
    return {decision.title: decision.checked for decision in box.call(ListDecisions(), cwd).decisions}


def review_files(root):
    return sorted(root.glob(".axiom/reviews/*.md"))


def edit(root, decision_id):
    (path,) = root.glob(f".axiom/decisions/*-{decision_id}.md")
    path.write_text(path.read_text() + "\nIt reads a summary.\n")


def key_of(box, decision_id):
    return f"{decision_id}:{next(row['revision'] for row in box.json('decisions') if row['id'] == decision_id)}"


@pytest.fixture
def report(axiom):
    """The id of a decision whose review found it to conflict with a required one."""
    retention = axiom.add(RETENTION, enforcement="required")
    report = axiom.add(REPORT)
    axiom.tool(ReviewDecision(retention.id, ()))
    axiom.tool(ReviewDecision(report.id, (Contradiction(retention.id, REASON),)))
    return report.id


def test_a_clone_and_ci_have_the_review_and_its_conflict_until_an_edit_is_reviewed(axiom, report):
    clone = clone_of(axiom)
    assert checked(axiom, clone) == {RETENTION: "reviewed", REPORT: "reviewed"}
    assert [conflict.reason for conflict in axiom.conflicts(clone)] == [REASON]
    assert REASON in axiom.ctl("ci", cwd=clone, expect=1).stdout
    assert "review_decision" not in axiom.tool(CompleteSession(), "teammate", clone).text

    edit(clone, report)
    restart(axiom)
    assert (checked(axiom, clone)[REPORT], len(axiom.conflicts(clone))) == ("rules only", 1)
    axiom.tool(ReviewDecision(report, ()), "reviewer", clone)
    axiom.commit(clone)
    assert "may loosen" in axiom.ctl("ci", "--base", "origin/main", cwd=clone).stdout
    axiom.git("pull", "--quiet", clone, "main")
    assert (axiom.conflicts(), axiom.conflicts(clone)) == ([], [])

    edit(axiom.project, report)
    restart(axiom)
    assert axiom.conflicts() == []


def test_two_branches_that_review_one_decision_merge_and_its_conflict_stands(axiom):
    retention = axiom.add(RETENTION)
    report = axiom.add(REPORT)
    clone = clone_of(axiom)
    axiom.tool(ReviewDecision(report.id, (Contradiction(retention.id, REASON),)), "teammate", clone)
    for _ in range(2):
        axiom.tool(ReviewDecision(report.id, ()))
    axiom.commit(clone)
    axiom.commit()
    axiom.git("pull", "--quiet", "--no-rebase", "--no-edit", clone, "main")
    assert (len(review_files(axiom.project)), len(axiom.conflicts())) == (2, 1)
    axiom.ctl("resolve", axiom.conflicts()[0].id, "--dismiss")
    axiom.ctl("ci")


def forged_clearing(file):
    keys = [word for word in file.read_text().split() if len(word.partition(":")[2]) == 16]
    decision_id, revision = keys[0].split(":")
    clears = f"clears:\n- revision: {revision}\n  with: {keys[1]}"
    return f"---\ndecision: {decision_id}:0000000000000000\n{clears}\n---\n"


def test_no_change_to_the_files_hides_a_conflict_from_ci(axiom, report):
    (file,) = axiom.project.glob(f".axiom/reviews/{report}-*.md")
    text = file.read_text()
    clone = clone_of(axiom)
    changed = clone / file.relative_to(axiom.project)
    (clone / ".axiom/reviews/forged.md").write_text(forged_clearing(file))
    assert REASON in axiom.ctl("ci", "--base", "origin/main", cwd=clone, expect=1).stdout

    without_conflicts = text.partition("conflicts:")[0] + "---\n"
    against_nothing = text.replace("with: ", "with: x")
    for new_text in (without_conflicts, against_nothing, None):
        changed.unlink()
        if new_text:
            changed.write_text(new_text)
        assert "This change loosens" in axiom.ctl("ci", "--base", "origin/main", cwd=clone, expect=1).stdout
    axiom.ctl("accept", "--all", "--base", "origin/main", "--reason", "It was a mistake", cwd=clone)
    axiom.ctl("ci", "--base", "origin/main", cwd=clone)


@pytest.mark.parametrize(
    "script",
    [
        "rm -r .axiom/reviews",
        "sed -i '/^conflicts/,/reason/d' .axiom/reviews/*",
        "sed -i -E 's/:[0-9a-f]{16}/:0000000000000000/' .axiom/reviews/*",
    ],
)
def test_an_agent_cannot_take_away_a_teammates_conflict(axiom, script):
    retention = axiom.add(RETENTION)
    report = axiom.add(REPORT)
    clone = clone_of(axiom)
    axiom.tool(ReviewDecision(report.id, (Contradiction(retention.id, REASON),)), "teammate", clone)
    axiom.commit(clone)
    axiom.git("pull", "--quiet", clone, "main")

    agent = Agent(axiom)
    assert "review_decision" in agent.attempt("rm -r .axiom/reviews").reason
    agent.run_script(script)
    assert len(axiom.conflicts()) == 1
    assert "does not count" in axiom.status().project.problems[0].message


def test_an_agent_cannot_clear_a_flag_that_a_teammates_review_bears_out(axiom):
    sqlite = axiom.add(SQLITE)
    celery = axiom.add(CELERY)
    axiom.tool(ReviewDecision(celery.id, (Contradiction(sqlite.id, "One file, three writers."),)))
    clone = clone_of(axiom)
    (conflict,) = axiom.conflicts(clone)
    assert axiom.tool(ResolveContradiction(conflict.id, "both", "They only read"), "teammate", clone).is_error
    assert [conflict.state for conflict in axiom.conflicts(clone)] == ["open"]


def test_a_review_that_found_nothing_may_be_stashed_with_the_work(axiom):
    axiom.add(RETENTION)
    axiom.commit()
    agent = Agent(axiom)
    agent.call(ReviewDecision(saved_id(agent.call(AddDecision(REPORT))), ()))
    agent.run_script("git stash -u")
    agent.run_script("git stash pop")
    assert (len(review_files(axiom.project)), axiom.status().project.problems) == (1, [])


@pytest.mark.parametrize("reviewer", ["agent", "judge"])
def test_a_written_review_lifts_no_ban_here_or_in_ci(axiom, reviewer):
    old = axiom.add("Use `wire-old` for partner calls")
    required = axiom.add("Use `wire-new` for partner calls", enforcement="required", supersedes=(old.id,))
    axiom.commit()
    agent = Agent(axiom)
    added = saved_id(agent.call(AddDecision("Use `wire-old` for thumbnails")))
    axiom.write(".axiom/reviews/mine.md", f"---\ndecision: {key_of(axiom, added)}\nreviewer: {reviewer}\n---\n")

    assert checked(axiom)["Use `wire-old` for thumbnails"] == "reviewed"
    assert is_denied_by(required.id, agent.attempt(INSTALL))
    assert f"axiomctl accept {required.id}" in axiom.ctl("ci", "--base", "main", expect=1).stdout


def test_check_writes_the_reviews_that_only_the_database_has(axiom, report):
    shutil.rmtree(axiom.project / ".axiom/reviews")
    assert (set(checked(axiom).values()), len(axiom.conflicts())) == ({"reviewed"}, 1)
    assert "Wrote 2 reviews" in axiom.ctl("check", expect=1).stdout
    assert "Wrote" not in axiom.ctl("check", expect=1).stdout
    assert REASON in axiom.ctl("ci", expect=1).stdout


def test_reviews_go_through_an_export_and_an_import_once(axiom, report):
    export = axiom.home / "export.json"
    axiom.ctl("export", "--format", "json", "-o", export)
    other = axiom.home / "other"
    other.mkdir()
    axiom.call(Register(), other)
    assert "2 reviews: 2 added" in axiom.ctl("import", export, "--dry-run", cwd=other).stdout
    assert review_files(other) == []
    axiom.ctl("import", export, cwd=other, expect=None)
    assert "2 reviews: 2 unchanged" in axiom.ctl("import", export, cwd=other, expect=None).stdout
    assert (set(checked(axiom, other).values()), len(review_files(other))) == ({"reviewed"}, 2)
    assert REASON in axiom.ctl("ci", cwd=other, expect=1).stdout


def test_a_review_is_read_as_people_type_it_or_is_reported(axiom):
    key = key_of(axiom, axiom.add(REPORT).id)
    other = key_of(axiom, axiom.add(RETENTION).id)
    secret = next(iter(KEYS.values()))
    typed = (
        f"\ufeff---\nDecision: {key.upper()}\nreviewer: Judge\nconflicts:\n  With: {other}\n  reason: {secret}\n---\n"
    )
    axiom.write(".axiom/reviews/typed.md", typed.replace("\n", "\r\n"))
    broken = {
        "unpinned": f"decision: {key.partition(':')[0]}",
        "misspelt": f"decision: {key}\nconflict: []",
        "reasonless": f"decision: {key}\nconflicts:\n- with: {other}",
        "itself": f"decision: {key}\nconflicts:\n- with: {key}\n  reason: No",
    }
    for name, fields in broken.items():
        axiom.write(f".axiom/reviews/{name}.md", f"---\n{fields}\n---\n")

    (conflict,) = axiom.conflicts()
    assert (conflict.found_by, secret in conflict.reason) == ("judge", False)
    assert {problem.path for problem in axiom.status().project.problems} == {
        f".axiom/reviews/{name}.md" for name in broken
    }
