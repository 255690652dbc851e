"""The hosts that `init` can set up, and how to tell that each is installed."""

import shutil
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from axiom_client.install import entries
from axiom_client.install.setup import Setup


class Host(NamedTuple):
    """How to find a host, and how to set it up."""

    add_entries: Callable[[Setup, bool], None]
    """The second argument is whether to pre-approve Axiom's tools."""
    programs: tuple[str, ...]
    marker_path: Callable[[], Path]
    """Gives a file or folder whose presence shows that the host has been used."""
    manual_step: str = ""
    """What the user must still do. Axiom leaves trust decisions to them."""
    is_tested: bool = False
    """Whether the tests run the real host. `init` tells the user if they do not."""

    def is_installed(self) -> bool:
        is_on_path = any(shutil.which(program) for program in self.programs)
        return is_on_path or self.marker_path().exists()


HOSTS = {
    "claude": Host(entries.add_to_claude, programs=("claude",), marker_path=entries.claude_folder, is_tested=True),
    "codex": Host(
        entries.add_to_codex,
        programs=("codex",),
        marker_path=entries.codex_folder,
        manual_step="start `codex`, type /hooks and trust each of Axiom's hooks. Until then it skips them without a word.",
        is_tested=True,
    ),
    "gemini": Host(
        entries.add_to_gemini,
        programs=("gemini",),
        marker_path=entries.gemini_settings,
        manual_step="trust this folder when `gemini` asks.",
        is_tested=True,
    ),
    "copilot": Host(
        entries.add_to_copilot,
        programs=("copilot",),
        marker_path=lambda: entries.copilot_folder() / "config.json",
        manual_step="allow Axiom's tools when `copilot` asks, or start it with --allow-tool axiom.",
        is_tested=True,
    ),
    "opencode": Host(
        entries.add_to_opencode, programs=("opencode",), marker_path=entries.opencode_folder, is_tested=True
    ),
    "cline": Host(entries.add_to_cline, programs=("cline",), marker_path=entries.cline_folder, is_tested=True),
    "cursor": Host(
        entries.add_to_cursor,
        programs=("cursor", "cursor-agent"),
        marker_path=entries.cursor_folder,
        manual_step="switch the `axiom` server on in its MCP settings.",
    ),
    "windsurf": Host(
        entries.add_to_windsurf,
        programs=("windsurf",),
        marker_path=entries.windsurf_folder,
        manual_step="refresh its MCP servers.",
    ),
    "devin": Host(entries.add_to_devin, programs=("devin",), marker_path=entries.devin_folder),
    "vscode": Host(
        entries.add_to_vscode,
        programs=(),
        marker_path=lambda: entries.vscode_folder() / "globalStorage/github.copilot-chat",
        manual_step="trust and start the `axiom` server, under MCP: List Servers.",
    ),
}


def plan(setup: Setup, names: list[str], *, approve_tools: bool) -> Setup:
    """Add Axiom to the named hosts' files in `setup`, and return `setup`. Writes nothing.

    Raises AxiomError if one of the files cannot safely be changed.
    """
    for name in names:
        setup.host = name
        HOSTS[name].add_entries(setup, approve_tools)
    return setup
