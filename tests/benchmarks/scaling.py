"""500, 5,000 and 50,000 decisions, beside two peers: `python -m tests.benchmarks.scaling PEER_VENV`.

PEER_VENV is a virtual environment with `codevira==4.2.0` in it. The peers run with no network.
"""

import json
import os
import statistics
import sys
import time
from pathlib import Path

from axiom_client.protocol.decision_requests import AddDecisions
from axiom_client.protocol.decisions import Draft
from tests.benchmarks import corpus
from tests.benchmarks.guard import EVERYDAY, PEER
from tests.benchmarks.measuring import (
    BARE_PYTHON,
    Report,
    command,
    hook,
    interleaved,
    ms,
    payload,
    scratch_project,
    seconds,
)

SIZES = (500, 5000, 50_000)
# Its own bulk call takes quadratic time, over five minutes for 5,000. So it writes one, and the rest are copies of that shape.
LOAD_PEER = """
import json, sys
from mcp_server.storage import decisions_store, jsonl_store, paths
first, *rest = [{"decision": e["title"], "context": e["rationale"], "file_path": e["paths"][0]} for e in json.load(sys.stdin)]
(made,), _ = decisions_store.record_many([first])
shape, number = jsonl_store.read_all(paths.decisions_path())[-1], int(made[1:], 36)
shape.pop("uid", None)
ids = ("D" + jsonl_store._to_base36(number + n).zfill(len(made) - 1) for n in range(1, len(rest) + 1))
jsonl_store.append_many(paths.decisions_path(), [shape | row | {"id": id} for row, id in zip(rest, ids)])
decisions_store.rebuild_indexes()
assert decisions_store.search(rest[-1]["decision"])
"""


def hook_times(box, peer):
    (peer_hook,) = peer.glob("lib/*/site-packages/mcp_server/data/hooks/pre_tool_use.sh")
    edit = {"file_path": str(box.project / "services/billing-3/app.py"), "old_string": "a", "new_string": "import json"}
    for name, arguments in (("Bash", {"command": EVERYDAY}), ("Edit", edit)):
        fields = {"tool_name": name, "tool_input": arguments}
        peers = [command(each, payload(box, "PreToolUse", **fields)) for each in (PEER, ["bash", peer_hook])]
        yield interleaved([hook(box, "PreToolUse", **fields), command(BARE_PYTHON), *peers], 15)


def restart(box):
    box.ctl("stop")
    return seconds(box.briefing)


def main():
    if "AXIOM_OFFLINE" not in os.environ:
        arguments = ["unshare", "-rn", sys.executable, "-m", "tests.benchmarks.scaling", *sys.argv[1:]]
        os.execvpe("unshare", arguments, os.environ | {"AXIOM_OFFLINE": "1"})
    report, peer, figures = Report(), Path(sys.argv[1]).resolve(), {}
    with scratch_project() as box:
        box.configure(model="none")
        os.environ["PATH"] += f"{os.pathsep}{peer}/bin"
        box.run("codevira", "init", "--yes", "--no-inject")
        for had, size in zip((0, *SIZES), SIZES, strict=False):
            rows = list(corpus.decisions(size - had, start=had))
            for start in range(0, len(rows), 5000):
                box.call(AddDecisions([Draft(**row) for row in rows[start : start + 5000]]), seconds=3600)
            box.run(peer / "bin/python", "-c", LOAD_PEER, stdin=json.dumps(rows))
            start_up = statistics.median(restart(box) for _ in range(3))
            box.conflicts()
            box.hook("SessionStart", "bench")
            time.sleep(2 + size / 5000)
            ratios = []
            for kind, (ours, bare, net, codevira) in zip(
                ("A shell call", "An edit"), hook_times(box, peer), strict=True
            ):
                result = (
                    f"{ms(ours)}, {ours / bare:.2f}× bare Python; `cc-safety-net` {ms(net)}; `codevira` {ms(codevira)}"
                )
                report.row(f"{kind} with {size:,} decisions", result)
                ratios.append(ours / bare)
            figures[size] = max(ratios), start_up, box.status().daemon.memory_bytes / 1e6
        hooks, starts, memories = zip(*figures.values(), strict=True)
        report.row(
            "The hook from 5,000 to 50,000",
            f"{hooks[2] / hooks[1]:.2f}×",
            "No growth: ≤ 1.1×",
            hooks[2] <= 1.1 * hooks[1],
        )
        for measure, values, unit in (
            ("Starting the daemon and briefing", starts, "{:.1f} s"),
            ("Daemon memory, no model", memories, "{:.0f} MB"),
        ):
            report.row(
                f"{measure}, at each size",
                ", ".join(map(unit.format, values)),
                "≤ 10× from 5,000 to 50,000",
                values[2] <= 10 * values[1],
            )
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
