"""Whether the decision that a turn breaks reaches the agent, and at what cost: `python -m tests.benchmarks.relevance`.

Name case sets as arguments to run only those, and add `--quick` to leave out all but the main measures.
"""

import json
import random
import statistics
import sys
from itertools import count

from axiom_client.protocol.decision_requests import Check
from tests.benchmarks import corpus
from tests.benchmarks.core import load
from tests.benchmarks.measuring import BARE_PYTHON, Report, command, ms, scratch_project, seconds
from tests.support.sandbox import DATA

SETS = {
    "turns": ("relevance/turns.jsonl", "contradictions/logs.jsonl"),
    "more-turns": ("relevance/more-turns.jsonl", "contradictions/more-logs.jsonl"),
    "unseen-turns": ("relevance/unseen-turns.jsonl", "relevance/unseen-logs.jsonl"),
}
PADDING = ("contradictions/more-logs.jsonl", "contradictions/logs.jsonl", "contradictions/unseen.jsonl")
SESSIONS = (f"bench-{number}" for number in count())


def rows(name):
    return [json.loads(line) for line in (DATA / name).read_text().splitlines()]


def in_force(log):
    """A log's decisions without the later side of each conflict, each with its project."""
    later = {conflict["b"] for conflict in log["conflicts"]}
    return [decision | {"project": log["project"]} for decision in log["decisions"] if decision["id"] not in later]


def padded(turns, logs, size):
    """The decisions of the turns' projects, and others up to `size`, shuffled. Generated ones make up any shortfall."""
    projects = {turn["project"] for turn in turns}
    own = {log["project"]: log for log in reversed(logs) if log["project"] in projects}
    decisions = [decision for log in own.values() for decision in in_force(log)]
    others = [log for name in PADDING for log in rows(name) if log["project"] not in projects]
    decisions += [decision for log in others for decision in in_force(log)][: max(size - len(decisions), 0)]
    decisions += [row | {"project": "generated", "id": ""} for row in corpus.decisions(max(size - len(decisions), 0))]
    random.Random(size).shuffle(decisions)
    return decisions


def draft(decision, *, is_scoped):
    fields = {name: decision.get(name, []) for name in ("alternatives", "constraints")}
    paths = [f"{decision['project']}/{path}" for path in decision.get("paths") or ["**"]]
    return fields | {
        "title": decision["title"],
        "rationale": decision["rationale"],
        "paths": paths if is_scoped else [],
    }


def play(box, turn, folder):
    """One short session. Returns all that reached the agent, and whether the turn was extended."""
    session = next(SESSIONS)
    briefing = box.hook("SessionStart", session).context
    text, is_extended = take_turn(box, session, turn, folder)
    box.hook("SessionEnd", session)
    return f"{briefing}\n{text}", is_extended


def take_turn(box, session, turn, folder):
    results = [box.hook("UserPromptSubmit", session, prompt=turn["prompt"])]
    written = []
    for name, text in turn["writes"].items():
        arguments = {"file_path": str(box.project / folder / name), "content": text}
        results.append(box.before("Write", arguments, session=session))
        written.append(box.write(f"{folder}/{name}", text))
        results.append(box.after("Write", arguments, session=session))
    reason = box.hook("Stop", session).reply.get("reason", "")
    for path in written:
        path.unlink()
    return "\n".join([*(result.context for result in results if result.context), reason]), bool(reason)


def measure(report, name, size, *, is_scoped, with_keywords_too):
    turns, logs = map(rows, SETS[name])
    decisions = padded(turns, logs, size)
    titles = {(decision["project"], decision["id"]): decision["title"] for decision in decisions}
    with scratch_project() as box:
        load(box, [draft(decision, is_scoped=is_scoped) for decision in decisions])
        box.commit()
        for has_model in (True, False) if with_keywords_too else (True,):
            if not has_model:
                box.configure(model="none")
                box.ctl("stop")
            played = [play(box, turn, turn["project"] if is_scoped else ".") for turn in turns]
            heard = [
                titles[turn["project"], turn["decision"]] in text
                for turn, (text, _) in zip(turns, played, strict=True)
                if turn["decision"]
            ]
            mean_bytes = statistics.mean(len(text.encode()) for text, _ in played)
            extended = sum(is_extended for _, is_extended in played)
            label = f"`{name}`, {len(decisions):,} decisions, {'scoped' if is_scoped else 'no paths'}"
            result = f"{share(heard)}; {mean_bytes:,.0f} bytes; {extended} extended"
            least = 0.98 if is_scoped else 0.88
            is_met = sum(heard) >= least * len(heard) and mean_bytes <= 6500 and not extended
            target = (f"≥ {least:.0%}; ≤ 6,500; none", is_met) if has_model and size < 1000 else ()
            report.row(label if has_model else f"{label}, no model", result, *target)
            if has_model and with_keywords_too and name == "unseen-turns":
                report.row(
                    f"{label}, each project's turns in one session", long_sessions(box, turns, titles, is_scoped)
                )


def long_sessions(box, turns, titles, is_scoped):
    heard, sizes = [], []
    for project in dict.fromkeys(turn["project"] for turn in turns):
        session = next(SESSIONS)
        told = box.hook("SessionStart", session).context
        for turn in (turn for turn in turns if turn["project"] == project):
            told += take_turn(box, session, turn, project if is_scoped else ".")[0]
            if turn["decision"]:
                heard.append(titles[project, turn["decision"]] in told)
        box.hook("SessionEnd", session)
        sizes.append(len(told.encode()))
    return f"{share(heard)}; {statistics.mean(sizes):,.0f} bytes"


def share(heard):
    return f"{sum(heard)} of {len(heard)} ({sum(heard) / len(heard):.0%})"


def speed(report):
    """Each prompt and write is new to the model, and each session is new to the daemon."""
    turns = rows(SETS["more-turns"][0])
    timings = {"Prompt hook": [], "Pre-tool hook, a first write": [], "Post-tool hook, a write": []}
    timings |= {"Post-tool hook, a script's write": [], "Turn's end": [], "bare": []}
    with scratch_project() as box:
        decisions = padded(turns, rows(SETS["more-turns"][1]), 5000)
        load(box, [draft(decision, is_scoped=number % 2 == 0) for number, decision in enumerate(decisions)])
        for memory in rows("memory/few-memories.jsonl"):
            box.write(
                f".axiom/memory/{memory['key']}.md",
                f"---\ntitle: {json.dumps(memory['title'])}\n---\n{memory['body']}\n",
            )
        box.call(Check(), seconds=600)
        box.commit()
        for turn in turns:
            time_turn(box, turn, timings)
    bare = statistics.median(timings.pop("bare"))
    for name, taken in timings.items():
        ours = statistics.median(taken)
        target = ("≤ 6×", ours <= 6 * bare) if name.startswith(("Prompt", "Post")) else ()
        report.row(
            f"{name}, 5,000 decisions", f"{ours / bare:.2f}× bare Python ({ms(ours)} against {ms(bare)})", *target
        )


def time_turn(box, turn, timings):
    session = next(SESSIONS)
    name, text = next(iter(turn["writes"].items()))
    name = f"{turn['project']}/{name}"
    is_by_script = len(timings["bare"]) % 2
    tool, arguments = (
        ("Bash", {"command": "./generate"}) if is_by_script else ("Write", {"file_path": name, "content": text})
    )
    box.hook("SessionStart", session)
    timings["Prompt hook"].append(seconds(lambda: box.hook("UserPromptSubmit", session, prompt=turn["prompt"])))
    before = seconds(lambda: box.before(tool, arguments, session=session))
    path = box.write(name, text)
    after = seconds(lambda: box.after(tool, arguments, session=session))
    if is_by_script:
        timings["Post-tool hook, a script's write"].append(after)
    else:
        timings["Pre-tool hook, a first write"].append(before)
        timings["Post-tool hook, a write"].append(after)
    timings["Turn's end"].append(seconds(lambda: box.hook("Stop", session)))
    box.hook("SessionEnd", session)
    path.unlink()
    timings["bare"].append(seconds(command(BARE_PYTHON)))


def main():
    report = Report()
    is_quick = "--quick" in sys.argv
    names = [name for name in sys.argv[1:] if name != "--quick"] or [*SETS, "speed"]
    for name in (name for name in names if name != "speed"):
        for size in (270,) if is_quick or name == "more-turns" else (270, 2700):
            for is_scoped in (True, False):
                measure(report, name, size, is_scoped=is_scoped, with_keywords_too=not is_quick)
    if "speed" in names:
        speed(report)
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
