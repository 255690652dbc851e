"""Deriving a statement's checks, and keeping those that pass their own examples."""

import re
import sys

import yaml

from axiom_client.protocol.decisions import Decision
from axiom_daemon.catalogue.model import built_in
from axiom_daemon.checks import check_file, examples
from axiom_daemon.enforcement import stated
from axiom_daemon.imports.rules import grammar, programs
from axiom_daemon.imports.rules.derived import branches, commands, files, required_runs
from axiom_daemon.imports.rules.derived.rule import Fields, Rule, codes_in
from axiom_daemon.imports.rules.grammar import any_of
from axiom_daemon.imports.rules.statement import Statement
from axiom_daemon.projects.record import CheckRecord
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.rulefiles.blocks import Block
from axiom_daemon.rulefiles.prose import CODE_SPAN, mask_code

_KINDS = (commands.derive, files.derive, required_runs.derive, branches.derive)
_LONGEST_PLAIN_RULE = 400
_MOST_LISTED_COMMANDS = 10
_MOST_NEARBY_CHARACTERS = 2000
_QUALIFIER = re.compile(
    r"(?i)\b"
    + any_of(
        "except\\w*, unless, only (?:if|when|for|in|on), other than, apart from, if, when, otherwise, "
        "ask, approval, permission"
    )
    + r"\b"
)
# Under a heading or a label with one of these, a rule holds only in some setting.
_SETTING = re.compile(
    r"(?i)\b"
    + any_of(
        "prod, production, staging, ci, windows, macos, linux, releas\\w+, review\\w*, sandbox\\w*, containers?, cloud, "
        "remote, legacy, sub-?agents?, worktrees?, deploy\\w*, mode, optional, hotfix\\w*, maintainers?, "
        "triage, planning, (?:docs?|documentation|research|test\\w*|security) agents?"
    )
    + r"\b"
)
# Under these, a rule may be about the commands that a file shows, and not those that an agent runs.
_WRITING = re.compile(r"(?i)\b(?:dockerfiles?|docs|documentation|examples?|tutorials?|scripts)\b")
_ASIDE = re.compile(r" \(([^()]*)\)")
_CONTRAST_IN_ASIDE = re.compile(r"(?i)(?:not|never) ")
_HARMLESS_ASIDE = re.compile(r"(?i)(?:e\.g|use|run|see|it|they|this|auto|generated|because|will|breaks)\b")


def checks_for(statement: Statement, paths: tuple[str, ...], folder: str, file_text: str, root: str) -> tuple[str, ...]:
    """Return the text of each check that a statement plainly gives. `paths` are its decision's."""
    if _is_qualified(statement):
        return ()
    nearby = " ".join([statement.block.text[:_MOST_NEARBY_CHARACTERS], *statement.explanation[:5]])
    labels = statement.surroundings.labels
    rule = Rule(statement.title, paths, folder, labels, nearby, _listed_commands(statement), file_text)
    kinds = (files.derive,) if _WRITING.search(" ".join(labels)) else _KINDS
    found = files.derive_from_title(rule)
    for clause in _clauses(statement.title):
        for derive in kinds:
            found += derive(rule._replace(clause=clause))
    texts = dict.fromkeys(map(_as_yaml, found))
    return tuple(text for text in texts if _is_proven(text, paths, root))


def _is_qualified(statement: Statement) -> bool:
    if statement.has_exception or len(statement.title) > _LONGEST_PLAIN_RULE or grammar.is_hedged(statement.title):
        return True
    if statement.surroundings.is_narrowed:
        return True
    if "avoid" in statement.passage.lead_in.lower() and not statement.is_flat:
        return True
    label, _ = grammar.split_label(statement.title)
    if _SETTING.search(mask_code(" ".join([*statement.surroundings.labels, label]))):
        return True
    later_clauses = grammar.clauses_of(statement.title)[1:]
    if any(grammar.is_condition(clause) for clause in later_clauses):
        return True
    return any(_QUALIFIER.search(mask_code(text)) for text in [*later_clauses, *statement.explanation[:3]])


def _clauses(title: str) -> list[str]:
    """List the ways to read a title's parts as rules of their own."""
    plain = _without_asides(title)
    label, rest = grammar.split_label(plain)
    if label and not grammar.is_condition(label) and not grammar.is_explicit(label) and "`" not in label:
        wholes = [plain, rest]
    else:
        wholes = [plain]
    found = []
    for whole in wholes:
        first, *later = grammar.clauses_of(whole) or [""]
        found.append(first)
        if later and _CONTRAST_IN_ASIDE.match(later[0]):
            found.append(f"{first}, {later[0]}")
        # A later clause shares any condition that the first has, so it counts only after a plain choice of tool.
        if re.fullmatch(
            r"(?i)(?:always |only )?use \S+|never use \S+|do not use \S+(?: \S+){0,3}`(?: argument)?", first
        ):
            found += [clause for clause in later if grammar.is_negative(clause)]
    return list(dict.fromkeys(found))


def _without_asides(title: str) -> str:
    """Drop the asides that only explain, and open those such as "(not npm)". Any other is left to spoil the match."""

    def replacement(aside: re.Match[str]) -> str:
        if _CONTRAST_IN_ASIDE.match(aside[1]):
            return f", {aside[1]}"
        return "" if _HARMLESS_ASIDE.match(aside[1]) and not _QUALIFIER.search(aside[1]) else aside[0]

    return _ASIDE.sub(replacement, title)


def _listed_commands(statement: Statement) -> tuple[str, ...]:
    children = statement.block.children
    text = statement.passage.text
    if not (text.endswith(":") or re.search(r"\b(?:these|following)\b", text)):
        return ()
    listed = [_commands_in(child) for child in children[:_MOST_LISTED_COMMANDS]]
    return tuple(command for each in listed for command in each) if all(listed) else ()


def _commands_in(block: Block) -> tuple[str, ...]:
    if block.kind != "code":
        return tuple(codes_in(block.text)) if CODE_SPAN.fullmatch(block.text) else ()
    lines = [line.text.strip() for line in block.lines if line.text.strip()]
    # A comment may say that a command is for some cases only.
    if block.language not in programs.SHELL_LANGUAGES or any(
        _QUALIFIER.search(line) or " or" in line for line in lines
    ):
        return ()
    return tuple(line.partition(" #")[0].strip() for line in lines if not line.startswith("#"))


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _as_yaml(fields: Fields) -> str:
    return yaml.dump(
        fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize, default_flow_style=None
    )


def _is_proven(text: str, paths: tuple[str, ...], root: str) -> bool:
    decision = Decision(id="proposed", title="", enforcement="required", paths=paths)
    try:
        definition = check_file.parse(text, decision=decision.id)
    except Unreadable:
        return False
    check = stated.from_file(CheckRecord(definition, "checks/derived.yaml", ""), decision, built_in())
    return not examples.failures(check, definition, root)
