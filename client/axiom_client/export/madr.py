"""MADR 4 files. What MADR has no place for goes under `axiom` in the front matter."""

from collections import defaultdict
from typing import Any

import msgspec
import yaml

from axiom_client.protocol.decisions import Decision
from axiom_client.protocol.exchange import RATIONALE_BEGINS, RATIONALE_ENDS, Bundle
from axiom_client.text import slug

_STATUSES = {"active": "accepted", "retired": "deprecated"}
_IN_THE_TEXT = ("title", "status", "rationale", "alternatives", "author")


def files_of(bundle: Bundle) -> dict[str, str]:
    numbers = {each.id: number for number, each in enumerate(bundle.decisions, start=1)}
    successors = {
        old: each.id
        for each in bundle.decisions
        if each.status not in ("proposed", "rejected")
        for old in each.supersedes
    }
    extras: defaultdict[str, defaultdict[str, list[Any]]] = defaultdict(lambda: defaultdict(list))
    for ruling in bundle.rulings:
        extras[ruling["a"]]["rulings"].append({name: value for name, value in ruling.items() if value})
        successors |= {
            side: ruling["winner"] for side in (ruling["a"], ruling["b"]) if ruling["winner"] in numbers.keys() - {side}
        }
    for finding in bundle.open_conflicts:
        extras[finding.a]["open_conflicts"].append(msgspec.to_builtins(finding))
    return {
        f"{numbers[each.id]:04}-{slug(each.title) or each.id}.md": _text(
            each, numbers.get(successors.get(each.id, "")), dict(extras[each.id])
        )
        for each in bundle.decisions
    }


def _text(decision: Decision, successor: int | None, extra: dict[str, Any]) -> str:
    status = _STATUSES.get(decision.status, decision.status)
    fields = msgspec.json.decode(msgspec.json.encode(decision))
    front = {
        "status": f"superseded by ADR-{successor:04}" if status == "superseded" and successor else status,
        "date": decision.created[:10],
        "decision-makers": decision.author,
        "axiom": {
            name: value
            for name, value in fields.items()
            if name not in _IN_THE_TEXT and value not in ("", None, [], {})
        }
        | extra,
    }
    head = yaml.dump(
        {name: value for name, value in front.items() if value},
        Dumper=yaml.CSafeDumper,
        sort_keys=False,
        allow_unicode=True,
    )
    parts = [
        f"---\n{head}---\n\n# {decision.title}",
        "## Context and Problem Statement",
        "\n\n".join(filter(None, (RATIONALE_BEGINS, decision.rationale, RATIONALE_ENDS))),
        "## Considered Options",
        "\n".join(f"* {each}" for each in (decision.title, *decision.alternatives)),
        "## Decision Outcome",
        f'Chosen option: "{decision.title}".',
        *["### Consequences", "\n".join(f"* {each}" for each in decision.constraints)] * bool(decision.constraints),
    ]
    return "\n\n".join(parts) + "\n"
