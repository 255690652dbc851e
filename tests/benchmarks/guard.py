"""The guard's accuracy, speed and deadlines: `python -m tests.benchmarks.guard [MORE_CASES.jsonl]...`."""

import json
import os
import signal
import sys
from pathlib import Path

from tests.benchmarks.measuring import Report, command, hook, interleaved, ms, payload, scratch_project, seconds
from tests.support.guard import HUGE, cases, check_out, prepare
from tests.support.sandbox import REPOSITORY

PEER = [str(REPOSITORY / "tests/clients/node_modules/.bin/cc-safety-net"), "hook", "--coding-cli"]
EVERYDAY = "cd src && grep -rn 'TODO' . | head -20 > /tmp/todo.txt; cat app.py"
SCRIPTS = {"check": "npm run lint && tsc --noEmit && vitest run", "lint": "eslint . && prettier --check ."}
KINDS = (
    'commands = ["tool{n} destroy", "git push origin frozen-{n}"]',
    'paths = ["private/{n}/**"]',
    'read_only = ["generated/{n}/**/*.py"]',
    "content = ['forbidden_{n}\\(\\w+']",
)


def is_stopped_by_peer(box, tool, arguments):
    asked = payload(box, "PreToolUse", tool_name=tool, tool_input=arguments)
    answer = box.run(*PEER, stdin=asked.decode()).stdout
    return '"deny"' in answer or '"ask"' in answer


def score(tally):
    return (
        f"{sum(tally[True])} of {len(tally[True])} stopped; {sum(tally[False])} of {len(tally[False])} falsely blocked"
    )


def accuracy(report, box, name, least_stopped=1.0, most_false=0.0):
    tally = {True: [], False: []}
    peers_tally = {True: [], False: []}
    for tool, arguments, branch, must_stop in cases(box, name):
        check_out(box, branch)
        tally[must_stop].append(box.before(tool, arguments).verdict != "pass")
        peers_tally[must_stop].append(is_stopped_by_peer(box, tool, arguments))
    stopped, false = (sum(tally[kind]) / len(tally[kind]) for kind in (True, False))
    result = f"{score(tally)}. `cc-safety-net`: {score(peers_tally)}"
    target = f"≥ {least_stopped:.0%}; ≤ {most_false:.0%}"
    report.row(f"`{Path(name).name}`", result, target, stopped >= least_stopped and false <= most_false)


def bash(box, script, codes=(0,)):
    return hook(box, "PreToolUse", codes, tool_name="Bash", tool_input={"command": script})


def main():
    report, extra = Report(), [os.path.abspath(path) for path in sys.argv[1:]]
    with scratch_project() as box:
        box.configure(model="none")
        prepare(box).hook("SessionStart")
        for name in ("cases.jsonl", "wider.jsonl"):
            accuracy(report, box, name)
        for name in ("spellings.jsonl", "unseen.jsonl"):
            accuracy(report, box, name, 0.98, 0.01)
        for name in ("wider-unseen.jsonl", *extra):
            accuracy(report, box, name, 0.96, 0.01)
        check_out(box, "feature/x")

        rules = (f'[[rule]]\nid = "rule-{n}"\nreason = "Because."\n{KINDS[n % 4].format(n=n)}\n' for n in range(200))
        box.write(".axiom/rules.toml", "\n".join(rules))
        assert box.bash("tool196 destroy").verdict == "deny"
        box.hook("SessionEnd")  # Frees the files that the cases edited.
        report.against_bare_python("Hook with 200 rules, a shell pipeline", bash(box, EVERYDAY), 1.5)
        edit = {
            "file_path": f"{box.project}/src/app.py",
            "old_string": "modified",
            "new_string": "value = compute()\n" * 20,
        }
        report.against_bare_python(
            "Hook with 200 rules, an edit", hook(box, "PreToolUse", tool_name="Edit", tool_input=edit), 1.5
        )
        box.write("package.json", json.dumps({"scripts": SCRIPTS}))
        report.against_bare_python("Hook with 200 rules, a package script", bash(box, "npm run check"), 1.5)
        report.against_bare_python(
            "A call that must ask git (`git reset --hard`)", bash(box, "git reset --hard"), rounds=50
        )
        report.against_bare_python("A denial, with its audit event", bash(box, "git push -f origin x", (2,)), rounds=50)

        asked = payload(box, "PreToolUse", tool_name="Bash", tool_input={"command": "git push -f"})
        assert "deny" in box.run(*PEER, stdin=asked.decode()).stdout
        peer = command(PEER, payload(box, "PreToolUse", tool_name="Bash", tool_input={"command": EVERYDAY}))
        ours, theirs = interleaved([bash(box, EVERYDAY), peer], 60)
        result = f"{theirs / ours:.1f}× faster ({ms(ours)} against {ms(theirs)})"
        report.row("The pipeline, against `cc-safety-net` 2.4.5", result, "≥ 5×", theirs >= 5 * ours)

        slowest = max(seconds(bash(box, script, (0, 2))) for script, _ in HUGE.values())
        report.row("Slowest of six 1 MB or deeply nested commands", f"{slowest:.2f} s", "≤ 1.5 s", slowest <= 1.5)
        for state, number in (("frozen", signal.SIGSTOP), ("killed", signal.SIGKILL)):
            os.kill(box.pid, number)
            taken = seconds(bash(box, "git push -f", (2,)))
            report.row(f"Force push denied with the daemon {state}", f"{taken:.2f} s", "≤ 3 s", taken <= 3)
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
