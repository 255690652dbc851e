"""How well real rule files are read with no model: `python -m tests.benchmarks.rule_files FOLDER [--verbose]`.

FOLDER has a folder `OWNER+NAME` for each project in `tests/data/rule_files/labels.toml`, with the file at the commit
named there. The labels are by line, so a line with several rules counts once, and a wrong sentence on it is not seen.
"""

import argparse
import re
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

from axiom_daemon.imports.batch import ImportBatch
from axiom_daemon.imports.rules.proposing import ScopedFile, proposals_in
from tests.support.sandbox import DATA

_NEGATION = re.compile(r"(?i)\b(?:never|not|don't|no|avoid|forbidden)\b")


def statements_of(label: str) -> list[range]:
    """Return the lines of each statement in a label such as "3 5-7 9+1"."""
    found = []
    for part in label.split():
        first, _, last = part.partition("-")
        start, _, more = first.partition("+")
        for line in range(int(start), int(last or start) + 1):
            found.append(range(line, line + int(more or 0) + 1))
    return found


def lines_of(label: str) -> set[int]:
    return {line for statement in statements_of(label) for line in statement}


def measure(root: Path, labels: dict[str, str]) -> tuple[Counter[str], list[str]]:
    """Return one file's counts, and a line for each fault."""
    path = root / labels["path"]
    text = path.read_text()
    file = ScopedFile(str(path), text, "", ())
    proposed = [(position.line, proposal) for proposal, position in proposals_in(ImportBatch(str(root)), file, set())]
    rules = statements_of(labels["rules"])
    proposed_lines = {line for line, _ in proposed}
    faults = []
    for rule in rules:
        if proposed_lines.isdisjoint(rule):
            faults.append(("missed", rule[0], text.split("\n")[rule[0] - 1].strip()))
    for line, proposal in proposed:
        title = proposal.draft.title
        if line not in lines_of(labels["rules"]) | lines_of(labels["either"]):
            faults.append(("junk", line, title))
        if line in lines_of(labels["bans"]) and not _NEGATION.search(title):
            faults.append(("inverted", line, title))
        if line not in lines_of(labels["checks"]):
            faults += [
                ("unconfirmed", line, check.partition("breaks:")[0].replace("\n", " ")) for check in proposal.checks
            ]
    counts = Counter(kind for kind, _, _ in faults)
    counts.update(
        files=1, rules=len(rules), proposals=len(proposed), checks=sum(len(each.checks) for _, each in proposed)
    )
    return counts, [f"  {kind} {line}: {words[:230]}" for kind, line, words in faults]


def summary(name: str, counts: Counter[str]) -> str:
    found = counts["rules"] - counts["missed"]
    return (
        f"{name}: {found} of {counts['rules']} rules proposed ({found / max(counts['rules'], 1):.1%}), "
        f"{counts['junk']} of {counts['proposals']} proposals junk ({counts['junk'] / max(counts['proposals'], 1):.1%}), "
        f"{counts['inverted']} inverted, {counts['checks'] - counts['unconfirmed']} of {counts['checks']} checks right"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--verbose", action="store_true", help="list each fault")
    arguments = parser.parse_args()
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for labels in tomllib.loads((DATA / "rule_files/labels.toml").read_text())["files"]:
        root = arguments.folder.resolve() / labels["repository"].replace("/", "+")
        if not (root / labels["path"]).exists():
            print(f"{labels['repository']}: {labels['path']} is not in {root}")
            continue
        counts, faults = measure(root, labels)
        totals[labels["group"]] += counts
        print(summary(labels["repository"], counts))
        if arguments.verbose and faults:
            print("\n".join(faults))
    for group, counts in totals.items():
        print(summary(f"The {group} {counts['files']} files", counts))


if __name__ == "__main__":
    main()
