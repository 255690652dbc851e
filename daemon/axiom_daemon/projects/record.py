"""One revision of a record, and the file that has it."""

from msgspec import Struct

from axiom_client.protocol.decisions import Decision
from axiom_client.protocol.memories import Memory
from axiom_daemon.records import decision as decision_file
from axiom_daemon.records import memory as memory_file
from axiom_daemon.records import ruling as ruling_file
from axiom_daemon.records.ruling import Ruling
from axiom_daemon.secrets import redact


class DecisionRecord(Struct, frozen=True, gc=False):
    decision: Decision
    key: str
    """`ID:REVISION`."""
    name: str
    digest: str

    @property
    def id(self) -> str:
        return self.decision.id

    @property
    def revision(self) -> str:
        return self.key.partition(":")[2]

    @property
    def age(self) -> tuple[str, str]:
        """Sorts the oldest first."""
        return self.decision.created, self.key

    @property
    def searched(self) -> tuple[str, str]:
        """The title, and all else that search matches."""
        decision = self.decision
        rejected = f"Rejected: {'; '.join(decision.alternatives)}" if decision.alternatives else ""
        return decision.title, "\n".join(filter(None, (decision.rationale, *decision.constraints, rejected)))


class MemoryRecord(Struct, frozen=True, gc=False):
    memory: Memory
    key: str
    name: str
    digest: str

    @property
    def id(self) -> str:
        return self.memory.id

    @property
    def searched(self) -> tuple[str, str]:
        memory = self.memory
        return memory.title, "\n".join(
            filter(None, (memory.body, " ".join((*memory.tags, memory.reference_type)).strip(), memory.url))
        )


class RulingRecord(Struct, frozen=True, gc=False):
    ruling: Ruling
    name: str
    digest: str

    @property
    def id(self) -> str:
        return self.ruling.id


class SoulRecord(Struct, frozen=True, gc=False):
    text: str
    name: str
    digest: str

    @property
    def id(self) -> str:
        return self.name


Searchable = DecisionRecord | MemoryRecord
Record = DecisionRecord | MemoryRecord | RulingRecord | SoulRecord
FOLDERS = (decision_file.FOLDER, ruling_file.FOLDER, memory_file.FOLDER, memory_file.SOUL_FOLDER)


def decision_record(decision: Decision, name: str, digest: str) -> DecisionRecord:
    return DecisionRecord(decision, f"{decision.id}:{decision_file.revision_of(decision)}", name, digest)


def parse(name: str, text: str, digest: str) -> Record:
    """Raises Unreadable."""
    folder = name.partition("/")[0]
    if folder == decision_file.FOLDER:
        return decision_record(decision_file.parse(name, text), name, digest)
    if folder == memory_file.FOLDER:
        memory = memory_file.parse(name, text)
        return MemoryRecord(memory, f"{memory.id}:{memory_file.revision_of(memory)}", name, digest)
    if folder == ruling_file.FOLDER:
        return RulingRecord(ruling_file.parse(name, text), name, digest)
    return SoulRecord(redact(text), name, digest)


def embedded_text(record: Searchable) -> str:
    return "\n".join(record.searched).strip()
