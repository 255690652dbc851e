"""The settings of agent hosts that both `doctor` and the guard look for."""

import re

# The setting that stops Axiom's hooks, as Claude Code and Copilot, Gemini, and Codex each spell it.
HOOKS_OFF = re.compile(
    r"""disableAllHooks["'\s:=]+true"""
    r"""|hooksConfig[^}]{0,300}?(?:enabled["'\s:=]+false|disabled["'\s:=]+\[[^\]]{0,300}axiom)"""
    r"""|\b(?:codex_)?hooks\s*=\s*false"""
)
