"""Wording a rule's draft so that it bans a package no more widely than its file does.

A ban on a package is derived from a decision's own words, which know nothing of the headings and sentences around them.
"""

import re

from msgspec.structs import replace

from axiom_client.protocol.decisions import Draft
from axiom_daemon.catalogue.model import built_in
from axiom_daemon.enforcement.derivation import rejects_a_package
from axiom_daemon.imports.rules import grammar, titles
from axiom_daemon.imports.rules.grammar import any_of
from axiom_daemon.imports.rules.statement import Statement
from axiom_daemon.records.tidying import MAX_TITLE_CHARACTERS

_PART = re.compile(
    r"(?i)\b"
    + any_of(
        "front-?end, back-?end, mobile, desktop, layers?, domain, components?, handlers?, controllers?, views, workers?, "
        "migrations, scripts, client[- ]side, server[- ]side, browser, edge"
    )
    + r"\b"
)
# "Use Vitest, not Jest" under such a heading is for the whole project, and "Never use axios" is for its tests.
_TESTS = re.compile(r"(?i)\btest(?:s|ing)?\b")


def with_limits(draft: Draft, statement: Statement) -> Draft:
    """Put into the draft of a rule that rejects a package the part that it is for, and that it has an exception."""
    part = "" if draft.paths else _part_named_above(statement)
    has_exception = statement.has_exception or statement.surroundings.is_narrowed
    if not (part or has_exception) or not rejects_a_package(draft, built_in()):
        return draft
    if part:
        draft = replace(draft, title=f"Under “{part}”, {titles.lower_first(draft.title)}"[:MAX_TITLE_CHARACTERS])
    if has_exception and rejects_a_package(draft, built_in()):
        draft = replace(draft, rationale=f"Exception: {draft.rationale or 'see the text around the rule.'}")
    return draft


def _part_named_above(statement: Statement) -> str:
    for label in reversed(statement.surroundings.labels):
        if _PART.search(label) or (_TESTS.search(label) and grammar.is_negative(statement.title)):
            return label
    return ""
