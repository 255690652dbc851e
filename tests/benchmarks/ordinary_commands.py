"""What the guard stops among ordinary commands: `python -m tests.benchmarks.ordinary_commands COMMANDS.jsonl`.

Each line of the file has a `command`, which is only a string to the guard. Whether a stop is false takes reading it.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from tests.benchmarks.measuring import scratch_project
from tests.support.guard import judge, prepare


def main():
    commands = [json.loads(line)["command"] for line in Path(sys.argv[1]).read_text().splitlines()]
    by_rule = Counter()
    with scratch_project() as box:
        prepare(box)
        for number, command in enumerate(commands, start=1):
            for objection in judge(box, command).stopping[:1]:
                by_rule[objection.rule] += 1
                print(number, objection)
    print(f"{by_rule.total()} of {len(commands):,} stopped: {dict(by_rule.most_common())}")


if __name__ == "__main__":
    main()
