"""One headless run of a real agent CLI."""

import json
import signal
import sys

from tests.support.sandbox import REPOSITORY
from tests.support.scripted_model import KILL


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


def run_agent(box, command, env, steps=(), *, cwd=None, lanes=None, dialogue=None):
    cwd = str(cwd or box.project)
    job = {
        "command": list(map(str, command)),
        "cwd": cwd,
        "env": env | {"TMPDIR": str(box.folder), "SHELL": "/bin/bash", "PWD": cwd},
        "script": {"main": list(steps), **(lanes or {})},
        "dialogue": dialogue,
    }
    result = box.run(
        "unshare", "-rn", sys.executable, "-m", "tests.support.isolated", cwd=REPOSITORY, stdin=json.dumps(job)
    )
    outcome = json.loads(result.stdout)
    assert outcome["code"] == (-signal.SIGKILL if KILL in steps else 0), outcome["output"]
    return Turn(outcome)
