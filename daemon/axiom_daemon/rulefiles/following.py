"""Telling whether a checkout's files still state what decisions are linked to."""

import contextlib
import functools
import posixpath
import re
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from typing import Literal

from axiom_client.protocol.decisions import SourceChange, SourceLink
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.rulefiles import places
from axiom_daemon.rulefiles.links import RuleFile, Wording, digest_of, wording_of
from axiom_daemon.rulefiles.passages import Passage

_LEADING_NUMBER = re.compile(r"(?i)^(?:adr[-_ ]?)?\d+[-_ ]")

_parsed = functools.lru_cache(maxsize=32)(RuleFile)


class SourceFiles:
    """One version of a checkout's files: on disk, in a commit, or as a call would leave them.

    `read` gives None for a file that is not there, and raises Unreadable. `list_files` is called only if a rule is
    missing from its own file.
    """

    def __init__(
        self,
        read: Callable[[str], str | None],
        list_files: Callable[[], list[str]],
        follow_links: places.FollowLinks = posixpath.normpath,
    ) -> None:
        self._read = read
        self._follow_links = follow_links
        self._list_files = list_files
        self._rule_files: dict[str, RuleFile | None] = {}
        self._by_digest: dict[str, dict[str, list[str]]] = {}

    def changes(self, links: Collection[SourceLink]) -> dict[SourceLink, SourceChange]:
        """Return what has become of each link whose file no longer says just what it did. Raises GitError."""
        linked_files = {link.file for link in links}
        taken = {(link.file, wording_of(link.text, link.under)) for link in links if link.text}
        changes = {}
        for link in links:
            try:
                change = self._of_sentence(link, taken) if link.text else self._of_document(link, linked_files)
            except Unreadable as error:
                change = SourceChange("unreadable", link.file, str(error))
            if change:
                changes[link] = change
        return changes

    def rule_file(self, path: str) -> RuleFile | None:
        """Return the passages of a file, or None if there is no such file. Raises Unreadable."""
        if path not in self._rule_files:
            text = self._read(path)
            self._rule_files[path] = None if text is None else _parsed(path, text)
        return self._rule_files[path]

    def _of_sentence(self, link: SourceLink, taken: set[tuple[str, Wording]]) -> SourceChange | None:
        own_file = self.rule_file(link.file)
        if own_file and own_file.find(link):
            return None
        others = [other for other in self._other_rule_files() if other.path != link.file]
        others.sort(key=lambda other: places.are_for_different_folders(other.path, link.file))
        if own_file:  # Otherwise its whole folder may have been renamed.
            others = [other for other in others if not _are_for_separate_folders(other.path, link.file)]
        for other in others:
            if other.find(link) and (other.path, wording_of(link.text, link.under)) not in taken:
                state: Literal["moved", "reworded"] = "moved"
                if places.are_for_different_folders(other.path, link.file):
                    state = "reworded"
                return SourceChange(state, other.path, link.text, link.under)
        for file in [own_file] if own_file else others:
            if passage := file.rewording_of(link, taken):
                return _reworded(file, passage)
        return SourceChange("removed", link.file)

    def _other_rule_files(self) -> Iterator[RuleFile]:
        for path in self._rule_file_paths:
            with contextlib.suppress(Unreadable):
                if file := self.rule_file(path):
                    yield file

    @cached_property
    def _rule_file_paths(self) -> list[str]:
        return places.rule_files(self._paths, self._text_or_none, self._follow_links)

    @cached_property
    def _paths(self) -> list[str]:
        return self._list_files()

    def _text_or_none(self, path: str) -> str | None:
        with contextlib.suppress(Unreadable):
            return self._read(path)
        return None

    def _of_document(self, link: SourceLink, linked_files: set[str]) -> SourceChange | None:
        """Follow a whole file. It may have a new folder or number, or have been renamed and no more."""
        text = self._read(link.file)
        if text is not None:
            return None if digest_of(text) == link.digest else SourceChange("reworded", link.file)
        namesakes = [path for path in self._by_name.get(_name_of(link.file), ()) if path not in linked_files]
        copies = [path for path in namesakes if self._digest_of(path) == link.digest]
        copies += self._by_digest_in(posixpath.dirname(link.file)).get(link.digest, ())
        for path in copies:
            if path not in linked_files:
                return SourceChange("moved", path)
        if len(namesakes) == 1:
            return SourceChange("reworded", namesakes[0])
        return SourceChange("removed", link.file)

    def _digest_of(self, path: str) -> str:
        return digest_of(self._text_or_none(path) or "")

    def _by_digest_in(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._by_digest:
            self._by_digest[folder] = _grouped(self._by_folder.get(folder, []), self._digest_of)
        return self._by_digest[folder]

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        return _grouped(self._paths, _name_of)

    @cached_property
    def _by_folder(self) -> dict[str, list[str]]:
        return _grouped(self._paths, posixpath.dirname)


def _are_for_separate_folders(path: str, other_path: str) -> bool:
    """Say whether the same words in two rule files would be two rules."""
    if not places.are_for_different_folders(path, other_path):
        return False
    shorter, longer = sorted((f"{places.folder_of(each)}/".lstrip("/") for each in (path, other_path)), key=len)
    return not longer.startswith(shorter)


def _name_of(path: str) -> str:
    """Return a document's name, without the number that orders it among others."""
    return _LEADING_NUMBER.sub("", posixpath.basename(path))


def _reworded(file: RuleFile, passage: Passage) -> SourceChange:
    return SourceChange("reworded", file.path, passage.text, passage.lead_in)


def _grouped(paths: list[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(key(path), []).append(path)
    return groups
