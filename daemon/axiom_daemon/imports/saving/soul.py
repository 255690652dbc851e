"""Saving imported text in the soul. Each source has a marked part of a soul file, which a later import replaces."""

import os
import re

from axiom_client.protocol.exchange import Change, ImportedRecord
from axiom_client.text import one_line
from axiom_daemon.imports.saving.context import SaveContext
from axiom_daemon.memory import soul
from axiom_daemon.secrets import redact


def save_soul(context: SaveContext) -> list[ImportedRecord]:
    """Add or replace each source's part of the soul, and return the report's lines."""
    original_texts = context.project.views[context.root].soul
    texts = dict(original_texts)
    report = []
    for name, imported_text, position in context.batch.soul:
        origin = context.batch.origin(position.path)
        new_text, change = _with_part(texts.get(name, ""), imported_text, origin)
        if change != "unchanged":
            texts[name] = new_text
        report.append(context.report_line("soul file", name, os.path.basename(position.path), "", change, position))
    changed = {name: text for name, text in texts.items() if text != original_texts.get(name)}
    if changed and not context.is_dry_run:
        soul.amend(context.project, context.root, changed, context.actor)
    return report


def _with_part(file_text: str, imported_text: str, origin: str) -> tuple[str, Change]:
    content = redact(imported_text).strip()
    label = one_line(origin).replace("--", "-")  # Two hyphens could end the comment.
    opening = f"<!-- from {label} -->"
    closing = f"<!-- end of {label} -->"
    part = f"{opening}\n{content}\n{closing}"
    if old_part := re.search(f"(?s){re.escape(opening)}(.*?){re.escape(closing)}", file_text):
        if old_part[1].strip() == content:
            return file_text, "unchanged"
        return file_text[: old_part.start()] + part + file_text[old_part.end() :], "updated"
    if content in file_text:
        return file_text, "unchanged"
    is_a_whole_file = imported_text.startswith("# ")
    if is_a_whole_file and not soul.says_anything(file_text):
        return imported_text, "added"
    return f"{file_text.rstrip()}\n\n{part}", "added"
