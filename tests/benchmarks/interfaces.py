"""Each command, MCP tool and hook event: `python -m tests.benchmarks.interfaces small|large|tenfold [--no-model]`.

Commands write to a terminal. Those that set up, remove, serve or reach a network are left to the other benchmarks.
The targets are for the large project. At ten times its size, each figure is to be at most 12 times the large one's.
"""

import contextlib
import itertools
import json
import os
import pty
import shlex
import subprocess
import sys
import termios
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from axiom_client.protocol.decisions import Forbids
from axiom_client.protocol.enforcement import GetDrift
from axiom_client.protocol.tools import TOOLS
from axiom_daemon.checks.parser import pool
from tests.benchmarks import corpus
from tests.benchmarks.guard import EVERYDAY
from tests.benchmarks.measuring import BARE_PYTHON, Report, command, hook, interleaved, ms, scratch_project, seconds
from tests.benchmarks.sized_project import SIZES, fill
from tests.support.sandbox import eventually

GIT_GREP = ["git", "grep", "-c", "import requests"]
QUICK = "status", "search 'how long are refunds kept'", "show {decision}", "context", "context {file}"
LISTINGS = """decisions; decisions --all; conflicts; checks list; memory; jobs; locks; notepad; sessions; handoff; rules list
    packs list; soul history context.md; config; review --json; timeline refunds; logs"""
OTHERS = """add 'Rule{n} holds'; edit {decision} -r 'Reason {n}'; retire {decision}; jobs post 'Job {n}'
    memory add pattern 'Lesson{n}'
    locks claim f{n}.py; notepad -m 'Note {n}'; waive {checked} old{n}/** --reason Old; rules test 'git status'
    checks test {check}; checks backtest {check}; audit why {decision}; audit verify; audit export; check; doctor; scan
    export -f json; export -f csv; export -f guide; capture git; import AGENTS.md; completion bash; --help"""
SETTINGS = {"model": "none"} if "--no-model" in sys.argv else {}
numbers = itertools.count()


def lines_of(text):
    return [line.strip() for line in text.replace("\n", ";").split(";")]


def on_a_terminal(line, names):
    def run():
        reading, writing = pty.openpty()
        termios.tcsetwinsize(writing, (50, 140))
        arguments = shlex.split(line.format(**names, n=next(numbers)))
        with subprocess.Popen(
            ["axiomctl", *arguments], stdin=subprocess.DEVNULL, stdout=writing, stderr=writing
        ) as ran:
            os.close(writing)
            last = b""
            with contextlib.suppress(OSError):
                while chunk := os.read(reading, 1 << 16):
                    last = last[-300:] + chunk
        os.close(reading)
        assert ran.returncode in (0, 1) and (line == "logs" or b"Error:" not in last), (line, last[-600:])

    return run


def time_commands(report, names):
    for limit, lines in [(12, QUICK), (35, lines_of(LISTINGS)), (None, lines_of(OTHERS))]:
        for line in lines:
            rounds = 15 if limit == 12 else 5 if limit else 3
            report.against_bare_python(f"`{line}`", on_a_terminal(line, names), limit, rounds)


def time_the_tree(report, box):
    report.row("`drift`, the first time", f"{seconds(on_a_terminal('drift', {})):.1f} s")
    box.add(f"Keep to rule {os.getpid()}", forbids=Forbids(patterns=(rf"\bold_call_{os.getpid()}\(",)))
    report.row("`drift`, after a new check", f"{seconds(on_a_terminal('drift', {})):.1f} s")
    report.row("Places that it lists", f"{len(box.call(GetDrift()).violations):,}")
    for line in ("drift", "digest", "adopt"):
        ours, grep = interleaved([on_a_terminal(line, {}), command(GIT_GREP, codes=(0, 1))], 5)
        result = f"{ours / grep:.1f}× `git grep` ({ms(ours)} against {ms(grep)})"
        if line == "adopt":
            report.row(f"`{line}`, after that", result)
        else:
            report.row(f"`{line}`, after that", result, "≤ 4×", ours <= 4 * grep)


def time_ci(report, box):
    box.commit()
    box.git("switch", "--quiet", "--create", f"topic{next(numbers)}-{os.getpid()}")
    for file in sorted(box.project.glob("services/*/*/*.py"))[::7][:20]:
        file.write_text(file.read_text() + "\n\ndef total(rows):\n    return sum(row.amount for row in rows)\n")
    box.commit()
    box.ctl("stop")
    checking = command(["axiomctl", "ci", "--base", "HEAD~"], codes=(0, 1))
    report.against_bare_python("`ci --base`, 20 files, no daemon", checking, 150, 5)


def varied(box, event, field, values):
    def send():
        sending = hook(box, event, **{field: next(values)})
        sending()

    return send


def runs_git(box):
    with contextlib.suppress(psutil.NoSuchProcess):
        return any(child.name() == "git" for child in psutil.Process(box.pid).children())
    return True


def time_hooks(report, box, file):
    shell = {"tool_name": "Bash", "tool_input": {"command": EVERYDAY}}
    read = {"tool_name": "Read", "tool_input": {"file_path": file}}
    edit = {"tool_name": "Edit", "tool_input": {"file_path": file, "old_string": "import", "new_string": "import "}}
    prompts = itertools.cycle(
        f"Change how {area} sends its {thing}" for area in corpus.AREAS for thing in corpus.THINGS
    )
    box.hook("SessionStart", "bench")
    for script in ("ls -la", "git status", "npm test", EVERYDAY):
        before = hook(box, "PreToolUse", tool_name="Bash", tool_input={"command": script})
        report.against_bare_python(
            "Before a pipeline" if script == EVERYDAY else f"Before `{script}`", before, 1.3, 300
        )
    hooks = {
        "After a shell call": hook(box, "PostToolUse", **shell),
        "Before a read": hook(box, "PreToolUse", **read),
        "After a read": hook(box, "PostToolUse", **read),
        "Before an edit": hook(box, "PreToolUse", **edit),
        "After an edit": hook(box, "PostToolUse", **edit),
        "At a prompt": varied(box, "UserPromptSubmit", "prompt", prompts),
        "At a session's start": varied(box, "SessionStart", "session_id", map(str, numbers)),
        "At a subagent's start": varied(box, "SubagentStart", "agent_id", map(str, numbers)),
        "At a subagent's end": hook(box, "SubagentStop", agent_id="a"),
        "Before compacting": hook(box, "PreCompact"),
        "At a session's end": hook(box, "SessionEnd", session_id="ending"),
    }
    for name, action in hooks.items():
        report.against_bare_python(name, action, 6, 21)
        eventually(lambda: not runs_git(box), 120)  # What these hooks left running would slow the next.

    turn = [hook(box, "UserPromptSubmit", prompt="Go on"), hook(box, "PreToolUse", **shell), hook(box, "Stop")]
    *_, ending, status, bare = interleaved([*turn, command(["git", "status"]), command(BARE_PYTHON)], 11)
    result = f"{ms(ending)}; `git status` takes {ms(status)}, and bare Python {ms(bare)}"
    report.row("At a turn's end", result, "≤ 6× and one `git status`", ending <= 6 * bare + status)


@contextlib.contextmanager
def bridge():
    """A function that calls a tool through `axiom-mcp`."""
    with subprocess.Popen(["axiom-mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=process.stdin, flush=True)
            return json.loads(process.stdout.readline()) if "id" in message else None

        def call(name, arguments):
            result = send(id=next(numbers), method="tools/call", params={"name": name, "arguments": arguments})[
                "result"
            ]
            is_saved = result["content"][0]["text"].startswith("Saved")  # A conflict is marked as an error.
            assert is_saved or not result.get("isError"), (name, result)

        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
        send(id=-1, method="initialize", params=hello)
        send(method="notifications/initialized")
        yield call


def time_tools(report, box, names):
    fresh = corpus.decisions(1000, start=1_000_000 + 1000 * os.getpid())
    conflicts = iter(box.conflicts())
    arguments_of = {
        "add_decision": lambda _: next(fresh),
        "get_project_context": lambda _: {},
        "query_decisions": lambda n: {"query": f"should {corpus.AREAS[n % 10]} keep its exports"},
        "review_decision": lambda _: {"id": names["checked"]},
        "resolve_contradiction": lambda _: {"id": next(conflicts).id, "note": "Later"},
        "add_rule": lambda n: {"reason": f"Rule {os.getpid()} {n}", "commands": [f"halt{n}"]},
        "add_check": lambda _: {},
        "adopt_rules": lambda _: {},
        "remember": lambda n: {"kind": "pattern", "title": f"Cache{n} is cold at dawn{os.getpid()}"},
        "update_project_soul": lambda n: {"filename": "conventions.md", "content": f"Version {n}"},
        "jobs": lambda _: {"action": "list"},
        "locks": lambda n: {"action": "claim", "paths": [f"g{n}.py"]},
        "notepad": lambda n: {"text": f"Note {n}"},
        "complete_session": lambda _: {"summary": "Done"},
    }
    assert arguments_of.keys() == TOOLS.keys()
    if len(box.conflicts()) < 4:
        del arguments_of["resolve_contradiction"]
    with bridge() as call:
        for name, arguments in arguments_of.items():
            is_targeted = name == "add_decision"
            (taken,) = interleaved([lambda n=name, a=arguments: call(n, a(next(numbers)))], 31 if is_targeted else 3)
            report.row(f"`{name}`", ms(taken), "≤ 60 ms" if is_targeted else "", taken <= 0.06 if is_targeted else None)


def memory_of(box):
    daemon = psutil.Process(box.pid)
    total = 0
    for process in (daemon, *daemon.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            total += process.memory_info().rss
    return total / 1e6


def time_large_writes(report, box):
    code = "".join(f"def f{n}(rows):\n    return [row.amount * {n} for row in rows]\n\n" for n in range(160_000))
    hashes = "".join(f" \\\n    --hash=sha256:{n:064x}" for n in range(30))
    writes = {
        "10 MB of Python": ("app/big.py", code + "import billing_sdk_30\n"),
        "10 MB of CSV": ("app/big.csv", "2027-01-01,refund,1250,EUR\n" * 380_000),
        "a hashed requirements file": ("requirements.txt", "".join(f"pkg{n}==1.0{hashes}\n" for n in range(300))),
    }
    for name, (path, text) in writes.items():
        write = hook(box, "PreToolUse", (0, 2), tool_name="Write", tool_input={"file_path": path, "content": text})
        before = memory_of(box)
        peak = 0
        with ThreadPoolExecutor(1) as executor:
            writing = executor.submit(seconds, write)
            while not writing.done():
                peak = max(peak, memory_of(box))
                time.sleep(0.02)
        taken, more = writing.result(), peak - before
        result = f"{taken:.2f} s, and {more:.0f} MB more"
        report.row(f"A write of {name}", result, "≤ 0.5 s, ≤ 100 MB", taken <= 0.5 and more <= 100)


def measure_idle_memory(report, box, after):
    box.configure(**SETTINGS, worker_idle_seconds=1)
    eventually(lambda: box.status().model.worker_pid is None, 120)
    eventually(lambda: not psutil.Process(box.pid).children(), pool.IDLE_SECONDS + 30)
    time.sleep(2)
    memory = memory_of(box)
    box.configure(**SETTINGS)
    report.row(f"Idle memory after {after}, with all children", f"{memory:.0f} MB", "≤ 100 MB", memory <= 100)


def load_the_model(box):
    """Loading takes one of the cores for seconds, which would slow whichever commands came next."""
    box.ctl("search", "refunds")
    eventually(lambda: box.status().model.state != "loading", 120)


def names_in(box):
    (check, *_) = box.json("checks", "list")
    file = min(box.project.glob("services/billing/*/*.py"), key=lambda path: abs(path.stat().st_size - 10_000))
    decision = box.add(f"Dates are in zone {os.getpid()}").id
    return {"decision": decision, "checked": check["decision"], "check": check["id"], "file": str(file)}


def main():
    report = Report()
    with scratch_project() as box:
        box.configure(**SETTINGS)
        box.write("AGENTS.md", "".join(f"- Never rename the table t{n}. Report{n} reads it.\n" for n in range(50)))
        fill(box, SIZES[sys.argv[1]])
        names = names_in(box)
        time_hooks(report, box, names["file"])
        time_tools(report, box, names)
        measure_idle_memory(report, box, "those hooks and tools")
        load_the_model(box)
        time_commands(report, names)
        time_the_tree(report, box)
        time_large_writes(report, box)
        measure_idle_memory(report, box, "all that")
        time_ci(report, box)
    sys.exit(sys.argv[1] != "tenfold" and bool(report.missed))


if __name__ == "__main__":
    main()
