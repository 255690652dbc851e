"""Axiom's own exports, and lists of decisions in JSON."""

import re
from typing import Any

import msgspec

from axiom_client.errors import UsageError
from axiom_client.protocol import loose
from axiom_client.protocol.decisions import Decision
from axiom_client.protocol.exchange import RATIONALE_BEGINS, RATIONALE_ENDS, OpenFinding
from axiom_client.protocol.memories import Memory
from axiom_daemon.enforcement.policy import Policy
from axiom_daemon.imports.adr.status import read_status
from axiom_daemon.imports.batch import At, ImportBatch, Verdict, id_for, lowered
from axiom_daemon.records import ruling as ruling_file
from axiom_daemon.records.memory import SOUL_NAMES
from axiom_daemon.records.reading import Unreadable

FORMAT = 1


def _decision(haul: ImportBatch, fields: dict[str, Any], at: At) -> None:
    fields = {name: value for name, value in fields.items() if name not in ("revision", "file", "checked", "stale")}
    try:
        identity = fields.get("id") or id_for(f"{haul.origin(at.path)} {fields.get('title')}")
        haul.add_decision(
            loose.convert(fields | {"id": identity, "created": haul.date(fields.get("created"), at)}, Decision), at
        )
    except UsageError as error:
        haul.fail(at, f"“{str(fields.get('title'))[:60]}”: {error}")


def _conflicts(haul: ImportBatch, fields: dict[str, Any], at: At) -> None:
    try:
        for each in msgspec.convert(fields.get("rulings") or [], list[dict[str, Any]]):
            haul.rulings.append((ruling_file.from_fields(each), at))
        for finding in msgspec.convert(fields.get("open_conflicts") or [], list[OpenFinding]):
            haul.verdicts.append((Verdict(finding.a, finding.b, finding.reason), at))
    except (UsageError, msgspec.ValidationError) as error:
        haul.fail(at, f"in its rulings or conflicts: {error}")


def read_madr(haul: ImportBatch, path: str, front: dict[str, Any], body: str) -> None:
    """The title, status, rationale and options may have been edited since. The rest is under `axiom`."""
    before, _, rest = body.partition(RATIONALE_BEGINS)
    rationale, _, after = rest.rpartition(RATIONALE_ENDS)
    title, extra = re.search(r"(?m)^# +(.*)", before), lowered(front["axiom"])
    if not (title and rest and extra):
        haul.fail(At(path, 1), f"this export has lost its title, its `axiom` fields or its `{RATIONALE_BEGINS}` marks.")
        return
    fields = {name: value for name, value in extra.items() if name not in ("rulings", "open_conflicts")} | {
        "title": title[1],
        "status": read_status([str(front.get("status") or "accepted")]) or "proposed",
        "rationale": rationale,
        "alternatives": re.findall(r"(?m)^\* +(.*)", after.partition("\n## Decision Outcome")[0])[1:],
        "author": front.get("decision-makers"),
    }
    at = At(path, before.count("\n", 0, title.start()) + 1)
    _decision(haul, fields, at)
    _conflicts(haul, extra, at)


def read_lines(haul: ImportBatch, path: str) -> None:
    for fields, at in haul.objects_in(path):
        _decision(haul, fields, at)


def read_json(haul: ImportBatch, path: str) -> None:
    failures, content, at = len(haul.unreadable), haul.json_of(path), At(path)
    bundle = {"axiom_export": FORMAT, "decisions": content} if isinstance(content, list) else lowered(content)
    if bundle.get("axiom_export") != FORMAT:
        if len(haul.unreadable) == failures:
            haul.fail(
                at,
                "a newer Axiom wrote this. Upgrade."
                if "axiom_export" in bundle
                else "this is neither an export nor a list of decisions.",
            )
        return
    try:
        for each in msgspec.convert(bundle.get("decisions", []), list[Any]):
            _decision(haul, lowered(each), at)
        _conflicts(haul, bundle, at)
        for each in msgspec.convert(bundle.get("memories", []), list[dict[str, Any]]):
            haul.add_memory(loose.convert(each, Memory), at)
        soul = msgspec.convert(bundle.get("soul", {}), dict[str, str])
        haul.soul += [(name, soul[name], at) for name in SOUL_NAMES if name in soul]
        policy = Policy(msgspec.convert(bundle.get("rules", ""), str))
    except (UsageError, Unreadable, ValueError) as error:
        haul.fail(at, f"the rest of it could not be read: {error}")
        return
    haul.rules += [(each, at) for each in policy.entries]
    haul.policy += [(key, each, at) for key in ("protected_branches", "recipes") for each in getattr(policy.file, key)]
    haul.policy += [("strict_context", True, at)] * policy.file.strict_context
