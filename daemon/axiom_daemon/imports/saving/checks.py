"""Saving the checks and waivers of an export."""

from msgspec.structs import replace

from axiom_client.protocol.exchange import Change, ImportedRecord
from axiom_daemon.checks import check_file
from axiom_daemon.checks.submitted import Submitted
from axiom_daemon.imports.saving.context import SaveContext
from axiom_daemon.records import waiver as waiver_file
from axiom_daemon.records.reading import Unreadable


def save_checks(context: SaveContext, local_ids: dict[str, str]) -> list[ImportedRecord]:
    """Add the checks and waivers that are not here yet, and return the report's lines. None that is here is changed."""
    batch = context.batch
    view = context.project.views[context.root]
    files = {}
    report = []
    for check, position in batch.checks:
        decision_id = local_ids.get(check.decision, check.decision)
        try:
            text = Submitted(check.text).file_text(decision_id)
            definition = check_file.parse(text)
        except Unreadable as error:
            batch.fail(position, f"the check {check.id}, line {error.line or 1}: {error}")
            continue
        change: Change = "unchanged"
        if all(known.definition != definition for known in view.checks_by_decision.get(decision_id, ())):
            if check.id in view.checks:
                batch.skip(position, f"the check {check.id} differs from the one here, which stays.")
                continue
            files[check_file.file_name(check.id)] = text
            change = "added"
        report.append(context.report_line("check", check.id, definition.message, "", change, position))
    for waiver, position in batch.waivers:
        local = replace(waiver, decision=local_ids.get(waiver.decision, waiver.decision))
        change = "unchanged" if any(known.id == waiver.id for known in view.waivers.values()) else "added"
        if change == "added":
            files[waiver_file.file_name(local)] = waiver_file.render(local)
        report.append(context.report_line("waiver", waiver.id, waiver.reason, "", change, position))
    if files and not context.is_dry_run:
        context.write(files, "checks.imported")
    return report
