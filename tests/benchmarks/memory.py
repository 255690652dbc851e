"""Recall, the prompt hook, the scan and the auditor: `python -m tests.benchmarks.memory`."""

import json
import sys
from itertools import count

import psutil

from axiom_client.protocol.memories import AddMemory, Note
from tests.benchmarks.measuring import BARE_PYTHON, Report, command, interleaved, ms, payload, scratch_project, seconds
from tests.support.sandbox import DATA, eventually

SESSIONS = (f"bench-{number}" for number in count())


def rows(name):
    return [json.loads(line) for line in (DATA / "memory" / name).read_text().splitlines()]


def accuracy(report, box, ids, name, *, has_model):
    found, quiet, shown, timings, bare = [], [], [], [], []
    for case in rows(name):
        box.hook("SessionStart", session := next(SESSIONS))
        sent = payload(box, "UserPromptSubmit", session_id=session, prompt=case["prompt"]).decode()
        replies = []
        timings.append(seconds(lambda: replies.append(box.hook("UserPromptSubmit", stdin=sent).context)))  # noqa: B023
        bare.append(seconds(command(BARE_PYTHON)))
        box.hook("SessionEnd", session)
        if case["memory"]:
            found.append(ids[case["memory"]] in replies[0])
            shown.append(replies[0].count("\n"))
        else:
            quiet.append(not replies[0])
    label = f"`{name}`" + ("" if has_model else ", keywords alone")
    result = f"{sum(found)} of {len(found)} recalled, in {sum(shown) / len(shown):.1f} lines; {sum(quiet)} of {len(quiet)} silent"
    is_met = sum(found) >= 0.85 * len(found) and sum(quiet) >= 0.92 * len(quiet)
    report.row(label, result, *(("≥ 85%; ≥ 92%", is_met) if has_model else ()))
    median, floor = (sorted(each)[len(each) // 2] for each in (timings, bare))
    report.row(f"Prompt hook, {label}", f"{ms(median)}; bare Python takes {ms(floor)}", "≤ 60 ms", median <= 0.06)


def scan(report, box):
    for number in range(50_000):
        name = "package.json" if number % 500 == 0 else f"src/d{number % 20}/m{number}.ts"
        box.write(f"packages/p{number // 500}/{name}", '{"scripts": {"test": "vitest"}, "dependencies": {"zod": "4"}}')
    box.commit()
    assert len(box.json("scan")["packages"]) == 100
    ours, listing = interleaved(
        [command(["axiomctl", "scan"]), command(["git", "ls-files", "-co", "--exclude-standard"])], 5
    )
    report.row(
        "`scan` of 50,000 files in 100 packages", f"{ours:.2f} s; git lists them in {listing:.2f} s", "≤ 2 s", ours <= 2
    )


def auditor(report, box):
    with (path := box.home / "long.jsonl").open("w") as file:
        for text in ["Some words about the work. " * 400] * 10_000 + ["Always sign off as the auditor."]:
            file.write(
                json.dumps({"type": "assistant" if len(text) > 99 else "user", "message": {"content": text}}) + "\n"
            )
    box.hook("SessionStart", "long", transcript_path=str(path))
    daemon = psutil.Process(box.pid)
    sizes = [daemon.memory_info().rss]
    box.hook("SessionEnd", "long", transcript_path=str(path))

    def is_done():
        sizes.append(daemon.memory_info().rss)
        return "sign off" in box.ctl("review").stdout

    took = seconds(lambda: eventually(is_done, 60))
    result = f"{took:.1f} s; the daemon grew by {(max(sizes) - sizes[0]) / 1e6:.0f} MB"
    report.row(f"Auditing a {path.stat().st_size / 1e6:.0f} MB transcript", result)


def main():
    report = Report()
    for prefix in ("", "few-", "more-", "unseen-"):
        with scratch_project() as box:
            ids = {row.pop("key"): box.call(AddMemory(Note(**row))).id for row in rows(f"{prefix}memories.jsonl")}
            box.ctl("check")
            accuracy(report, box, ids, f"{prefix}prompts.jsonl", has_model=True)
            if prefix == "unseen-":
                box.configure(model="none")
                box.ctl("stop")
                accuracy(report, box, ids, f"{prefix}prompts.jsonl", has_model=False)
    with scratch_project() as box:
        box.configure(model="none")
        auditor(report, box)
        scan(report, box)
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
