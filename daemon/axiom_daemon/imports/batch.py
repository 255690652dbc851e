"""What the readers found, in Axiom's terms, and what they could not use."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from axiom_client.protocol.capture import Proposal
from axiom_client.protocol.coordination import Priority
from axiom_client.protocol.decisions import Decision, Outcome, Problem
from axiom_client.protocol.envelope import MAX_REQUEST_BYTES
from axiom_client.protocol.exchange import Source
from axiom_client.protocol.loose import FieldError
from axiom_client.protocol.memories import Memory
from axiom_client.protocol.rules import Reflex, Rule
from axiom_client.protocol.sessions import Handoff
from axiom_daemon.imports.dates import read_date
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import memory as memory_file
from axiom_daemon.records.ids import check_id, derived_id
from axiom_daemon.records.reading import MAX_RECORD_BYTES, Unreadable, is_inside, read_text
from axiom_daemon.records.ruling import Ruling
from axiom_daemon.secrets import redact
from axiom_shims.location import find_repository

# With four bytes to a character, the record's file still fits.
_MAX_PROSE_CHARACTERS = MAX_RECORD_BYTES // 5
_MOST_FRAGMENTS = 100


class At(NamedTuple):
    path: str
    """Absolute."""
    line: int | None = None


class Verdict(Struct, frozen=True):
    """A conflict that another tool recorded, and how it ended if it did."""

    a: str
    b: str
    reason: str
    outcome: Outcome | None = None
    winner: str = ""
    note: str = ""
    created: str = ""


class Job(Struct, frozen=True):
    origin: str
    title: str
    description: str
    priority: Priority
    state: str
    created: str
    depends_on: tuple[str, ...] = ()
    """Origins."""


class ImportBatch:
    def __init__(self, root: str) -> None:
        self.root = root
        self.sources: list[Source] = []
        self.decisions: dict[str, tuple[Decision, At]] = {}
        self.memories: dict[str, tuple[Memory, At]] = {}
        self.private: set[str] = set()
        """The ids of the memories that stay out of the repository."""
        self.proposals: dict[str, list[tuple[Proposal, At]]] = {}
        """By the origin of their file."""
        self.verdicts: list[tuple[Verdict, At]] = []
        self.rulings: list[tuple[Ruling, At]] = []
        self.rules: list[tuple[Rule | Reflex, At]] = []
        self.policy: list[tuple[str, str | bool, At]] = []
        """Additions to the top-level settings of `rules.toml`."""
        self.soul: list[tuple[str, str, At]] = []
        """A soul file's name, and text for it."""
        self.jobs: list[tuple[Job, At]] = []
        self.handoffs: list[tuple[Handoff, At]] = []
        self.skipped: list[Problem] = []
        self.warnings: list[Problem] = []
        self.unreadable: list[Problem] = []
        self.boundary = root
        """No symbolic link is followed out of this folder."""
        self._bases: dict[str, str] = {}

    def shown(self, path: str) -> str:
        return os.path.relpath(path, self.root) if is_inside(self.root, path) else path

    def origin(self, path: str) -> str:
        """Where a file is, without this machine's part of its path."""
        if is_inside(self.root, path):
            return os.path.relpath(path, self.root)
        if (folder := os.path.dirname(path)) not in self._bases:
            repository = find_repository(folder)
            self._bases[folder] = os.path.dirname(repository.root if repository else folder)
        return os.path.relpath(path, self._bases[folder])

    def _problem(self, at: At, message: str) -> Problem:
        return Problem(self.shown(at.path), at.line, redact(message))

    def skip(self, at: At, why: str) -> None:
        self.skipped.append(self._problem(at, why))

    def warn(self, at: At, message: str) -> None:
        self.warnings.append(self._problem(at, message))

    def fail(self, at: At, message: str) -> None:
        self.unreadable.append(self._problem(at, message))

    def text_of(self, path: str) -> str | None:
        """None if the file is absent, or cannot be read, which is reported."""
        try:
            return read_text(self.boundary, path, MAX_REQUEST_BYTES) if os.path.lexists(path) else None
        except Unreadable as error:
            self.fail(At(path, error.line), str(error))
            return None

    def json_of(self, path: str) -> Any:
        try:
            return json.loads(self.text_of(path) or "null")
        except (ValueError, RecursionError) as error:
            self.fail(At(path, getattr(error, "lineno", None)), f"this is not JSON ({getattr(error, 'msg', error)}).")
            return None

    def objects_in(self, path: str) -> Iterator[tuple[dict[str, Any], At]]:
        """Each line's object, with its keys in lower case. After a torn write, a line is a fragment and a whole one."""
        for number, line in enumerate((self.text_of(path) or "").split("\n"), start=1):
            if not (line := line.strip(" \t\ufeff")):
                continue
            at, (found, is_whole) = At(path, number), _objects_on(line)
            if not is_whole:
                self.fail(
                    at,
                    "part of this line is a record that was cut short."
                    if found
                    else "this is not a whole JSON object.",
                )
            yield from ((lowered(each), at) for each in found)

    def date(self, text: object, at: At) -> str:
        try:
            return read_date(text)
        except ValueError as error:
            self.warn(at, f"{error} The record is taken without this date.")
            return ""

    def _fitted(self, prose: str, at: At) -> str:
        if len(prose) <= _MAX_PROSE_CHARACTERS or len(prose.encode(errors="replace")) <= MAX_RECORD_BYTES * 3 // 4:
            return prose
        self.warn(at, f"only the first {_MAX_PROSE_CHARACTERS:,} characters of its text are taken.")
        return prose[:_MAX_PROSE_CHARACTERS]

    def add_decision(self, decision: Decision, at: At) -> None:
        try:
            clean = replace(decision, id=check_id("id", decision.id), rationale=self._fitted(decision.rationale, at))
            self.decisions[clean.id] = decision_file.tidy(clean), at
        except (FieldError, UnicodeError) as error:
            self.fail(at, str(error))

    def add_memory(self, memory: Memory, at: At, *, is_private: bool = False) -> None:
        try:
            clean = replace(memory, id=check_id("id", memory.id), body=self._fitted(memory.body, at))
            self.memories[clean.id] = memory_file.tidy(clean), at
            self.private.update([clean.id] * is_private)
        except (FieldError, UnicodeError) as error:
            self.fail(at, str(error))


def id_for(key: str) -> str:
    """The same in every run and every clone, so that importing again duplicates nothing."""
    return derived_id(f"import {key}".encode(errors="replace").decode())


def lowered(fields: Any) -> dict[str, Any]:
    return {str(key).strip().lower(): value for key, value in fields.items()} if isinstance(fields, dict) else {}


def word(value: object) -> str:
    """A choice as typed, in one spelling."""
    return re.sub(r"[\s_]+", "-", str(value or "").strip().lower())


def _objects_on(line: str) -> tuple[list[dict[str, Any]], bool]:
    """Those that run to the line's end, and whether they are all of it."""
    decoder = json.JSONDecoder()
    for start in [match.start() for match in re.finditer(r"\{", line)][:_MOST_FRAGMENTS]:
        found, position = [], start
        try:
            while position < len(line):
                value, position = decoder.raw_decode(line, position)
                found.append(value)
                position = len(line) - len(line[position:].lstrip())
        except (ValueError, RecursionError):
            continue
        is_a_field = len(found) == 1 and re.search(r'":\s*$', line[:start]) and "title" not in lowered(found[0])
        if all(isinstance(each, dict) for each in found) and not is_a_field:
            return found, start == 0
    return [], False
