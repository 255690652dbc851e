"""Agents' instruction files. Most of their text is description; the choices and prohibitions become proposals."""

import os
import re
from typing import Any

from axiom_client.protocol.capture import Proposal
from axiom_client.protocol.decisions import Draft
from axiom_client.protocol.loose import FieldError
from axiom_daemon.capture import proposals
from axiom_daemon.imports.batch import ImportBatch, Position
from axiom_daemon.imports.prohibitions import rule_for
from axiom_daemon.imports.statements import Statement, is_firm_prohibition, statements_in
from axiom_daemon.records.tidying import tidy_paths
from axiom_daemon.rulefiles.markup import blank_lines_for, split_front_matter
from axiom_daemon.rulefiles.places import PATH_PATTERN
from axiom_daemon.secrets import strings_in

_AXIOMS_OWN_BLOCK = re.compile(r"(?s)<!-- axiom:begin -->.*?<!-- axiom:end -->")
_COMMA_OUTSIDE_BRACES = re.compile(r",(?![^{]*\})")
_GLOBS_FOR_EVERYTHING = ("", "*", "**", "**/*")


def read(batch: ImportBatch, path: str) -> None:
    """Add a proposal to the batch for each choice or prohibition in an instruction file."""
    text = batch.read_text(path)
    if text is None:
        return
    front_matter, body = split_front_matter(_AXIOMS_OWN_BLOCK.sub(blank_lines_for, text))
    scope = _scope(batch, path, front_matter)
    origin = batch.origin(path)
    found = []
    for statement in statements_in(body):
        found.append((_proposal(statement, scope, origin), Position(path, statement.line)))
    batch.proposals[origin] = found
    if not found:
        batch.skip(Position(path), "nothing in it reads as a decision or a prohibition.")


def _proposal(statement: Statement, scope: tuple[str, ...], origin: str) -> Proposal:
    text = statement.text
    draft = Draft(
        title=text[:1].upper() + text[1:],
        rationale=statement.explanation,
        paths=scope,
        enforcement="required" if is_firm_prohibition(text) else "advisory",
        origin=f"{origin}:{statement.line}",
    )
    # A rule holds everywhere, so a file that is for only part of the project offers none.
    rule = None if scope else rule_for(text)
    return Proposal(proposals.id_of(draft), draft, text, "rule" if rule else "decision", rule)


def _scope(batch: ImportBatch, path: str, front_matter: dict[str, Any]) -> tuple[str, ...]:
    """Return the globs that a file applies to: its own, or else its folder's. No globs mean the whole project."""
    globs = _declared_globs(front_matter)
    if folder := _folder_governed(batch.display_path(path)):
        globs = [f"{folder}/{glob}" for glob in globs or ["**"]]
    try:
        return tidy_paths(tuple(globs))
    except FieldError as error:
        batch.warn(Position(path, 1), f"{error} Its statements are proposed for the whole project.")
        return ()


def _folder_governed(display_path: str) -> str:
    if os.path.isabs(display_path):  # The file is outside the checkout.
        return ""
    match = PATH_PATTERN.fullmatch(display_path)
    return match["folder"] if match else ""


def _declared_globs(front_matter: dict[str, Any]) -> list[str]:
    if str(front_matter.get("alwaysapply")).lower() == "true":
        return []
    values = [front_matter.get(key) for key in ("globs", "applyto", "paths")]
    globs = []
    for text in strings_in(values):
        globs += [glob.strip(" '\"[]") for glob in _COMMA_OUTSIDE_BRACES.split(text)]
    return [glob for glob in globs if glob not in _GLOBS_FOR_EVERYTHING]
