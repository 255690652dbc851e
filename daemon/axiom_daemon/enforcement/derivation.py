"""What a decision forbids: what it says outright, what it rejected, and what it replaced."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from axiom_client.protocol.decisions import Content, Decision
from axiom_client.text import one_line
from axiom_daemon.catalogue.bans import RuledOut, read_alternative, read_statement
from axiom_daemon.catalogue.choices import AdoptedTitle
from axiom_daemon.catalogue.library import is_everyday, libraries_called
from axiom_daemon.catalogue.model import Catalogue
from axiom_daemon.catalogue.stance import Stance, only_weighs_options, relied_on, split_alternative
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.conditions import Package
from axiom_daemon.enforcement import naming, stated
from axiom_daemon.enforcement.evidence import Context
from axiom_daemon.records.scope import EVERYWHERE, has_exclusion

_NAME_WORD = r"`?[@\w][\w./-]*`?"
_NAMED_CHOICE = re.compile(
    rf"(?i)(?:^|\b(?:use|adopt|prefer|with|via|using|to|through) +(?:the )?)(?=({_NAME_WORD}(?: {_NAME_WORD}){{0,2}}?)"
    r"(?: library| package| crate)?(?:$|[,;]| (?:for|as|in|on|instead|over|rather|not)\b))"
)
# As in `left-pad`, `@acme/ui` or `superAgent`.
_PACKAGE_SPELLING = re.compile(r"[a-z][-_/][a-z]|^@|[a-z][A-Z]")
# A rule file's next sentence becomes the start of the rationale.
_EXCEPTION = re.compile(r"(?i)exceptions?:|(?:the )?(?:only|one|sole) exceptions?\b|except |unless ")


class _Rejected(NamedTuple):
    keys: set[str]
    why: str = ""
    is_inferred: bool = False


def chosen_packages(decision: Decision, stance: Stance, catalogue: Catalogue) -> dict[str, set[str]]:
    """Return the packages that a decision chooses, by name, with their keys."""
    reading = read_statement(decision.title, catalogue)
    technologies = stance.chosen
    if technologies and reading.ruled_out:
        still_chosen = AdoptedTitle(reading.rest, catalogue).choices()
        technologies = tuple(technology for technology in technologies if technology in still_chosen)
    chosen = {}
    for technology in technologies:
        if keys := naming.keys_of_technology(technology):
            chosen[technology.name] = keys
    rejected_names = {word.strip("`,") for rejection in stance.rejected for word in rejection.name.split()}
    for match in _NAMED_CHOICE.finditer(reading.rest):
        name = match[1].strip("`.")
        is_known = any(name.lower() == known.lower() for known in chosen)
        if not is_known and name not in rejected_names and _is_written_as_package(name, decision.title):
            chosen[name] = _keys_of_choice(name, catalogue)
    return chosen


def _is_written_as_package(name: str, title: str) -> bool:
    """Say whether a name outside the catalogue may be a package's. That lifts a ban on it, but never makes a ban."""
    if libraries_called(name) and not is_everyday(name):
        return True
    if " " in name:
        return False
    if _PACKAGE_SPELLING.search(name) or f"`{name}`" in title:
        return True
    return title.lower().startswith(f"use {name.lower()}")


def _keys_of_choice(name: str, catalogue: Catalogue) -> set[str]:
    """Return the keys of a chosen name. Choosing "Postgres" is no choice of each of its drivers."""
    if naming.technology_called(name, catalogue):
        return naming.keys_of_package(name)
    return naming.keys_of_name(name, catalogue)


def derive(
    decision: Decision, stance: Stance, replaced: Sequence[tuple[Decision, Stance]], catalogue: Catalogue
) -> list[Check]:
    """Return a decision's checks. `replaced` holds the decisions that it superseded."""
    checks = stated.from_forbids(decision, catalogue)
    rejected = _rejected_packages(decision, catalogue)
    if not rejected and not replaced:
        return checks
    chosen = chosen_packages(decision, stance, catalogue)
    if replaced and (chosen or stance.chosen):
        still_used = relied_on(decision, catalogue)
        for old, old_stance in replaced:
            for name, keys in _left_behind(old, old_stance, decision, catalogue).items():
                if name.lower() not in still_used and name not in chosen:
                    why = f"{old.id} chose it, and was superseded."
                    rejected.setdefault(name, _Rejected(keys, why, is_inferred=True))

    stated_keys = {key for check in checks if not check.is_about_imports_only for key in check.keys}
    for name, package in rejected.items():
        keys = _without_chosen(name, package.keys, chosen, catalogue)
        if not keys <= stated_keys:
            check = stated.check_of(decision, Package(never=(name,)), f"package {name}", keys)
            why = _why_not(package.why) if package.why else check.why
            checks.append(replace(check, why=why, is_derived=True, is_inferred=package.is_inferred))
    return checks


def _why_not(reason: str) -> str:
    sentence = f"Why not: {one_line(reason, stated.MAX_TEXT_BYTES)}"
    return f"{sentence}." if sentence[-1].isalnum() else sentence


def _without_chosen(name: str, keys: set[str], chosen: dict[str, set[str]], catalogue: Catalogue) -> set[str]:
    """Return the keys of a rejected name, without those that the decision's own choices need."""
    technology = naming.technology_called(name, catalogue)
    is_also_chosen = technology is not None and technology.name in chosen
    remaining = set() if is_also_chosen else keys.difference(*chosen.values())
    if name.islower():
        # "ioredis, not redis" rejects one of its own technology's packages, but not a module that both provide.
        own_keys = keys & naming.keys_of_package(name)
        remaining.update(own_keys.difference(*map(naming.keys_of_package, chosen)))
    return remaining


def rejects_a_package(content: Content, catalogue: Catalogue) -> bool:
    """Say whether a decision's title, constraints or alternatives rule out some package."""
    return bool(_rejected_packages(content, catalogue))


def _rejected_packages(decision: Content, catalogue: Catalogue) -> dict[str, _Rejected]:
    """Return the packages that a decision's title, constraints and alternatives reject, by name."""
    title = read_statement(decision.title, catalogue)
    in_title = Context(title.rest, catalogue, decision.paths)
    candidates = []
    has_exception = _EXCEPTION.match(decision.rationale) and not has_exclusion(decision.paths)
    if not has_exception and not only_weighs_options(decision.title):
        candidates += [(ruled_out, in_title, "") for ruled_out in title.ruled_out]
    for constraint in decision.constraints:
        reading = read_statement(constraint, catalogue)
        context = Context(f"{reading.rest}; {title.rest}", catalogue, decision.paths)
        candidates += [(ruled_out, context, "") for ruled_out in reading.ruled_out]
    for alternative in decision.alternatives:
        text, why = split_alternative(alternative)
        candidates += [(ruled_out, in_title, why) for ruled_out in read_alternative(text)]

    rejected = {}
    for ruled_out, context, why in candidates:
        if keys := context.keys_banned_by(ruled_out):
            rejected[ruled_out.name] = _Rejected(keys, why)
    return rejected


def _left_behind(old: Decision, old_stance: Stance, successor: Decision, catalogue: Catalogue) -> dict[str, set[str]]:
    """Return the packages that a superseded decision chose, read as if its successor had said "not X" of each."""
    context = Context(read_statement(successor.title, catalogue).rest, catalogue, EVERYWHERE)
    technologies = {technology.name for technology in old_stance.chosen}
    left = {}
    for name in chosen_packages(old, old_stance, catalogue):
        if name in technologies:
            left[name] = naming.keys_of_known(name, catalogue)
        elif keys := context.keys_banned_by(RuledOut(name, "contrast", is_quoted=f"`{name}`" in old.title)):
            left[name] = keys
    return left
