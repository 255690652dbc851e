"""Run an agent CLI against a scripted model, in a network namespace that has only loopback.

Started as `unshare -rn python -m tests.support.isolated`, with the job on standard input and the outcome on standard output.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys

from tests.support.scripted_model import ScriptedModel

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
# The namespace is empty, so a fixed port is free, and can go in a configuration file beforehand.
MODEL_PORT = 8099
MODEL_URL = f"http://127.0.0.1:{MODEL_PORT}"


def _converse(agent, typed, awaited):
    """For a server that would exit at the end of its input, before it had answered."""
    agent.stdin.write(typed)
    agent.stdin.flush()
    answer = next(line for line in agent.stdout if awaited in line)
    agent.communicate(timeout=30)
    return answer


def main():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "an agent CLI may run only with loopback"
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    job = json.load(sys.stdin)
    with ScriptedModel(job["script"], MODEL_PORT) as model:
        environment = os.environ | job["env"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        agent = subprocess.Popen(job["command"], cwd=job["cwd"], env=environment, text=True, **pipes)
        model.kill_agent = agent.kill
        try:
            output = _converse(agent, *job["dialogue"]) if job.get("dialogue") else agent.communicate(timeout=120)[0]
        finally:
            agent.kill()
    json.dump({"code": agent.returncode, "output": output, "requests": model.requests}, sys.stdout)


if __name__ == "__main__":
    main()
