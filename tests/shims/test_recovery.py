"""The guard holds whatever state the daemon is in."""

import json
import os
import signal
import sqlite3
import threading
from pathlib import Path

import psutil
import pytest

from axiom_client.folders import current_folders
from tests.support.sandbox import HookResult, eventually

RULE = "[[rule]]\nid = 'no-deploy'\nreason = 'r'\ncommands = ['make deploy']\n"


def absent(box):
    box.ctl("stop")


def frozen(box):
    os.kill(box.pid, signal.SIGSTOP)


def killed_in_mid_request(box):
    pid = box.pid
    os.kill(pid, signal.SIGSTOP)
    threading.Timer(0.5, os.kill, (pid, signal.SIGKILL)).start()


def unable_to_start(box):
    box.ctl("stop")
    sqlite3.connect(Path(current_folders().data, "axiom.db")).execute("PRAGMA user_version = 999").connection.close()


@pytest.mark.parametrize("mishap", [absent, frozen, killed_in_mid_request, unable_to_start])
def test_a_force_push_is_still_denied_and_ls_still_runs(axiom, mishap):
    mishap(axiom)
    denied, passed = axiom.bash("git push --force"), axiom.bash("ls")
    assert (denied.code, denied.verdict, passed.code, passed.verdict) == (2, "deny", 0, "pass")


def test_without_the_daemon_the_last_good_rules_apply_reflexes_do_not_and_it_warns_once(axiom):
    axiom.write(".axiom/rules.toml", "strict_context = true\nrecipes = ['tests-before-push']\n" + RULE)
    axiom.ctl("rules", "off", "publish")
    axiom.write(".axiom/rules.toml", "torn [")
    unable_to_start(axiom)

    results = [axiom.bash(each) for each in ("make deploy", "npm publish", "git push origin topic")]
    assert [each.verdict for each in results] == ["deny", "pass", "pass"]
    assert [bool(each.notice) for each in results] == [False, True, False]
    assert "unchecked against the reflex tests-before-push" in results[2].context


def test_a_block_made_without_the_daemon_reaches_the_audit_trail(axiom):
    daemon = psutil.Process(axiom.pid)
    daemon.suspend()
    axiom.bash("chmod 777 x")
    daemon.kill()
    eventually(lambda: axiom.pid is None)
    assert [each["payload"]["rules"] for each in axiom.audit("guard.blocked")] == [["chmod-777"]]


def test_a_hook_that_runs_in_a_deleted_folder_still_starts_the_daemon(axiom, tmp_path):
    absent(axiom)
    deleted = tmp_path / "deleted"
    deleted.mkdir()
    call = {"tool_name": "Bash", "tool_input": {"command": "git push --force"}}
    payload = json.dumps({"hook_event_name": "PreToolUse", "session_id": "s1", "cwd": str(axiom.project), **call})
    script = f"rmdir ../deleted; {axiom.hook_command('PreToolUse')}"
    assert HookResult(axiom.run("sh", "-c", script, cwd=deleted, stdin=payload, expect=None)).verdict == "deny"
