"""A project is followed wherever its folder goes, and nothing else is taken for it."""

import json
import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from axiom_client.folders import current_folders
from axiom_shims.home import state_file
from axiom_shims.location import registered_projects

BAN = "Call partners with undici, not superagent"
INSTALL = "npm i superagent"
FORCE_PUSH = "git push --force origin main"


def make_project(box, folder, *, has_git=True):
    folder.mkdir(parents=True)
    if has_git:
        box.git("init", "--quiet", cwd=folder)
    box.ctl("init", "--host", "claude", cwd=folder)
    box.add(BAN, folder, enforcement="required")
    if has_git:
        box.commit(folder)
    return folder


@pytest.fixture
def shop(box):
    return make_project(box, box.home / "code/shop")


def verdicts(box, folder, session="s1"):
    return [box.bash(command, cwd=folder, session=session).verdict for command in (INSTALL, FORCE_PUSH)]


def is_guarded(box, folder, session="s1"):
    return verdicts(box, folder, session) == ["deny", "deny"]


def is_ignored(box, folder):
    return verdicts(box, folder, session="elsewhere") == ["pass", "pass"]


def move_between_disks(source, target):
    """What `mv` does when it cannot rename."""
    shutil.copytree(source, target, symlinks=True)
    shutil.rmtree(source)
    return target


def break_the_daemon(box):
    """Leave only `axiomd --once` to answer."""
    box.ctl("stop")
    with closing(sqlite3.connect(Path(current_folders().data, "axiom.db"))) as db:
        db.execute("PRAGMA user_version = 999")


@pytest.mark.parametrize("has_git", [True, False])
def test_a_project_stays_guarded_through_one_move_after_another(box, has_git):
    folder = make_project(box, box.home / "code/shop", has_git=has_git)
    box.hook("SessionStart", cwd=folder)
    folder = folder.rename(box.home / "code/store")
    assert is_guarded(box, folder)

    folder = folder.parent.rename(box.home / "work") / "store"
    (folder / "src").mkdir()
    assert is_guarded(box, folder / "src", session="s2")

    folder = move_between_disks(folder, box.folder / "disk/store")
    assert is_guarded(box, folder)

    box.ctl("stop")
    folder = folder.rename(box.home / "while-down")
    assert BAN in box.hook("SessionStart", "s3", cwd=folder).context
    assert "bug" not in box.hook("SessionStart", cwd=folder, source="resume").notice

    linked = folder
    folder = folder.rename(box.home / "linked")
    linked.symlink_to(folder)
    assert is_guarded(box, linked)
    assert registered_projects() == [str(folder)]

    break_the_daemon(box)
    assert is_guarded(box, folder.rename(box.home / "without-daemon"))


def test_what_only_this_machine_knows_follows_the_project(box, shop):
    box.ctl("jobs", "post", "Paint the shed", cwd=shop)
    box.ctl("rules", "off", "force-push", "protected-branch", cwd=shop)
    box.ctl("locks", "claim", "src/**", cwd=shop)
    rules = shop / ".axiom/rules.toml"
    rules.write_text('[[rule]]\nid = "no-deploy"\ncommands = ["make deploy"]\nreason = "People deploy."\n')
    box.hook("UserPromptSubmit", cwd=shop, prompt="Mend the gutter")
    assert box.bash("make deploy", cwd=shop).verdict == "deny"
    box.hook("SessionEnd", cwd=shop)
    rules.write_text("[[rule")

    moved = shop.rename(box.home / "moved")
    assert verdicts(box, moved, "s2") == ["deny", "pass"]
    assert box.bash("make deploy", cwd=moved, session="s2").verdict == "deny"
    for _ in range(2):
        assert "Paint the shed" in box.ctl("jobs", cwd=moved).stdout
        assert "Mend the gutter" in box.ctl("sessions", "--json", cwd=moved).stdout
        assert str(moved) in box.ctl("locks", "--json", cwd=moved).stdout
        assert box.json("status", cwd=moved)["warnings"] == []
        box.ctl("stop")
    box.ctl("audit", "verify", cwd=moved)
    assert len({event["project"] for event in box.audit() if event["project"]}) == 1

    newcomer = make_project(box, shop)
    assert "Paint the shed" not in box.ctl("jobs", cwd=newcomer).stdout
    assert is_guarded(box, newcomer, "s3")


def test_an_open_breach_follows_the_project(box, shop):
    other = make_project(box, box.home / "other")
    box.bash("python gen.py", cwd=shop)
    (shop / "a.js").write_text('import "superagent";\n')
    box.after("Bash", {"command": "python gen.py"}, cwd=shop)
    box.hook("Stop", cwd=shop)
    moved = shop.rename(box.home / "moved")
    box.bash("make", cwd=other, session="s2")
    assert "superagent" in box.bash("git add -A && git commit -m Work", cwd=moved, session="s3").reason


def test_an_agents_loosening_still_does_not_count_after_a_move_between_disks(box, shop):
    rules = shop / ".axiom/rules.toml"
    rules.write_text('[[rule]]\nid = "no-deploy"\ncommands = ["make deploy"]\nreason = "People deploy."\n')
    (ban,) = (shop / ".axiom/decisions").iterdir()
    box.bash("python tidy.py", cwd=shop)
    rules.write_text("# Nothing\n")
    ban.write_text(ban.read_text().replace("required", "advisory"))
    box.after("Bash", {"command": "python tidy.py"}, cwd=shop)
    assert [box.bash(command, cwd=shop).verdict for command in (INSTALL, "make deploy")] == ["deny", "deny"]

    moved = shutil.copytree(shop, box.home / "moved", symlinks=True)
    ban.unlink()
    assert box.titles(shop) == []  # The daemon sees the move half done.
    shutil.rmtree(shop)
    assert [box.bash(command, cwd=moved).verdict for command in (INSTALL, "make deploy")] == ["deny", "deny"]


def test_a_session_whose_host_still_names_the_old_folder_stays_guarded(box, shop):
    def before_install():
        call = {"tool_name": "Bash", "tool_input": {"command": INSTALL}}
        payload = {"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": str(shop), **call}
        return box.hook("PreToolUse", cwd=box.home, stdin=json.dumps(payload))

    box.hook("SessionStart", cwd=shop)
    moved = shop.rename(shop.with_name("store"))
    assert before_install().verdict == "deny"
    shutil.rmtree(moved)
    assert "bug" not in before_install().notice


def test_worktrees_stay_guarded_when_they_or_the_main_checkout_move(box, shop):
    worktree = shop.with_name("topic")
    box.git("worktree", "add", "--quiet", worktree, cwd=shop)
    rules = worktree / ".axiom/rules.toml"
    rules.write_text('[[rule]]\nid = "no-deploy"\ncommands = ["make deploy"]\nreason = "People deploy."\n')
    assert box.bash("make deploy", cwd=worktree).verdict == "deny"
    rules.write_text("[[rule")
    worktree = worktree.rename(shop.with_name("feature"))
    assert box.bash("make deploy", cwd=worktree).verdict == "deny"

    # Git itself has lost the worktree's repository until `git worktree repair`.
    shop = shop.rename(shop.with_name("store"))
    assert is_guarded(box, worktree, "s2")
    box.ctl("stop")
    top = shop.parent.rename(box.home / "work")
    assert is_guarded(box, top / "feature", "s3")
    assert is_guarded(box, top / "store", "s4")
    assert registered_projects() == [str(top / "store")]


def test_a_copy_a_clone_and_a_strangers_repository_are_not_the_project(box, shop):
    box.ctl("jobs", "post", "Paint the shed", cwd=shop)
    backup = Path(shutil.copytree(shop, box.home / "backup"))
    box.git("clone", "--quiet", shop, box.home / "clone")
    assert is_ignored(box, backup)

    moved = shop.rename(shop.with_name("store"))
    (linker := box.home / "linker").mkdir()
    (linker / ".axiom").symlink_to(moved / ".axiom")
    for folder in (box.home / "clone", linker, backup):
        assert is_ignored(box, folder)
    assert is_guarded(box, moved)

    # While the original is out of sight, an exact copy looks like a move between disks.
    (box.folder / "far/away").mkdir(parents=True)
    moved = moved.rename(box.folder / "far/away/store")
    box.bash("ls", cwd=backup, session="s2")
    assert "Paint the shed" in box.ctl("jobs", cwd=moved).stdout
    assert is_ignored(box, backup)

    shutil.rmtree(moved)
    box.git("clone", "--quiet", box.home / "clone", box.folder / "far/away/stranger")
    assert is_ignored(box, box.folder / "far/away/stranger")


def test_a_fresh_clone_in_the_old_place_stays_a_project_too(box, shop):
    old = shop.rename(shop.with_name("shop.old"))
    box.git("clone", "--quiet", old, shop)
    assert [is_guarded(box, folder, folder.name) for folder in (shop, old, shop)] == [True] * 3


@pytest.mark.parametrize("is_seen_first", [True, False])
def test_a_project_that_has_only_its_path_registered_is_followed(box, shop, is_seen_first):
    box.ctl("jobs", "post", "Paint the shed", cwd=shop)
    box.ctl("stop")
    Path(state_file("identities.json")).unlink(missing_ok=True)
    backup = Path(shutil.copytree(shop, box.home / "backup"))
    if is_seen_first:
        box.ctl("jobs", cwd=shop)
        moved = move_between_disks(shop, box.home / "moved")
    else:
        moved = shop.rename(box.home / "moved")
        assert is_ignored(box, backup)
        box.ctl("stop")
    assert is_guarded(box, moved)
    assert "Paint the shed" in box.ctl("jobs", cwd=moved).stdout


@pytest.mark.parametrize("name", ["projects.json", "identities.json"])
def test_a_damaged_list_of_projects_is_rebuilt(box, shop, name):
    box.ctl("jobs", "post", "Paint the shed", cwd=shop)
    shop = shop.rename(box.home / "moved")
    box.ctl("jobs", cwd=shop)
    path = Path(state_file(name))
    for content in ("", '["/tor', "[1]", None):
        box.ctl("stop")
        if content is None:
            path.unlink()
        else:
            path.write_text(content)
        assert is_guarded(box, shop)
        assert "Paint the shed" in box.ctl("jobs", cwd=shop).stdout
        assert list(json.loads(path.read_text())) == [str(shop)]


def test_the_bridge_serves_a_project_that_has_just_moved(box, shop):
    moved = shop.rename(box.home / "moved")
    script = "import os; from axiom_shims.location import may_be_in_a_project as ask; print(ask(os.curdir))"
    answers = [subprocess.check_output(["python", "-c", script], cwd=folder) for folder in (moved, os.sep)]
    assert answers == [b"True\n", b"False\n"]
