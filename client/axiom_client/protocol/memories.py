"""Memories, the soul and the project scan."""

from typing import Literal

from msgspec import Struct

from axiom_client.protocol.decisions import Problem
from axiom_client.protocol.envelope import Request

MemoryKind = Literal["feedback", "pattern", "procedure", "reference"]
Tier = Literal["core", "topic", "search"]
SoulFile = Literal["context.md", "conventions.md"]


class Note(Struct, frozen=True, kw_only=True):
    """What a memory says."""

    kind: MemoryKind = "pattern"
    title: str
    body: str = ""
    tags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    url: str = ""
    reference_type: str = ""
    tier: Tier = "topic"


class Memory(Note, frozen=True, kw_only=True):
    id: str
    status: Literal["active", "retired"] = "active"
    last_verified: str = ""
    distinct_from: tuple[str, ...] = ()
    """The ids of look-alikes that a person chose to keep apart from it."""
    created: str = ""
    author: str = ""
    agent: str = ""
    origin: str = ""
    imported: str = ""


class MemoryInfo(Memory, frozen=True, kw_only=True):
    private: bool
    due: bool
    """It has not been verified for 60 days."""
    file: str


class MemoryList(Struct, frozen=True):
    memories: list[MemoryInfo]
    problems: list[Problem]
    caveat: str = ""


class ListMemories(Request[MemoryList], frozen=True):
    query: str = ""
    all: bool = False


class AddMemory(Request[MemoryInfo], frozen=True):
    note: Note
    private: bool = False


class ChangeMemory(Request[MemoryInfo], frozen=True):
    """`merge` takes `other` into this one, and `separate` records that the two are different."""

    id: str
    change: Literal["none", "verify", "retire", "merge", "separate"]
    other: str = ""


class SoulVersion(Struct, frozen=True):
    version: str
    seen: str
    text: str
    is_current: bool


class SoulHistory(Request[list[SoulVersion]], frozen=True):
    filename: SoulFile


class RestoreSoul(Request[None], frozen=True):
    filename: SoulFile
    version: str


class Package(Struct, frozen=True):
    path: str
    name: str
    language: str
    commands: dict[str, str]


class Scan(Struct, frozen=True, kw_only=True):
    files: int
    description: str
    languages: dict[str, str]
    """Each language, most used first, with the version that the project asks for if it says."""
    tools: list[str]
    libraries: dict[str, str]
    layout: dict[str, int]
    """The number of files under each top folder."""
    commands: dict[str, str]
    conventions: list[str]
    packages: list[Package]
    problems: list[Problem]

    def summary(self) -> dict[str, str]:
        """The scan in a few labelled lines."""
        stack = [f"{name} ({version})" if version else name for name, version in self.languages.items()]
        stack += [*self.tools, *(f"{name} {version}".strip() for name, version in self.libraries.items())]
        packages = (
            f"{each.path} ({each.language}" + f"; test: {each.commands.get('test')}" * ("test" in each.commands) + ")"
            for each in self.packages
        )
        lines = {
            "Stack": ", ".join(stack),
            **{purpose.capitalize(): command for purpose, command in self.commands.items()},
            "Packages": ", ".join(packages),
        }
        return {label: text for label, text in lines.items() if text}


class Scanned(Struct, frozen=True):
    scan: Scan
    changes: list[str]


class RunScan(Request[Scanned], frozen=True):
    pass
