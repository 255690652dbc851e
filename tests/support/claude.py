"""One headless turn of the real Claude Code CLI."""

from tests.support.isolated import MODEL_URL
from tests.support.turns import run_agent

ENVIRONMENT = {
    "ANTHROPIC_BASE_URL": MODEL_URL,
    "ANTHROPIC_API_KEY": "not-a-key",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
}


def run_claude(box, clients, prompt, steps=(), *flags, cwd=None, lanes=None):
    command = [f"{clients}/claude", "-p", prompt, "--output-format", "json", "--permission-mode", "manual"]
    command += ["--allowedTools", "Bash,Read,Write,Edit,Agent", *flags]
    return run_agent(box, command, ENVIRONMENT, steps, cwd=cwd, lanes=lanes)


def mcp(tool, **arguments):
    return {"tool": f"mcp__axiom__{tool}", "input": arguments}


def shell(command):
    return {"tool": "Bash", "input": {"command": command}}


def subagent(lane):
    task = {"description": "Side task", "prompt": f"[[{lane}]] Go.", "subagent_type": "general-purpose"}
    return {"tool": "Agent", "input": task | {"run_in_background": False}}
