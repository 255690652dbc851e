"""The packages that Swift's package manager, Carthage and Xcode fetch, each named by its repository."""

import posixpath
import re
from collections.abc import Iterator

from axiom_daemon.checks.parser.formats.dependency import Dependency
from axiom_daemon.checks.parser.formats.tokens import calls_in
from axiom_daemon.checks.specs import repository_path

_CARTHAGE_ORIGIN = re.compile(r'(?m)^[ \t]*(github|git|binary)[ \t]+"([^"\n]+)"')
_XCODE_REPOSITORY = re.compile(r'(?m)^[ \t]*repositoryURL = "([^"\n]+)"')


def package_swift(text: str) -> Iterator[Dependency]:
    """Yield each `.package(...)`."""
    for call in calls_in(text, lambda name: name == "package"):
        labelled = call.labelled()
        if url := labelled.get("url"):
            yield Dependency(repository_path(url.text), url.offset)
        elif registry_id := labelled.get("id"):
            yield Dependency(registry_id.text.partition(".")[2], registry_id.offset)
        elif path := labelled.get("path"):
            yield Dependency(posixpath.basename(path.text.rstrip("/")), path.offset, own_folder=path.text)


def cartfile(text: str) -> Iterator[Dependency]:
    for origin in _CARTHAGE_ORIGIN.finditer(text):
        kind, url = origin.groups()
        if kind == "github" and "://" not in url:
            url = f"github.com/{url}"
        yield Dependency(repository_path(url.removesuffix(".json")), origin.start())


def xcode_project(text: str) -> Iterator[Dependency]:
    for repository in _XCODE_REPOSITORY.finditer(text):
        yield Dependency(repository_path(repository[1]), repository.start())
