"""Saving imported text in the soul. Each source has a marked part of a soul file, which a later import replaces."""

import os
import re

from axiom_client.protocol.exchange import Change, ImportedRecord
from axiom_client.text import one_line
from axiom_daemon.imports.batch import ImportBatch, SoulText
from axiom_daemon.imports.saving.context import SaveContext
from axiom_daemon.memory import soul
from axiom_daemon.records.ids import derived_id
from axiom_daemon.secrets import redact

# A part opens with a digest of the text that was imported, which tells a change here from one in the source.
_DIGEST = re.compile(r"<!-- digest (\w+) -->")


def save_soul(context: SaveContext) -> list[ImportedRecord]:
    """Add or replace each source's part of the soul, and return the report's lines."""
    original_texts = context.project.views[context.root].soul
    texts = dict(original_texts)
    report = []
    for imported in context.batch.soul:
        name, position = imported.name, imported.position
        new_text, change = _with_part(texts.get(name, ""), imported, context.batch)
        if change != "unchanged":
            texts[name] = new_text
        report.append(context.report_line("soul file", name, os.path.basename(position.path), "", change, position))
    changed = {name: text for name, text in texts.items() if text != original_texts.get(name)}
    if changed and not context.is_dry_run:
        soul.amend(context.project, context.root, changed, context.actor)
    return report


def _with_part(file_text: str, imported: SoulText, batch: ImportBatch) -> tuple[str, Change]:
    content = redact(imported.text).strip()
    label = one_line(batch.origin(imported.position.path)).replace("--", "-")  # Two hyphens could end the comment.
    opening = f"<!-- from {label} -->"
    closing = f"<!-- end of {label} -->"
    part = f"{opening}\n<!-- digest {_digest(content)} -->\n{content}\n{closing}"
    if old_part := re.search(f"(?s){re.escape(opening)}(.*?){re.escape(closing)}", file_text):
        if _has_been_imported(content, old_part[1]):
            return file_text, "unchanged"
        if _is_edited(old_part[1]):
            reason = f"its part of {imported.name} was edited here, so the source's text is not taken."
            batch.warn(imported.position, f"{reason} To take it, delete that part with its marks.")
            return file_text, "unchanged"
        return file_text[: old_part.start()] + part + file_text[old_part.end() :], "updated"
    if content in file_text:
        return file_text, "unchanged"
    if content.startswith("# ") and not soul.says_anything(file_text):
        return imported.text if imported.is_whole_file else part, "added"
    return f"{file_text.rstrip()}\n\n{part}", "added"


def _has_been_imported(content: str, part: str) -> bool:
    digest = _DIGEST.search(part)
    return digest[1] == _digest(content) if digest else content in part


def _is_edited(part: str) -> bool:
    digest = _DIGEST.search(part)
    return digest is not None and digest[1] != _digest(_DIGEST.sub("", part, count=1))


def _digest(text: str) -> str:
    """Return a digest that a formatter's changes to white space leave alone."""
    return derived_id(" ".join(text.split()))
