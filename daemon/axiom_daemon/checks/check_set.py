"""All the bans in force in one checkout, indexed for a hook, and kept in a file for when there is no daemon."""

import contextlib
from collections import defaultdict
from functools import cached_property
from pathlib import Path

import msgspec
from msgspec import Struct

from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_daemon.checks.check import CodeCheck
from axiom_daemon.checks.uses import Use, needle_of
from axiom_daemon.records.ids import derived_id
from axiom_daemon.records.matching import CommandSet, RegexSet
from axiom_daemon.records.scope import covers, overlap, stems
from axiom_shims.home import state_file


class Choice(Struct, frozen=True, array_like=True, gc=False):
    """An active decision that chooses a package, which lifts other decisions' derived bans within its paths."""

    decision: str
    paths: tuple[str, ...]
    disputed_by: tuple[str, ...] = ()
    """Required decisions that it is in open conflict with. An agent cannot lift their bans by recording a decision."""


class CheckSet(Struct, frozen=True, dict=True):
    checks: list[CodeCheck] = []
    choices: dict[str, list[Choice]] = {}
    """By key."""

    @cached_property
    def _by_key(self) -> dict[str, list[CodeCheck]]:
        by_key = defaultdict(list)
        for check in self.checks:
            for key in check.keys:
                by_key[key].append(check)
        return dict(by_key)

    @cached_property
    def needles(self) -> frozenset[bytes]:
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

    def against(self, use: Use, path: str) -> list[CodeCheck]:
        """The bans that a use in the file `path` breaks."""
        is_declaration = use.how in ("manifest", "install")

        def is_lifted(check: CodeCheck) -> bool:
            # A manifest serves all the code under it, so there a choice for any part of that code lifts the ban.
            folder = (f"{path.rpartition('/')[0]}/**",) * ("/" in path)
            return any(
                covers(each.paths, path)
                or (is_declaration and overlap(each.paths, check.paths) and overlap(each.paths, folder))
                for each in self._lifting(check)
            )

        named = dict.fromkeys(check for key in use.names() for check in self._by_key.get(key, ()))
        return [
            check
            for check in named
            if not (is_declaration and check.kind == "import") and covers(check.paths, path) and not is_lifted(check)
        ]

    def _lifting(self, check: CodeCheck) -> list[Choice]:
        choices = (choice for key in check.keys if check.is_derived for choice in self.choices.get(key, ()))
        return [each for each in choices if each.decision != check.decision and check.decision not in each.disputed_by]

    def of(self, decision_id: str) -> list[CodeCheck]:
        """A decision's bans, without those that another decision lifts in all of its paths."""

        def is_lifted(check: CodeCheck) -> bool:
            lifting = self._lifting(check)
            return any(
                not each.paths or all(covers(each.paths, f"{stem}x") for stem in stems(check.paths)) for each in lifting
            )

        return [check for check in self.checks if check.decision == decision_id and not is_lifted(check)]


def _path_for(root: str) -> Path:
    return Path(state_file(f"policies/{derived_id(root)}.bans"))


def save(root: str, check_set: CheckSet) -> None:
    path, content = _path_for(root), msgspec.msgpack.encode(check_set)
    if (path.read_bytes() if path.exists() else msgspec.msgpack.encode(CheckSet())) != content:
        with contextlib.suppress(AxiomError):  # The daemon itself works from memory.
            write_atomically(path, content)


def forget(root: str) -> None:
    _path_for(root).unlink(missing_ok=True)


def saved(root: str) -> CheckSet:
    try:
        return msgspec.msgpack.decode(_path_for(root).read_bytes(), type=CheckSet)
    except (FileNotFoundError, msgspec.DecodeError):
        return CheckSet()
