"""Enforcement's accuracy and speed: `python -m tests.benchmarks.enforcement`."""

import json
import shutil
import sys
import sysconfig
from itertools import count, islice
from pathlib import Path

from tests.benchmarks import corpus
from tests.benchmarks.measuring import Report, command, hook, interleaved, ms, scratch_project
from tests.support.enforcement import outcomes


def accuracy(report, box, name):
    results = list(outcomes(box, name))
    caught, false = ([stopped for case, stopped in results if case["expect"] == label] for label in ("stop", "pass"))
    result = f"{sum(caught)} of {len(caught)} caught; {sum(false)} of {len(false)} false"
    report.row(
        f"`{name}`", result, "≥ 95%; ≤ 1%", sum(caught) >= 0.95 * len(caught) and sum(false) <= 0.01 * len(false)
    )


def drift(report, box):
    """Over the installed packages' own source, with bans on three that they use everywhere."""
    for title in ("Use attrs, not pydantic", "Use httpx, not requests", "Arrays in JAX, not NumPy"):
        box.ctl("add", title, "--forbid", f"package:{title.split()[-1].lower()}", "--enforcement", "required")
    sources, timings = sorted(Path(sysconfig.get_path("purelib")).rglob("*.py")), []
    for part in (0, 1):
        for number, source in enumerate(islice(sources[part :: len(sources) // 5000], 2500)):
            (target := box.project / f"code/{part}-{number // 100}/m{number}.py").parent.mkdir(
                parents=True, exist_ok=True
            )
            shutil.copy(source, target)
        timings += interleaved([command(["axiomctl", "drift", "--json"], codes=(1,))], 3)
    megabytes = sum(path.stat().st_size for path in box.project.glob("code/*/*")) / 1e6
    findings = len(box.json("drift", expect=1))
    result = f"{timings[1]:.1f} s for {megabytes:.0f} MB and {findings:,} findings; {timings[0]:.1f} s for half"
    report.row("`drift` over 5,000 Python files", result, "≤ 5 s, linear", timings[1] <= min(5, 2.5 * timings[0]))
    shutil.rmtree(box.project / "code")


def commits(report, box):
    box.commit()
    box.ctl("init", "--git-hooks")
    numbers = count()

    def commit(*flags):
        box.write(f"services/billing-3/m{next(numbers)}.py", "import os\n" * 50)
        box.git("add", "services")
        box.git(*flags, "commit", "--quiet", "-m", "Work")

    hooked, bare = interleaved([commit, lambda: commit("-c", "core.hooksPath=/dev/null")], 20)
    report.row("Added to a commit by the git hooks", ms(hooked - bare), "≤ 300 ms", hooked - bare <= 0.3)


def main():
    report = Report()
    with scratch_project() as box:
        box.configure(model="none")
        for name in ("cases.jsonl", "unseen.jsonl"):
            accuracy(report, box, name)
        drift(report, box)
        box.ctl("add", "--from", "-", stdin="".join(json.dumps(row) + "\n" for row in corpus.decisions(5000)))
        box.hook("SessionStart", "bench")

        def write(content):
            return {"file_path": "services/billing-3/api.py", "content": content}

        assert box.before("Write", write("import numpy")).verdict == "deny"
        install = hook(box, "PreToolUse", tool_name="Bash", tool_input={"command": "uv add rich && pytest -q"})
        report.against_bare_python("Hook with 5,000 decisions, an install", install, 1.5)
        text = "".join(
            (Path(sysconfig.get_path("stdlib")) / "subprocess.py").read_text().splitlines(keepends=True)[:1000]
        )
        report.against_bare_python(
            "Hook with 5,000 decisions, a 1,000-line write",
            hook(box, "PreToolUse", tool_name="Write", tool_input=write(text)),
            2,
        )
        commits(report, box)
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
