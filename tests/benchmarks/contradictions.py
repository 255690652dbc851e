"""How many conflicts the rules flag, and the reply shows: `python -m tests.benchmarks.contradictions [LOGS.jsonl]...`."""

import random
import sys
from collections import Counter
from pathlib import Path

from axiom_client.protocol.decision_requests import AddDecisions, Check
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.envelope import AgentCall
from axiom_client.protocol.tools import AddDecision
from tests.benchmarks.measuring import Report, scratch_project
from tests.support.logs import FOLDER, fields_of, flagged_pairs, read_logs
from tests.support.sandbox import saved_id

KINDS = ("replacement", "revival", "negation", "value", "emergent")


def rules_alone(report, path, has_target):
    right, wrong, found, labelled = Counter(), Counter(), Counter(), Counter()
    for log in read_logs(path):
        kinds = {frozenset((each["a"], each["b"])): each["kind"] for each in log["conflicts"]}
        labelled.update(kinds.values())
        for pair, rule in flagged_pairs(log).items():
            if pair in kinds:
                right[rule] += 1
                found[kinds[pair]] += 1
            elif pair not in map(frozenset, log["unclear"]):
                wrong[rule] += 1
    precision, recall = right.total() / max((right + wrong).total(), 1), found.total() / labelled.total()
    by_rule = ", ".join(f"{rule} {right[rule]}/{count}" for rule, count in sorted((right + wrong).items()))
    by_kind = ", ".join(f"{kind} {found[kind]}/{labelled[kind]}" for kind in KINDS)
    for measure, value, detail, least in (("precision", precision, by_rule, 0.9), ("recall", recall, by_kind, 0.3)):
        target = (f"≥ {least:.2f}", value >= least) if has_target else ()
        report.row(f"Rules alone, `{path.name}`: {measure}", f"{value:.2f} ({detail})", *target)


def in_the_reply(report, box, path, size, least):
    """Each log is padded with other projects' decisions, in a project of its own, and recorded over the agents' tool."""
    logs = read_logs(path)
    pool = [
        (log["project"], each)
        for name in sorted(FOLDER.glob("*.jsonl"))
        for log in read_logs(name)
        for each in log["decisions"]
    ]
    shown, labelled = Counter(), Counter()
    for log in logs:
        (folder := box.home / f"{path.stem}-{size}-{log['project']}").mkdir()
        box.ctl("init", cwd=folder)
        padding = random.Random(log["project"]).sample(
            [e for project, e in pool if project != log["project"]], size - len(log["decisions"])
        )
        box.call(AddDecisions([Draft(**fields_of(each)) for each in padding]), folder)
        ids, titles = {}, {each["id"]: each["title"] for each in log["decisions"]}
        for decision in log["decisions"]:
            earlier = [
                e for e in log["conflicts"] if decision["id"] in (e["a"], e["b"]) and {e["a"], e["b"]} & ids.keys()
            ]
            if earlier:
                box.call(Check(), folder)
            reply = box.call(AddDecision(**fields_of(decision)), folder, agent=AgentCall("bench", "bench", "", ()))
            assert len(reply.text.encode()) <= 6000
            for conflict in earlier:
                (other,) = {conflict["a"], conflict["b"]} - {decision["id"]}
                labelled[conflict["kind"]] += 1
                shown[conflict["kind"]] += ids[other] in reply.text and (size > 60 or titles[other] in reply.text)
            ids[decision["id"]] = saved_id(reply)
        box.ctl("uninstall", cwd=folder)
    share, by_kind = (
        shown.total() / labelled.total(),
        ", ".join(f"{kind} {shown[kind]}/{labelled[kind]}" for kind in KINDS),
    )
    report.row(
        f"In the reply, `{path.name}` padded to {size}", f"{share:.0%} ({by_kind})", f"≥ {least:.0%}", share >= least
    )


def main():
    report, unseen = Report(), [Path(each).resolve() for each in sys.argv[1:]] or [FOLDER / "unseen.jsonl"]
    for path in (FOLDER / "logs.jsonl", FOLDER / "more-logs.jsonl", *unseen):
        rules_alone(report, path, path in unseen)
    with scratch_project() as box:
        for path in (FOLDER / "logs.jsonl", *unseen):
            in_the_reply(report, box, path, 60, 1.0)
            in_the_reply(report, box, path, 350, 0.9)
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
