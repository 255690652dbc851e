"""One headless turn of the real Claude Code CLI."""

import json
import signal
import sys

from tests.support.sandbox import REPOSITORY
from tests.support.scripted_model import KILL

ENVIRONMENT = {
    "ANTHROPIC_BASE_URL": "{model}",
    "ANTHROPIC_API_KEY": "not-a-key",
    "DISABLE_AUTOUPDATER": "1",
    "DISABLE_TELEMETRY": "1",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "SHELL": "/bin/bash",
}


class Turn:
    def __init__(self, outcome):
        self.output, self.requests = outcome["output"], outcome["requests"]

    def sent(self, lane="main"):
        """The text of each request that the model received in a lane."""
        return [request["text"] for request in self.requests if request["lane"] == lane]

    def results(self, lane="main"):
        """Each tool result that the model was given, as its text and whether it was an error."""
        messages = json.loads(self.sent(lane)[-1])["messages"]
        blocks = [block for each in messages if isinstance(each["content"], list) for block in each["content"]]
        return [
            (json.dumps(block["content"], ensure_ascii=False), bool(block.get("is_error")))
            for block in blocks
            if block["type"] == "tool_result"
        ]


def run_claude(box, clients, prompt, steps=(), *flags, cwd=None, lanes=None):
    command = [f"{clients}/claude", "-p", prompt, "--output-format", "json", "--permission-mode", "manual"]
    job = {
        "command": [*command, "--allowedTools", "Bash,Read,Write,Edit,Agent", *flags],
        "cwd": str(cwd or box.project),
        "env": ENVIRONMENT | {"TMPDIR": str(box.folder)},
        "script": {"main": list(steps), **(lanes or {})},
    }
    result = box.run(
        "unshare", "-rn", sys.executable, "-m", "tests.support.isolated", cwd=REPOSITORY, stdin=json.dumps(job)
    )
    outcome = json.loads(result.stdout)
    assert outcome["code"] == (-signal.SIGKILL if KILL in steps else 0), outcome["output"]
    return Turn(outcome)


def mcp(tool, **arguments):
    return {"tool": f"mcp__axiom__{tool}", "input": arguments}


def shell(command):
    return {"tool": "Bash", "input": {"command": command}}


def subagent(lane):
    task = {"description": "Side task", "prompt": f"[[{lane}]] Go.", "subagent_type": "general-purpose"}
    return {"tool": "Agent", "input": task | {"run_in_background": False}}
