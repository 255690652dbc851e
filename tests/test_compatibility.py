"""Values that released versions have stored or send. Each was computed with 0.2.0, and none may change."""

import importlib
import json
import os
import pkgutil
import socket
import subprocess
import sys

import pytest

from axiom_client import chain, protocol
from axiom_client.protocol.decisions import Content, Decision, Forbids
from axiom_client.protocol.envelope import Request
from axiom_client.protocol.memories import Memory, Note
from axiom_daemon.projects.registry import project_id
from axiom_daemon.records import decision, ids, memory, ruling
from axiom_shims import hook
from axiom_shims.home import socket_path

FULL_DECISION = Content(
    title="Validate with Zod, not Joi",
    rationale='Types come from the schema.\n\nThey cannot "drift" apart.',
    alternatives=("Joi: no type inference", "Yup"),
    constraints=("Every request body has a schema",),
    paths=("src/**", "*.{ts,tsx}"),
    type="architectural",
    enforcement="required",
    confidence=0.85,
    supersedes=("k3f9x2mb",),
    forbids=Forbids(
        packages=("joi",),
        imports=("lodash/fp",),
        commands=("npm update",),
        paths=("generated/**",),
        patterns=(r"Math\.random\(",),
    ),
)
FULL_MEMORY = Note(
    kind="reference",
    title="The outage report",
    body="Read it first.\n\nIt is long.",
    tags=("billing", "outage"),
    paths=("src/**",),
    url="https://example.com/tickets/7",
    reference_type="ticket",
    tier="core",
)
REQUEST_NAMES = """
    AddDecision AddDecisions AddMemory AddRule Allow ApplySoloPreset AwaitChange BrowseDecisions CaptureGit
    CaptureGitHub ChangeJob ChangeMemory ChangeSetting Check ClaimPaths CompleteSession CountStops Decide
    EditDecision EndSession ExamineDatabase ExamineIndex ExplainCommand ExplainDecision FindSources
    GetAgenda GetBundle GetCodeFor GetContext GetDigest GetDrift GetProgress GetProjectContext GetSettings
    GetSoul GetStatus Import Jobs ListCheckouts ListConflicts ListDecisions ListHandoffs ListJobs ListLeases
    ListMemories ListRules ListSessions ListVersions Locks Merge Notepad PostNote Purge QueryAudit QueryDecisions
    ReadAudit ReadNotepad Register ReleasePaths Remember Resolve ResolveContradiction Restore RestoreSoul
    ReviewDecision RunExamples RunScan SaveJudgeKey Search ShowDecision SoulHistory Stop SwitchRules Timeline
    TraceSession Unregister UpdateProjectSoul VerifyAudit
""".split()


@pytest.mark.parametrize(
    ("content", "revision"),
    [
        (Content(title="Validate with Zod"), "a7da2de8613cf44b"),
        (FULL_DECISION, "706810ea92367c99"),
        (Content(title="Ban one package", confidence=1.0, forbids=Forbids(packages=("left-pad",))), "48f86393c526b80b"),
        (Content(title="金額は整数で保存する", rationale="Округление теряет копейки. 💴"), "98107b37ff96f6a1"),
        (Decision(id="k3f9x2mb", title="Validate with Zod", status="retired", agent="claude"), "a7da2de8613cf44b"),
    ],
)
def test_the_revision_of_a_decision(content, revision):
    assert decision.revision_of(content) == revision


@pytest.mark.parametrize(
    ("note", "revision"),
    [
        (Note(title="Money is integer cents"), "33d9656d675ff538"),
        (FULL_MEMORY, "a2da5678594f608b"),
        (Note(title="配布の手順", body="Сначала тесты. ✅"), "a6b64a5aad9eaf39"),
        (Memory(id="k3f9x2mb", title="Money is integer cents", status="retired", agent="claude"), "33d9656d675ff538"),
    ],
)
def test_the_revision_of_a_memory(note, revision):
    assert memory.revision_of(note) == revision


def test_derived_ids():
    assert ids.derived_id("decisions/validate-with-zod.md") == "pchc2nvg"
    assert ids.derived_id("decisions/金額.md") == "b277sfy4"
    assert ruling.conflict_id("k3f9x2mb", "b7c2d4fg") == "zw9fsqbp"
    assert ruling.conflict_id("b7c2d4fg", "k3f9x2mb") == "zw9fsqbp"
    assert project_id("/tmp/axiom-fixture/home/project") == "dbwp37f8"


def test_a_link_of_the_audit_chain():
    digest = chain.digest('{"title":"金額"}')
    fields = (1, "2026-01-02T03:04:05.000006Z", "dbwp37f8", "decision.added", "claude/helper", "s1", "k3f9x2mb", digest)
    assert digest == "bc3b38c54e4aad853cfe0b0aaef4c0f46e3be32eac2b1c0523d10271f31da469"
    assert chain.link("", fields) == "da8b3823a287a60c508e82294dff01fede86ded3d5390d8126211c2314c13f85"


def test_the_client_has_a_class_for_each_request_name():
    names = set()
    for found in pkgutil.iter_modules(protocol.__path__):
        module = importlib.import_module(f"{protocol.__name__}.{found.name}")
        for value in vars(module).values():
            if isinstance(value, type) and issubclass(value, Request):
                names.add(value.__name__)
    assert set(REQUEST_NAMES) - names == set()


def read_sized(stream):
    return stream.read(int.from_bytes(stream.read(4)))


def send(marker, body):
    """Send one frame to the daemon without the client's help, and return the body of the reply."""
    with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as stream:
        connection.settimeout(20)
        connection.connect(socket_path())
        connection.sendall(marker + len(body).to_bytes(4) + body)
        return read_sized(stream)


def test_the_daemon_knows_each_request_name(axiom):
    def is_known(name):
        # No request takes a list, so none is carried out. A known name gets a usage error, and an unknown name does not.
        envelope = {"protocol": 2, "name": name, "cwd": str(axiom.project), "body": [], "version": "0.2.0"}
        return json.loads(send(b"R", json.dumps(envelope).encode()))["failure"]["usage"]

    assert [name for name in [*REQUEST_NAMES, "Unheard"] if not is_known(name)] == ["Unheard"]


def test_the_frame_that_the_shim_sends_and_the_reply_that_it_prints(box):
    path = str(box.folder / "test.sock")
    payload = box.write("payload.json", '{"a": 1}')
    variables = {
        "CLAUDE_PROJECT_DIR": "/claude",
        "DEVIN_PROJECT_DIR": "/devin",
        "PWD": "/here",
        "TMPDIR": "/temporary",
        "COPILOT_CLI": "1",
    }
    with socket.create_server(path, family=socket.AF_UNIX) as listener, payload.open() as stdin:
        listener.settimeout(20)
        shim = subprocess.Popen(
            [sys.executable, "-I", "-S", hook.__file__, path, "claude", "session-start"],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | variables,
        )
        connection, _ = listener.accept()
        with connection, connection.makefile("rb") as stream:
            marker = stream.read(1)
            body = read_sized(stream)
            connection.sendall(b"\0\0\0\x08" + b"\x02out\0err")
    assert marker == b"I"
    assert body == b'claude\0session-start\0%d\0/claude\0/devin\0/here\0/temporary\x001\0{"a": 1}' % os.getpid()
    assert shim.communicate() == (b"out", b"err")
    assert shim.returncode == 2


def test_the_daemon_answers_a_hook_frame(axiom):
    payload = {
        "hook_event_name": "PreToolUse",
        "session_id": "s1",
        "cwd": str(axiom.project),
        "tool_name": "Bash",
        "tool_input": {"command": "git push --force"},
    }
    reply = send(b"I", b"claude\0pre-tool\0%d\0\0\0\0\0\0%b" % (os.getpid(), json.dumps(payload).encode()))
    stdout, stderr = reply[1:].split(b"\0")
    assert reply[0] == 2
    assert json.loads(stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert b"[force-push]" in stderr
