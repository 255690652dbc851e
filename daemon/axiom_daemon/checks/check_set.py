"""All the checks in force in one checkout, indexed for a hook."""

from collections import defaultdict
from functools import cached_property

from msgspec import Struct

from axiom_daemon.checks.check import CodeCheck
from axiom_daemon.checks.uses import Use, needle_of
from axiom_daemon.records.matching import CommandSet, RegexSet
from axiom_daemon.records.scope import covers, overlap, stems


class Choice(Struct, frozen=True, array_like=True, gc=False):
    """An active decision that chooses a package. Within its paths, it lifts other decisions' derived checks on that."""

    decision: str
    paths: tuple[str, ...]
    is_by_agent: bool = False
    permitted_beside: tuple[str, ...] = ()
    """The decisions that a person has ruled can hold together with it."""
    undisputed_by: tuple[str, ...] = ()
    """The required decisions that its review found no conflict with."""

    def may_lift(self, check: CodeCheck) -> bool:
        """Say whether it outweighs a check. Only a person lifts what a required decision says."""
        if check.decision == self.decision or not check.is_derived:
            return False
        if any(exception.decision == self.decision for exception in check.exceptions):
            return False  # The ruling says how far it reaches, whatever its paths have become.
        if check.enforcement != "required" or not self.is_by_agent:
            return True
        if check.decision in self.permitted_beside:
            return True
        return check.is_inferred and check.decision in self.undisputed_by


class CheckSet(Struct, frozen=True, dict=True):
    checks: list[CodeCheck] = []
    choices: dict[str, list[Choice]] = {}
    """By the key of a package that some check forbids."""

    @cached_property
    def _by_key(self) -> dict[str, list[CodeCheck]]:
        by_key = defaultdict(list)
        for check in self.checks:
            for key in check.keys:
                by_key[key].append(check)
        return dict(by_key)

    @cached_property
    def needles(self) -> frozenset[bytes]:
        """Words of which a file must hold one to use any forbidden package."""
        return frozenset(needle_of(key).encode() for key in self._by_key)

    @cached_property
    def commands(self) -> CommandSet[CodeCheck]:
        return CommandSet((check.name, check) for check in self.checks if check.kind == "command")

    @cached_property
    def patterns(self) -> RegexSet[CodeCheck]:
        return RegexSet((check.name, check) for check in self.checks if check.kind == "pattern")

    @cached_property
    def paths(self) -> list[CodeCheck]:
        return [check for check in self.checks if check.kind == "path"]

    @cached_property
    def folders(self) -> frozenset[str]:
        """The folders that the checks' paths start with, each ending in `/`."""
        return frozenset(stem for check in self.checks for stem in stems(check.paths))

    def against(self, use: Use, path: str) -> list[CodeCheck]:
        """Return the checks that a use of a package in the file `path` breaks."""
        is_declaration = use.how in ("manifest", "install")
        naming_it: dict[CodeCheck, None] = {}
        for key in use.names():
            naming_it.update(dict.fromkeys(self._by_key.get(key, ())))
        broken = []
        for check in naming_it:
            if is_declaration and check.kind == "import":
                continue
            if check.is_derived and use.is_apart_from(check.keys):
                continue
            if check.applies_to(path) and not self._is_lifted_in(path, check, is_declaration=is_declaration):
                broken.append(check)
        return broken

    def of(self, decision_id: str) -> list[CodeCheck]:
        """Return a decision's checks, without those that another decision lifts in all of its paths."""
        own = [check for check in self.checks if check.decision == decision_id]
        return [check for check in own if not self._is_lifted_everywhere(check)]

    def lifting(self, check: CodeCheck) -> list[Choice]:
        """Return the choices that lift a check, each within its own paths."""
        lifting = []
        for key in check.keys:
            lifting += [choice for choice in self.choices.get(key, ()) if choice.may_lift(check)]
        return lifting

    def _is_lifted_in(self, path: str, check: CodeCheck, *, is_declaration: bool) -> bool:
        folder = path.rpartition("/")[0]
        under_manifest = (f"{folder}/**",) if folder else ()
        if is_declaration and any(overlap(exception.paths, under_manifest) for exception in check.needed_by):
            return True
        for choice in self.lifting(check):
            if covers(choice.paths, path):
                return True
            # A manifest serves all the code under it, so there a choice for any part of that code lifts the check.
            if is_declaration and overlap(choice.paths, check.paths) and overlap(choice.paths, under_manifest):
                return True
        return False

    def _is_lifted_everywhere(self, check: CodeCheck) -> bool:
        sample_paths = [f"{stem}x" for stem in stems(check.paths)]
        return any(all(covers(choice.paths, path) for path in sample_paths) for choice in self.lifting(check))
