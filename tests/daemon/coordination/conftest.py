import json
import subprocess
import sys

import pytest

_HOST = """
import json, subprocess, sys
for line in sys.stdin:
    command, payload = json.loads(line)
    print(subprocess.run(["sh", "-c", command], input=json.dumps(payload), capture_output=True, text=True).stdout, flush=True)
"""


@pytest.fixture
def host(axiom):
    """A process of its own that runs the hooks of the session `mortal`, and can be killed."""
    with subprocess.Popen(
        [sys.executable, "-c", _HOST], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as process:

        def hook(event, **fields):
            payload = {"hook_event_name": event, "session_id": "mortal", "cwd": str(axiom.project), **fields}
            print(json.dumps([axiom.hook_command(event), payload]), file=process.stdin, flush=True)
            return process.stdout.readline()

        process.hook = hook
        yield process
        process.kill()
