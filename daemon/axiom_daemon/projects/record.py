"""One revision of a record, with the name and digest of the file that holds it.

To add a kind of record, follow "Adding a kind of record" in CONTRIBUTING.md.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from axiom_client.protocol.decisions import Content, Decision, Forbids, SourceChange
from axiom_client.protocol.memories import Memory
from axiom_daemon.catalogue import project as catalogue_file
from axiom_daemon.checks import check_file
from axiom_daemon.checks.conditions import Reader
from axiom_daemon.checks.definition import Definition
from axiom_daemon.records import acceptance as acceptance_file
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import layout
from axiom_daemon.records import memory as memory_file
from axiom_daemon.records import pack as pack_file
from axiom_daemon.records import review as review_file
from axiom_daemon.records import ruling as ruling_file
from axiom_daemon.records import waiver as waiver_file
from axiom_daemon.records.acceptance import Acceptance
from axiom_daemon.records.ids import revision
from axiom_daemon.records.pack import Pin
from axiom_daemon.records.review import Review
from axiom_daemon.records.ruling import Ruling
from axiom_daemon.records.scope import covers_except
from axiom_daemon.records.waiver import Waiver
from axiom_daemon.secrets import MARKER, redact, without_secrets


class DecisionRecord(Struct, frozen=True, gc=False, omit_defaults=True):
    decision: Decision
    key: str
    """`ID:REVISION`."""
    name: str
    """The file's path under `.axiom/`."""
    digest: str
    """A hash of the file's name and text."""
    states_enforcement: bool = True
    """If the file does not, a view makes the decision required where it takes the place of a required one."""
    unredacted_forbids: Forbids | None = None
    """What the file forbids, if that holds a secret. It is only ever in memory."""
    source_change: SourceChange | None = None
    """What has become of the file that states it. A snapshot fills this in."""

    @property
    def id(self) -> str:
        return self.decision.id

    @property
    def enforced(self) -> Decision:
        """The decision to derive checks from. What it forbids is as its file has it, secrets and all."""
        if self.unredacted_forbids is None:
            return self.decision
        return replace(self.decision, forbids=self.unredacted_forbids)

    @property
    def revision(self) -> str:
        return self.key.partition(":")[2]

    @property
    def age(self) -> tuple[str, str]:
        """A key that sorts the oldest first."""
        return self.decision.created, self.key

    @property
    def is_required(self) -> bool:
        return self.decision.enforcement == "required"

    @property
    def pack(self) -> str:
        """The pack that it is in, or nothing."""
        return self.decision.from_pack

    @property
    def source_state(self) -> str:
        """The state of its `source_change`, or nothing."""
        return self.source_change.state if self.source_change else ""

    @property
    def source_file(self) -> str:
        """The rule file or ADR that states it now, or last did; nothing if it is linked to none."""
        source = self.source_change or self.decision.stated_in
        return source.file if source else ""

    def binds(self, path: str) -> bool:
        """Say whether a file is within the decision's paths, and outside every exception to it."""
        return covers_except(self.decision.paths, self.decision.ruled_exceptions, path)

    @property
    def searched(self) -> tuple[str, str]:
        """The title, and all else that search matches."""
        return _searched_in(self.decision)


class MemoryRecord(Struct, frozen=True, gc=False):
    memory: Memory
    key: str
    name: str
    digest: str

    @property
    def id(self) -> str:
        return self.memory.id

    @property
    def pack(self) -> str:
        return pack_file.pack_of(self.name)

    @property
    def searched(self) -> tuple[str, str]:
        """The title, and all else that search matches."""
        memory = self.memory
        labels = " ".join((*memory.tags, memory.reference_type)).strip()
        return memory.title, "\n".join(part for part in (memory.body, labels, memory.url) if part)


class RulingRecord(Struct, frozen=True, gc=False):
    ruling: Ruling
    name: str
    digest: str

    @property
    def id(self) -> str:
        return self.ruling.id


class AcceptanceRecord(Struct, frozen=True, gc=False):
    acceptance: Acceptance
    name: str
    digest: str

    @property
    def id(self) -> str:
        return self.acceptance.id


class CheckRecord(Struct, frozen=True, gc=False):
    definition: Definition
    name: str
    digest: str

    @property
    def id(self) -> str:
        return check_file.id_of(self.name)

    @property
    def key(self) -> str:
        """`ID:REVISION`. The revision changes with what the check forbids, and not with its message or examples."""
        return f"{self.id}:{revision(self.definition, ('decision', 'paths', 'condition'))}"

    @property
    def is_for_a_reader(self) -> bool:
        return isinstance(self.definition.condition, Reader)


class WaiverRecord(Struct, frozen=True, gc=False):
    waiver: Waiver
    name: str
    digest: str

    @property
    def id(self) -> str:
        return self.waiver.id


class ReviewRecord(Struct, frozen=True, gc=False):
    review: Review
    name: str
    digest: str

    @property
    def id(self) -> str:
        """The key of the revision that was reviewed, which other reviews may have too."""
        return self.review.key


class SoulRecord(Struct, frozen=True, gc=False):
    text: str
    name: str
    digest: str

    @property
    def id(self) -> str:
        return self.name


class CatalogueRecord(Struct, frozen=True, gc=False):
    """A project's additions to the catalogue."""

    text: str
    name: str
    digest: str

    @property
    def id(self) -> str:
        return self.name


class PinRecord(Struct, frozen=True, gc=False):
    pin: Pin
    name: str
    digest: str

    @property
    def id(self) -> str:
        return self.name


class PackRulesRecord(Struct, frozen=True, gc=False):
    """A pack's `rules.toml`."""

    text: str
    name: str
    digest: str

    @property
    def id(self) -> str:
        return self.name


Searchable = DecisionRecord | MemoryRecord
Record = (
    DecisionRecord
    | MemoryRecord
    | RulingRecord
    | AcceptanceRecord
    | CheckRecord
    | WaiverRecord
    | ReviewRecord
    | SoulRecord
    | CatalogueRecord
    | PinRecord
    | PackRulesRecord
)


def id_in(key: str) -> str:
    """Return the id of the record that a key names a revision of."""
    return key.partition(":")[0]


def by_age(record: DecisionRecord) -> tuple[str, str]:
    """Sort decisions with the oldest first."""
    return record.age


def decision_record(decision: Decision, name: str, digest: str) -> DecisionRecord:
    """Return the record of a decision. Its key is hashed before its secrets are redacted, so no new form changes it."""
    key = f"{decision.id}:{decision_file.revision_of(decision)}"
    redacted = without_secrets(decision)
    if redacted.forbids == decision.forbids:
        return DecisionRecord(redacted, key, name, digest)
    patterns = tuple(pattern.replace(MARKER, re.escape(MARKER)) for pattern in redacted.forbids.patterns)
    redacted = replace(redacted, forbids=replace(redacted.forbids, patterns=patterns))
    return DecisionRecord(redacted, key, name, digest, unredacted_forbids=decision.forbids)


def _parse_decision(name: str, text: str, digest: str) -> Record:
    pack, inner_name = pack_file.split(name)
    decision, states_enforcement = decision_file.read(inner_name, text)
    if pack:  # The file that states it is in another repository.
        decision = replace(decision, from_pack=pack, stated_in=None)
    return replace(decision_record(decision, name, digest), states_enforcement=states_enforcement)


def _parse_ruling(name: str, text: str, digest: str) -> Record:
    return RulingRecord(ruling_file.parse(name, text), name, digest)


def _parse_acceptance(name: str, text: str, digest: str) -> Record:
    return AcceptanceRecord(acceptance_file.parse(text), name, digest)


def _parse_check(name: str, text: str, digest: str) -> Record:
    return CheckRecord(check_file.parse(text), name, digest)


def _parse_waiver(name: str, text: str, digest: str) -> Record:
    return WaiverRecord(waiver_file.parse(name, text), name, digest)


def _parse_review(name: str, text: str, digest: str) -> Record:
    return ReviewRecord(review_file.parse(text), name, digest)


def _parse_memory(name: str, text: str, digest: str) -> Record:
    memory = memory_file.parse(pack_file.split(name)[1], text)
    return MemoryRecord(without_secrets(memory), f"{memory.id}:{memory_file.revision_of(memory)}", name, digest)


def _parse_soul(name: str, text: str, digest: str) -> Record:
    return SoulRecord(redact(text), name, digest)


def _parse_catalogue(name: str, text: str, digest: str) -> Record:
    text = redact(text)
    catalogue_file.with_additions(text)  # Raises Unreadable for a file with a mistake.
    return CatalogueRecord(text, name, digest)


def _parse_pin(name: str, text: str, digest: str) -> Record:
    return PinRecord(pack_file.parse(text), name, digest)


def _parse_pack_rules(name: str, text: str, digest: str) -> Record:
    return PackRulesRecord(text, name, digest)


class _Kind(NamedTuple):
    type: type[Record]
    parse: Callable[[str, str, str], Record]
    is_protected: bool
    """Whether the guard stops an agent from editing or deleting such a file itself."""
    extensions: tuple[str, ...] = (".md",)


# By the first part of the file's name under `.axiom/`.
_KINDS = {
    decision_file.FOLDER: _Kind(DecisionRecord, _parse_decision, is_protected=True),
    ruling_file.FOLDER: _Kind(RulingRecord, _parse_ruling, is_protected=True),
    acceptance_file.FOLDER: _Kind(AcceptanceRecord, _parse_acceptance, is_protected=True),
    check_file.FOLDER: _Kind(CheckRecord, _parse_check, is_protected=True, extensions=check_file.EXTENSIONS),
    waiver_file.FOLDER: _Kind(WaiverRecord, _parse_waiver, is_protected=True),
    review_file.FOLDER: _Kind(ReviewRecord, _parse_review, is_protected=True),
    memory_file.FOLDER: _Kind(MemoryRecord, _parse_memory, is_protected=False),
    memory_file.SOUL_FOLDER: _Kind(SoulRecord, _parse_soul, is_protected=False),
    catalogue_file.FILE: _Kind(CatalogueRecord, _parse_catalogue, is_protected=False),
}
COPIED_FOLDERS = (decision_file.FOLDER, check_file.FOLDER, ruling_file.FOLDER, memory_file.FOLDER)
"""Those that a pack can have."""
# By the first part of the file's name in its pack.
_KINDS_IN_A_PACK = {name: _KINDS[name] for name in COPIED_FOLDERS} | {
    pack_file.PIN: _Kind(PinRecord, _parse_pin, is_protected=True),
    layout.RULES: _Kind(PackRulesRecord, _parse_pack_rules, is_protected=True),
}
FOLDERS = (*(name for name in _KINDS if name != catalogue_file.FILE), pack_file.FOLDER)
PROTECTED_NAMES = (*(name for name, kind in _KINDS.items() if kind.is_protected), pack_file.FOLDER)
"""The folders and files directly under `.axiom/` that hold protected records."""


def _kind_of(name: str) -> _Kind | None:
    pack, inner_name = pack_file.split(name)
    kinds = _KINDS_IN_A_PACK if pack else _KINDS
    return kinds.get(inner_name.partition("/")[0])


def is_protected(record: Record) -> bool:
    """Say whether the guard stops an agent from editing or deleting this kind of record's file."""
    return record.name.partition("/")[0] in PROTECTED_NAMES


def is_record_name(name: str) -> bool:
    """Say whether a name under `.axiom/` is a record's, and not an editor's lock file or a note to readers."""
    return name.isprintable() and is_meant_as_record(name)


def is_meant_as_record(name: str) -> bool:
    """Say whether a name would be a record's, if all its characters could be stored and shown."""
    kind = _kind_of(name)
    pack, inner_name = pack_file.split(name)
    if kind is None or pack.startswith("."):
        return False
    top = inner_name.partition("/")[0]
    if top not in FOLDERS:
        return top == inner_name
    if top == memory_file.SOUL_FOLDER:
        return name in memory_file.SOUL_NAMES
    file = name.rpartition("/")[2].lower()
    return file.endswith(kind.extensions) and not file.startswith((".", "#")) and file != "readme.md"


def parse(name: str, text: str, digest: str) -> Record:
    """Read the text of the file `name` under `.axiom/`. Raises Unreadable."""
    kind = _kind_of(name)
    assert kind is not None
    return kind.parse(name, text, digest)


def encode(record: Record) -> bytes:
    """Return the JSON to store for a record, which holds no secret."""
    if isinstance(record, DecisionRecord):
        record = replace(record, unredacted_forbids=None)
    elif isinstance(record, PackRulesRecord):
        record = replace(record, text=redact(record.text))
    return msgspec.json.encode(record)


def decode(name: str, encoded: bytes | str) -> Record | None:
    """Read a record that was stored as JSON. Returns None for a kind that only a later version knows."""
    kind = _kind_of(name)
    if kind is None:
        return None
    return msgspec.json.decode(encoded, type=kind.type)


def _searched_in(content: Content) -> tuple[str, str]:
    parts = [content.rationale, *content.constraints]
    if content.alternatives:
        parts.append(f"Rejected: {'; '.join(content.alternatives)}")
    return content.title, "\n".join(part for part in parts if part)


def embedded_text(source: Searchable | Content) -> str:
    """Return the text that the embedding model is given for a record, or for a decision that is yet to be recorded."""
    searched = _searched_in(source) if isinstance(source, Content) else source.searched
    return "\n".join(searched).strip()
