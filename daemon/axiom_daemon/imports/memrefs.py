"""The mem-refs store. It is one person's, with their mail and contacts in it, so all of it becomes private memories."""

import glob
import json
import os
import re
from typing import Any

from axiom_client.nested import text_at
from axiom_client.protocol.memories import Memory
from axiom_client.text import one_line
from axiom_daemon.imports.batch import ImportBatch, Position, id_for
from axiom_daemon.imports.values import first_text, keyword
from axiom_daemon.records.tidying import tidy_line
from axiom_daemon.rulefiles.markup import plain_text, split_front_matter
from axiom_daemon.secrets import strings_in

FILES = (
    "gmail_threads.jsonl",
    "linkedin_dms.jsonl",
    "linear_projects.jsonl",
    "github_prs.jsonl",
    "calendar_events.jsonl",
    "miscs.jsonl",
)
_NOTE_FOLDERS = ("identity", "projects", "rules")
_TITLE_KEYS = ("subject", "title", "name", "summary", "note")
# A memory has fields of its own for these.
_KEYS_NOT_IN_BODY = ("ref_type", "tags", "added_at", "url")


def read(batch: ImportBatch, folder: str) -> None:
    """Read the references in `refs/`, and the notes beside that folder if they are within what was asked for."""
    for name in sorted(os.listdir(folder)):
        if name.endswith(".jsonl"):
            read_file(batch, f"{folder}/{name}")
    if batch.boundary == folder or os.path.basename(folder) != "refs":
        return
    store_folder = os.path.dirname(folder)
    for note_folder in _NOTE_FOLDERS:
        for name in sorted(glob.glob(f"{note_folder}/*.md", root_dir=store_folder)):
            _read_note(batch, store_folder, name)


def read_file(batch: ImportBatch, path: str) -> None:
    """Read one file of references."""
    file_name = os.path.basename(path)
    for fields, position in batch.read_json_lines(path):
        written_type = keyword(fields.get("ref_type")) or file_name.removesuffix("s.jsonl")
        reference_type = written_type.replace("-", " ")
        created = batch.read_date(fields.get("added_at"), position)
        title = one_line(tidy_line(first_text(fields, *_TITLE_KEYS)), 300)
        if not title:
            title = f"{reference_type.capitalize()} {fields.get('id')}"
        memory = Memory(
            id=id_for(f"mem-refs {reference_type} {fields.get('id')} {created or title}"),  # The store's ids repeat.
            kind="reference",
            title=title,
            body=_reference_body(fields, title),
            tags=tuple(strings_in(fields.get("tags"))),
            url=text_at(fields, "url"),
            reference_type=reference_type,
            created=created,
            origin=f"mem-refs {file_name}",
        )
        batch.add_memory(memory, position, is_private=True)


def _reference_body(fields: dict[str, Any], title: str) -> str:
    lines = []
    for key, value in fields.items():
        if key in _KEYS_NOT_IN_BODY or tidy_line(str(value)) == title:
            continue
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        lines.append(f"{key}: {text}")
    return "\n".join(lines)


def _read_note(batch: ImportBatch, store_folder: str, name: str) -> None:
    position = Position(f"{store_folder}/{name}", 1)
    front_matter, body = split_front_matter(batch.read_text(position.path) or "")
    last_verified = front_matter.get("last_verified")
    if verified_line := re.search(r"(?im)^last_verified: *(.*)", body):
        last_verified = verified_line[1]
        body = body.replace(verified_line[0], "")
    body = body.strip()
    if not body:
        return
    first_line = body.partition("\n")[0]
    title = one_line(plain_text(first_line.lstrip("# ")), 300)
    memory = Memory(
        id=id_for(f"mem-refs {name}"),
        title=title,
        body="" if body == title else body,
        last_verified=batch.read_date(last_verified, position)[:10],
        origin=f"mem-refs {name}",
    )
    batch.add_memory(memory, position, is_private=True)
