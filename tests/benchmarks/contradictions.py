"""How many conflicts the rules flag, and the reply shows: `python -m tests.benchmarks.contradictions [LOGS.jsonl]...`."""

import random
import sys
from collections import Counter
from pathlib import Path

from axiom_client.protocol.decision_requests import AddDecisions, Check
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.envelope import AgentCall
from axiom_client.protocol.tools import AddDecision, QueryDecisions
from tests.benchmarks.measuring import Report, scratch_project
from tests.support.logs import (
    FOLDER,
    false_flags,
    fields_of,
    flagged_pairs,
    read_logs,
    without_conflicts,
    without_paths,
)
from tests.support.sandbox import saved_id

KINDS = ("replacement", "revival", "negation", "value", "emergent")


def rules_alone(report, label, logs, has_target):
    right, wrong, found, labelled = Counter(), Counter(), Counter(), Counter()
    for log in logs:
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
    for measure, value, detail, least in (("precision", precision, by_rule, 0.95), ("recall", recall, by_kind, 0.33)):
        target = (f"≥ {least:.2f}", value >= least) if has_target else ()
        report.row(f"Rules alone, {label}: {measure}", f"{value:.2f} ({detail})", *target)


def flags_where_nothing_contradicts(report, label, logs, has_target=True):
    decisions = sum(len(log["decisions"]) for log in logs)
    false = sum(len(false_flags(log)) for log in logs)
    target = ("≤ 1 in 200", 200 * false <= decisions) if has_target else ()
    report.row(f"False flags with no paths, {label}", f"{false} in {decisions:,} decisions", *target)


def calm_logs(path):
    return [without_paths(without_conflicts(log)) for log in read_logs(path)]


def shuffled_together(logs, group_size=4):
    """Each few projects' logs as one. Some of their decisions would truly clash in one project, and count as false."""
    merged = []
    for start in range(0, len(logs), group_size):
        decisions = []
        for number, log in enumerate(logs[start : start + group_size]):
            decisions += [{**decision, "id": f"{number}{decision['id']}"} for decision in log["decisions"]]
        random.Random(start).shuffle(decisions)
        merged.append({"decisions": decisions, "conflicts": [], "unclear": []})
    return merged


def plan_warnings(report, box):
    """Each plan is put to `query_decisions`, in a project that holds its log without the conflicts."""
    plans = read_logs(FOLDER / "plans.jsonl")
    logs = {log["project"]: without_conflicts(log) for log in read_logs(FOLDER / "more-logs.jsonl")}
    ids = {}
    for project in {plan["project"] for plan in plans}:
        folder = box.home / f"plans-{project}"
        folder.mkdir()
        box.ctl("init", cwd=folder)
        for decision in logs[project]["decisions"]:
            ids[project, decision["id"]] = box.add(cwd=folder, **fields_of(decision)).id
    middle = len(plans) // 2
    for label, half in (("first half", plans[:middle]), ("second half, unseen", plans[middle:])):
        warned = wrongly_warned = 0
        for plan in half:
            reply = box.tool(QueryDecisions(plan["plan"]), cwd=box.home / f"plans-{plan['project']}")
            cited = {line.split()[1] for line in reply.text.splitlines() if line.startswith("WARNING")}
            rejecting_id = ids.get((plan["project"], plan["rejected_in"]))
            if rejecting_id in cited:
                warned += 1
            if cited - {rejecting_id}:
                wrongly_warned += 1
        reviving = len([plan for plan in half if plan["rejected_in"]])
        result = f"{warned} of {reviving} revivals warned of; {wrongly_warned} of {len(half)} plans warned wrongly"
        report.row(f"Plans, {label}", result)


def in_the_reply(report, box, path, size, least):
    """Each log is padded with other projects' decisions, in a project of its own, and recorded over the agents' tool."""
    logs = read_logs(path)
    pool = [
        (log["project"], each)
        for name in ("logs.jsonl", "more-logs.jsonl", "unseen.jsonl")
        for log in read_logs(FOLDER / name)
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
    with_target = [*unseen, FOLDER / "more-unseen.jsonl", FOLDER / "oblique.jsonl"]
    for path in (FOLDER / "more-logs.jsonl", *with_target):
        logs = read_logs(path)
        rules_alone(report, f"`{path.name}`", logs, path in with_target)
        rules_alone(report, f"`{path.name}` with no paths", [without_paths(log) for log in logs], False)
    for path in (
        FOLDER / "more-logs.jsonl",
        FOLDER / "monorepos.jsonl",
        FOLDER / "unseen-monorepos.jsonl",
        *with_target,
    ):
        flags_where_nothing_contradicts(report, f"`{path.name}`", calm_logs(path))
    mixed = shuffled_together(calm_logs(FOLDER / "more-logs.jsonl"))
    flags_where_nothing_contradicts(report, "four projects' logs shuffled into one", mixed, has_target=False)
    with scratch_project() as box:
        plan_warnings(report, box)
        for path in (FOLDER / "logs.jsonl", *unseen):
            in_the_reply(report, box, path, 60, 1.0)
            in_the_reply(report, box, path, 350, 0.9)
    sys.exit(bool(report.missed))


if __name__ == "__main__":
    main()
