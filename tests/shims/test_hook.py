import json
import os
import signal
import socket
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import axiom_shims
from axiom_client.folders import current_folders
from axiom_shims.home import socket_path, state_file
from tests.support.sandbox import eventually, has_ended

BASH = {"tool_name": "Bash", "tool_input": {"command": "ls"}}


def test_the_usual_path_imports_nothing_but_itself_and_the_socket_extension(axiom):
    def imported(*arguments):
        payload = json.dumps({"hook_event_name": "PreToolUse", "cwd": str(axiom.project), **BASH})
        timings = axiom.run(sys.executable, "-I", "-S", "-X", "importtime", *arguments, stdin=payload).stderr
        return {line.rpartition("|")[2].strip() for line in timings.splitlines()}

    shim = Path(axiom_shims.__file__).with_name("hook.py")
    assert imported(shim, socket_path(), "claude", "pre-tool") - imported("-c", "pass") == {
        "_socket",
        "relay",
    }


def test_with_no_objection_the_hook_says_nothing(axiom):
    axiom.hook("SessionStart")
    result = axiom.hook("PreToolUse", **BASH)
    assert (result.code, result.reply, result.stderr) == (0, {}, "")


def test_a_hook_starts_the_daemon_inside_a_project_and_only_there(axiom):
    axiom.add("Kept")
    assert axiom.hook("SessionStart", "outside", cwd=axiom.home).reply == {}
    axiom.ctl("stop")
    assert axiom.hook("SessionStart", cwd=axiom.home).reply == {}
    assert axiom.pid is None

    (folder := axiom.project / "src").mkdir()
    assert "Kept" in axiom.hook("SessionStart", cwd=folder).context


def test_a_frozen_daemon_blocks_nothing_and_is_replaced_after_three_misses(axiom):
    frozen = axiom.pid
    os.kill(frozen, signal.SIGSTOP)
    assert [axiom.hook("PreToolUse", **BASH).code for _ in range(3)] == [0, 0, 0]
    eventually(lambda: has_ended(frozen))
    assert axiom.hook("PreToolUse", **BASH).notice == ""


def test_a_daemon_that_is_still_starting_behind_an_open_socket_is_not_killed(axiom):
    axiom.ctl("stop")
    path = Path(current_folders().data, "axiom.db")
    with closing(sqlite3.connect(path)) as slow, socket.socket(socket.AF_UNIX) as held:
        slow.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        held.bind(socket_path())
        held.listen()
        daemon = subprocess.Popen(["axiomd"])
        eventually(lambda: axiom.pid and Path(state_file("starting")).exists())
        with ThreadPoolExecutor(3) as pool:
            assert [each.code for each in pool.map(lambda _: axiom.hook("PostToolUse", **BASH), "123")] == [0] * 3
    assert daemon.poll() != -signal.SIGKILL
    daemon.terminate()
    daemon.wait()


@pytest.mark.parametrize(
    ("stdin", "cause"),
    [
        ("{torn", "not JSON"),
        ("[]", "not a JSON object"),
        ('{"hook_event_name": "PreToolUse"}', "no `cwd`"),
        ("x" * (33 << 20), "limit of 32 MB"),
    ],
    ids=["torn", "list", "bare", "huge"],
)
def test_a_bad_payload_is_named_and_blocks_nothing(axiom, stdin, cause):
    result = axiom.hook("PreToolUse", stdin=stdin)
    assert result.code == 0
    assert cause in result.notice


@pytest.mark.parametrize("missing", ["hook.py", sys.executable], ids=["shim", "python"])
def test_deleting_the_installation_blocks_nothing_and_is_said_at_a_sessions_start(axiom, missing):
    axiom.ctl("stop")
    for script in (Path(state_file("hook.sh")), Path(state_file("mend.sh"))):
        script.write_text(script.read_text().replace(missing, "gone"))
    result = axiom.hook("PreToolUse", **BASH)
    assert (result.code, result.stderr) == (0, "")
    assert "its installation is gone" in axiom.hook("SessionStart").notice
