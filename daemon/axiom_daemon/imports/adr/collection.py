"""Reading ADRs together: which files are records, which replaces which, and what git knows of them."""

import os
import re
from collections import defaultdict
from collections.abc import Callable

from msgspec.structs import replace

from axiom_client.errors import AxiomError
from axiom_client.protocol.decisions import Decision, SourceLink
from axiom_client.text import one_line
from axiom_daemon.git.dates import FirstCommit, first_commits
from axiom_daemon.imports import own
from axiom_daemon.imports.adr import record
from axiom_daemon.imports.adr.links import Relation
from axiom_daemon.imports.adr.names import date_in, is_numbered, stem_of
from axiom_daemon.imports.adr.record import Adr
from axiom_daemon.imports.adr.references import AdrIndex
from axiom_daemon.imports.batch import ImportBatch, Position
from axiom_daemon.records.reading import is_inside
from axiom_daemon.rulefiles.links import digest_of
from axiom_daemon.rulefiles.markup import plain_text, split_front_matter

SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".adoc")
FOLDER_NAME = re.compile(r"(?i)\.?(?:.*[-_])?m?adrs?|(?:.*[-_ ])?decisions?(?:[-_ ](?:records?|logs?))?")
_TEMPLATE_OR_INDEX = re.compile(
    r"(?:(?:[a-z]{1,5}[-_]?){0,2}(?:\d+|[xn]{3,})[-_.])?_?(?:(?:m?adr|decision|record)[-_.]?)*(?:template|skeleton)(?:[-_.](?:bare|minimal|short|full|adr))*"
    r"|_?(?:readme|index|toc|summary|contents|changelog|contributing|license|process|sidebar)(?:\.\w+)?"
)
_NO_COMMIT = FirstCommit(author="", date="")


def read(batch: ImportBatch, paths: list[str], advance: Callable[[], None]) -> None:
    """Add a decision to the batch for each of these documents that is an ADR. Calls `advance` once for each path."""
    documents = []
    for path in paths:
        advance()
        if document := _read_document(batch, path):
            documents.append(document)
    adrs = _select_adrs(batch, documents)
    decisions = _linked_decisions(batch, adrs)
    commits = _commits_if_needed(adrs)
    for adr in adrs:
        for position, warning in adr.warnings:
            batch.warn(position, warning)
        commit = commits.get(adr.position.path, _NO_COMMIT)
        created = batch.read_date(adr.written_date, adr.date_position) or date_in(adr.stem) or commit.date
        author = adr.decision.author or commit.author
        batch.add_decision(replace(decisions[adr.position], created=created, author=author), adr.position)


def _read_document(batch: ImportBatch, path: str) -> Adr | None:
    """Read a document that may be an ADR. Any other is reported or, if Axiom exported it, added to the batch as it is."""
    if _is_template_or_index(path):
        batch.skip(Position(path), "an index or a template, not a record.")
        return None
    text = batch.read_text(path)
    if text is None:
        return None
    front_matter, body = split_front_matter(text)
    if "axiom" in front_matter:
        own.read_madr(batch, path, front_matter, body)
        return None
    if not body.strip():
        batch.fail(Position(path, 1), "the file is empty.")
        return None
    adr = record.read(batch, path, front_matter, body)
    if not is_inside(batch.root, path):
        return adr
    link = SourceLink(batch.origin(path), digest=digest_of(text))
    return adr._replace(decision=replace(adr.decision, stated_in=link))


def _is_template_or_index(path: str) -> bool:
    name = os.path.splitext(os.path.basename(path))[0].lower()
    if name in ("readme", "index") and is_numbered(stem_of(path)):  # The record has a numbered folder to itself.
        return False
    return _TEMPLATE_OR_INDEX.fullmatch(name) is not None


def _select_adrs(batch: ImportBatch, documents: list[Adr]) -> list[Adr]:
    """Keep the documents that have a status or a decision, or are numbered in a folder of ADRs. Report the others."""
    adr_folders = _adr_folders(documents)
    adrs = []
    for document in documents:
        if document.has_status_or_decision or (is_numbered(document.stem) and document.folder in adr_folders):
            adrs.append(document)
        else:
            batch.skip(Position(document.position.path), "it has no status or decision, so it is not a record.")
    return adrs


def _adr_folders(documents: list[Adr]) -> set[str]:
    """Find the folders that are named for ADRs, or where at least half of the numbered documents are plainly ADRs."""
    numbered_by_folder: defaultdict[str, list[Adr]] = defaultdict(list)
    for document in documents:
        if is_numbered(document.stem):
            numbered_by_folder[document.folder].append(document)
    folders = set()
    for folder, numbered in numbered_by_folder.items():
        plainly_adrs = [document for document in numbered if document.has_status_or_decision]
        if FOLDER_NAME.fullmatch(os.path.basename(folder)) or len(plainly_adrs) >= len(numbered) / 2:
            folders.add(folder)
    return folders


def _linked_decisions(batch: ImportBatch, adrs: list[Adr]) -> dict[Position, Decision]:
    """Return each ADR's decision, with what it supersedes, and marked as superseded if another has replaced it."""
    decisions = {adr.position: adr.decision for adr in adrs}
    for old, new in _replacements(batch, adrs):
        successor = decisions[new.position]
        decisions[new.position] = replace(successor, supersedes=(*successor.supersedes, old.decision.id))
        if _is_superseded(old, new):
            decisions[old.position] = replace(decisions[old.position], status="superseded")
    return decisions


def _is_superseded(old: Adr, new: Adr) -> bool:
    if old.decision.status == "rejected":
        return False
    says_so_itself = any(relation.is_replaced for relation in old.relations)
    return says_so_itself or new.decision.status not in ("proposed", "rejected")


def _replacements(batch: ImportBatch, adrs: list[Adr]) -> list[tuple[Adr, Adr]]:
    """List each replaced ADR with its successor, whichever of the two says so. A partial replacement is left out."""
    index = AdrIndex(adrs)
    pairs = {}
    partial = set()
    for adr in adrs:
        for relation in adr.relations:
            others = index.referred_to(relation.others, adr)
            if not others:
                _warn_of_missing_record(batch, adr, relation)
            for other in others:
                old, new = (adr, other) if relation.is_replaced else (other, adr)
                key = old.position, new.position
                pairs[key] = old, new
                if relation.is_partial:
                    partial.add(key)
    return [pair for key, pair in pairs.items() if key not in partial]


def _warn_of_missing_record(batch: ImportBatch, adr: Adr, relation: Relation) -> None:
    has_number_or_link = re.search(r"\d|\]\(", relation.others)
    if has_number_or_link and not relation.is_partial:
        name = one_line(plain_text(relation.others), 80)
        batch.warn(Position(adr.position.path, relation.line), f"`{name}` is not among the records read.")


def _commits_if_needed(adrs: list[Adr]) -> dict[str, FirstCommit]:
    """Ask git who added each file and when, unless every ADR gives its own date and author."""
    if all(adr.written_date and adr.decision.author for adr in adrs):
        return {}
    try:
        return first_commits(os.path.commonpath([adr.folder for adr in adrs]))
    except AxiomError:  # The records are still worth having without git.
        return {}
