"""What becomes of the secrets that 0.2.0 stored."""

import contextlib
import shutil
import sqlite3

import pytest

from tests.support import released
from tests.support.pasted import files_with_traces, traces_in

SECRETS = """
    9fQ2xLr7Tz41VbN8 W1llow-Anvil-27 Tr0ut-Lantern-88 Qu1nce-Marmot-45 q7Lm2Zr9Tx4Vb8Nc Gr4vel-Otter-61 Pl0ver-Sorrel-19
    h4Kd8Wq2Zp6Rv1Ys H3ron-Bramble-72 m5Tc9Jx3Bn7Gw2Lq v8Fs2Nk6Dy4Xh9Pz c3Rw7Mb1Kz5Qt8Vd
""".split()
REVISIONS = {
    "wk0v8vt8": "e53a7193447d7117",
    "nffvrtxr": "dc607cccc75f72a9",
    "n1p1c8yq": "ada29ccc2105dcb1",
    "n4dwggdy": "d85680e65395afe1",
}


@pytest.fixture
def old(repo):
    """The stored home. No daemon has opened it yet."""
    return released.install_with_secrets(repo)


def query(box, statement):
    with contextlib.closing(sqlite3.connect(box.home / released.DATABASE)) as db, db:
        return db.execute(statement).fetchall()


def is_record(path):
    return ".axiom" in path.parts


def records_of(box):
    return {path: path.read_bytes() for path in box.home.rglob("*") if path.is_file() and is_record(path)}


def test_no_secret_is_left_outside_the_records_and_none_is_repeated(old):
    database = old.home / released.DATABASE
    shutil.copy(database, f"{database}.corrupt-20270101-000000")
    before = files_with_traces(old.home, SECRETS, skip=is_record)
    assert before[released.DATABASE] == sorted(SECRETS)
    assert {".lance", ".log", ".toml", ".bans"} <= {name[name.rindex(".") :] for name in before}
    records = records_of(old)

    old.init()
    replies = [old.hook("SessionStart", "new").context, old.hook("UserPromptSubmit", "new", prompt="Reach staging")]
    for command in (
        "decisions",
        "show nffvrtxr",
        "search relay",
        "memory",
        "conflicts",
        "handoff",
        "jobs",
        "locks",
        "notepad",
        "export",
    ):
        replies.append(old.ctl(*command.split(), "--json", expect=None).stdout)
        assert replies[-1], command
    replies.append(old.ctl("audit", "export").stdout)

    assert traces_in(str(replies).encode(), SECRETS) == []
    assert files_with_traces(old.home, SECRETS, skip=is_record) == {}
    assert query(old, "SELECT rowid FROM keywords WHERE keywords MATCH '9fq2xlr7tz41vbn8 OR w1llow'") == []
    assert records_of(old) == records


def test_the_erasure_is_one_recorded_purge_that_leaves_the_rest_whole(old):
    events = dict(query(old, "SELECT seq, payload FROM audit"))
    with_secrets = [seq for seq, payload in events.items() if traces_in(payload.encode(), SECRETS)]
    old.init().ctl("stop")

    exported = old.write("audit.jsonl", old.ctl("audit", "export").stdout)
    old.ctl("audit", "verify")
    old.ctl("audit", "verify", exported)
    assert query(old, "SELECT json_extract(payload, '$.reason') FROM audit WHERE kind = 'sessions.purged'") == [
        ("secrets",)
    ]
    kept = dict(query(old, f"SELECT seq, payload FROM audit WHERE seq <= {max(events)}"))
    assert kept == events | dict.fromkeys(with_secrets)
    assert "The relay works with MAILER_KEY=[redacted]" in old.hook("SessionStart", "new").context
    assert {job["title"]: job["description"] for job in old.json("jobs")} == {
        "Rotate the keys": "Start with API_TOKEN=[redacted]",
        "Choose a validator": "",
    }
    assert "Deploy freeze until Monday" in exported.read_text()
    assert "Send mail through the relay" in old.ctl("search", "environment").stdout

    query(old, "UPDATE audit SET payload = NULL WHERE payload LIKE '%Deploy freeze%'")
    old.ctl("audit", "verify", expect=1)


def test_records_keep_their_revisions_and_what_they_forbid(old):
    write = {"file_path": str(old.project / "settings.sh"), "content": "DB_PASSWORD=Tr0ut-Lantern-88"}
    harmless = write | {"content": "DB_PASSWORD=read_it_from_the_vault"}
    old.init()
    for _ in ("as upgraded", "after a restart"):
        assert {decision["id"]: decision["revision"] for decision in old.json("decisions")} == REVISIONS
        denial = old.before("Write", write)
        assert denial.verdict == "deny"
        assert traces_in(repr(denial).encode(), SECRETS) == []
        assert old.before("Write", harmless).verdict == "pass"
        old.ctl("stop")
    assert files_with_traces(old.home, SECRETS, skip=is_record) == {}


def test_a_fresh_clone_has_the_same_revisions_and_stores_no_secret(axiom):
    shutil.copytree(released.WITH_SECRETS / "records", axiom.project / ".axiom", dirs_exist_ok=True)
    assert {decision["id"]: decision["revision"] for decision in axiom.json("decisions")} == REVISIONS
    axiom.hook("SessionStart")
    axiom.bash("ls")
    assert files_with_traces(axiom.home, SECRETS, skip=is_record) == {}


def test_doctor_names_each_file_and_line_but_no_secret(old):
    old.init()
    titled = "---\nid: k3f9x2mb\ntitle: Use mysql -pW1llow-Anvil-27\n---\n"
    old.write(".axiom/decisions/use-mysql-pw1llow-anvil-27-k3f9x2mb.md", titled)
    findings = [finding for finding in old.json("doctor", expect=None)["checks"] if finding["check"] == "Secrets"]
    assert traces_in(str(findings).encode(), SECRETS) == []
    assert [finding["detail"].split()[0] for finding in findings] == [
        ".axiom/decisions/back-up-nightly-nffvrtxr.md:8,11",
        ".axiom/decisions/send-mail-through-the-relay-wk0v8vt8.md:12",
        ".axiom/decisions/*-n4dwggdy.md:3",
        ".axiom/decisions/*-k3f9x2mb.md:3",
        ".axiom/memory/reach-staging-kdmb8252.md:13",
        ".axiom/soul/context.md:3",
        ".axiom/rules.toml:3",
        f"{old.home}/{released.PERSONAL}/.axiom/memory/my-reports-p588wyt6.md:5",
    ]


def test_data_without_a_secret_is_not_purged_and_keeps_its_backup(repo):
    released.install(repo).ctl("decisions")
    assert query(repo, "SELECT seq FROM audit WHERE payload ISNULL OR kind = 'sessions.purged'") == []
    assert (repo.home / f"{released.DATABASE}.format-2").exists()
