"""One thing that a decision forbids."""

from typing import Literal

from msgspec import Struct

from axiom_client.protocol.decisions import Enforcement

Kind = Literal["package", "import", "command", "path", "pattern"]


class CodeCheck(Struct, frozen=True, array_like=True, gc=False):
    decision: str
    title: str
    enforcement: Enforcement
    paths: tuple[str, ...]
    kind: Kind
    name: str
    why: str = ""
    keys: tuple[str, ...] = ()
    is_derived: bool = False

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"
