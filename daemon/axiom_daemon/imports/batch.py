"""What the readers found, in Axiom's terms, and what they could not use."""

import json
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from axiom_client.nested import lower_keys
from axiom_client.protocol.capture import Proposal
from axiom_client.protocol.coordination import Priority
from axiom_client.protocol.decisions import Decision, Outcome, Problem
from axiom_client.protocol.envelope import MAX_REQUEST_BYTES
from axiom_client.protocol.exchange import ExportedCheck, Source
from axiom_client.protocol.loose import FieldError
from axiom_client.protocol.memories import Memory
from axiom_client.protocol.rules import Reflex, Rule
from axiom_client.protocol.sessions import Handoff
from axiom_daemon.imports import dates, json_lines
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import memory as memory_file
from axiom_daemon.records import reading
from axiom_daemon.records.ids import check_id, derived_id
from axiom_daemon.records.reading import MAX_RECORD_BYTES, Unreadable, is_inside
from axiom_daemon.records.review import Review
from axiom_daemon.records.ruling import Ruling
from axiom_daemon.records.waiver import Waiver
from axiom_daemon.secrets import redact
from axiom_daemon.store.jobs import State
from axiom_shims.location import find_repository

# This leaves room in the record's file for its other fields.
_MAX_PROSE_BYTES = MAX_RECORD_BYTES * 3 // 4
# With four bytes to a character, the record's file still fits.
_MAX_PROSE_CHARACTERS = MAX_RECORD_BYTES // 5


class Position(NamedTuple):
    """A file that is being imported, and a line of that file if one is known."""

    path: str
    """Absolute."""
    line: int | None = None


class SoulText(NamedTuple):
    """Text for one of the soul's files."""

    name: str
    text: str
    position: Position
    is_whole_file: bool = False
    """Whether it is a copy of that file, from an export."""


class ImportedConflict(Struct, frozen=True):
    """A conflict that another tool recorded, with its outcome if it was settled."""

    a: str
    b: str
    reason: str
    outcome: Outcome | None = None
    winner: str = ""
    note: str = ""
    created: str = ""


class ImportedJob(Struct, frozen=True):
    """A job from another tool's board or backlog."""

    origin: str
    title: str
    description: str
    priority: Priority
    state: State
    created: str
    depends_on: tuple[str, ...] = ()
    """The origins of other jobs."""


class ImportBatch:
    """Everything that one import has read for the checkout `root`, each item with its position in the source.

    The `read_` and `add_` methods do not raise on bad input. They report it in `warnings` or `unreadable`.
    """

    def __init__(self, root: str) -> None:
        self.root = root
        self.sources: list[Source] = []
        self.decisions: dict[str, tuple[Decision, Position]] = {}
        self.memories: dict[str, tuple[Memory, Position]] = {}
        self.private_ids: set[str] = set()
        """The ids of the memories that stay out of the repository."""
        self.packs: dict[tuple[str, str], str] = {}
        """By kind and id, the pack of each exported record that was in one."""
        self.proposals: dict[str, list[tuple[Proposal, Position]]] = {}
        """By the origin of their file."""
        self.conflicts: list[tuple[ImportedConflict, Position]] = []
        self.rulings: list[tuple[Ruling, Position]] = []
        self.reviews: list[tuple[Review, Position]] = []
        self.checks: list[tuple[ExportedCheck, Position]] = []
        self.waivers: list[tuple[Waiver, Position]] = []
        self.rules: list[tuple[Rule | Reflex, Position]] = []
        self.rule_settings: list[tuple[str, str | bool, Position]] = []
        """Additions to the top-level settings of `rules.toml`, as a key and a value."""
        self.soul: list[SoulText] = []
        self.jobs: list[tuple[ImportedJob, Position]] = []
        self.handoffs: list[tuple[Handoff, Position]] = []
        self.skipped: list[Problem] = []
        self.warnings: list[Problem] = []
        self.unreadable: list[Problem] = []
        self.makes_links = True
        """Whether decisions will follow the rule files and ADRs that state them."""
        self.boundary = root
        """No symbolic link is followed out of this folder."""
        self._origin_bases: dict[str, str] = {}

    def display_path(self, path: str) -> str:
        """Return a path as reports show it: relative if it is in the checkout, and otherwise absolute."""
        return os.path.relpath(path, self.root) if is_inside(self.root, path) else path

    def origin(self, path: str) -> str:
        """Return a file's path without the part that belongs to this machine.

        Outside the checkout, the result starts with the name of the file's repository, or else of its folder.
        """
        if is_inside(self.root, path):
            return os.path.relpath(path, self.root)
        folder = os.path.dirname(path)
        if folder not in self._origin_bases:
            repository = find_repository(folder)
            self._origin_bases[folder] = os.path.dirname(repository.root if repository else folder)
        return os.path.relpath(path, self._origin_bases[folder])

    def skip(self, position: Position, reason: str) -> None:
        """Report something that is left out on purpose."""
        self.skipped.append(self._problem(position, reason))

    def warn(self, position: Position, message: str) -> None:
        """Report something that is imported, but not exactly as written."""
        self.warnings.append(self._problem(position, message))

    def fail(self, position: Position, message: str) -> None:
        """Report something that could not be imported."""
        self.unreadable.append(self._problem(position, message))

    def _problem(self, position: Position, message: str) -> Problem:
        return Problem(self.display_path(position.path), position.line, redact(message))

    def read_text(self, path: str) -> str | None:
        """Return a file's text, or None if the file is absent or unreadable."""
        if not os.path.lexists(path):
            return None
        try:
            return reading.read_text(self.boundary, path, MAX_REQUEST_BYTES)
        except Unreadable as error:
            self.fail(Position(path, error.line), str(error))
            return None

    def read_json(self, path: str) -> Any:
        """Parse a JSON file. Returns None if the file is absent, empty or unreadable."""
        text = self.read_text(path)
        if not text:
            return None
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            self.fail(Position(path, error.lineno), f"this is not JSON ({error.msg}).")
        except (ValueError, RecursionError) as error:
            self.fail(Position(path), f"this is not JSON ({error}).")
        return None

    def read_json_lines(self, path: str) -> Iterator[tuple[dict[str, Any], Position]]:
        """Yield each whole object in a file of JSON lines, with its keys in lower case."""
        text = self.read_text(path) or ""
        for number, padded_line in enumerate(text.split("\n"), start=1):
            line = padded_line.strip(" \t\ufeff")
            if not line:
                continue
            position = Position(path, number)
            parsed = json_lines.parse_line(line)
            if not parsed.objects:
                self.fail(position, "this is not a whole JSON object.")
            elif not parsed.is_whole:
                self.fail(position, "part of this line is a record that was cut short.")
            for fields in parsed.objects:
                yield lower_keys(fields), position

    def read_date(self, value: object, position: Position) -> str:
        """Return the date in a value as a time stamp, or "" if the value holds no clear date."""
        try:
            return dates.read_date(value)
        except ValueError as error:
            self.warn(position, f"{error} The record is taken without this date.")
            return ""

    def add_decision(self, decision: Decision, position: Position) -> None:
        """Check and tidy a decision, and keep it in place of any earlier one with the same id."""
        try:
            decision_id = check_id("id", decision.id)
            rationale = self._cut_to_fit(decision.rationale, position)
            tidied = decision_file.tidy(replace(decision, id=decision_id, rationale=rationale))
        except (FieldError, UnicodeError) as error:
            self.fail(position, str(error))
            return
        self.decisions[decision_id] = tidied, position

    def add_memory(self, memory: Memory, position: Position, *, is_private: bool = False) -> None:
        """Check and tidy a memory, and keep it in place of any earlier one with the same id."""
        try:
            memory_id = check_id("id", memory.id)
            body = self._cut_to_fit(memory.body, position)
            tidied = memory_file.tidy(replace(memory, id=memory_id, body=body))
        except (FieldError, UnicodeError) as error:
            self.fail(position, str(error))
            return
        self.memories[memory_id] = tidied, position
        if is_private:
            self.private_ids.add(memory_id)

    def _cut_to_fit(self, prose: str, position: Position) -> str:
        if len(prose) <= _MAX_PROSE_CHARACTERS or len(prose.encode(errors="replace")) <= _MAX_PROSE_BYTES:
            return prose
        self.warn(position, f"only the first {_MAX_PROSE_CHARACTERS:,} characters of its text are taken.")
        return prose[:_MAX_PROSE_CHARACTERS]


def id_for(key: str) -> str:
    """Derive an id that is the same in every run and every clone, so that importing again duplicates nothing."""
    return derived_id(f"import {key}".encode(errors="replace").decode())
