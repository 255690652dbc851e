"""Widely used libraries under all their names, and the words that only look like a library's name.

`libraries/REGISTRY.txt` lists libraries under `[topic]` headings, several to a line with `;` between them. Each is
`PACKAGES > IMPORTS = USUAL NAME, ANOTHER`. The imports are left out if they follow from the package's name, and so are
the usual names. In the registries after `go`, only the first import is also a name for the whole library. The files are
read on first use.
"""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from axiom_daemon.catalogue.model import REGISTRIES
from axiom_daemon.catalogue.sources import CATALOGUE_FOLDER

LISTED_REGISTRIES = (*REGISTRIES, "gem", "maven", "nuget", "composer", "swift")
"""The registries that have a list of libraries."""

_FOLDER = CATALOGUE_FOLDER / "libraries"
_SEPARATORS = re.compile(r"[-_. ]")
_WORD_BREAK = re.compile(r"[ _]|(?<=[a-z])(?=[A-Z])")


class Library(NamedTuple):
    """One library in one registry."""

    registry: str
    topic: str
    """What it is for. Libraries of one registry and topic may be weighed against each other."""
    packages: tuple[str, ...]
    imports: tuple[str, ...]
    usual_names: tuple[str, ...]


def fold(name: str) -> str:
    """Return the form that "Beautiful Soup" shares with "BeautifulSoup", and `serde-json` with `serde_json`."""
    return _SEPARATORS.sub("", name).lower()


def libraries_called(name: str) -> tuple[Library, ...]:
    """Return the libraries that have the name as a package, an import or a usual name."""
    if name.startswith((".", "_", "-")):
        return ()
    folded = fold(name)
    if libraries := _index().get(folded):
        return libraries
    # "Moment.js" is `moment`, but `config.js` is a file.
    stem = folded.removesuffix("js")
    if name[:1].isupper() or not is_everyday(stem):
        return tuple(library for library in _index().get(stem, ()) if library.registry == "npm")
    return ()


def is_everyday(name: str) -> bool:
    """Say whether prose about software may use the name in an ordinary sense, as it does "requests" or "form data"."""
    if _is_listed(name.lower(), "everyday-words.txt") or is_code(name.lower()):
        return True
    parts = _WORD_BREAK.split(name)
    return len(parts) > 1 and "_" not in name and all(is_everyday(part) for part in parts)


def is_code(name: str) -> bool:
    """Say whether the name is a keyword, a type, a command or the like, which is no package even in backticks."""
    return _is_listed(name, "code-words.txt")


@functools.lru_cache(maxsize=512)
def _is_listed(word: str, file: str) -> bool:
    return " " not in word and f" {word} " in _word_list(file)


@functools.cache
def _word_list(file: str) -> str:
    """Return a file's words with a space round each. A set would take ten times the room."""
    return f" {' '.join(_lines_of(file))} "


@functools.cache
def _index() -> dict[str, tuple[Library, ...]]:
    """Return the libraries by each of their folded names."""
    index: dict[str, tuple[Library, ...]] = {}
    for library in all_libraries():
        for name in {fold(name) for name in _names_of(library)}:
            index[name] = (*index.get(name, ()), library)
    return index


def all_libraries() -> Iterator[Library]:
    """Read every library from the files."""
    for registry in LISTED_REGISTRIES:
        topic = ""
        for line in _lines_of(f"{registry}.txt"):
            if line.startswith("["):
                topic = line.strip("[]")
            else:
                yield from (_parse(entry, registry, topic) for entry in line.split("; "))


def _parse(entry: str, registry: str, topic: str) -> Library:
    technical_names, _, usual_names = entry.partition(" = ")
    packages, _, imports = technical_names.partition(" > ")
    names = usual_names.split(", ") if usual_names else []
    return Library(registry, topic, tuple(packages.split()), tuple(imports.split()), tuple(names))


def _names_of(library: Library) -> list[str]:
    names = [*library.packages, *library.imports, *library.usual_names]
    if library.registry == "go":
        for module in library.packages:
            host, *path = module.split("/")
            if "." in host and path:
                names += ["/".join(path), path[-1]]
    if library.registry == "maven":
        for package in library.packages:
            names += _short_maven_names(package, library.imports)
    return names


def _short_maven_names(package: str, imports: tuple[str, ...]) -> list[str]:
    """List the artifact, and the group too if the library's imports could not be told from that."""
    group, _, artifact = package.partition(":")
    if not artifact:
        return []
    if imports and not any(name.startswith(group) for name in imports):
        return [artifact, group]
    return [artifact]


def _lines_of(file: str) -> list[str]:
    lines = (_FOLDER / file).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("#")]
