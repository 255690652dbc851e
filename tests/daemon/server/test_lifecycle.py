import fcntl
import json
import os
import signal
import socket
import sqlite3
import stat
import subprocess
from pathlib import Path

import psutil
import pytest

from axiom_client.folders import current_folders
from axiom_shims.home import socket_path, state_file
from axiom_shims.relay import exchange
from tests.support.sandbox import Sandbox, eventually, has_ended


def daemons_of(home):
    found = []
    for process in psutil.process_iter(["cmdline", "environ"]):
        if "axiom_daemon" in (process.info["cmdline"] or ()) and (process.info["environ"] or {}).get("HOME") == str(
            home
        ):
            found.append(process.pid)
    return found


def test_twelve_racing_clients_start_one_daemon(axiom):
    axiom.ctl("stop")
    racers = [
        subprocess.Popen(["axiomctl", "add", f"Choice {number}"], stdout=subprocess.DEVNULL) for number in range(12)
    ]

    assert [racer.wait() for racer in racers] == [0] * 12
    assert daemons_of(axiom.home) == [axiom.pid]
    assert len(axiom.titles()) == 12
    assert current_folders().log_file.read_text().count("is listening") == 2


def test_status_and_stop_start_nothing(box):
    assert box.json("status")["daemon"] is None
    assert "not running" in box.ctl("stop").stdout
    assert box.pid is None


def test_a_second_daemon_refuses_to_start(axiom):
    assert "already running" in axiom.run("axiomd", expect=1).stderr
    assert axiom.status().daemon.pid == axiom.pid


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_the_next_client_replaces_a_daemon_that_ended(axiom, number):
    axiom.add("Kept")
    os.kill(axiom.pid, number)
    eventually(lambda: axiom.pid is None)

    assert os.path.exists(socket_path()) == (number == signal.SIGKILL)
    assert axiom.titles() == ["Kept"]


def test_stop_ends_a_frozen_daemon(axiom):
    pid = axiom.pid
    os.kill(pid, signal.SIGSTOP)
    axiom.ctl("stop")
    eventually(lambda: has_ended(pid))


def test_a_deleted_socket_is_made_again(axiom):
    pid = axiom.pid
    os.unlink(socket_path())
    assert axiom.status().daemon.pid == pid


def test_a_daemon_whose_lock_is_deleted_gives_way(axiom):
    pid = axiom.pid
    os.unlink(state_file("daemon.lock"))
    eventually(lambda: has_ended(pid))
    assert axiom.titles() == []


def test_only_this_user_can_reach_the_socket_or_the_data(axiom):
    for folder in (os.path.dirname(socket_path()), current_folders().data):
        assert stat.S_IMODE(os.stat(folder).st_mode) == 0o700


def test_the_daemon_opens_no_network_port(axiom):
    axiom.hook("SessionStart")
    assert psutil.Process(axiom.pid).net_connections("inet") == []


def test_a_home_of_200_characters_works(tmp_path):
    with Sandbox(tmp_path, "h" * 200).entered() as box:
        box.configure(model="none")
        box.init().add("Kept")
        assert "Kept" in box.hook("SessionStart").context


def test_xdg_variables_choose_the_folders_once(repo):
    os.environ["XDG_DATA_HOME"] = str(repo.home / "data")
    repo.init().add("Kept")
    repo.ctl("stop")
    del os.environ["XDG_DATA_HOME"]

    assert len(repo.audit("decision.added")) == 1
    assert not (repo.home / ".local/share").exists()


def framed(body, kind=b"R"):
    return kind + len(body).to_bytes(4) + body


@pytest.mark.parametrize(
    ("message", "complaint"),
    [
        (b"GET /", "not Axiom's protocol"),
        (framed(b"{not json"), "malformed"),
        (framed(b'{"protocol": 2, "name": "Nope", "cwd": "/", "body": {}}'), "different versions"),
        (framed(b'{"protocol": 99, "name": "GetStatus", "cwd": "/", "body": {}}'), "different versions"),
        (framed(b'{"protocol": 2, "name": "Search", "cwd": "/", "body": {"query": 3}}'), "`query` has the wrong type"),
        (b"R" + (1 << 30).to_bytes(4), "over the limit of 64 MB"),
    ],
)
def test_a_bad_request_fails_alone_even_beside_a_stalled_client(axiom, message, complaint):
    pid = axiom.pid
    with socket.socket(socket.AF_UNIX) as stalled:
        stalled.connect(socket_path())
        stalled.sendall(b"R\0\0\1\0{")
        assert complaint in json.loads(exchange(socket_path(), message, 10))["failure"]["message"]
        assert axiom.status().daemon.pid == pid


def test_a_newer_database_is_refused_and_left_alone(axiom):
    axiom.ctl("stop")
    path = Path(current_folders().data, "axiom.db")
    connection = sqlite3.connect(path)
    connection.execute("PRAGMA user_version = 999")
    connection.close()
    before = path.read_bytes()

    assert "Upgrade Axiom" in axiom.ctl("decisions", expect=1).stderr
    assert path.read_bytes() == before


def test_a_pid_from_another_container_is_never_signalled(axiom):
    axiom.ctl("stop")
    with open(state_file("daemon.lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        print(os.getpid(), "pid:[1]", file=lock, flush=True)
        assert axiom.pid == 0


def test_the_log_rotates(axiom):
    axiom.ctl("stop")
    log = current_folders().log_file
    log.write_text("old\n" * 600_000)
    axiom.titles()

    assert "is listening" in axiom.ctl("logs").stdout
    assert log.stat().st_size < 10_000 < log.with_suffix(".log.1").stat().st_size
