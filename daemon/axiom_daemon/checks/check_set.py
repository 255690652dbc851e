"""All the checks in force in one checkout, indexed for a hook."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeVar

from msgspec import Struct

from axiom_client.titles import RuledException
from axiom_daemon.checks import literals, targets
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.command_patterns import CommandPatterns
from axiom_daemon.checks.conditions import (
    Condition,
    FileName,
    ForbiddenCommand,
    ForbiddenPath,
    ImportBoundary,
    MustRun,
    Package,
    Regex,
    Syntax,
)
from axiom_daemon.checks.name_index import NameIndex, innermost_folders, outermost_forbidden_folders
from axiom_daemon.checks.uses import Use, needle_of
from axiom_daemon.records.matching import RegexSet
from axiom_daemon.records.scope import covers_except, overlap, stems

Kind = TypeVar("Kind", bound=Condition)


class Choice(Struct, frozen=True, array_like=True, gc=False):
    """An active decision that chooses a package. Within its paths, it lifts other decisions' derived checks on that."""

    decision: str
    paths: tuple[str, ...]
    is_by_agent: bool = False
    permitted_beside: tuple[str, ...] = ()
    """The decisions that a person has ruled can hold together with it."""
    undisputed_by: tuple[str, ...] = ()
    """The required decisions that its review found no conflict with."""
    from_pack: str = ""
    exceptions: tuple[RuledException, ...] = ()

    def applies_to(self, path: str) -> bool:
        return covers_except(self.paths, self.exceptions, path)

    def may_lift(self, check: Check) -> bool:
        """Say whether it outweighs a check. Only a person lifts what a required decision says.

        Nothing outside a pack lifts its checks, and a pack lifts the project's only where a person has said so.
        """
        if check.decision == self.decision or not check.is_derived:
            return False
        if any(exception.decision == self.decision for exception in check.exceptions):
            return False  # The ruling says how far it reaches, whatever its paths have become.
        if check.is_personal:
            return False
        if self.from_pack != check.from_pack:
            return not check.from_pack and check.decision in self.permitted_beside
        if check.enforcement != "required" or not self.is_by_agent:
            return True
        if check.decision in self.permitted_beside:
            return True
        return check.is_inferred and check.decision in self.undisputed_by


class CheckSet(Struct, frozen=True, dict=True):
    checks: list[Check] = []
    choices: dict[str, list[Choice]] = {}
    """By the key of a package that some check forbids."""

    @cached_property
    def _by_kind(self) -> dict[type, list[tuple[Check, Any]]]:
        by_kind = defaultdict(list)
        for check in self.checks:
            by_kind[type(check.condition)].append((check, check.condition))
        return dict(by_kind)

    def of_kind(self, kind: type[Kind]) -> list[tuple[Check, Kind]]:
        """Return the checks of one kind, each with its condition."""
        return self._by_kind.get(kind, [])

    @cached_property
    def file_names(self) -> NameIndex[FileName]:
        return NameIndex(self.of_kind(FileName), innermost_folders)

    @cached_property
    def import_boundaries(self) -> NameIndex[ImportBoundary]:
        return NameIndex(self.of_kind(ImportBoundary), innermost_folders)

    @cached_property
    def recent_readings(self) -> dict[object, Any]:
        """What `content.find` last read under these checks. Threads share it with no lock: each use is atomic."""
        return {}

    @cached_property
    def decisions(self) -> set[str]:
        """The ids of the decisions that have a check which others do not lift everywhere."""
        return {check.decision for check in self.checks if not self._is_lifted_everywhere(check)}

    def has_any(self, *kinds: type[Condition]) -> bool:
        return not self._by_kind.keys().isdisjoint(kinds)

    @cached_property
    def _by_key(self) -> dict[str, list[Check]]:
        by_key = defaultdict(list)
        for check in self.checks:
            for key in check.keys:
                by_key[key].append(check)
        return dict(by_key)

    @cached_property
    def _wildcard_packages(self) -> list[tuple[Check, str]]:
        stated = (each for each in self.of_kind(Package) if each[0].key)
        return [(check, name) for check, condition in stated for name in condition.never if "*" in name]

    @cached_property
    def needles(self) -> frozenset[bytes] | None:
        """Words of which a file must hold one to use any forbidden package, or None if there are no such words."""
        if self._wildcard_packages:
            return None
        return frozenset(needle_of(key).encode() for key in self._by_key)

    @cached_property
    def commands(self) -> CommandPatterns[tuple[Check, ForbiddenCommand, str]]:
        patterns = []
        for check, condition in self.of_kind(ForbiddenCommand):
            patterns += [(pattern, (check, condition, pattern)) for pattern in condition.never]
        return CommandPatterns(patterns, sees_past_runner=True)

    @cached_property
    def forbidden_paths(self) -> NameIndex[ForbiddenPath]:
        return NameIndex(self.of_kind(ForbiddenPath), outermost_forbidden_folders)

    @cached_property
    def guarded_steps(self) -> CommandPatterns[tuple[Check, MustRun]]:
        """The calls that some command must be run before."""
        patterns = []
        for each in self.of_kind(MustRun):
            for step in each[1].before:
                if step != "end":
                    patterns.append((f"git {step}" if step in ("commit", "push") else step, each))
        return CommandPatterns(patterns)

    @cached_property
    def patterns(self) -> RegexSet[tuple[Check, Regex]]:
        """The text that is never added."""
        return RegexSet((pattern, each) for each in self.of_kind(Regex) for pattern in each[1].never)

    @cached_property
    def required_patterns(self) -> list[tuple[Check, Regex]]:
        return [(check, condition) for check, condition in self.of_kind(Regex) if condition.must]

    @cached_property
    def protected_patterns(self) -> list[tuple[Check, Regex]]:
        return [each for each in self.of_kind(Regex) if each[1].never_remove or each[1].never_change]

    @cached_property
    def _syntax_by_literal(self) -> RegexSet[tuple[Check, Syntax, list[literals.Choices]]]:
        entries = []
        for check, condition in self.of_kind(Syntax):
            most_telling, *others = literals.required_by(json.loads(condition.config)) or [("",)]
            entries.append(("|".join(map(re.escape, most_telling)), (check, condition, others)))
        return RegexSet(entries)

    def compile_patterns(self) -> None:
        """Do now what the first call would otherwise wait for. Raises BadPattern."""
        _ = (self.commands, self.forbidden_paths, self.guarded_steps, self.patterns, self._syntax_by_literal)

    def syntax_checks_for(self, text: str) -> Iterator[tuple[Check, Syntax]]:
        """Yield the syntax checks whose words are all in the text."""
        for _, (check, condition, others) in self._syntax_by_literal.matches(text):
            if all(any(word in text for word in choices) for choices in others):
                yield check, condition

    @cached_property
    def folders(self) -> frozenset[str]:
        """The folders that the checks' paths start with, each ending in `/`."""
        return frozenset(stem for check in self.checks for stem in stems(check.own_paths or check.paths))

    def is_named(self, use: Use) -> bool:
        """Say whether some check forbids a package, anywhere."""
        if not self._by_key.keys().isdisjoint(use.names()):
            return True
        return any(targets.fits_name(use, pattern) for _, pattern in self._wildcard_packages)

    @cached_property
    def _indexes_by_key(self) -> dict[str, NameIndex[Condition]]:
        """Filled in for each key as code is found to use it. Two threads that miss at once only repeat the work."""
        return {}

    def _forbidding_near(self, key: str, path: str) -> list[Check]:
        """Return the checks that forbid a key, and whose paths may select a file."""
        if key not in self._by_key:
            return []
        if key not in self._indexes_by_key:
            checks = [(check, check.condition) for check in self._by_key[key]]
            self._indexes_by_key[key] = NameIndex(checks, innermost_folders)
        return [check for check, _ in self._indexes_by_key[key].candidates(path)]

    def _naming(self, use: Use, path: str) -> list[Check]:
        naming_it: dict[Check, None] = {}
        for key in use.names():
            naming_it.update(dict.fromkeys(self._forbidding_near(key, path)))
        for check, pattern in self._wildcard_packages:
            if targets.fits_name(use, pattern):
                naming_it[check] = None
        return list(naming_it)

    def against(self, use: Use, path: str) -> list[Check]:
        """Return the checks that a use of a package in the file `path` breaks."""
        is_declaration = use.is_declaration
        broken = []
        for check in self._naming(use, path):
            if check.is_about_imports_only and is_declaration:
                continue
            if not check.is_about_imports_only and use.is_own:
                continue
            if check.is_derived and not use.keys_apart().issubset(check.keys):
                continue
            if check.applies_to(path) and not self._is_lifted_in(path, check, is_declaration=is_declaration):
                broken.append(check)
        return broken

    def of(self, decision_id: str) -> list[Check]:
        """Return a decision's checks, without those that another decision lifts in all of its paths."""
        own = [check for check in self.checks if check.decision == decision_id]
        return [check for check in own if not self._is_lifted_everywhere(check)]

    def lifting(self, check: Check) -> list[Choice]:
        """Return the choices that lift a check, each within its own paths."""
        lifting = []
        for key in check.keys:
            lifting += [choice for choice in self.choices.get(key, ()) if choice.may_lift(check)]
        return lifting

    def _is_lifted_in(self, path: str, check: Check, *, is_declaration: bool) -> bool:
        folder = path.rpartition("/")[0]
        under_manifest = (f"{folder}/**",) if folder else ()
        if is_declaration and any(overlap(exception.paths, under_manifest) for exception in check.needed_by):
            return True
        for choice in self.lifting(check):
            if choice.applies_to(path):
                return True
            # A manifest serves all the code under it, so there a choice for any part of that code lifts the check.
            if is_declaration and overlap(choice.paths, check.paths) and overlap(choice.paths, under_manifest):
                return True
        return False

    def _is_lifted_everywhere(self, check: Check) -> bool:
        sample_paths = [f"{stem}x" for stem in stems(check.paths)]
        return any(all(map(choice.applies_to, sample_paths)) for choice in self.lifting(check))
