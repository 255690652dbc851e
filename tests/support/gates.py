"""An agent whose calls really run between their hooks, and real ways to hold the daemon up or take it away."""

import contextlib
import os
import shutil
import signal
import sqlite3
import uuid
from pathlib import Path

from axiom_client.connection import stop_daemon
from axiom_client.folders import current_folders
from axiom_client.protocol.envelope import AgentCall
from axiom_client.protocol.tools import TOOLS
from tests.support.sandbox import eventually

BAN = "Call partners with undici, not superagent"
OPPOSITE = "Call partners with superagent, not undici"
INSTALL = "npm install superagent"
COMMIT = "git commit -m Work"


class Agent:
    """One session. As a host does, it sends the post-tool hook for each call that was not stopped."""

    def __init__(self, box, session="s1"):
        self.box = box
        self.session = session

    def use(self, tool, arguments, action=lambda use_id: None):
        """Carry out `action` between the two hooks, unless the first stops it. Returns the first hook's result."""
        use_id = f"toolu_{uuid.uuid4().hex}"
        result = self.box.before(tool, arguments, session=self.session, tool_use_id=use_id)
        if result.verdict == "pass":
            try:
                action(use_id)
            finally:
                self.box.after(tool, arguments, session=self.session, tool_use_id=use_id)
        return result

    def attempt(self, command):
        """Return the hook's answer on a command, which is never run."""
        return self.use("Bash", {"command": command})

    def run(self, command):
        """Run a command that the hook must let through. The command itself may fail."""
        result = self.use("Bash", {"command": command}, lambda _: self.box.run("sh", "-c", command, expect=None))
        assert result.verdict == "pass", result

    def run_script(self, text):
        """Run a script on disk, whose text no hook is shown."""
        self.run(script_command(self.box, text))

    def write(self, name, text):
        arguments = {"file_path": str(self.box.project / name), "content": text}
        result = self.use("Write", arguments, lambda _: self.box.write(name, text))
        assert result.verdict == "pass", result

    def call(self, request):
        """Call one of Axiom's MCP tools, and return its reply."""
        replies = []

        def send(use_id):
            replies.append(self.box.call(request, agent=AgentCall("test", "bridge", use_id, ())))

        result = self.use(tool_name(request), {}, send)
        assert result.verdict == "pass", result
        return replies[0]


def script_command(box, text):
    """Put a script on disk, and return the command that runs it."""
    script = box.folder / "task.sh"
    script.write_text(text)
    return f"sh {script}"


def is_in_force(box, ban):
    """Whether a session that had no part in any change is stopped from installing the package."""
    return is_denied_by(ban.id, Agent(box, "other").attempt(INSTALL))


def tool_name(request):
    names = {tool: name for name, tool in TOOLS.items()}
    return f"mcp__axiom__{names[type(request)]}"


def is_denied_by(rule, result):
    return result.verdict == "deny" and f"[{rule}]" in result.reason


def add_ban(box):
    """Record and commit, as a person, the required decision that forbids superagent."""
    ban = box.add(BAN, enforcement="required")
    box.commit()
    return ban


def restart(box):
    stop_daemon()
    box.titles()


def _connect():
    return contextlib.closing(sqlite3.connect(Path(current_folders().data, "axiom.db"), 20, isolation_level=None))


@contextlib.contextmanager
def locked_database(box):
    """Hold the database's write lock, with writes of the daemon's waiting for it."""
    with _connect() as db:
        db.execute("BEGIN IMMEDIATE")
        box.hook("UserPromptSubmit", "waiting", prompt="Go on")
        yield


@contextlib.contextmanager
def frozen(box):
    pid = box.pid
    os.kill(pid, signal.SIGSTOP)
    try:
        yield
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, signal.SIGCONT)


@contextlib.contextmanager
def unable_to_start(box):
    """Stop the daemon, and mark its database as too new for any other to open."""
    stop_daemon()
    with _connect() as db:
        (version,) = db.execute("PRAGMA user_version").fetchone()
        db.execute("PRAGMA user_version = 999")
        yield
        db.execute(f"PRAGMA user_version = {version}")


class SlowGit:
    """A `git` for the daemon's PATH alone. A call that begins while it is blocked waits until it is released."""

    def __init__(self, box):
        self._box = box
        self._folder = box.folder / "slow-git"
        self._folder.mkdir()
        wrapper = self._folder / "git"
        wrapper.write_text(
            "#!/bin/sh\n"
            f"if [ -e {self._folder}/blocked ]; then\n"
            f"    touch {self._folder}/waiting\n"
            f"    while [ -e {self._folder}/unreleased ]; do sleep 0.1; done\n"
            "fi\n"
            f'exec {shutil.which("git")} "$@"\n'
        )
        wrapper.chmod(0o755)

    def start_daemon(self):
        """Initialise the project, which starts the daemon, with the wrapper first on the PATH."""
        path = os.environ["PATH"]
        os.environ["PATH"] = f"{self._folder}{os.pathsep}{path}"
        self._box.init()
        os.environ["PATH"] = path

    @contextlib.contextmanager
    def blocked(self):
        (self._folder / "unreleased").touch()
        (self._folder / "blocked").touch()
        try:
            yield
        finally:
            self.let_new_calls_through()
            (self._folder / "unreleased").unlink()

    def wait_for_a_call(self):
        eventually((self._folder / "waiting").exists)

    def let_new_calls_through(self):
        (self._folder / "blocked").unlink(missing_ok=True)
