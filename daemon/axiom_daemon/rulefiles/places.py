"""Which of a checkout's files are rule files, and which of those each host loads by itself."""

import os
import posixpath
import re
from collections import deque
from collections.abc import Callable, Iterable

from axiom_daemon.rulefiles.disk import MAX_BYTES, FilesOnDisk
from axiom_daemon.rulefiles.loading import loaded_by
from axiom_daemon.rulefiles.references import PROSE_SUFFIXES, Reference, is_general_document, references_in

__all__ = ["MAX_BYTES", "ReadText", "folder_of", "loaded_by", "rule_files", "rule_files_at", "with_their_openers"]

ReadText = Callable[[str], str | None]
"""From a path in the checkout to the file's text, through any link inside the checkout, or None if it has none."""
FollowLinks = Callable[[str], str | None]
"""From a path in the checkout to its real path there, or None if a symbolic link leads out."""

_KNOWN_TO_HOSTS = re.compile(
    r"(?:^|/)(?:(?:CLAUDE|AGENTS?|GEMINI|AGENTS\.override)\.md|\.(?:cursor|windsurf|cline)rules"
    r"|\.github/(?:copilot-instructions|instructions/.*\.instructions)\.md"
    r"|\.(?:cursor|windsurf|devin|claude)/rules/.*\.mdc?|\.clinerules/(?!workflows/|hooks/).*\.(?:md|txt))$"
    # Deeper down, `agents.md` is a page of the docs.
    r"|^(?i:(?:\.claude/)?(?:claude|agents|gemini)\.md)$"
)
_OTHER_PEOPLES_FOLDERS = frozenset(
    "node_modules vendor vendored third_party third-party .venv venv site-packages Pods .git "
    "testdata test-data test_data fixtures __fixtures__ __snapshots__ templates".split()
)
_TEST_FOLDERS = frozenset(("test", "tests", "spec", "__tests__"))
_SAMPLE_FOLDERS = frozenset(("data", "samples", "examples", "resources", "cases", "snapshots"))


def is_known_to_hosts(path: str) -> bool:
    """Tell whether a host takes a file for a rule file by its path from the top of the checkout."""
    return _KNOWN_TO_HOSTS.search(path) is not None


def folder_of(path: str) -> str:
    """Return the folder that a rule file is for: its own or, as for `web/.cursor/rules/a.mdc`, its tool's."""
    folders = []
    for name in path.split("/")[:-1]:
        if name.startswith("."):
            break
        folders.append(name)
    return "/".join(folders)


def are_for_different_folders(path: str, other_path: str) -> bool:
    """Tell whether hosts load two rule files for different parts of the checkout."""
    return is_known_to_hosts(path) and is_known_to_hosts(other_path) and folder_of(path) != folder_of(other_path)


def rule_files(paths: Iterable[str], read: ReadText, follow_links: FollowLinks = posixpath.normpath) -> list[str]:
    """List those of a checkout's files that hold rules: those that hosts know by name, and what those bring in.

    A symbolic link is listed as its target. Only `follow_links` can tell a link from a file.
    """
    paths = list(paths)
    return list(with_their_openers(named_by_hosts(paths), paths, read, follow_links))


def rule_files_at(root: str, paths: Iterable[str]) -> list[str]:
    """List the rule files among the `paths` of the checkout `root`, as they are on disk."""
    checkout = FilesOnDisk(os.path.realpath(root))
    return rule_files(paths, checkout.read, checkout.follow_links)


def named_by_hosts(paths: Iterable[str]) -> list[str]:
    """List the paths that hosts know by name, leaving out vendored code and the data of tests."""
    return [path for path in paths if is_known_to_hosts(path) and not _is_someone_elses(path)]


def with_their_openers(
    first: Iterable[str], paths: Iterable[str], read: ReadText, follow_links: FollowLinks
) -> dict[str, str]:
    """Map the `first` files, and those of `paths` that they bring in, each to the first file that it is reached from.

    That opener gives a file its scope, so the one for the widest folder is taken.
    """
    documents = _Documents(paths)
    in_order = sorted(first, key=lambda path: (len(folder_of(path)), path.startswith("."), path))
    openers: dict[str, str] = {}
    for path in in_order:
        if target := follow_links(path):
            openers.setdefault(target, path)
    for start, opener in list(openers.items()):
        waiting = deque([start])
        while waiting:
            current = waiting.popleft()
            for path in documents.brought_in_by(current, read(current) or ""):
                target = follow_links(path)
                if target and target not in openers:
                    openers[target] = target if is_known_to_hosts(target) else opener
                    waiting.append(target)
    return openers


class _Documents:
    """A checkout's Markdown files."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = {path for path in paths if path.lower().endswith(PROSE_SUFFIXES) and not _is_someone_elses(path)}
        self._by_folder: dict[str, list[str]] = {}
        for path in sorted(self._paths):
            if not is_general_document(path):
                self._by_folder.setdefault(posixpath.dirname(path), []).append(path)

    def brought_in_by(self, path: str, text: str) -> list[str]:
        found = []
        for reference in dict.fromkeys(references_in(text)):
            found += self._resolve(reference, posixpath.dirname(path))
        return found

    def _resolve(self, reference: Reference, folder: str) -> list[str]:
        """Look beside the file and then at the top, since people write paths from either."""
        if reference.is_import and reference.path.startswith(("/", "~")):
            return []
        for base in (folder, ""):
            path = posixpath.normpath(posixpath.join(base, reference.path)).lstrip("/")
            if path in self._paths:
                return [path]
            if not reference.is_import and path in self._by_folder:
                return self._by_folder[path]
        return []


def _is_someone_elses(path: str) -> bool:
    folders = path.split("/")[:-1]
    if not _OTHER_PEOPLES_FOLDERS.isdisjoint(folders):
        return True
    return not _TEST_FOLDERS.isdisjoint(folders) and not _SAMPLE_FOLDERS.isdisjoint(folders)
