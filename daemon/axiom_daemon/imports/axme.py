"""AXME Code's `.axme-code/` folder. Its front matter looks like YAML, and is not."""

import glob
import os
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple, get_args

from axiom_client.protocol.decisions import Decision, Enforcement, Status
from axiom_client.protocol.memories import Memory
from axiom_client.protocol.sessions import Handoff
from axiom_client.text import one_line
from axiom_daemon.imports import axme_safety
from axiom_daemon.imports.adr.status import read_status, unknown_status_warning
from axiom_daemon.imports.batch import ImportBatch, ImportedJob, Position, SoulText, id_for
from axiom_daemon.imports.values import first_text, keyword, read_choice, read_priority
from axiom_daemon.memory.soul import CONTEXT, CONVENTIONS
from axiom_daemon.rulefiles.markup import split_front_matter
from axiom_daemon.rulefiles.outline import as_markdown, items_of, sections_of, without_title

_ENFORCEMENTS: tuple[Enforcement, ...] = get_args(Enforcement)
_SOUL_FILE_BY_TOPIC = {"stack": CONTEXT, "structure": CONTEXT, "glossary": CONTEXT, "patterns": CONVENTIONS}
_HANDOFF_FIELD = re.compile(r"(?i)\b(date|session|stopped at): *([^|\n]*)")
_QUESTION_FIELD = re.compile(r"(?s)\*\*(\w+)\*\*:(.*?)(?=\n\*\*|\Z)")


class _Document(NamedTuple):
    """A Markdown file with front matter."""

    id: str
    """The id for its record in Axiom, which stays the same when AXME archives the file."""
    origin: str
    fields: dict[str, str]
    body: str
    """Without the heading that repeats the title."""
    position: Position
    is_archived: bool


def read(batch: ImportBatch, folder: str) -> None:
    """Read the decisions, memories, safety rules, handoffs, backlog and project notes in `.axme-code/`."""
    _read_decisions(batch, folder)
    _read_memories(batch, folder)
    axme_safety.read(batch, f"{folder}/safety/rules.yaml")
    _read_handoffs(batch, folder)
    _read_backlog(batch, folder)
    _read_oracle(batch, folder)
    _read_questions(batch, f"{folder}/open-questions.md")
    for path in _paths(folder, "worklog.*", "sessions", "deploy", "test-plan.yaml", "plans/*.md"):
        if not os.path.basename(path).startswith("handoff"):
            batch.skip(Position(path), "Axiom has no place for AXME's logs, plans and checklists.")


def _paths(folder: str, *patterns: str) -> Iterator[str]:
    for pattern in patterns:
        for name in sorted(glob.glob(pattern, root_dir=folder, include_hidden=True)):
            if os.path.basename(name).lower() != "index.md":
                yield f"{folder}/{name}"


def _read_documents(batch: ImportBatch, folder: str, *patterns: str) -> Iterator[_Document]:
    for path in _paths(folder, *patterns):
        text = batch.read_text(path)
        if text is None:
            continue
        position = Position(path, 1)
        fields, body = split_front_matter(text, is_yaml=False)
        if not fields.get("title"):
            batch.fail(position, "it has no front matter with a `title`.")
            continue
        origin = batch.origin(path)
        yield _Document(
            id=id_for(origin.replace("archive/", "").removeprefix(".axme-code/")),
            origin=origin,
            fields=fields,
            body=as_markdown(without_title(sections_of(body))),
            position=position,
            is_archived=path.startswith(f"{folder}/archive/"),
        )


def _read_decisions(batch: ImportBatch, folder: str) -> None:
    documents = list(_read_documents(batch, folder, "archive/decisions/*.md", "decisions/*.md"))
    superseded_ids = _superseded_ids(batch, documents)
    for document in documents:
        fields = document.fields
        status = _decision_status(batch, document)
        if document.is_archived and status != "superseded":
            status = "retired"
        rationale = document.body
        if reason := first_text(fields, "revokedreason", "archivedreason"):
            rationale += f"\n\nRevoked: {reason}"
        decision = Decision(
            id=document.id,
            title=fields["title"],
            rationale=rationale,
            status=status,
            enforcement=read_choice(fields.get("enforce"), _ENFORCEMENTS, "informational"),
            supersedes=tuple(superseded_ids[document.id]),
            created=batch.read_date(fields.get("date"), document.position),
            origin=document.origin,
        )
        batch.add_decision(decision, document.position)


def _superseded_ids(batch: ImportBatch, documents: list[_Document]) -> dict[str, list[str]]:
    """Map each decision's id to the ids of those that it supersedes, whichever side says so."""
    ids_by_number: defaultdict[str, list[str]] = defaultdict(list)
    for document in documents:
        ids_by_number[keyword(document.fields.get("id"))].append(document.id)
    superseded_ids: dict[str, list[str]] = {document.id: [] for document in documents}
    for document in documents:
        superseded_ids[document.id] += _linked_ids(batch, document, "supersedes", ids_by_number)
        for successor_id in _linked_ids(batch, document, "supersededby", ids_by_number):
            superseded_ids[successor_id].append(document.id)
    return superseded_ids


def _linked_ids(batch: ImportBatch, document: _Document, field: str, ids_by_number: dict[str, list[str]]) -> list[str]:
    """Resolve the numbers in a field, such as `D-001, D-002`, and warn of any that fits no decision or several."""
    linked = []
    for written in document.fields.get(field, "").split(","):
        number = keyword(written)
        if not number:
            continue
        others = [other_id for other_id in ids_by_number.get(number, []) if other_id != document.id]
        if len(others) == 1:
            linked.append(others[0])
        else:
            message = f"{len(others) or 'no'} other decisions have the id {number.upper()}, so the link is not taken."
            batch.warn(document.position, message)
    return linked


def _decision_status(batch: ImportBatch, document: _Document) -> Status:
    fields = document.fields
    if fields.get("supersededby"):
        return "superseded"
    written_status = fields.get("status") or "active"
    status = read_status([written_status])
    if status is None:
        batch.warn(document.position, unknown_status_warning(written_status))
        return "proposed"
    if status == "active" and keyword(fields.get("source")) == "preset":
        batch.warn(document.position, "it is AXME's stock text, so the record is taken as proposed.")
        return "proposed"
    return status


def _read_memories(batch: ImportBatch, folder: str) -> None:
    for document in _read_documents(batch, folder, "archive/memory/*/*.md", "memory/*/*.md"):
        fields = document.fields
        created = batch.read_date(fields.get("date"), document.position)
        memory = Memory(
            id=document.id,
            kind="feedback" if keyword(fields.get("type")) == "feedback" else "pattern",
            title=fields["title"],
            body=document.body,
            tags=(fields.get("keywords", ""),),
            status="retired" if document.is_archived else "active",
            created=created,
            last_verified=created[:10],
            origin=document.origin,
        )
        batch.add_memory(memory, document.position)


def _read_handoffs(batch: ImportBatch, folder: str) -> None:
    by_session = {}
    for path in _paths(folder, "plans/handoff.md", "plans/handoff-*.md"):
        position = Position(path, 1)
        if handoff := _read_handoff(batch, position):
            by_session[handoff.session] = handoff, position
    batch.handoffs += sorted(by_session.values(), key=lambda pair: pair[0].started)


def _read_handoff(batch: ImportBatch, position: Position) -> Handoff | None:
    text = batch.read_text(position.path) or ""
    header: dict[str, str] = {}
    for name, value in _HANDOFF_FIELD.findall(text):
        header.setdefault(name.lower(), value.strip())
    if not header.get("session"):
        batch.fail(position, "it has no `Session:` line.")
        return None
    entries: defaultdict[str, list[str]] = defaultdict(list)
    for section in sections_of(text):
        entries[section.name] = [item.text for item in items_of(section) if keyword(item.text) != "none"]
    uncommitted = [f"Uncommitted work on {branch}" for branch in entries["dirty branches"]]
    return Handoff(
        session=f"axme-{header['session'].lower()}",
        host="axme",
        root=batch.root,
        started=batch.read_date(header.get("date"), position),
        ended=True,
        task=header.get("stopped at", ""),
        summary="; ".join(entries["summary"] + entries["in progress"] + uncommitted),
        pull_requests=[entry.rpartition(" - ")[2] for entry in entries["prs"]],
        last_test="; ".join(entries["test results"]),
        blockers=entries["blockers"],
        next_steps=entries["next steps"],
    )


def _read_backlog(batch: ImportBatch, folder: str) -> None:
    for document in _read_documents(batch, folder, "backlog/*.md"):
        fields = document.fields
        job = ImportedJob(
            origin=document.origin,
            title=_unquoted(fields["title"]),
            description=document.body,
            priority=read_priority(fields.get("priority")),
            state="done" if keyword(fields.get("status")) == "done" else "open",
            created=batch.read_date(fields.get("created"), document.position),
        )
        batch.jobs.append((job, document.position))


def _unquoted(title: str) -> str:
    inside_quotes = re.sub(r'^"(.*)"$', r"\1", title)
    return re.sub(r'\\+(["\\])', r"\1", inside_quotes)


def _read_oracle(batch: ImportBatch, folder: str) -> None:
    """Read `oracle/`, where AXME describes the project, as parts of the soul."""
    for topic, soul_name in _SOUL_FILE_BY_TOPIC.items():
        path = f"{folder}/oracle/{topic}.md"
        sections = sections_of(batch.read_text(path) or "")
        if text := as_markdown(sections, top_level=3):
            batch.soul.append(SoulText(soul_name, f"## {topic.capitalize()}\n\n{text}", Position(path)))


def _read_questions(batch: ImportBatch, path: str) -> None:
    bullets = []
    for section in sections_of(batch.read_text(path) or ""):
        fields = {name.lower(): value.strip() for name, value in _QUESTION_FIELD.findall(section.text)}
        if "question" in fields:
            answer = fields.get("answer", "").replace("_(empty)_", "") or "Not answered yet."
            bullets.append(one_line(f"- {fields['question']} {answer} {fields.get('context', '')}"))
    if bullets:
        batch.soul.append(SoulText(CONTEXT, "## Questions\n\n" + "\n".join(bullets), Position(path)))
