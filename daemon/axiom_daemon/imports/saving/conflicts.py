"""Saving imported conflicts and rulings."""

from msgspec.structs import replace

from axiom_client.protocol.exchange import Change, ImportedRecord
from axiom_client.text import one_line
from axiom_daemon.conflicts.findings import finding
from axiom_daemon.conflicts.log import ConflictLog
from axiom_daemon.imports.batch import ImportedConflict, id_for
from axiom_daemon.imports.saving.context import SaveContext
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records import ruling as ruling_file
from axiom_daemon.records.ruling import Ruling, conflict_id
from axiom_daemon.secrets import redact, without_secrets

_STATE_BY_OUTCOME = {None: "open", "keep": "resolved", "dismiss": "dismissed", "defer": "deferred", "undo": "open"}
_FOUND_BY = "import"


def save_conflicts(context: SaveContext, conflict_log: ConflictLog, local_ids: dict[str, str]) -> list[ImportedRecord]:
    """Log the batch's conflicts, write its rulings and one for each settled conflict, and return the report's lines."""
    view = context.project.views[context.root]
    report = []
    new_rulings = []
    for ruling, position in context.batch.rulings:
        change: Change = "unchanged" if ruling.id in view.ruling_ids else "added"
        if change == "added":
            new_rulings.append(replace(ruling, **_local_sides(ruling, local_ids)))
        report.append(context.report_line("ruling", ruling.id, ruling.reason, ruling.state, change, position))

    for imported, position in context.batch.conflicts:
        conflict = replace(imported, **_local_sides(imported, local_ids))
        pair_id = conflict_id(conflict.a, conflict.b)
        standing = view.rulings.get(pair_id)
        change = _change(conflict, standing, conflict_log)
        a = view.get(conflict.a)
        b = view.get(conflict.b)
        if a and b and not context.is_dry_run:
            if change == "added":
                conflict_log.add([finding(a, b, "imported", redact(conflict.reason), _FOUND_BY)], context.actor)
            if _needs_ruling(conflict, standing):
                new_rulings.append(_ruling_for(conflict, a, b, standing))
        state = _STATE_BY_OUTCOME[conflict.outcome]
        report.append(context.report_line("conflict", pair_id, conflict.reason, state, change, position))

    if new_rulings and not context.is_dry_run:
        _write_rulings(context, new_rulings)
    return report


def _local_sides(item: Ruling | ImportedConflict, local_ids: dict[str, str]) -> dict[str, str]:
    """Return the fields that name decisions, with the ids that those decisions have in this checkout."""
    sides = {"a": item.a, "b": item.b, "winner": item.winner}
    if isinstance(item, Ruling):
        sides |= {"exception": item.exception, "amended": item.amended}
    return {field: local_ids.get(decision_id, decision_id) for field, decision_id in sides.items()}


def _change(conflict: ImportedConflict, standing: Ruling | None, conflict_log: ConflictLog) -> Change:
    if standing is None and not _is_known(conflict, conflict_log):
        return "added"
    return "updated" if _needs_ruling(conflict, standing) else "unchanged"


def _is_known(conflict: ImportedConflict, conflict_log: ConflictLog) -> bool:
    """Say whether the conflict was imported before, or is one that was found here and exported."""
    for known in conflict_log.findings(conflict.a):
        if conflict.b in known.pair and (known.found_by == _FOUND_BY or known.reason == conflict.reason):
            return True
    return False


def _needs_ruling(conflict: ImportedConflict, standing: Ruling | None) -> bool:
    if conflict.outcome is None:
        return False
    if standing is None:
        return True
    # A ruling made here stands, unless it only put the matter off.
    return standing.outcome == "defer" and conflict.outcome != "defer"


def _ruling_for(conflict: ImportedConflict, a: DecisionRecord, b: DecisionRecord, standing: Ruling | None) -> Ruling:
    assert conflict.outcome is not None
    ruling = Ruling(
        id=id_for(f"{conflict_id(conflict.a, conflict.b)} {conflict.outcome}"),
        outcome=conflict.outcome,
        winner=conflict.winner,
        a=conflict.a,
        a_revision=a.revision,
        b=conflict.b,
        b_revision=b.revision,
        round=standing.round + 1 if standing else 1,
        reason=one_line(conflict.reason, 2000),
        created=conflict.created,
        note=conflict.note[:10_000],
    )
    return without_secrets(ruling)


def _write_rulings(context: SaveContext, rulings: list[Ruling]) -> None:
    files = {ruling_file.file_name(ruling): ruling_file.render(ruling) for ruling in rulings}
    ids = [ruling.id for ruling in rulings]
    context.write(files, "rulings.imported", ids=ids)
