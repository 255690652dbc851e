"""One thing that a decision forbids."""

from typing import Literal

from msgspec import Struct

from axiom_client.protocol.decisions import Enforcement
from axiom_client.titles import RuledException, scoped_title
from axiom_daemon.records.scope import covers, is_excepted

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
    exceptions: tuple[RuledException, ...] = ()
    """Where a person has ruled that the decision does not apply."""
    needed_by: tuple[RuledException, ...] = ()
    """Those of the exceptions that use the package, and so need it in a manifest above their own paths."""

    @property
    def title_with_scope(self) -> str:
        return scoped_title(self.title, self.paths, exceptions=self.exceptions)

    def applies_to(self, path: str) -> bool:
        """Say whether a file is within the decision's paths, and outside every exception to it."""
        return covers(self.paths, path) and not is_excepted(self.exceptions, path)

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"
