"""The mem-refs store. It is one person's, with their mail and contacts in it, so all of it becomes private memories."""

import glob
import json
import os
import re

from axiom_client.nested import text_at
from axiom_client.protocol.memories import Memory
from axiom_client.text import one_line
from axiom_daemon.imports.batch import At, ImportBatch, id_for, word
from axiom_daemon.imports.outline import plain, split_front_matter
from axiom_daemon.records.tidying import tidy_line
from axiom_daemon.secrets import strings_in

FILES = tuple(
    f"{name}s.jsonl"
    for name in ("gmail_thread", "linkedin_dm", "linear_project", "github_pr", "calendar_event", "misc")
)
_TITLES = ("subject", "title", "name", "summary", "note")


def read_file(haul: ImportBatch, path: str) -> None:
    for fields, at in haul.objects_in(path):
        kind = (word(fields.get("ref_type")) or os.path.basename(path).removesuffix("s.jsonl")).replace("-", " ")
        created, named = (
            haul.date(fields.get("added_at"), at),
            next((key for key in _TITLES if text_at(fields, key)), ""),
        )
        title = one_line(tidy_line(text_at(fields, named)), 300) or f"{kind.capitalize()} {fields.get('id')}"
        rest = {
            key: value
            for key, value in fields.items()
            if key not in ("ref_type", "tags", "added_at", "url") and tidy_line(str(value)) != title
        }
        memory = Memory(
            id=id_for(f"mem-refs {kind} {fields.get('id')} {created or title}"),  # Its own ids repeat.
            kind="reference",
            title=title,
            body="\n".join(
                f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
                for key, value in rest.items()
            ),
            tags=tuple(strings_in(fields.get("tags"))),
            url=text_at(fields, "url"),
            reference_type=kind,
            created=created,
            origin=f"mem-refs {os.path.basename(path)}",
        )
        haul.add_memory(memory, at, is_private=True)


def read(haul: ImportBatch, folder: str) -> None:
    """`folder` is `refs/`. The notes beside it are read if they are within what was asked for."""
    for name in sorted(name for name in os.listdir(folder) if name.endswith(".jsonl")):
        read_file(haul, f"{folder}/{name}")
    top = os.path.dirname(folder)
    names = [
        name for each in ("identity", "projects", "rules") for name in sorted(glob.glob(f"{each}/*.md", root_dir=top))
    ]
    for name in names if haul.boundary != folder and os.path.basename(folder) == "refs" else ():
        at, (fields, body) = At(f"{top}/{name}", 1), split_front_matter(haul.text_of(f"{top}/{name}") or "")
        verified = re.search(r"(?im)^last_verified: *(.*)", body)
        if body := (body.replace(verified[0], "") if verified else body).strip():
            title = one_line(plain(body.partition("\n")[0].lstrip("# ")), 300)
            date = haul.date(verified[1] if verified else fields.get("last_verified"), at)[:10]
            memory = Memory(
                id=id_for(f"mem-refs {name}"),
                title=title,
                body=body * (body != title),
                last_verified=date,
                origin=f"mem-refs {name}",
            )
            haul.add_memory(memory, at, is_private=True)
