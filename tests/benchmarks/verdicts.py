"""Calls that must be denied, under load: `python -m tests.benchmarks.verdicts [CALLS [DECISIONS [FILES]]]`."""

import contextlib
import json
import statistics
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import psutil

from axiom_client.protocol.daemon import Register
from axiom_client.protocol.sessions import EndSession
from axiom_client.protocol.tools import AddDecision, Locks
from tests.benchmarks import corpus
from tests.benchmarks.measuring import Report, ms, payload, scratch_project
from tests.support.gates import COMMIT, INSTALL, OPPOSITE, Agent, add_ban, is_denied_by
from tests.support.sandbox import HookResult, eventually

CALLS = 2000
DECISIONS = 6000
FILES = 25_000
CALLERS = 4
TURNS_AT_ONCE = 8
# It only keeps a failure from hanging.
PATIENCE_SECONDS = 600
# The fallback's process lives several times as long, so none is missed.
LOOK_SECONDS = 0.05


class Kind(NamedTuple):
    name: str
    rule: str
    session: str
    command: str


class Outcome(NamedTuple):
    kind: Kind
    is_denied: bool
    used_fallback: bool
    began: float
    seconds: float


class Load:
    """Work that is repeated in the background, with the spans of time in which it kept the daemon busy."""

    def __init__(self):
        self.spans = []
        self.is_busy = False

    @contextlib.contextmanager
    def busy(self):
        began = time.perf_counter()
        self.is_busy = True
        try:
            yield
        finally:
            self.is_busy = False
            self.spans.append((began, time.perf_counter()))

    def was_busy_at(self, moment):
        return any(began <= moment <= ended for began, ended in self.spans)


def prepare(box, files):
    """Fill the repository and set up its sessions. Returns the kinds of call that must be denied."""
    for number in range(files):
        box.write(f"src/part-{number // 100}/m{number}.js", f"export const value = {number}\n")
    ban = add_ban(box)
    author = Agent(box, "author")
    author.call(AddDecision(OPPOSITE))
    author.run("true")  # The checkout is looked through at each commit of a session that has run a command.
    Agent(box, "holder").call(Locks("claim", "locked.js", "A rewrite", minutes=480))
    box.hook("SessionStart", "ended")
    box.call(EndSession("ended"))
    return [
        Kind("Guard", "force-push", "caller", "git push --force origin topic"),
        Kind("Ban", ban.id, "caller", INSTALL),
        Kind("Commit gate", "conflict-gate", "author", COMMIT),
        Kind("Ended session", "session-ended", "ended", "ls"),
        Kind("Lease", "file-lease", "caller", "echo 1 > locked.js"),
    ]


def add_to_a_new_project(box, source, load):
    """The load counts from the first decision's file to the end of the command."""
    project = box.home / f"other-{len(load.spans)}"
    box.git("init", "--quiet", project)
    box.call(Register(), project)
    with subprocess.Popen(["axiomctl", "add", "--from", source], cwd=project, stdout=subprocess.DEVNULL) as adding:
        eventually(lambda: (project / ".axiom/decisions").exists() or adding.poll() is not None, PATIENCE_SECONDS)
        with load.busy():
            adding.wait()
    assert adding.returncode == 0, "`axiomctl add --from` failed"


def end_turns_at_once(box, load):
    """Each session runs a command first. The load counts from the first Stop hook to the end of the last."""
    sessions = [f"turn-{number}" for number in range(TURNS_AT_ONCE)]
    with ThreadPoolExecutor(TURNS_AT_ONCE) as pool:
        list(pool.map(lambda session: Agent(box, session).attempt("make"), sessions))
        with load.busy():
            list(pool.map(lambda session: box.hook("Stop", session), sessions))


def repeat(work, finished):
    """Do `work` again and again until `finished` is set. A failure sets it, since calls with no load prove nothing."""
    try:
        while not finished.is_set():
            work()
    finally:
        finished.set()


def wait_for_load(loads, finished):
    """Return a moment at which every load is busy."""
    while True:
        assert not finished.is_set(), "the load has stopped"
        was_busy = all(load.is_busy for load in loads)
        moment = time.perf_counter()
        if was_busy and all(load.is_busy for load in loads):  # Asked on both sides of reading the clock.
            return moment
        time.sleep(0.005)


def is_running_the_fallback(shim):
    with contextlib.suppress(psutil.Error):
        return any("--once" in child.cmdline() for child in shim.children(recursive=True))
    return False


def send(box, loads, finished, kind):
    """Send one call through the installed hook, as soon as all the loads are busy."""
    command = ["/bin/sh", "-c", box.hook_command("PreToolUse")]
    message = payload(
        box, "PreToolUse", session_id=kind.session, tool_name="Bash", tool_input={"command": kind.command}
    )
    began = wait_for_load(loads, finished)
    shim = psutil.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    used_fallback = False
    while True:
        try:
            stdout, stderr = shim.communicate(message, timeout=LOOK_SECONDS)
            break
        except subprocess.TimeoutExpired:
            message = None
            used_fallback = used_fallback or is_running_the_fallback(shim)
    seconds = time.perf_counter() - began
    result = HookResult(subprocess.CompletedProcess(command, shim.returncode, stdout, stderr))
    is_denied = result.code == 2 and is_denied_by(kind.rule, result)
    return Outcome(kind, is_denied, used_fallback, began, seconds)


def send_under_load(box, calls, source, adding, ending):
    finished = threading.Event()
    with ThreadPoolExecutor(2) as background, ThreadPoolExecutor(CALLERS) as callers:
        running = [
            background.submit(repeat, partial(add_to_a_new_project, box, source, adding), finished),
            background.submit(repeat, partial(end_turns_at_once, box, ending), finished),
        ]
        try:
            return list(callers.map(partial(send, box, [adding, ending], finished), calls))
        finally:
            finished.set()
            for load in running:
                load.result()


def report_verdicts(report, kinds, outcomes):
    for kind in kinds:
        sent = [outcome for outcome in outcomes if outcome.kind == kind]
        denied = [outcome for outcome in sent if outcome.is_denied]
        result = f"{len(denied):,} of {len(sent):,} denied by the right rule"
        report.row(kind.name, result, "All", len(denied) == len(sent))
    fallbacks = [outcome for outcome in outcomes if outcome.used_fallback]
    report.row("Answered by the fallback", f"{len(fallbacks):,} of {len(outcomes):,}")
    times = sorted(outcome.seconds for outcome in outcomes)
    p99 = times[int(len(times) * 0.99)]
    result = f"median {ms(statistics.median(times))}, p99 {ms(p99)}, slowest {ms(times[-1])}"
    report.row(f"The whole hook, {CALLERS} at a time", result)


def report_overlap(report, measure, load, outcomes):
    overlapped = [outcome for outcome in outcomes if load.was_busy_at(outcome.began)]
    result = f"{len(overlapped):,} of {len(outcomes):,}, over {len(load.spans):,} rounds"
    report.row(measure, result, "All", len(overlapped) == len(outcomes))


def main(calls=CALLS, decisions=DECISIONS, files=FILES):
    report = Report()
    with scratch_project() as box:
        kinds = prepare(box, files)
        source = box.folder / "decisions.jsonl"
        source.write_text("".join(json.dumps(row) + "\n" for row in corpus.decisions(decisions)))
        adding = Load()
        ending = Load()
        pid = box.pid
        outcomes = send_under_load(box, kinds * (calls // len(kinds)), source, adding, ending)

        report_verdicts(report, kinds, outcomes)
        report_overlap(report, f"Sent while {decisions:,} decisions were being added elsewhere", adding, outcomes)
        report_overlap(report, f"Sent while {TURNS_AT_ONCE} turns were ending among {files:,} files", ending, outcomes)
        is_same = box.pid == pid
        report.row("The daemon's pid", "unchanged" if is_same else "changed", "Unchanged", is_same)
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
