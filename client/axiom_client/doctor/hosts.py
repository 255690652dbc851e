"""Checks of each host's configuration, with a test denial through its hook."""

import json
import os
import re
import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from axiom_client.connection import call
from axiom_client.doctor.finding import Finding
from axiom_client.errors import AxiomError
from axiom_client.install import receipts
from axiom_client.install.hosts import HOSTS, plan
from axiom_client.install.launcher import portable_hook_command
from axiom_client.install.setup import Setup
from axiom_client.protocol.daemon import GetStatus
from axiom_client.protocol.hosts import HOOKS_OFF, PROBE_SESSION, TITLES
from axiom_client.text import ago, one_line
from axiom_shims.location import find_project, registered_projects

# The guard always stops an agent from running this. Here it is only text.
_COMMAND = "axiomctl resolve doctor --defer"
# A checkout's own settings, in which hooks can be switched off too.
_IN_A_CHECKOUT = {
    "claude": (".claude/settings.json", ".claude/settings.local.json"),
    "codex": (".codex/config.toml",),
    "gemini": (".gemini/settings.json",),
    "copilot": (".github/copilot/settings.json", ".github/copilot/settings.local.json"),
}
_COMMENT = re.compile(r"^\s*(?:#|//).*", re.MULTILINE)


def _probe(host: str, root: str) -> dict[str, Any]:
    """A shell call as the host would announce it."""
    arguments = {"command": _COMMAND}
    common = {
        "hook_event_name": "PreToolUse",
        "session_id": PROBE_SESSION,
        "cwd": root,
        "tool_name": "Bash",
        "tool_input": arguments,
    }
    others: dict[str, dict[str, Any]] = {
        "gemini": common | {"hook_event_name": "BeforeTool"},
        "copilot": {"sessionId": PROBE_SESSION, "cwd": root, "toolName": "bash", "toolArgs": arguments},
        "cline": {
            "taskId": PROBE_SESSION,
            "workspaceRoots": [root],
            "tool_call": {"name": "run_commands", "input": arguments},
        },
        "cursor": common | {"hook_event_name": "preToolUse", "conversation_id": PROBE_SESSION},
        "windsurf": {
            "agent_action_name": "pre_run_command",
            "trajectory_id": PROBE_SESSION,
            "tool_info": {"command_line": _COMMAND, "cwd": root},
        },
    }
    return others.get(host, common)


def _denial_fault(host: str, root: str) -> str:
    """The host's files have been compared with what `init` writes, so this is the command that it runs."""
    command = portable_hook_command("copilot" if host == "vscode" else host, "pre-tool")
    try:
        result = subprocess.run(
            command,
            shell=True,
            input=json.dumps(_probe(host, root)),
            capture_output=True,
            text=True,
            timeout=30,
            check=False,
        )
    except subprocess.TimeoutExpired:
        return "its hook did not answer"
    said = result.stdout + result.stderr
    return (
        ""
        if "self-protection" in said
        else f"its hook let a forbidden call through ({one_line(said, 200) or 'it said nothing'})"
    )


def _mend(host: str) -> None:
    plan(Setup(), [host], approve_tools=False).write()


def _last_fired() -> dict[str, str | None] | None:
    try:
        return {each.name: each.last_fired for each in call(GetStatus(), start=False, seconds=5).hosts}
    except AxiomError:
        return None


def _finding(host: str, files: list[Path], root: str | None, fired: dict[str, str | None] | None) -> Finding:
    title, again, mend = TITLES[host], f"axiomctl init --host {host}", partial(_mend, host)
    try:
        setup = plan(Setup(), [host], approve_tools=False)
    except AxiomError as error:
        return Finding(
            title,
            "failed",
            str(error).removeprefix("Nothing was changed, because of "),
            f"Mend that file, then: {again}",
        )
    if setup.paths.isdisjoint(files):
        detail = f"it was set up in {files[0].parent}, which is not its folder in this shell"
        return Finding(title, "not checked", detail, "Run this with the variables that `init` had.")
    if changes := setup.changes:
        return Finding(
            title, "failed", f"its configuration needs repair. {one_line('; '.join(changes), 400)}", again, mend
        )
    local = (Path(root, name) for name in _IN_A_CHECKOUT.get(host, ()) if root)
    texts = {path: path.read_text("utf-8-sig", "replace") for path in (*setup.paths, *local) if path.is_file()}
    if off := next((path for path, text in texts.items() if HOOKS_OFF.search(_COMMENT.sub("", text))), None):
        return Finding(title, "failed", f"all hooks are switched off in {off}", "Take that setting out.")
    if root is None:
        return Finding(title, "not checked", "it is configured, but a test denial needs a project", "axiomctl init")
    if fault := _denial_fault(host, root):
        return Finding(title, "failed", fault, again, mend)
    if host == "codex" and not any("hooks.json:pre_tool_use" in text for text in texts.values()):
        return Finding(title, "failed", "its hooks are not trusted yet", HOSTS[host].to_approve)
    if fired is not None and not fired.get(host):
        return Finding(
            title,
            "warning",
            "a test call was denied, but the host itself has never run the hook",
            HOSTS[host].to_approve or "Start a session.",
        )
    return Finding(
        title,
        "ok",
        "a test call was denied" + (f"; its last hook was {ago(last)}" if (last := (fired or {}).get(host)) else ""),
    )


def findings() -> Iterator[Finding]:
    projects, files = registered_projects(), receipts.load()
    here = find_project(os.curdir, projects)
    root, fired = here.root if here else next(filter(os.path.isdir, projects), None), _last_fired()
    for name, host in HOSTS.items():
        if own := [Path(path) for path, receipt in files.items() if name in receipt.hosts and not receipt.project]:
            yield _finding(name, own, root, fired)
        elif host.is_installed():
            yield Finding(
                TITLES[name],
                "warning",
                "it is installed, but Axiom is not set up for it",
                f"axiomctl init --host {name}",
            )
