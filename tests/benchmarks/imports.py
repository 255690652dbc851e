"""Importing 2,000 ADRs: `python -m tests.benchmarks.imports`."""

import subprocess
import sys

from tests.benchmarks import corpus
from tests.benchmarks.measuring import Report, scratch_project, seconds

ADR = """# {number}. {title}

Date: 2021-03-14

## Status

Accepted

## Context

{context}

## Considered Options

* {title}
* {other}

## Decision

Chosen option: "{title}", because {rationale}

## Consequences

{context}
"""


def main():
    report = Report()
    with scratch_project() as box:
        box.configure(model="none")
        for number, row in enumerate(corpus.decisions(2000), start=1):
            other, context = row.get("alternatives", ["Do nothing"])[0], "\n".join(corpus.REASONS * 2)
            box.write(f"docs/adr/{number:04}-record.md", ADR.format(number=number, other=other, context=context, **row))
        copy = seconds(lambda: subprocess.run("cp -r docs ../copy && sync ../copy/adr/*", shell=True, check=True))
        first, again = (seconds(lambda: box.ctl("import", "docs")) for _ in "12")
        assert len(box.titles()) == 2000
        result = f"{first:.1f} s; copying and syncing the files takes {copy:.1f} s"
        report.row("2,000 ADRs of 2 KB, with the rule checks, before embedding", result, "≤ 10 s", first <= 10)
        report.row("The same again, unchanged", f"{again:.1f} s")
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
