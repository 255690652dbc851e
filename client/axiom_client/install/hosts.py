"""Where each host keeps its hooks and MCP servers, and what Axiom puts there.

Nearly all of it goes in the user's own files. Several hosts skip a project's files in a subfolder or an untrusted folder,
an untracked file is absent from a new worktree, and a tracked one would carry this machine's paths.
"""

import json
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from axiom_client.install.hostfile import BRIDGE_MODULE
from axiom_client.install.jsonfile import JsonFile
from axiom_client.install.launcher import hook_command, launcher_path, portable_hook_command
from axiom_client.install.setup import Setup
from axiom_client.install.textfiles import OwnFile, TomlFile
from axiom_client.protocol.hosts import EVENTS

_TIMEOUT_SECONDS = 20
_APPROVE = "pre-approve Axiom's MCP tools"
_FETCH_BRIEFING = (
    "This project keeps its decisions in Axiom. Before you start a task, call the `get_project_context` tool of the\n"
    "`axiom` MCP server, and follow what it says. Record each lasting choice with `add_decision`."
)


class Host(NamedTuple):
    install: Callable[[Setup, bool], None]
    """The second argument is whether to pre-approve Axiom's tools, where the host has a setting for that."""
    programs: tuple[str, ...]
    signs: Callable[[], list[Path]]
    """Files or folders that the host makes, and Axiom does not."""
    to_approve: str = ""
    """What the user must still do. Axiom leaves trust decisions to them."""
    is_tested: bool = True

    def is_installed(self) -> bool:
        return any(map(shutil.which, self.programs)) or any(path.exists() for path in self.signs())


def _folder(variable: str, *default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home().joinpath(*default))


def _server(*, starts_in_project: bool = True) -> dict[str, Any]:
    """An editor starts its servers in a folder of its own, so there the hooks say which project a call is for."""
    return {
        "command": sys.executable,
        "args": ["-E", "-P", "-m", BRIDGE_MODULE, *["--only-in-projects"] * starts_in_project],
    }


def _add_hooks(file: JsonFile, host: str, *, is_grouped: bool, **options: Any) -> None:
    for event, moment in EVENTS[host].items():
        command = (hook_command if host == "claude" else portable_hook_command)(host, moment)
        handler = ({"type": "command"} if is_grouped else {}) | {"command": command} | options
        if (host, event) == ("codex", "SessionEnd"):  # It warns of any longer one at each start.
            handler["timeout"] = 3
        # Gemini's automatic one fires before every model call, compacting or not.
        group = {"matcher": "manual"} if event == "PreCompress" else {}
        file.add_hook(event, handler, group if is_grouped else None)


def _claude(setup: Setup, approve_tools: bool) -> None:
    settings = setup.open(JsonFile, _folder("CLAUDE_CONFIG_DIR", ".claude") / "settings.json")
    servers = setup.open(JsonFile, _folder("CLAUDE_CONFIG_DIR") / ".claude.json")
    _add_hooks(settings, "claude", is_grouped=True, timeout=_TIMEOUT_SECONDS)
    if approve_tools:
        settings.add_item(("permissions", "allow"), "mcp__axiom", _APPROVE)
    # Without `alwaysLoad` the tools hide behind tool search, and agents do not think to look for them.
    servers.add_server("mcpServers", {"type": "stdio", **_server(), "alwaysLoad": True})


def _codex(setup: Setup, approve_tools: bool) -> None:
    folder = _folder("CODEX_HOME", ".codex")
    _add_hooks(setup.open(JsonFile, folder / "hooks.json"), "codex", is_grouped=True, timeout=_TIMEOUT_SECONDS)
    config = setup.open(TomlFile, folder / "config.toml")
    config.add_server("mcp_servers", _server())
    # By default a turn starts without the tools of any server that takes over a second, as the bridge can. Marking the
    # server `required` would stop Codex from starting if Axiom were deleted.
    config.add_default("mcp_optional_startup_grace_ms", 10_000, "wait up to 10 s for MCP servers to start")
    if approve_tools:
        config.add_server("mcp_servers", {"default_tools_approval_mode": "approve"}, _APPROVE)


def _gemini(setup: Setup, approve_tools: bool) -> None:
    settings = setup.open(JsonFile, _folder("GEMINI_CLI_HOME") / ".gemini/settings.json")
    _add_hooks(settings, "gemini", is_grouped=True, name="axiom", timeout=_TIMEOUT_SECONDS * 1000)
    settings.add_server("mcpServers", _server())
    if approve_tools:
        settings.add_server("mcpServers", {"trust": True}, _APPROVE)


def _add_copilot_hooks(setup: Setup) -> None:
    hooks = {
        event: [{"type": "command", "bash": hook_command("copilot", moment), "timeoutSec": _TIMEOUT_SECONDS}]
        for event, moment in EVENTS["copilot"].items()
    }
    file = setup.open(OwnFile, _folder("COPILOT_HOME", ".copilot") / "hooks/axiom.json")
    file.put(json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n", "add the hooks")


def _copilot(setup: Setup, approve_tools: bool) -> None:
    _add_copilot_hooks(setup)
    servers = setup.open(JsonFile, _folder("COPILOT_HOME", ".copilot") / "mcp-config.json")
    servers.add_server("mcpServers", {"type": "stdio", **_server(), "tools": ["*"]})


def _vscode_folder() -> Path:
    return platformdirs.user_config_path("Code") / "User"


def _vscode(setup: Setup, approve_tools: bool) -> None:
    _add_copilot_hooks(setup)
    servers = setup.open(JsonFile, _vscode_folder() / "mcp.json")
    servers.add_server("servers", {"type": "stdio", **_server(starts_in_project=False)})


def _opencode(setup: Setup, approve_tools: bool) -> None:
    folder = _folder("XDG_CONFIG_HOME", ".config") / "opencode"
    plugin = (
        Path(__file__).with_name("opencode-plugin.js").read_text().replace('"LAUNCHER"', json.dumps(launcher_path()))
    )
    setup.open(OwnFile, folder / "plugins/axiom.js").put(plugin, "add the plugin")
    name = next((name for name in ("opencode.json", "opencode.jsonc") if (folder / name).exists()), "opencode.json")
    server = _server()
    setup.open(JsonFile, folder / name).add_server(
        "mcp", {"type": "local", "command": [server["command"], *server["args"]]}
    )


def _cline(setup: Setup, approve_tools: bool) -> None:
    folder = _folder("CLINE_DIR", ".cline")
    for event, moment in EVENTS["cline"].items():
        # Cline runs every file that is named after the event, so the user's own may keep its name.
        names = (folder / "hooks" / f"{event}{suffix}" for suffix in ("", ".sh", ".bash"))
        path = next((path for path in names if OwnFile.is_free(path)), folder / "hooks" / f"{event}.zsh")
        script = f"#!/bin/sh\n{hook_command('cline', moment)}\n"
        setup.open(OwnFile, path).put(script, f"add the {event} hook", is_executable=True)
    data = Path(os.environ.get("CLINE_DATA_DIR") or folder / "data")
    servers = setup.open(JsonFile, data / "settings/cline_mcp_settings.json")
    servers.add_server("mcpServers", _server(starts_in_project=False))
    is_one_file = setup.checkout and os.path.isfile(f"{setup.checkout.root}/.clinerules")
    if rules := setup.open_in_checkout(".clinerules" if is_one_file else ".clinerules/axiom.md"):
        rules.add_block(_FETCH_BRIEFING)


def _cursor(setup: Setup, approve_tools: bool) -> None:
    hooks = setup.open(JsonFile, Path.home() / ".cursor/hooks.json")
    hooks.require("version", 1)
    _add_hooks(hooks, "cursor", is_grouped=False, timeout=_TIMEOUT_SECONDS)
    servers = setup.open(JsonFile, Path.home() / ".cursor/mcp.json")
    servers.add_server("mcpServers", {"type": "stdio", **_server(starts_in_project=False)})


def _windsurf(setup: Setup, approve_tools: bool) -> None:
    folder = Path.home() / ".codeium/windsurf"
    _add_hooks(setup.open(JsonFile, folder / "hooks.json"), "windsurf", is_grouped=False)
    setup.open(JsonFile, folder / "mcp_config.json").add_server("mcpServers", _server(starts_in_project=False))
    if rules := setup.open_in_checkout(".windsurf/rules/axiom.md"):
        rules.add_block(_FETCH_BRIEFING, front_matter="---\ntrigger: always_on\n---\n\n")


def _devin(setup: Setup, approve_tools: bool) -> None:
    config = setup.open(JsonFile, Path.home() / ".config/devin/config.json")
    _add_hooks(config, "devin", is_grouped=True, timeout=_TIMEOUT_SECONDS)
    config.add_server("mcpServers", _server(starts_in_project=False))


HOSTS = {
    "claude": Host(_claude, ("claude",), lambda: [_folder("CLAUDE_CONFIG_DIR", ".claude")]),
    "codex": Host(
        _codex,
        ("codex",),
        lambda: [_folder("CODEX_HOME", ".codex")],
        "start `codex`, type /hooks and trust each of Axiom's hooks. Until then it skips them without a word.",
    ),
    "gemini": Host(
        _gemini,
        ("gemini",),
        lambda: [_folder("GEMINI_CLI_HOME") / ".gemini/settings.json"],
        "trust this folder when `gemini` asks.",
    ),
    "copilot": Host(
        _copilot,
        ("copilot",),
        lambda: [_folder("COPILOT_HOME", ".copilot") / "config.json"],
        "allow Axiom's tools when `copilot` asks, or start it with --allow-tool axiom.",
    ),
    "opencode": Host(_opencode, ("opencode",), lambda: [_folder("XDG_CONFIG_HOME", ".config") / "opencode"]),
    "cline": Host(_cline, ("cline",), lambda: [_folder("CLINE_DIR", ".cline")]),
    "cursor": Host(
        _cursor,
        ("cursor", "cursor-agent"),
        lambda: [Path.home() / ".cursor"],
        "switch the `axiom` server on in its MCP settings.",
        is_tested=False,
    ),
    "windsurf": Host(
        _windsurf,
        ("windsurf",),
        lambda: [Path.home() / ".codeium/windsurf"],
        "refresh its MCP servers.",
        is_tested=False,
    ),
    "devin": Host(_devin, ("devin",), lambda: [Path.home() / ".config/devin"], is_tested=False),
    "vscode": Host(
        _vscode,
        (),
        lambda: [_vscode_folder() / "globalStorage/github.copilot-chat"],
        "trust and start the `axiom` server, under MCP: List Servers.",
        is_tested=False,
    ),
}


def plan(setup: Setup, names: list[str], *, approve_tools: bool) -> Setup:
    for name in names:
        setup.host = name
        HOSTS[name].install(setup, approve_tools)
    return setup
