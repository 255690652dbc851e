"""A scratch home with a project in it, and the ways that people and agents reach Axiom there."""

import contextlib
import itertools
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil

from axiom_client.connection import call, stop_daemon
from axiom_client.folders import current_folders, model_cache
from axiom_client.install.hosts import plan
from axiom_client.install.launcher import hook_command
from axiom_client.install.setup import Setup
from axiom_client.protocol.daemon import GetStatus, Register
from axiom_client.protocol.decision_requests import AddDecisions, GetContext, ListConflicts, ListDecisions
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.envelope import AgentCall
from axiom_client.protocol.tools import TOOLS
from axiom_shims.lock import running_pid

REPOSITORY = Path(__file__).parents[2]
DATA = REPOSITORY / "tests" / "data"
BIN = Path(sys.executable).parent
MODEL = "sentence-transformers/all-MiniLM-L6-v2"
REAL_ENVIRONMENT = dict(os.environ)
MODEL_CACHE = model_cache()
# What a download needs, and the numeric libraries' processor settings.
_PASSED_ON = re.compile(r"HF_HUB_\w+|HF_ENDPOINT|SSL_CERT_\w+|\w+_CA_BUNDLE|https?_proxy|OPENBLAS_\w+", re.IGNORECASE)

SQLITE = "SQLite single-file database"
CELERY = "Celery with 3 workers for parallel pings"


def eventually(condition, seconds=20.0):
    """The first true value of `condition()`. The deadline only keeps a failure from hanging."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Sandbox:
    """Inside `entered()`, this process and its children have a clean environment and work in the project."""

    def __init__(self, folder, home="home", project="project"):
        self.folder = Path(folder).resolve()
        self.home = self.folder / home
        self.project = self.home / project
        self.project.mkdir(parents=True)
        (self.home / ".gitconfig").write_text(
            "[user]\nname = Tester\nemail = t@example.com\n[init]\ndefaultBranch = main\n"
        )
        tools = [str(Path(found).parent) for name in ("git", "node") if (found := shutil.which(name))]
        self.env = {name: value for name, value in REAL_ENVIRONMENT.items() if _PASSED_ON.fullmatch(name)} | {
            "HOME": str(self.home),
            "PATH": os.pathsep.join([str(BIN), *tools, os.defpath]),
            "LANG": "C.UTF-8",
            "HF_HUB_CACHE": MODEL_CACHE,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        self._calls = itertools.count()

    @contextlib.contextmanager
    def entered(self):
        before = dict(os.environ)
        os.environ.clear()
        os.environ.update(self.env)
        try:
            with contextlib.chdir(self.project):
                try:
                    yield self
                finally:
                    os.chdir(self.folder)
                    stop_daemon()
        finally:
            os.environ.clear()
            os.environ.update(before)

    def configure(self, **settings):
        path = Path(current_folders().config, "config.toml")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))

    def init(self):
        """What `axiomctl init --host claude` does, without starting another interpreter."""
        setup = plan(Setup(), ["claude"], approve_tools=False)
        call(Register())
        setup.write()
        return self

    def run(self, *command, cwd=None, stdin=None, expect=0, **options):
        result = subprocess.run(
            list(map(str, command)),
            cwd=cwd,
            input=stdin or "",
            capture_output=True,
            text=True,
            check=False,
            **{"timeout": 300} | options,
        )
        assert expect is None or result.returncode == expect, (
            f"{command}: {result.returncode}\n{result.stdout}{result.stderr}"
        )
        return result

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options).stdout.strip()

    def commit(self, cwd=None):
        self.git("add", "--all", cwd=cwd)
        self.git("commit", "--quiet", "--allow-empty", "--message", "Work", cwd=cwd)

    def worktree(self, name):
        self.git("worktree", "add", "--quiet", "-b", name, self.home / name)
        return self.home / name

    def write(self, name, text):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def ctl(self, *arguments, **options):
        return self.run("axiomctl", *arguments, **options)

    def json(self, *arguments, **options):
        return json.loads(self.ctl(*arguments, "--json", **options).stdout)

    def call(self, request, cwd=None, **options):
        return call(request, cwd=cwd and str(cwd), **options)

    def add(self, title, cwd=None, **fields):
        return self.call(AddDecisions([Draft(title=title, **fields)]), cwd)[0]

    def titles(self, cwd=None):
        return [each.title for each in self.call(ListDecisions(), cwd).decisions]

    def statuses(self, cwd=None):
        listed = self.call(ListDecisions(all=True), cwd).decisions
        return {each.title: "pending" if each.pending_from else each.status for each in listed}

    def conflicts(self, cwd=None, everything=False):
        return self.call(ListConflicts(everything), cwd).conflicts

    def briefing(self, cwd=None):
        return self.call(GetContext(), cwd).text

    def status(self):
        return self.call(GetStatus())

    def audit(self, kind=None):
        events = map(json.loads, self.ctl("audit", "export").stdout.splitlines())
        return [event | {"payload": json.loads(event["payload"])} for event in events if kind in (None, event["kind"])]

    @property
    def pid(self):
        return running_pid()

    def hook_command(self, event):
        hooks = json.loads((self.home / ".claude/settings.json").read_text())["hooks"]
        return hooks[event][-1]["hooks"][0]["command"]

    def hook(self, event, session="s1", cwd=None, stdin=None, **fields):
        """Run the installed hook as Claude Code does."""
        cwd = cwd or self.project
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(cwd), **fields}
        return HookResult(
            self.run("sh", "-c", self.hook_command(event), cwd=cwd, stdin=stdin or json.dumps(payload), expect=None)
        )

    def deliver(self, host, moment, payload, cwd=None, **variables):
        """Run the hook as any host does, with a payload in its format."""
        command = hook_command(host, moment)
        return HookResult(
            self.run("sh", "-c", command, cwd=cwd, stdin=json.dumps(payload), env=os.environ | variables, expect=None)
        )

    def before(self, tool, arguments, **fields):
        return self.hook("PreToolUse", tool_name=tool, tool_input=arguments, **fields)

    def after(self, tool, arguments, **fields):
        return self.hook("PostToolUse", tool_name=tool, tool_input=arguments, **fields)

    def bash(self, command, **fields):
        """The hook's answer on a command, which is only ever a string to it."""
        return self.before("Bash", {"command": command}, **fields)

    def tool(self, request, session="s1", cwd=None, **fields):
        """An MCP call, announced by its pre-tool hook."""
        name = next(name for name, tool in TOOLS.items() if isinstance(request, tool))
        use_id = f"toolu_{next(self._calls)}"
        self.hook("PreToolUse", session, cwd, tool_name=f"mcp__axiom__{name}", tool_use_id=use_id, **fields)
        return self.call(request, cwd, agent=AgentCall("test", "bridge", use_id, ()))


class HookResult:
    def __init__(self, process):
        self.code, self.stderr = process.returncode, process.stderr
        self.reply = json.loads(process.stdout or "{}")
        specific = self.reply.get("hookSpecificOutput", {})
        self.context = specific.get("additionalContext", "")
        self.verdict = specific.get("permissionDecision", "pass")
        self.reason = specific.get("permissionDecisionReason", "")
        self.notice = self.reply.get("systemMessage", "")

    def __repr__(self):
        return f"HookResult({self.code}, {self.reply}, {self.stderr!r})"


def saved_id(reply):
    return re.search(r"(?:Saved|recorded) as (\w+)", reply.text)[1]
