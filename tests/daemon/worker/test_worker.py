"""The real model and LanceDB, in the real worker."""

import contextlib
import os
import signal
import socket
import time
from pathlib import Path

import psutil

from axiom_client.folders import current_folders
from axiom_client.protocol.decision_requests import AddDecisions, Check, Search
from axiom_client.protocol.decisions import Draft
from tests.support.sandbox import MODEL, MODEL_CACHE, SQLITE, eventually, has_ended
from tests.support.scripted_model import LocalServer, QuietHandler
from tests.support.terminal import on_terminal

TITLES = [SQLITE, "Tailwind for styling", "Access tokens expire after 15 minutes", "Tag it X7Q9Z", "订单数据保存三十天"]


def best(box, query, cwd=None):
    return [each.title for each in box.call(Search(query), cwd).decisions][:1]


def test_one_worker_searches_all_projects_by_meaning_and_keyword(semantic):
    worker = semantic.status().model.worker_pid
    semantic.call(AddDecisions([Draft(title=title) for title in TITLES]))
    (other := semantic.home / "other").mkdir()
    semantic.ctl("init", cwd=other)
    semantic.add("Logins last a whole day", other)
    semantic.ctl("check")

    assert best(semantic, "how long does a login last?") == [TITLES[2]]
    assert best(semantic, "CSS framework") == [TITLES[1]]
    assert best(semantic, "x7q9z") == [TITLES[3]]
    assert best(semantic, "订单") == [TITLES[4]]
    assert best(semantic, "giraffe migration in the Serengeti") == []
    assert best(semantic, "'; DROP \"( AND NOT") == []
    assert best(semantic, "session duration", other) == ["Logins last a whole day"]
    assert semantic.call(Search("anything")).caveat == ""
    assert [child.pid for child in psutil.Process(semantic.pid).children()] == [worker]


def test_a_session_warms_the_worker_which_leaves_when_idle(axiom):
    axiom.configure(model=MODEL, worker_idle_seconds=1)
    assert axiom.status().model.state == "idle"
    axiom.hook("SessionStart")
    worker = eventually(lambda: axiom.status().model.worker_pid)
    eventually(lambda: has_ended(worker), 120)
    assert axiom.status().model.state == "idle"


def test_queued_work_survives_a_kill_and_the_worker_dies_with_the_daemon(axiom):
    axiom.configure(model=MODEL)
    axiom.call(AddDecisions([Draft(title=title) for title in TITLES]))
    pending = axiom.call(Search("tailwind"))
    assert [each.title for each in pending.decisions] == [TITLES[1]]
    assert "semantic check is pending" in pending.caveat
    worker = eventually(lambda: axiom.status().model.worker_pid)
    os.kill(axiom.pid, signal.SIGKILL)
    eventually(lambda: has_ended(worker))

    assert axiom.status().queue == len(TITLES)
    eventually(lambda: axiom.status().queue == 0, 120)
    assert best(axiom, "CSS framework") == [TITLES[1]]


def test_a_killed_worker_and_a_damaged_index_are_both_replaced(semantic):
    semantic.call(AddDecisions([Draft(title=title) for title in TITLES]))
    semantic.call(Check())
    worker = semantic.status().model.worker_pid
    os.kill(worker, signal.SIGKILL)
    eventually(lambda: semantic.status().model.worker_pid != worker)
    for path in Path(current_folders().data, "index").rglob("*"):
        if path.is_file():
            path.write_bytes(b"damaged")

    assert semantic.call(Check()).incomplete == []
    assert best(semantic, "CSS framework") == [TITLES[1]]


def test_a_worker_that_keeps_crashing_is_rested_and_reported(axiom):
    axiom.add(SQLITE)
    axiom.configure(model=MODEL)

    def is_given_up():
        axiom.call(Search("database"))
        if pid := (model := axiom.status().model).worker_pid:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        return model.state == "unavailable"

    eventually(is_given_up)
    assert "keeps stopping" in axiom.ctl("status").stdout
    assert [each.title for each in axiom.call(Search("database")).decisions] == [SQLITE]


def test_with_no_network_and_no_model_recording_and_keywords_work_and_status_says_why(repo):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        os.environ.update(
            HF_HUB_CACHE=str(repo.home / "empty"), HF_ENDPOINT=f"http://127.0.0.1:{closed.getsockname()[1]}"
        )
        repo.configure(model=MODEL)
        repo.init().call(AddDecisions([Draft(title=title) for title in TITLES]))
        assert "could not be downloaded" in repo.ctl("check", expect=1).stderr

    assert f"The model {MODEL} is unavailable" in repo.ctl("status").stdout
    assert best(repo, "expiring token") == [TITLES[2]]
    assert best(repo, "订单") == [TITLES[4]]
    assert "semantic check is pending" in repo.ctl("search", "tailwind").stderr


class Hub(QuietHandler):
    """Serves the cached model as the Hugging Face hub would, the weights slowly."""

    def do_GET(self):
        (snapshot, *_) = Path(MODEL_CACHE, "models--" + MODEL.replace("/", "--"), "snapshots").iterdir()
        name = self.path.partition("/resolve/")[2].partition("/")[2]
        file = snapshot / name
        if not file.is_file():
            self.respond(404, b"{}", {"x-error-code": "EntryNotFound", "x-repo-commit": snapshot.name})
            return
        content = file.read_bytes()
        half = len(content) // 2
        self.respond(
            200,
            content[:half],
            {"content-length": len(content), "etag": file.resolve().name, "x-repo-commit": snapshot.name},
        )
        if self.command == "GET":
            time.sleep(2 * (half > 1 << 20))
            self.wfile.write(content[half:])

    do_HEAD = do_GET


def test_the_first_download_shows_progress(semantic):
    semantic.ctl("stop")
    Path(semantic.home, ".local/state/axiom/folders.json").unlink()
    with LocalServer(Hub) as hub:
        os.environ.update(HF_HUB_CACHE=str(semantic.home / "empty"), HF_ENDPOINT=hub.url)
        screen = on_terminal("axiomctl", "check")

    assert f"Downloading {MODEL}: 4" in screen
    assert semantic.status().model.state == "ready"


def test_changing_the_model_rebuilds_the_index_and_drops_the_old_one(semantic):
    semantic.add("Keep the readings in PostgreSQL")
    semantic.ctl("check")
    index = Path(current_folders().data, "index")
    (before,) = index.iterdir()
    (copy,) = Path(MODEL_CACHE).glob("models--sentence-transformers--all-MiniLM-L6-v2/snapshots/*")
    semantic.ctl("config", "set", "model", copy)
    semantic.ctl("check")
    assert [each["title"] for each in semantic.json("search", "relational database")] == [
        "Keep the readings in PostgreSQL"
    ]
    assert before not in list(index.iterdir())
    assert {each["check"]: each["state"] for each in semantic.json("doctor")["checks"]}["Index"] == "ok"
