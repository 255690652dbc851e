"""A place where code depends on something, and the keys under which a check would know that thing."""

import re
from collections.abc import Collection
from typing import Literal, NamedTuple

Ecosystem = Literal["npm", "pypi", "cargo", "go"]

_SEPARATORS = {"npm": "/", "pypi": ".", "cargo": "::", "go": "/"}
_GO_VERSION = re.compile(r"[./]v\d+(?=/|$)")
_NPM_SCHEME = re.compile("^(?:npm|node):")
# No check names a module that lies deeper, and each level of a name makes one more key.
_MAX_LEVELS = 32
# Modules that lie inside another, yet do a job of their own. Rejecting `unittest` for pytest leaves its mocks in use.
_MODULES_APART = frozenset(["python:unittest.mock", "python:urllib.parse", "go:log/slog"])


class Use(NamedTuple):
    ecosystem: Ecosystem
    name: str
    line: int
    how: Literal["import", "path", "manifest", "install"]
    """A `path` is Rust's `crate::item` in an expression, which needs no import."""

    def names(self) -> list[str]:
        """List the keys of the name and of each package or module that it lies in, as `joi/lib/x` lies in `joi`."""
        if self.ecosystem == "pypi" and self.how != "import":
            return [package_key("pypi", self.name)]
        decoration = _GO_VERSION if self.ecosystem == "go" else _NPM_SCHEME
        separator = _SEPARATORS[self.ecosystem]
        parts = decoration.sub("", self.name).split(separator)[:_MAX_LEVELS]
        names = [separator.join(parts[:end]) for end in range(1, len(parts) + 1)]
        if self.ecosystem == "pypi":
            return [module_key(name) for name in names]
        if self.ecosystem == "go":
            names += _short_go_names(parts)
        return [package_key(self.ecosystem, name) for name in names]

    def is_apart_from(self, keys: Collection[str]) -> bool:
        """Say whether this uses a module with a job of its own, which the keys reach only through its parent."""
        return any(key in _MODULES_APART and key not in keys for key in self.names())


class FoundUses(NamedTuple):
    """The uses in one file."""

    uses: list[Use]
    failure: str = ""
    """Why the file may have more, as a clause about the file."""


def _short_go_names(parts: list[str]) -> list[str]:
    """People name a Go module by its repository, `logrus`, or with its owner, `gorilla/mux`. A `*` stands for the rest."""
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
    return f"{ecosystem}:{name.lower()}"


def module_key(name: str) -> str:
    """Return the key of a Python import, whose name need not be its package's."""
    return f"python:{name.lower()}"


def needle_of(key: str) -> str:
    """Return a word that any text which uses the key's package or module must hold."""
    name = key.partition(":")[2]
    words: list[str] = re.findall(r"[a-z0-9]+", name.rpartition("/")[2])
    return max(words, key=len, default="")
