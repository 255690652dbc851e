"""A place where code depends on something, and the names under which a ban would know it."""

import re
from typing import Literal, NamedTuple

Ecosystem = Literal["npm", "pypi", "cargo", "go"]
_GO_VERSION = re.compile(r"[./]v\d+(?=/|$)")


class Use(NamedTuple):
    ecosystem: Ecosystem
    name: str
    line: int
    how: Literal["import", "path", "manifest", "install"]
    """A `path` is Rust's `crate::item` in an expression, which needs no import."""

    def names(self) -> list[str]:
        """As keys, the name and each package or module that it lies in, as `joi/lib/x` lies in `joi`."""
        if self.ecosystem == "pypi" and self.how != "import":
            return [package_key("pypi", self.name)]
        separator = {"pypi": ".", "cargo": "::"}.get(self.ecosystem, "/")
        name = _GO_VERSION.sub("", self.name) if self.ecosystem == "go" else re.sub("^(?:npm|node):", "", self.name)
        parts = name.split(separator)
        spans = [separator.join(parts[:end]) for end in range(1, len(parts) + 1)]
        if self.ecosystem == "go" and "." in parts[0]:
            # People name a Go module by its repository, `logrus`, or with its owner, `gorilla/mux`.
            repository = 2 if len(parts) > 2 and parts[0].endswith((".com", ".org")) else 1
            spans += ["*" + "/".join(parts[start : repository + 1]) for start in range(1, repository + 1)]
        return [module_key(span) if self.ecosystem == "pypi" else package_key(self.ecosystem, span) for span in spans]


def package_key(ecosystem: str, name: str) -> str:
    plain = _GO_VERSION.sub("", name) if ecosystem == "go" else name
    if ecosystem in ("pypi", "cargo"):
        plain = re.sub(r"[-_.]+", "-", plain)
    return f"{ecosystem}:{plain.lower()}"


def module_key(name: str) -> str:
    """For a Python import, whose name need not be its package's."""
    return f"python:{name.lower()}"


def needle_of(key: str) -> str:
    """A word that any text using this name must contain."""
    parts: list[str] = re.findall(r"[a-z0-9]+", key.partition(":")[2].rpartition("/")[2])
    return max(parts, key=len, default="")
