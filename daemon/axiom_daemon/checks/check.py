"""One check, as the engine applies it: from a check's file, a decision's own fields, or a project rule."""

import functools

from msgspec import Struct

from axiom_client.protocol.decisions import Enforcement
from axiom_client.titles import RuledException, scoped_title
from axiom_daemon.checks import languages
from axiom_daemon.checks.conditions import Condition
from axiom_daemon.records.scope import covers, expand_braces, is_excepted
from axiom_daemon.records.waiver import Waiver


class Check(Struct, frozen=True, array_like=True, gc=False):
    decision: str
    """The id of the decision, or of the project rule."""
    title: str
    enforcement: Enforcement
    paths: tuple[str, ...]
    """The decision's paths, within which the check applies."""
    condition: Condition
    label: str
    """What it is called, such as "package joi"."""
    why: str = ""
    """The decision's reason, as a sentence that starts with "Why"."""
    keys: tuple[str, ...] = ()
    """For a package, each name under which code could use it."""
    is_about_imports_only: bool = False
    is_derived: bool = False
    """Whether it comes from what the decision rejected or superseded, and is not stated as a check."""
    is_inferred: bool = False
    """Whether the decision does not name it at all, and only superseded a decision that chose it."""
    exceptions: tuple[RuledException, ...] = ()
    """Where a person has ruled that the decision does not apply."""
    needed_by: tuple[RuledException, ...] = ()
    """Those of the exceptions that use the package, and so need it in a manifest above their own paths."""
    waivers: tuple[Waiver, ...] = ()
    key: str = ""
    """For a check with a file of its own, `ID:REVISION`."""
    own_paths: tuple[str, ...] = ()
    """The paths in its file, which narrow the decision's."""
    message: str = ""
    """What to do instead."""
    from_pack: str = ""
    is_personal: bool = False

    @property
    def id(self) -> str:
        return self.key.rpartition(":")[0]

    @property
    def title_with_scope(self) -> str:
        return _scoped_title(self.title, self.paths, self.exceptions)

    @property
    def has_paths(self) -> bool:
        return bool(self.paths or self.own_paths)

    def applies_to(self, path: str) -> bool:
        """Say whether a file is within the check's paths and the decision's, and is not exempt."""
        return covers(self.own_paths, path) and covers(self.paths, path) and not self.exempts(path)

    def exempts(self, path: str) -> bool:
        """Say whether a file is within an exception to the decision, or a waiver."""
        return is_excepted(self.exceptions, path) or any(waiver.covers(path) for waiver in self.waivers)

    def names_extension_of(self, path: str) -> bool:
        """Say whether the check's paths ask for files of this type by name, as `*.md` does and `docs/**` does not."""
        return languages.extension_of(path) in extensions_named_by((*self.own_paths, *self.paths))

    def __str__(self) -> str:
        return self.label


@functools.lru_cache(maxsize=1024)
def _scoped_title(title: str, paths: tuple[str, ...], exceptions: tuple[RuledException, ...]) -> str:
    """A scan asks for one check's title at each of thousands of places."""
    return scoped_title(title, paths, exceptions=exceptions)


@functools.lru_cache(maxsize=1024)
def extensions_named_by(globs: tuple[str, ...]) -> frozenset[str]:
    """Return the file extensions that the globs ask for by name."""
    selecting = [glob for glob in globs if not glob.startswith("!")]
    extensions = frozenset(languages.extension_of(each) for glob in selecting for each in expand_braces(glob))
    return extensions - {""}
