"""100,000 hook calls in 1,000 sessions over 20 projects, then rest: `python -m tests.benchmarks.soak`."""

import json
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import psutil

from axiom_client.folders import current_folders
from axiom_client.protocol.daemon import Register
from axiom_client.protocol.decision_requests import AddDecisions, Check
from axiom_client.protocol.decisions import Draft
from axiom_shims.home import socket_path
from axiom_shims.relay import exchange, frame
from tests.benchmarks import corpus
from tests.benchmarks.measuring import Report, scratch_project
from tests.support.sandbox import eventually

SESSIONS, PROJECTS = 1000, 20
REST_SECONDS = 60


def session(number, root):
    """100 calls, straight to the socket, from a host process of its own. Every fifth host dies without a last hook."""
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as host, mock.patch("posix.getppid", lambda: host.pid):
        calls(number, root)


def calls(number, root):
    def send(event, **fields):
        payload = {"hook_event_name": event, "session_id": f"s{number}", "cwd": str(root), **fields}
        assert b"skipped this step" not in exchange(
            socket_path(), frame("claude", "", json.dumps(payload).encode()), 30
        )

    send("SessionStart")
    send("UserPromptSubmit", prompt=f"Look into the exports of billing, ticket {number}.")
    for call in range(48):
        path = f"{root}/services/billing-{call % 3}/file{number}-{call % 12}.py"
        tools = [
            ("Bash", {"command": f"grep -rn thing{number}x{call} src | head"}),
            *[("Read", {"file_path": path})] * 2,
        ]
        name, arguments = (
            ("Write", {"file_path": path, "content": "import json\n"}) if call % 8 == 0 else tools[call % 3]
        )
        for event in ("PreToolUse", "PostToolUse"):
            send(event, tool_name=name, tool_input=arguments)
    send("Stop")
    send("SessionEnd" if number % 5 else "Stop")


def index_megabytes():
    return sum(path.stat().st_size for path in Path(current_folders().data, "index").rglob("*") if path.is_file()) / 1e6


def main():
    report, rows = Report(), corpus.decisions(10_000)
    with scratch_project() as box:
        roots = [box.home / f"project{number}" for number in range(PROJECTS)]
        for root in roots:
            box.git("init", "--quiet", root)
            box.call(Register(), root)
            box.call(AddDecisions([Draft(**next(rows)) for _ in range(25)]), root)
        box.call(Check(), seconds=600)
        daemon, samples, sizes = psutil.Process(box.pid), [], []
        for number in range(SESSIONS):
            session(number, roots[number % PROJECTS])
            if (number + 1) % (SESSIONS // 4) == 0:
                time.sleep(2)
                samples.append((daemon.memory_info().rss / 1e6, daemon.num_fds()))
        memory, files = zip(*samples, strict=True)
        shown = ", ".join(f"{each:.1f}" for each in memory)
        report.row(
            "Daemon memory after each quarter",
            f"{shown} MB",
            "Flat: the last within 2% of the second",
            memory[3] <= 1.02 * memory[1],
        )
        report.row("Open files after each quarter", ", ".join(map(str, files)), "Flat", files[3] <= files[0] + 2)

        for number in range(SESSIONS):
            box.call(AddDecisions([Draft(**next(rows))]), roots[number % PROJECTS])
            box.call(Check(), roots[number % PROJECTS])
            sizes.append(index_megabytes() if number % 20 == 0 else 0)
        result = f"{index_megabytes():.0f} MB for 1,500 decisions; at most {max(sizes):.0f} MB"
        report.row("The index, over 1,000 single writes", result, "≤ 50 MB", max(sizes) <= 50)
        box.configure(worker_idle_seconds=1)
        box.call(Check(), seconds=600)
        eventually(lambda: box.status().model.worker_pid is None, 60)
        time.sleep(3)
        before = sum(daemon.cpu_times()[:2])
        time.sleep(REST_SECONDS)
        share = 100 * (sum(daemon.cpu_times()[:2]) - before) / REST_SECONDS
        report.row("Idle CPU over a minute, watching 20 projects", f"{share:.2f}%", "< 0.1%", share < 0.1)
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
