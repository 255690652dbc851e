"""What a decision forbids: what it says outright, what it rejected, and what it replaced."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from axiom_client.protocol.decisions import Decision
from axiom_client.text import one_line
from axiom_daemon.catalogue.model import Catalogue
from axiom_daemon.catalogue.stance import Stance, split_alternative
from axiom_daemon.checks.check import CodeCheck, Kind
from axiom_daemon.enforcement.naming import keys_of_import, keys_of_package, keys_of_technology, packages_named

_NAMED_CHOICE = re.compile(
    r"(?i)\b(?:use|adopt|prefer|with|via|using|to) +(`?[@\w][\w./-]*`?)(?=$|[,;]| (?:for|as|in|on|instead|over|rather)\b)"
)
# As in `left-pad`, `@acme/ui` or `superAgent`.
_PACKAGE_SPELLING = re.compile(r"[a-z][-_/][a-z]|^@|[a-z][A-Z]")
_MAX_TEXT_BYTES = 200


class _Rejected(NamedTuple):
    keys: set[str]
    why: str = ""
    is_inferred: bool = False


def chosen_packages(decision: Decision, stance: Stance) -> dict[str, set[str]]:
    """Return the packages that a decision chooses, by name, with their keys."""
    chosen = {}
    for technology in stance.chosen:
        if keys := keys_of_technology(technology):
            chosen[technology.name] = keys
    rejected_names = " ".join(rejection.name for rejection in stance.rejected)
    for match in _NAMED_CHOICE.finditer(decision.title):
        name = match[1].strip("`.")
        is_known = any(name.lower() == known.lower() for known in chosen)
        if _is_written_as_package(name, decision.title) and name not in rejected_names and not is_known:
            chosen[name] = keys_of_package(name)
    return chosen


def _is_written_as_package(name: str, title: str) -> bool:
    """Say whether a name outside the catalogue is a package's, which only the way that it is written can show."""
    if _PACKAGE_SPELLING.search(name) or f"`{name}`" in title:
        return True
    return re.match(rf"(?i)use {re.escape(name)}\b", title) is not None


def derive(
    decision: Decision, stance: Stance, replaced: Iterable[tuple[Decision, Stance]], catalogue: Catalogue
) -> list[CodeCheck]:
    """Return a decision's checks. `replaced` holds the decisions that it superseded."""
    checks = _from_forbids(decision, catalogue)
    chosen = chosen_packages(decision, stance)
    rejected = _rejected_packages(decision, stance, catalogue)
    if chosen or stance.chosen:
        for name, package in _left_behind(stance, chosen, replaced).items():
            rejected.setdefault(name, package)

    chosen_keys = set[str]().union(*chosen.values())
    for name, package in rejected.items():
        keys = package.keys - chosen_keys
        if (
            name not in chosen and name.islower()
        ):  # "psycopg, not psycopg2" rejects one of its own technology's packages.
            keys.update(keys_of_package(name))
        if keys:
            check = _check(decision, "package", name, keys)
            why = one_line(package.why, _MAX_TEXT_BYTES)
            checks.append(replace(check, why=why, is_derived=True, is_inferred=package.is_inferred))
    return checks


def _check(decision: Decision, kind: Kind, name: str, keys: Iterable[str] = ()) -> CodeCheck:
    title = one_line(decision.title, _MAX_TEXT_BYTES)
    return CodeCheck(decision.id, title, decision.enforcement, decision.paths, kind, name, keys=tuple(sorted(keys)))


def _from_forbids(decision: Decision, catalogue: Catalogue) -> list[CodeCheck]:
    forbids = decision.forbids
    checks = []
    for name in forbids.packages:
        keys = packages_named(f"`{name}`", catalogue).get(name) or keys_of_package(name)
        checks.append(_check(decision, "package", name, keys))
    checks += [_check(decision, "import", name, keys_of_import(name)) for name in forbids.imports]
    checks += [_check(decision, "command", pattern) for pattern in forbids.commands]
    checks += [_check(decision, "path", glob) for glob in forbids.paths]
    checks += [_check(decision, "pattern", regex) for regex in forbids.patterns]
    return checks


def _rejected_packages(decision: Decision, stance: Stance, catalogue: Catalogue) -> dict[str, _Rejected]:
    """Return the packages that a decision's title, constraints and alternatives reject, by name."""
    in_alternatives: dict[str, _Rejected] = {}
    for alternative in decision.alternatives:
        text, why = split_alternative(alternative)
        for name, keys in packages_named(text, catalogue).items():
            in_alternatives[name] = _Rejected(keys, why)

    rejected = in_alternatives
    for rejection in stance.rejected:
        if not rejection.is_ban:
            continue
        # "No telemetry" and "Never log tokens" reject no package unless the catalogue knows one.
        named_beside_a_choice = rf"(?i)(?<!\bno)(?<!\bnever)(?<!\bwithout)(?:^| ){re.escape(rejection.name)}"
        known_only = re.search(named_beside_a_choice, decision.title) is None
        named = packages_named(rejection.name, catalogue, known_only=known_only)
        rejected = {name: _Rejected(keys) for name, keys in named.items()} | rejected
    return rejected


def _left_behind(
    stance: Stance, chosen: dict[str, set[str]], replaced: Iterable[tuple[Decision, Stance]]
) -> dict[str, _Rejected]:
    """Return the packages that superseded decisions chose, and that their successor neither chooses nor relies on."""
    left: dict[str, _Rejected] = {}
    for old, old_stance in replaced:
        for name, keys in chosen_packages(old, old_stance).items():
            if name.lower() not in stance.relied_on and name not in chosen:
                left.setdefault(name, _Rejected(keys, f"{old.id} chose it, and was superseded.", is_inferred=True))
    return left
