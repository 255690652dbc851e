"""Model-labelled decision logs, and what the rules alone make of them."""

import json

from axiom_client.protocol.decisions import Decision
from axiom_daemon.conflicts.rules import ConflictRules
from axiom_daemon.projects.record import decision_record
from axiom_daemon.projects.stances import Stances
from tests.support.sandbox import DATA

FOLDER = DATA / "contradictions"


def read_logs(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def fields_of(decision):
    return {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in decision.items()
        if value and name != "id"
    }


def without_paths(log):
    return {**log, "decisions": [{**decision, "paths": []} for decision in log["decisions"]]}


def without_conflicts(log):
    """The log without the later side of each conflict, so that nothing in it contradicts."""
    later_sides = {conflict["b"] for conflict in log["conflicts"]}
    decisions = [decision for decision in log["decisions"] if decision["id"] not in later_sides]
    return {**log, "decisions": decisions, "conflicts": []}


def false_flags(log):
    """The flagged pairs that are labelled neither as a conflict nor as unclear."""
    labelled = {frozenset((conflict["a"], conflict["b"])) for conflict in log["conflicts"]}
    return flagged_pairs(log).keys() - labelled - set(map(frozenset, log["unclear"]))


def records_of(decisions):
    """The records of decisions that were made in this order."""
    records = []
    for number, fields in enumerate(decisions):
        decision = Decision(id=fields.get("id", f"d{number}"), created=f"{number:04}", **fields_of(fields))
        records.append(decision_record(decision, "", ""))
    return records


def replay(decisions):
    """Each decision's id, with the flags that it raises against those before it."""
    rules, live = ConflictRules(Stances()), {}
    for record in records_of(decisions):
        live[record.key] = record
        yield record.id, list(rules.flags(record, live))


def flagged_pairs(log):
    flags = ((own, flag) for own, flags in replay(log["decisions"]) for flag in flags if flag.kind != "duplicate")
    return {frozenset((own, flag.other.id)): flag.kind for own, flag in flags}
