import json
import sqlite3

import pytest

from axiom_client.folders import current_folders
from axiom_client.protocol.decisions import Forbids
from axiom_client.protocol.tools import AddDecision, Remember
from tests.support.sandbox import CELERY, SQLITE, eventually, saved_id
from tests.support.scripted_model import LocalServer, QuietHandler


@pytest.fixture
def busy(axiom):
    axiom.first = axiom.add(SQLITE).id
    axiom.tool(Remember("feedback", "Money is integer cents", tier="core"), "earlier")
    axiom.hook("SessionStart")
    axiom.hook("UserPromptSubmit", prompt="Run the pings in parallel")
    axiom.second = saved_id(axiom.tool(AddDecision(CELERY)))
    axiom.bash("git push --force origin main")
    return axiom


@pytest.mark.parametrize(
    ("tampering", "verdict"),
    [
        ("UPDATE audit SET subject = 'other' WHERE seq = 3", (3, "altered")),
        ("DELETE FROM audit WHERE seq = 3", (3, "removed")),
        (
            "UPDATE audit SET seq = 0 WHERE seq = 3; UPDATE audit SET seq = 3 WHERE seq = 5; UPDATE audit SET seq = "
            "5 WHERE seq = 0",
            (3, "reordered"),
        ),
        ("DELETE FROM audit WHERE seq >= 6", (6, "removed")),
    ],
)
def test_verify_names_the_first_bad_event_even_at_the_end(busy, tampering, verdict):
    busy.ctl("stop")
    sqlite3.connect(f"{current_folders().data}/axiom.db").executescript(tampering).connection.close()
    found = busy.json("audit", "verify", expect=1)
    assert (found["first_bad"], found["fault"]) == verdict


def test_an_export_verifies_alone_after_a_purge_but_not_after_an_edit(busy):
    whole = busy.ctl("audit", "export").stdout.splitlines()
    busy.ctl("purge", "--yes")
    purged = busy.ctl("audit", "export").stdout.splitlines()
    assert busy.json("audit", "verify")["first_bad"] is None
    busy.ctl("stop")

    def verdict(lines):
        found = busy.json("audit", "verify", "-", stdin="\r\n".join(lines), expect=None)
        return found["first_bad"], found["fault"]

    assert '"payload":null' in "".join(purged)
    assert verdict(whole) == verdict(purged) == (None, None)
    assert verdict([whole[0], whole[2], whole[1], *whole[3:]]) == (2, "reordered")
    assert verdict([whole[0], whole[1][:-9], *whole[2:]]) == (2, "altered")
    assert verdict([*whole[:-1], json.dumps(json.loads(whole[-1]) | {"payload": None})]) == (len(whole), "altered")
    assert busy.pid is None


def test_it_says_what_the_agent_had_been_shown_as_it_read_then(busy):
    (file,) = busy.project.glob(f".axiom/decisions/*{busy.first}.md")
    file.write_text(file.read_text().replace(SQLITE, "SQLite in WAL mode"))
    busy.add("Recorded afterwards")
    busy.bash("ls")
    found = busy.json("audit", "why", busy.second)
    assert {each["title"]: each["has_changed"] for each in found["known"]} == {
        SQLITE: True,
        "Money is integer cents": False,
    }
    assert found["steps"][-1]["detail"] == "Run the pings in parallel"


class Slack(QuietHandler):
    def do_POST(self):
        self.server.posted = self.rfile.read(int(self.headers["content-length"])).decode()
        self.respond(self.server.status, b"ok")


def test_the_digest_lists_a_stopped_commit_under_its_decision(axiom):
    axiom.ctl("init", "--git-hooks")
    axiom.add("No superagent", enforcement="required", forbids=Forbids(imports=("superagent",)))
    axiom.write("a.js", "require('superagent');\n")
    axiom.git("add", "a.js")
    assert axiom.run("git", "commit", "-m", "Work", expect=1).stderr
    eventually(lambda: axiom.audit("commit.blocked"))
    digest = axiom.json("digest")
    assert (digest["blocks"], digest["blocks_by_rule"]) == (1, {"No superagent": 1})


def test_the_digest_counts_what_happened_and_mentions_nobody_in_slack(busy):
    busy.add("Ping <!channel> [now](https://example.com)")
    busy.add("Long ago", created="2020-01-01")
    digest = busy.json("digest", "--period", "day")
    assert (len(digest["decisions"]), digest["conflicts_found"], digest["blocks_by_rule"]["force-push"]) == (3, 1, 1)
    assert digest["context_bytes"] == sum(each["payload"]["bytes"] for each in busy.audit("briefing")) > 0
    assert "\\<!channel> \\[now\\]" in busy.ctl("digest", "-f", "markdown").stdout
    with LocalServer(Slack) as slack:
        busy.ctl("config", "set", "slack_webhook", f"{slack.url}/the-secret")
        slack.status = 200
        busy.ctl("digest", "--slack")
        assert "&lt;!channel&gt;" in slack.posted
        slack.status = 404
        refused = busy.ctl("digest", "--slack", expect=1).stderr
    assert "404" in refused
    assert "the-secret" not in refused + busy.ctl("audit", "export").stdout


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_an_export_in_another_encoding_is_not_called_altered(axiom, encoding):
    axiom.add("Log in JSON")
    file = axiom.home / "trail.jsonl"
    file.write_text(axiom.ctl("audit", "export").stdout, encoding)
    assert "in UTF-8" in axiom.ctl("audit", "verify", file, expect=1).stderr
