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


def main():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "an agent CLI may run only with loopback"
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    job = json.load(sys.stdin)
    with ScriptedModel(job["script"]) as model:
        environment = os.environ | {name: value.replace("{model}", model.url) for name, value in job["env"].items()}
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        agent = subprocess.Popen(job["command"], cwd=job["cwd"], env=environment, text=True, **pipes)
        model.kill_agent = agent.kill
        try:
            output, _ = agent.communicate(timeout=120)
        finally:
            agent.kill()
    json.dump({"code": agent.returncode, "output": output, "requests": model.requests}, sys.stdout)


if __name__ == "__main__":
    main()
