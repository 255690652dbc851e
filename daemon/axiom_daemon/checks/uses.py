"""A place where code depends on something, and the keys under which a check would know that thing."""

import re
from typing import Literal, NamedTuple

from axiom_daemon.checks import package_names

Ecosystem = Literal["npm", "pypi", "cargo", "go", "gem", "maven", "nuget", "composer", "swift"]

SHARING_KEYS = ("gem", "maven", "nuget", "composer", "swift")
SHARED = "any"
"""Stands in a key for all the ecosystems in SHARING_KEYS, so that a name takes one key for them and not five."""
SEPARATORS: dict[Ecosystem, str] = {
    "npm": "/",
    "pypi": ".",
    "cargo": "::",
    "go": "/",
    "gem": "/",
    "maven": ".",
    "nuget": ".",
    "composer": "\\",
    "swift": ".",
}
"""What stands between the parts of an imported name."""

_RUST_OWN_ROOTS = ("crate", "super", "self")
_GO_VERSION = re.compile(r"[./]v\d+(?=/|$)")
_NPM_SCHEME = re.compile("^(?:npm|node):")
# Modules that lie inside another, yet do a job of their own. Rejecting `unittest` for pytest leaves its mocks in use.
_MODULES_APART = frozenset(["python:unittest.mock", "python:urllib.parse", "go:log/slog"])


class Use(NamedTuple):
    ecosystem: Ecosystem
    name: str
    line: int
    how: Literal["import", "path", "manifest", "install"]
    """A `path` is a full name in an expression, such as Rust's `log::info`, which needs no import."""
    own_folder: str | None = None
    """For a manifest's reference to a module of the project, its folder from the manifest's, or nothing if not given."""

    @property
    def is_declaration(self) -> bool:
        return self.how in ("manifest", "install")

    @property
    def is_own(self) -> bool:
        """Whether the way that it is written shows it to be the project's own code, and so no package."""
        if self.ecosystem == "cargo" and self.name.partition("::")[0] in _RUST_OWN_ROOTS:
            return True
        return self.own_folder is not None or self.name.startswith(".")

    @property
    def plain_name(self) -> str:
        """The name without a Go module's major version, or a scheme such as `node:`."""
        decoration = _GO_VERSION if self.ecosystem == "go" else _NPM_SCHEME
        return decoration.sub("", self.name)

    def names(self) -> list[str]:
        """List the keys of the name and of each package or module that it lies in, as `joi/lib/x` lies in `joi`."""
        if self.own_folder is not None:
            return []
        if self.ecosystem in SHARING_KEYS:
            distinct = dict.fromkeys(self._shared_names())
            return [package_key(registry, name) for name in distinct for registry in (self.ecosystem, SHARED)]
        if self.ecosystem == "pypi" and self.how != "import":
            return [package_key("pypi", self.name)]
        names = package_names.prefixes(self.plain_name, SEPARATORS[self.ecosystem])
        if self.is_own:
            names = names[1:]  # `crate::db` is a module that a check may name, but `crate` is not the package.
        if self.ecosystem == "pypi":
            return [module_key(name) for name in names]
        if self.ecosystem == "go":
            names += short_go_names(self.plain_name)
        return [package_key(self.ecosystem, name) for name in names]

    def _shared_names(self) -> list[str]:
        name = self.name.lower()
        if self.is_own:
            return [name]
        if self.ecosystem == "maven":
            return package_names.maven_names(name, is_declaration=self.is_declaration)
        if self.ecosystem == "composer":
            return package_names.composer_names(name, is_declaration=self.is_declaration)
        if self.ecosystem == "swift":
            return package_names.swift_names(name, is_declaration=self.is_declaration)
        if self.ecosystem == "gem":
            return package_names.gem_names(name)
        return package_names.prefixes(name, ".")

    def keys_apart(self) -> frozenset[str]:
        """Return the keys of the modules with a job of their own that this uses. A ban on a parent leaves those alone."""
        return _MODULES_APART.intersection(self.names())


class FoundUses(NamedTuple):
    """The uses in one file."""

    uses: list[Use]
    failure: str = ""
    """Why the file may have more, as a clause about the file."""


def short_go_names(module: str) -> list[str]:
    """List a Go module's repository, `*logrus`, and that with its owner, `*gorilla/mux`. A `*` stands for the rest."""
    parts = module.split("/")
    host = parts[0]
    if "." not in host:
        return []
    if len(parts) > 2 and host.endswith((".com", ".org")):
        return [f"*{parts[1]}/{parts[2]}", f"*{parts[2]}"]
    return ["*" + "".join(parts[1:2])]


def package_key(ecosystem: str, name: str) -> str:
    """Return the key of a package, which is the same for every spelling that its registry takes as the same."""
    if ecosystem == "go":
        name = _GO_VERSION.sub("", name)
    elif ecosystem in ("pypi", "cargo"):
        name = re.sub(r"[-_.]+", "-", name)
    elif ecosystem != "npm":
        name = name.replace("_", "-")
    return f"{ecosystem}:{name.lower()}"


def module_key(name: str) -> str:
    """Return the key of a Python import, whose name need not be its package's."""
    return f"python:{name.lower()}"


def needle_of(key: str) -> str:
    """Return a word that any text which uses the key's package or module must hold."""
    name = key.partition(":")[2]
    words: list[str] = re.findall(r"[a-z0-9]+", name.rpartition("/")[2])
    return max(words, key=len, default="")
