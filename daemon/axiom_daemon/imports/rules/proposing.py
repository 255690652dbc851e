"""Turning one rule file's text into proposals."""

import os
from collections.abc import Iterator
from typing import NamedTuple

from axiom_client.protocol.capture import Proposal
from axiom_client.protocol.decisions import Draft, SourceLink
from axiom_client.protocol.loose import FieldError
from axiom_client.text import one_line
from axiom_daemon.capture import proposals
from axiom_daemon.imports.batch import ImportBatch, Position
from axiom_daemon.imports.rules import context, grammar, package_bans, scopes
from axiom_daemon.imports.rules.derived.all import checks_for
from axiom_daemon.imports.rules.statement import Statement
from axiom_daemon.imports.rules.statements import statements_in
from axiom_daemon.records.reading import is_inside
from axiom_daemon.records.tidying import MAX_TITLE_CHARACTERS, tidy_paths
from axiom_daemon.rulefiles.blocks import tidy
from axiom_daemon.rulefiles.markup import split_front_matter
from axiom_daemon.rulefiles.passages import words_of
from axiom_daemon.rulefiles.references import is_general_document

_MAX_RATIONALE_BYTES = 800
# Proving a check takes milliseconds. No real file comes near this.
_MOST_CHECKS_IN_A_FILE = 200

Seen = set[tuple[tuple[str, ...], tuple[str, ...]]]
"""The words and the paths of each rule that has been proposed."""


class ScopedFile(NamedTuple):
    path: str
    """Absolute."""
    text: str
    folder: str
    """The folder that it is for, from the top of the checkout."""
    paths: tuple[str, ...]


def file_paths(batch: ImportBatch, path: str, text: str, folder: str) -> tuple[str, ...]:
    """Return the globs that a whole file is for, and warn of any that cannot be used."""
    front_matter, _ = split_front_matter(tidy(text))
    try:
        return tidy_paths(scopes.of_file(front_matter, folder))
    except FieldError as error:
        batch.warn(Position(path, 1), f"{error} Its statements are proposed for the whole project.")
        return ()


def proposals_in(batch: ImportBatch, file: ScopedFile, seen: Seen) -> Iterator[tuple[Proposal, Position]]:
    """Yield a proposal for each of a file's rules that is not yet `seen`, and add the rule to that."""
    examples = context.Examples()
    origin = batch.origin(file.path)
    checks_left = _MOST_CHECKS_IN_A_FILE
    for statement in _statements(batch, file):
        paths = _paths_of(statement, file)
        key = (words_of(statement.title), paths)
        if key in seen or not key[0]:
            continue
        seen.add(key)
        checks = checks_for(statement, paths, file.folder, file.text, batch.root) if checks_left > 0 else ()
        checks_left -= len(checks)
        passage = statement.passage
        draft = Draft(
            title=statement.title[:MAX_TITLE_CHARACTERS],
            rationale=one_line(" ".join(statement.explanation), _MAX_RATIONALE_BYTES),
            paths=paths,
            enforcement="required" if checks or statement.is_flat else "advisory",
            origin=f"{origin}:{passage.line}",
            stated_in=SourceLink(origin, passage.text, passage.lead_in) if is_inside(batch.root, file.path) else None,
        )
        draft = package_bans.with_limits(draft, statement)
        proposal = Proposal(
            proposals.id_of(draft),
            draft,
            passage.text,
            checks=checks,
            headings=context.headings_of(statement),
            examples=context.text_of(examples.of(statement)),
        )
        yield proposal, Position(file.path, passage.line)


def _statements(batch: ImportBatch, file: ScopedFile) -> list[Statement]:
    found = statements_in(file.text, lambda path: os.path.isdir(os.path.join(batch.root, file.folder, path)))
    if is_general_document(file.path):  # The orders in a README tell its reader how to use the product.
        return [statement for statement in found if grammar.is_explicit(statement.title)]
    return found


def _paths_of(statement: Statement, file: ScopedFile) -> tuple[str, ...]:
    try:
        return tidy_paths(scopes.inside(file.folder, statement.surroundings.paths)) or file.paths
    except FieldError:
        return file.paths
