"""A damaged launcher is mended and reported, and locks nobody out."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from axiom_client.install.launcher import hook_command, write_launcher
from axiom_shims.home import state_file
from tests.support import released
from tests.support.sandbox import eventually

FORCE_PUSH = "git push --force origin main"


def damage(path, how):
    content = path.read_bytes()
    if how in ("folder", "loop", "deleted"):
        path.unlink()
    if how == "folder":
        (path / "inside").mkdir(parents=True)
    elif how == "loop":
        path.symlink_to(path)
    elif how != "deleted":
        damaged = {"cut": content[:-60], "emptied": b"", "garbled": b"\xff(\0'" + content, "exits": b"exit 2\n"}
        path.write_bytes(damaged[how])


def test_the_first_hook_mends_the_launcher_and_gives_its_verdict(axiom):
    launcher = Path(state_file("hook.sh"))
    whole = launcher.read_bytes()
    for how in ("cut", "emptied", "garbled", "exits", "deleted", "folder", "loop"):
        damage(launcher, how)
        prompt = axiom.hook("UserPromptSubmit", prompt="Go on")
        assert (how, prompt.code, launcher.read_bytes()) == (how, 0, whole)
        assert "hook.sh was damaged" in prompt.notice + axiom.bash("ls").notice
    axiom.ctl("stop")
    damage(launcher, "emptied")
    assert axiom.bash(FORCE_PUSH).verdict == "deny"
    assert "hook.sh was damaged" in axiom.ctl("status").stderr


@pytest.mark.parametrize("name", ["hook.sh", "git-hook.sh"])
def test_a_running_daemon_mends_the_launcher_unasked(axiom, name):
    path = Path(state_file(name))
    whole = path.read_bytes()
    damage(path, "emptied")
    eventually(lambda: path.read_bytes() == whole)
    assert f"{name} was damaged" in axiom.ctl("status").stderr
    assert f"{name} was damaged" in axiom.bash("ls").notice
    assert axiom.bash("ls").notice == ""


@pytest.mark.parametrize("shell", [["sh"], ["bash"], ["bash", "--posix"]], ids=" ".join)
def test_no_cut_of_the_launcher_blocks_a_hook(box, monkeypatch, shell):
    if not shutil.which(shell[0]):
        pytest.skip(f"{shell[0]} is not installed")
    # In Python's place, `echo` shows that the shim would have run, and leaves the launcher as it was cut.
    monkeypatch.setattr("sys.executable", shutil.which("echo"))
    write_launcher()
    launcher = Path(state_file("hook.sh"))
    whole = launcher.read_bytes()
    released_entry = f"if [ -r {launcher} ]; then set -- claude prompt; . {launcher}; fi"

    def run(entry):
        process = subprocess.run([*shell, "-c", entry], capture_output=True, input=b"", check=False)
        return process.returncode, process.stdout.endswith(b" claude prompt\n")

    first_line = whole.index(b"\n")
    step = 1 if shell == ["sh"] else 17
    for length in [*range(first_line), *range(first_line, len(whole) + 1, step)]:
        launcher.write_bytes(whole[:length])
        assert run(hook_command("claude", "prompt")) == (0, True), length
        if length >= first_line:
            assert run(released_entry) == (0, True), length
        else:
            assert run(released_entry)[0] != 2, length


def test_the_entries_of_the_last_release_are_left_alone_and_survive_a_cut(repo):
    released.install(repo)
    settings = repo.home / ".claude/settings.json"
    before = settings.read_text()
    repo.init().ctl("stop")
    assert settings.read_text() == before
    damage(Path(state_file("hook.sh")), "cut")
    assert repo.bash(FORCE_PUSH).verdict == "deny"


def test_a_commit_is_still_checked_and_never_stopped_by_a_damaged_script(axiom):
    axiom.ctl("init", "--host", "claude", "--git-hooks")
    axiom.add("Call partners with undici, not superagent", enforcement="required")
    for name, how in [("git-hook.sh", "cut"), ("hook.sh", "emptied"), ("hook.sh", "garbled")]:
        axiom.ctl("stop")
        damage(Path(state_file(name)), how)
        axiom.commit()
        axiom.ctl("stop")
        damage(Path(state_file(name)), how)
        breach = axiom.write("a.js", 'import "superagent";\n')
        axiom.git("add", "a.js")
        assert "superagent" in axiom.run("git", "commit", "--message", "Work", expect=1).stderr
        os.unlink(breach)
