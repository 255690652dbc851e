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
    """The decision's paths, within which the check applies."""
    kind: Kind
    name: str
    why: str = ""
    keys: tuple[str, ...] = ()
    """For a package or an import, each name under which code could use it."""
    is_derived: bool = False
    """Whether it comes from what the decision rejected or superseded, and not from its `forbids`."""
    is_inferred: bool = False
    """Whether the decision does not name it at all, and only superseded a decision that chose it."""

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"
