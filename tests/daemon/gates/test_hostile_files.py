"""No file brings down or stalls a gate: each gets a verdict, or is named as unchecked."""

import os
import signal

import psutil
import pytest

from axiom_client.protocol.decisions import Forbids

DEEP_PYTHON = "".join(" " * depth + "if x:\n" for depth in range(600)) + " " * 600 + 'y = "s"\n'
HASHED = "".join(f"package-{number}==1.0 \\\n" + f"    --hash=sha256:{'a' * 64} \\\n" * 30 for number in range(300))
BREACHES = {
    "deep.py": DEEP_PYTHON + "import requests\n",
    "huge.py": "def f(a):\n    return a + 1\n" * 400_000 + "import requests\n",
    "requirements.txt": HASHED + "requests==2.0\n",
    "nested.rs": "use requests::" + "{a::" * 3000 + "b" + "}" * 3000 + ";\n",
}
UNCHECKED = {
    "dynamic.py": DEEP_PYTHON + '__import__("requests")\n',
    "Cargo.toml": "requests" + ".a" * 100_000 + " = 1\n",
    "package.json": '{"dependencies": {"requests": "1"}, "a": ' + "[" * 100_000 + "]" * 100_000 + "}",
}
HARMLESS = {"harmless.py": DEEP_PYTHON + "import httpx\n", "huge.csv": "1,2,3\n" * 1_700_000}


@pytest.fixture
def banned(axiom):
    axiom.add("Use httpx", enforcement="required", forbids=Forbids(packages=("requests",)))
    axiom.commit()
    axiom.hook("SessionStart")
    return axiom


def write_all(box):
    for name, text in (BREACHES | UNCHECKED | HARMLESS).items():
        box.write(name, text)


def assert_all_are_accounted_for(output):
    assert [name for name in BREACHES | UNCHECKED if name not in output] == []
    assert [name for name in HARMLESS if name in output] == []


def ask_to_write(box, name, text):
    return box.before("Write", {"file_path": name, "content": text})


@pytest.mark.parametrize("name", BREACHES)
def test_the_hook_denies_a_breach_in_a_hostile_file(banned, name):
    daemon = psutil.Process(banned.pid)
    assert "requests" in ask_to_write(banned, name, BREACHES[name]).reason
    assert banned.pid == daemon.pid
    assert daemon.memory_info().rss < 300e6


@pytest.mark.parametrize("name", UNCHECKED)
def test_the_hook_names_a_file_that_it_could_not_check(banned, name):
    daemon = banned.pid
    result = ask_to_write(banned, name, UNCHECKED[name])
    assert (result.verdict, name in result.context, banned.pid) == ("pass", True, daemon)


def test_the_hook_says_nothing_of_a_hostile_file_with_no_banned_name(banned):
    for name, text in HARMLESS.items():
        result = ask_to_write(banned, name, text)
        assert (result.verdict, result.context) == ("pass", "")
    assert psutil.Process(banned.pid).children() == []


@pytest.mark.parametrize("name", ["deep.py", "dynamic.py"])
def test_the_hook_answers_with_the_daemon_frozen(banned, name):
    daemon = banned.pid
    assert banned.bash("pip install requests").verdict == "deny"  # By now the checks are saved for `--once`.
    os.kill(daemon, signal.SIGSTOP)
    try:
        result = ask_to_write(banned, name, (BREACHES | UNCHECKED)[name])
    finally:
        os.kill(daemon, signal.SIGCONT)
    assert name in (result.reason if name in BREACHES else result.context)


def test_drift_accounts_for_every_file(banned):
    daemon = banned.pid
    write_all(banned)
    result = banned.ctl("drift", "--json", expect=1)
    assert_all_are_accounted_for(result.stdout + result.stderr)
    assert banned.pid == daemon


@pytest.mark.parametrize("flags", [(), ("--base", "main"), ("--staged",)])
def test_ci_accounts_for_every_file(banned, flags):
    write_all(banned)
    banned.git("add", "--all")
    assert_all_are_accounted_for(banned.ctl("ci", *flags, expect=1).stdout)


def test_the_pre_commit_hook_accounts_for_every_file(banned):
    daemon = banned.pid
    banned.ctl("init", "--git-hooks")
    write_all(banned)
    banned.git("add", "--all")
    assert_all_are_accounted_for(banned.run("git", "commit", "--message", "Work", expect=1).stderr)
    assert banned.pid == daemon


@pytest.mark.parametrize("command", [("drift", "--json"), ("ci",), ("ci", "--base", "main")])
def test_a_pipe_is_named_and_a_link_to_a_device_is_not_followed(banned, command):
    pipe = banned.write("pipe.py", "import os\n")
    banned.commit()
    pipe.unlink()
    os.mkfifo(pipe)
    (banned.project / "device.py").symlink_to("/dev/zero")
    result = banned.ctl(*command, expect=None, timeout=60)
    assert "pipe.py" in result.stdout + result.stderr
    assert "device.py" not in result.stdout + result.stderr


@pytest.mark.parametrize("command", [("drift", "--json"), ("ci",), ("ci", "--base", "main"), ("ci", "--staged")])
def test_a_file_whose_name_is_not_utf8_is_checked(banned, command):
    banned.add("No debugger", paths=("*.py",), enforcement="required", forbids=Forbids(patterns=("breakpoint",)))
    try:
        banned.write(os.fsdecode(b"caf\xe9.py"), "breakpoint()\n")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    banned.git("add", "--all")
    assert "caf\ufffd.py" in banned.ctl(*command, expect=1).stdout
