"""32 sessions' hooks at once while the worker indexes: `python -m tests.benchmarks.concurrency`."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from axiom_client.protocol.decision_requests import AddDecisions, Check
from axiom_client.protocol.decisions import Draft
from tests.benchmarks import corpus
from tests.benchmarks.measuring import BARE_PYTHON, Report, command, ms, scratch_project, seconds

SESSIONS, ROUNDS = 32, 40


def calls_of(box, session):
    """An agent that never pauses: a command, a read and an edit, each with the hook after it too."""
    path = str(box.project / f"services/billing-{session}/app.py")
    tools = [
        ("Bash", {"command": "git status --short && grep -rn TODO src | head -20"}),
        ("Read", {"file_path": path}),
        ("Write", {"file_path": path, "content": "import json\n" * 20}),
    ]
    for number in range(ROUNDS):
        name, arguments = tools[(number + session) % 3]
        for event in ("PreToolUse", "PostToolUse"):
            fields = {"hook_event_name": event, "session_id": f"s{session}", "cwd": str(box.project)}
            yield event, json.dumps(fields | {"tool_name": name, "tool_input": arguments}).encode()


def p99(times):
    return sorted(times)[int(len(times) * 0.99)]


def under_load(box, action):
    def run(session):
        timed = [(event, seconds(action(event, payload))) for event, payload in calls_of(box, session)]
        return [taken for event, taken in timed if event == "PreToolUse"]

    with ThreadPoolExecutor(SESSIONS) as pool:
        return [each for times in pool.map(run, range(SESSIONS)) for each in times]


def main():
    report = Report()
    with scratch_project() as box:
        box.call(Check(), seconds=600)
        box.call(AddDecisions([Draft(**row) for row in corpus.decisions(5000)]))
        box.conflicts()
        for session in range(SESSIONS):
            box.hook("SessionStart", f"s{session}")
        commands = {event: ["/bin/sh", "-c", box.hook_command(event)] for event in ("PreToolUse", "PostToolUse")}
        queued, began = box.status().queue, time.perf_counter()
        ours = under_load(box, lambda event, payload: command(commands[event], payload))
        rate, status = 2 * len(ours) / (time.perf_counter() - began), box.status()
        bare = under_load(box, lambda event, payload: command(BARE_PYTHON))
        assert queued > status.queue > 0, "the worker must be indexing throughout"
        own = status.pre_tool
        result = f"p99 {own.p99_ms:.1f} ms, median {own.median_ms:.1f} ms, over {own.calls:,} calls at {rate:.0f} hooks a second"
        report.row("The daemon's own time for a pre-tool answer", result, "p99 ≤ 25 ms", own.p99_ms <= 25)
        report.row(
            "The whole hook, as installed", f"p99 {ms(p99(ours))}; bare Python under the same load, {ms(p99(bare))}"
        )
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
