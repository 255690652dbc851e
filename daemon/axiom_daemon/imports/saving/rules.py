"""Saving imported rules, reflexes and settings in `rules.toml`."""

from axiom_client.errors import AxiomError
from axiom_client.protocol.exchange import Change, ImportedRecord
from axiom_daemon.enforcement.policy import RULES_FILE, Policy
from axiom_daemon.guard import authoring
from axiom_daemon.imports.batch import Position
from axiom_daemon.imports.saving.context import SaveContext
from axiom_daemon.records import layout, writing
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.secrets import without_secrets


def save_rules(context: SaveContext) -> list[ImportedRecord]:
    """Add what `rules.toml` does not already say, and return the report's lines."""
    batch = context.batch
    if not batch.rules and not batch.rule_settings:
        return []
    original_text = _read_valid_rules(context)
    if original_text is None:
        return []
    text = original_text
    report = []
    for key, value, position in batch.rule_settings:
        with_setting = authoring.with_setting(text, key, value)
        change: Change = "unchanged" if with_setting == text else "added"
        text = with_setting
        report.append(context.report_line("rule", key, str(value), "", change, position))
    for entry, position in batch.rules:
        try:
            text, rule_id, is_new = authoring.with_new_entry(text, without_secrets(entry))
        except AxiomError as error:
            batch.fail(position, str(error))
            continue
        change = "added" if is_new else "unchanged"
        report.append(context.report_line("rule", rule_id, entry.reason, entry.action, change, position))
    if text != original_text and not context.is_dry_run:
        writing.write(context.root, {RULES_FILE: text}, main_root=context.project.path)
        context.record_audit_event("rules.imported")
    return report


def _read_valid_rules(context: SaveContext) -> str | None:
    """Return the text of `rules.toml`. If the file is not valid, report that and return None."""
    try:
        text = authoring.current_rules(context.project.checkouts[context.root].location)
        Policy(text)
    except Unreadable as error:
        position = Position(layout.path_of(context.root, RULES_FILE), error.line)
        context.batch.fail(position, f"no rule was added, because {error}")
        return None
    return text
