"""Whatever happens to the files, by hand or by git, the daemon follows."""

import os
import shutil
import sqlite3

import pytest

from axiom_client.errors import AxiomError
from axiom_client.folders import current_folders
from axiom_client.protocol.decision_requests import AddDecisions, Resolve
from axiom_client.protocol.decisions import Draft
from axiom_daemon.projects.reader import RecordReader
from tests.support.sandbox import CELERY, SQLITE, eventually


def edit(box, decision, old, new):
    path = box.project / decision.file
    path.write_text(path.read_text().replace(old, new))


def test_the_watcher_takes_in_a_hand_edit_with_no_request_to_prompt_it(axiom):
    added = axiom.add("Before")
    database = sqlite3.connect(f"file:{current_folders().data}/axiom.db?mode=ro", uri=True)

    def revisions():
        return database.execute("SELECT count(*) FROM revisions").fetchone()[0]

    # A first edit may be caught by the upkeep that follows the request; only the watcher can catch a second.
    for count, (old, new) in enumerate([("Before", "Between"), ("Between", "After")], start=2):
        edit(axiom, added, old, new)
        eventually(lambda count=count: revisions() == count)
    assert axiom.titles() == ["After"]


def test_the_reconcile_finds_an_edit_that_no_watcher_reported(repo, monkeypatch):
    path = repo.write(".axiom/decisions/a.md", "---\ntitle: Before\n---\n")
    root = str(repo.project)
    reader = RecordReader(root, edits=None)
    reader.add_checkout(reader.locate(root))
    reader.read()
    path.write_text("---\ntitle: Behind\n---\n")
    monkeypatch.setattr("time.monotonic", lambda: 1e12)

    assert [record.decision.title for record in reader.read().views[root].active.values()] == ["Behind"]


def test_branch_switches_and_pulls_show_up(axiom):
    axiom.git("commit", "--quiet", "--allow-empty", "-m", "Empty")
    axiom.git("branch", "bare")
    axiom.add("On main")
    axiom.commit()
    axiom.git("switch", "--quiet", "bare")
    assert axiom.titles() == []
    assert axiom.status().warnings == []
    axiom.git("switch", "--quiet", "main")
    assert axiom.titles() == ["On main"]

    clone = axiom.home / "clone"
    axiom.git("clone", "--quiet", axiom.project, clone)
    (clone / ".axiom/decisions/theirs.md").write_text("---\ntitle: From a teammate\n---\n")
    axiom.commit(clone)
    axiom.git("pull", "--quiet", clone, "main")
    assert sorted(axiom.titles()) == ["From a teammate", "On main"]


def test_changes_made_while_the_daemon_was_down_show_up(axiom):
    kept, gone = axiom.add("Before"), axiom.add("Gone")
    axiom.ctl("stop")
    edit(axiom, kept, "Before", "After")
    (axiom.project / gone.file).unlink()
    assert axiom.titles() == ["After"]


def test_two_branches_that_each_add_20_decisions_merge_with_stock_git(axiom):
    axiom.commit()
    for branch in ("left", "right"):
        axiom.git("switch", "--quiet", "-c", branch, "main")
        axiom.call(AddDecisions([Draft(title=f"Choice {number}", rationale=branch) for number in range(20)]))
        axiom.commit()
    axiom.git("merge", "--quiet", "--no-edit", "left")
    assert len(axiom.titles()) == 40


@pytest.mark.parametrize("damage", ["---\ntitle: cut", "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> x\n", ""])
def test_a_damaged_record_is_reported_and_its_last_good_version_stays_even_after_a_restart(axiom, damage):
    added = axiom.add("Good")
    path = axiom.project / added.file
    good = path.read_text()
    path.write_text(damage)
    eventually(lambda: axiom.status().project.problems)
    axiom.ctl("stop")

    listing = axiom.ctl("decisions")
    assert "Good" in listing.stdout
    assert f"{added.file}:" in listing.stderr
    assert added.file in axiom.briefing()
    assert "in what could be checked" in axiom.ctl("check", expect=1).stdout
    assert path.read_text() == damage
    path.write_text(good)
    eventually(lambda: not axiom.status().project.problems)


def test_a_newer_format_is_neither_read_nor_written(axiom):
    axiom.add("Old")
    axiom.write(".axiom/config.toml", "format = 2\n")
    axiom.write(".axiom/decisions/new.md", "---\ntitle: New\n---\n")

    assert "Upgrade Axiom" in axiom.ctl("add", "Another", expect=1).stderr
    assert axiom.titles() == ["Old"]
    axiom.write(".axiom/config.toml", "format = 1\n")
    assert sorted(axiom.titles()) == ["New", "Old"]


def test_a_copied_file_is_reported_and_does_not_replace_the_original(axiom):
    added = axiom.add("Original")
    axiom.write(".axiom/decisions/a-copy.md", (axiom.project / added.file).read_text().replace("Original", "Copy"))
    assert axiom.titles() == ["Original"]
    edit(axiom, added, "active", "active ")
    axiom.titles()
    axiom.ctl("stop")
    assert axiom.titles() == ["Original"]
    assert "Remove the `id` line" in axiom.status().project.problems[0].message


def test_nothing_is_read_or_written_through_a_link_out_of_the_checkout(axiom):
    (outside := axiom.home / "outside").mkdir()
    (outside / "private.md").write_text("---\ntitle: Private\n---\n")
    (folder := axiom.project / ".axiom/decisions").mkdir()
    (folder / "link.md").symlink_to(outside / "private.md")
    os.mkfifo(folder / "pipe.md")
    assert axiom.titles() == []
    assert len(axiom.status().project.problems) == 2

    shutil.rmtree(folder)
    folder.symlink_to(outside)
    assert axiom.titles() == []
    with pytest.raises(AxiomError, match="symbolic link"):
        axiom.add("New")
    assert os.listdir(outside) == ["private.md"]


@pytest.mark.parametrize("command", [("clean", "-fdq"), ("stash", "-uq")])
def test_an_uncommitted_decision_that_vanishes_is_reported_once_and_can_be_restored(axiom, command):
    axiom.commit()
    added = axiom.add("Nearly lost", rationale="With its reason.")
    axiom.git(*command)

    assert f"vanished from .axiom/: {added.id}" in axiom.hook("SessionStart").context
    assert "vanished" not in axiom.hook("SessionStart", "s2").context
    axiom.ctl("restore", "--vanished")
    assert [(each["id"], each["rationale"]) for each in axiom.json("decisions")] == [(added.id, "With its reason.")]


def test_restoring_brings_back_the_last_text_of_decisions_and_their_rulings(axiom):
    axiom.commit()
    axiom.add(SQLITE)
    added = axiom.add(CELERY)
    axiom.call(Resolve(added.conflicts[0].id, "dismiss"))
    for old, new in (("title:", "# mine\nticket: A-1\ntitle:"), ("pings", "WRONG"), ("WRONG", "pings")):
        edit(axiom, added, old, new)
        axiom.ctl("stop")
        axiom.titles()
    before = {path: path.read_text() for path in axiom.project.glob(".axiom/*/*.md")}
    axiom.git("clean", "-fdq")

    assert "3 uncommitted records vanished" in axiom.status().warnings[0]
    axiom.ctl("restore", "--vanished")
    assert {path: path.read_text() for path in axiom.project.glob(".axiom/*/*.md")} == before


def test_a_session_that_records_nothing_leaves_git_untouched(axiom):
    axiom.add("Kept")
    axiom.commit()

    def snapshot():
        return {path: path.stat().st_mtime_ns for path in axiom.project.rglob("*")}

    before = snapshot()
    for event in ("SessionStart", "SubagentStart", "PreToolUse", "SessionEnd"):
        axiom.hook(event)
    axiom.ctl("check")
    assert snapshot() == before


def test_a_plain_folder_is_a_project_too(box):
    box.init().add("No git here")
    (box.project / "sub").mkdir()
    assert box.titles(box.project / "sub") == ["No git here"]
