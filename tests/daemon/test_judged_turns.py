"""The judge's reading of each turn's diff, against a local server. No live model is involved."""

import json
import os
import signal
import threading
from pathlib import Path

import pytest

from axiom_client.folders import current_folders
from tests.support.judge import KEY, JudgeApi, breaches, in_database
from tests.support.keys import KEYS
from tests.support.sandbox import eventually

NO_RETRY = "Never retry a card charge"
RETRY = "def pay(card):\n    for attempt in range(3):\n        charge(card)\n"
FINDING = (NO_RETRY, "pay.py", 2, "for attempt in range(3):")
PRIVATE_KEY = "-----BEGIN RSA PRIVATE KEY-----\n{0}\n{0}\n-----END RSA PRIVATE KEY-----\n"


@pytest.fixture
def api(axiom):
    """The judge is on, and has no decision left to review."""
    axiom.add(NO_RETRY, enforcement="required")
    axiom.add("Style with Tailwind", paths=("web/**",))
    axiom.write("pay.py", "def pay(card):\n    check_limit(card)\n    charge(card)\n")
    axiom.write("settings.py", 'PEM = """\n' + PRIVATE_KEY.format("MIIEowIBAAKCAQEAold1" * 3) + '"""\n')
    axiom.commit()
    axiom.ctl("check")
    with JudgeApi() as server:
        axiom.ctl("config", "key", stdin=f"{KEY}\n")
        axiom.configure(model="none", judge="api", judge_url=server.url)
        axiom.hook("SessionStart")
        yield server


def turn(box, files, session="s1", after_committing=None):
    """Have an agent's script commit some files and then write others, and return the reply to the turn's end."""
    script = {"command": "python generate.py"}
    box.before("Bash", script, session=session)
    if after_committing:
        for name, text in after_committing.items():
            box.write(name, text)
        box.commit()
    for name, text in files.items():
        box.write(name, text)
    box.after("Bash", script, session=session)
    return box.hook("Stop", session)


def restart(box):
    box.ctl("stop")
    box.status()  # A prompt's hook would not wait for a slow start.


def wait_for_notes(count):
    eventually(lambda: len(in_database("SELECT 1 FROM judge_notes")) == count, 60)


def told(box, session="s1"):
    return box.hook("UserPromptSubmit", session, prompt="Thanks").context


def test_a_finding_comes_with_the_next_hook_once_and_the_same_diff_is_paid_for_once(axiom, api):
    may_answer = threading.Event()
    made_up = [
        ("invented", *FINDING[1:]),
        (NO_RETRY, "pay.py", 2, "retry(card)"),
        (NO_RETRY, "other.py", 2, FINDING[3]),
    ]
    unchanged = (NO_RETRY, "pay.py", 1, "def pay(card):")
    removed = (NO_RETRY, "pay.py", 9, "check_limit(card)")
    api.steps = [lambda question: may_answer.wait(60) and breaches(FINDING, *made_up, unchanged, removed)(question)]
    assert axiom.hook("Stop").reply == {}
    assert turn(axiom, {"pay.py": RETRY}).reply == {}  # The judge has not answered.
    may_answer.set()
    wait_for_notes(2)

    assert "judge" not in axiom.hook("SessionStart", "other").context
    reply = axiom.before("Read", {"file_path": str(axiom.project / "pay.py")})
    assert reply.verdict == "pass"
    assert "pay.py:2: Adding `for attempt in range(3):` may break the required decision" in reply.context
    assert "pay.py:2: Removing `check_limit(card)`" in reply.context
    assert reply.context.count(f"“{NO_RETRY}”. The judge's reason: It charges twice.") == 2
    (question,) = api.questions
    assert [decision["title"] for decision in question["decisions"]] == [NO_RETRY]
    assert "charge(card)" not in api.calls[0][1]["system"]

    turn(axiom, {"pay.py": RETRY})
    turn(axiom, {"pay.py": RETRY}, "other")
    wait_for_notes(4)
    assert "may break" in told(axiom, "other")
    assert "may break" not in told(axiom)
    assert len(api.calls) == 1
    assert axiom.bash("git commit -am Work").verdict == "pass"


def test_a_diff_and_then_its_finding_outlive_the_daemon(axiom, api):
    api.steps = ["hang", breaches(FINDING)]
    turn(axiom, {"pay.py": RETRY + "    notify(card)\n"}, after_committing={"pay.py": RETRY})
    eventually(lambda: api.calls, 60)
    os.kill(axiom.pid, signal.SIGKILL)
    eventually(lambda: not axiom.pid)
    axiom.status()
    wait_for_notes(1)
    restart(axiom)

    assert told(axiom).count("may break") == 1
    assert [list(file["added"]) for file in api.questions[-1]["files"]] == [["2", "4"]]
    eventually(lambda: in_database("SELECT 1 FROM judge_notes WHERE is_told"))
    restart(axiom)
    assert "may break" not in told(axiom)


def test_secrets_and_lock_files_stay_here_and_a_large_diff_is_cut_and_says_so(axiom, api):
    not_sent = {
        ".env": "PLAIN=hidden",
        "deploy/prod.env": "PLAIN=hidden",
        "credentials.json": '"hidden"',
        ".envrc": "export PLAIN=hidden",
        "uv.lock": "hidden",
        "web/package-lock.json": '{"hidden": 1}',
        "npm-shrinkwrap.json": '{"hidden": 1}',
    }
    turn(axiom, not_sent)
    sent = {
        "settings.py": 'PEM = """\n' + PRIVATE_KEY.format("MIIEowIBAAKCAQhidden" * 3) + '"""\nRETRIES = 3\n',
        "stripe.py": f"KEY = '{KEYS['Stripe key']}'\n",
        "large.py": "".join(f"value_{number} = {number}\n" for number in range(9000)),
        "huge.py": "".join(f"value_{number} = {number}\n" for number in range(30_000)),
        "pay.py": RETRY,
    }
    turn(axiom, not_sent | sent)
    wait_for_notes(1)

    (question,) = api.questions
    text = json.dumps(question)
    assert "hidden" not in text
    assert KEYS["Stripe key"] not in text
    assert len(text) < 45_000
    files = {file["path"]: file for file in question["files"]}
    assert {path: "is_cut" in file for path, file in files.items()} == {
        "large.py": True,
        "pay.py": False,
        "settings.py": False,
        "stripe.py": False,
    }
    assert files["settings.py"]["added"] == {"7": "RETRIES = 3"}
    assert "Not read in full: huge.py, large.py." in told(axiom)


def test_the_cap_holds_a_diff_back_and_a_purge_erases_diffs_and_findings(axiom, api):
    axiom.ctl("config", "set", "judge_daily_calls", "1")
    api.steps = [breaches(FINDING)]
    turn(axiom, {"pay.py": RETRY})
    wait_for_notes(1)
    turn(axiom, {"refund.py": "refund_everything()\n"})
    assert "today's calls are used up" in eventually(lambda: axiom.status().warnings)[0]
    assert len(api.calls) == 1

    axiom.ctl("purge", "--yes")
    stored = b"".join(path.read_bytes() for path in Path(current_folders().data).glob("axiom.db*"))
    assert b"refund_everything" not in stored
    assert b"for attempt in" not in stored


def test_a_diff_that_has_waited_long_for_a_session_that_has_ended_is_not_paid_for(axiom, api):
    axiom.ctl("config", "set", "judge_daily_calls", "0")
    turn(axiom, {"pay.py": RETRY})
    eventually(lambda: axiom.status().warnings)
    axiom.hook("SessionEnd")
    eventually(lambda: in_database("SELECT 1 FROM sessions WHERE ended NOTNULL"))
    in_database("UPDATE queue SET made = strftime('%Y-%m-%dT%H:%M:%SZ', 'now', '-2 hours')")
    axiom.ctl("config", "set", "judge_daily_calls", "9")
    eventually(lambda: axiom.status().queue == 0)
    assert api.calls == []
