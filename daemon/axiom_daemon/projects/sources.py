"""Keeping decisions in step with the rule files and ADRs that state them."""

import contextlib
import os
import threading
import time
from collections.abc import Mapping
from functools import cache
from pathlib import PurePosixPath

from msgspec.structs import replace

from axiom_client.protocol.decisions import SourceChange, SourceLink
from axiom_daemon.checks import listing
from axiom_daemon.git import stored as git
from axiom_daemon.git.blobs import Blobs
from axiom_daemon.git.errors import GitError
from axiom_daemon.projects.record import DecisionRecord, Record
from axiom_daemon.records.reading import Unreadable, decode, is_inside, read_content, refuse_merge_markers, too_large
from axiom_daemon.rulefiles import places
from axiom_daemon.rulefiles.disk import FilesOnDisk
from axiom_daemon.rulefiles.following import SourceFiles
from axiom_daemon.rulefiles.links import digest_of
from axiom_daemon.stamps import Stamp, stamp_of
from axiom_shims.location import Location

# Beyond this many files, every read compares only those of required decisions.
_FILES_COMPARED_AT_EACH_READ = 64
# A rule that has gone may turn up in a new file. Looking for one takes at most a fiftieth of the time.
_LISTING_SHARE = 50
_ENDINGS = (".md", ".mdc", ".mdx", ".markdown", ".rst", ".adoc", ".txt")

Changes = Mapping[SourceLink, SourceChange]


def links_in(records: Mapping[str, Record]) -> dict[SourceLink, bool]:
    """Return the link of each decision that could be in force, and whether a required decision has it."""
    links: dict[SourceLink, bool] = {}
    for record in records.values():
        if isinstance(record, DecisionRecord) and record.decision.stated_in:
            link = record.decision.stated_in
            links[link] = links.get(link, False) or record.is_required
    return links


def with_source_changes(records: dict[str, Record], changes: Changes) -> dict[str, Record]:
    """Return the records, with each decision told what has become of its source."""
    told = {}
    for name, record in records.items():
        if isinstance(record, DecisionRecord) and record.decision.stated_in:
            change = changes.get(record.decision.stated_in)
            if change != record.source_change:
                told[name] = replace(record, source_change=change)
    return records | told if told else records


def text_on_disk(location: Location, path: str) -> str | None:
    """Return the text of one of a checkout's files, or None if it has no such file. Raises Unreadable or GitError."""
    full_path = os.path.normpath(os.path.join(location.root, path))
    if not is_inside(location.root, full_path):
        return None
    if os.path.exists(full_path):
        return _text_in(read_content(location.root, full_path, places.MAX_BYTES))
    if git.may_leave_files_out(location.git_dir) and git.left_out(location.root, path):
        raise Unreadable("the sparse checkout leaves it out.")
    return None


def _text_in(content: bytes) -> str:
    """Decode a source as hosts do. Raises Unreadable during a merge, when its rules are not settled."""
    text = decode(content)
    refuse_merge_markers(text)
    return text


def on_disk(location: Location, written: Mapping[str, str | None]) -> SourceFiles:
    """Return a checkout's files, with the texts in `written` in their place. None stands for a deleted file."""

    def follow_links(path: str) -> str | None:
        return path if path in written else FilesOnDisk(location.root).follow_links(path)

    def read(path: str) -> str | None:
        target = follow_links(path) or path
        return written[target] if target in written else text_on_disk(location, path)

    return SourceFiles(read, lambda: sorted({*listing.list_files(location), *written}), follow_links)


def fresh_link(location: Location, wanted: SourceLink) -> SourceLink | None:
    """Return the link to store for a sentence or a whole file, or None if that is not there. Raises AxiomError."""
    if not wanted.text:
        text = text_on_disk(location, wanted.file)
        return None if text is None else SourceLink(wanted.file, digest=digest_of(text))
    rule_file = on_disk(location, {}).rule_file(wanted.file)
    passage = rule_file.find(wanted) if rule_file else None
    return rule_file.link_to(passage) if rule_file and passage else None


def followed_in_commit(records: dict[str, Record], root: str, commit: str) -> dict[str, Record]:
    """Return a commit's records, with each decision told what has become of its source there. Raises GitError."""
    links = links_in(records)
    if not links:
        return records
    blob_ids = {path: entry.blob for path, entry in git.in_commit(root, commit, ".").items() if not entry.is_link}
    linked_ids = {blob_ids[link.file]: None for link in links if link.file in blob_ids}
    linked = Blobs(root, list(linked_ids), places.MAX_BYTES)

    def read(path: str) -> str | None:
        blob = blob_ids.get(path)
        if blob is None:
            return None
        blobs = linked if blob in linked_ids else Blobs(root, [blob], places.MAX_BYTES)
        try:
            return _text_in(blobs.read(blob))
        except OSError as error:
            raise too_large(places.MAX_BYTES) from error

    paths = [path for path in blob_ids if not listing.is_vendored(path)]
    return with_source_changes(records, SourceFiles(read, lambda: paths).changes(links))


class CheckoutSources:
    """What has become of the sources of one checkout's decisions. Any thread that may run git may refresh it."""

    def __init__(self) -> None:
        self.changes: Changes = {}
        """It is replaced on a change and never mutated."""
        self._lock = threading.Lock()
        self._records: Mapping[str, Record] | None = None
        self._links: dict[SourceLink, bool] = {}
        self._stamps: dict[str, Stamp | None] = {}
        """Of each file that was read, or looked for."""
        self._always_compared: list[str] = []
        self._listed: list[str] | None = None
        """The checkout's files, if a source had to be looked for among them."""
        self._listing_due_at = 0.0

    def refresh(self, location: Location, records: Mapping[str, Record], *, is_thorough: bool, may_list: bool) -> None:
        """Bring `changes` up to date. If git fails they stay as they are, and the next call tries again."""
        with contextlib.suppress(GitError):
            has_new_files = may_list and self._has_other_files(location)
            with self._lock:
                links = self._links if records is self._records else links_in(records)
                has_other_links = links is not self._links and links != self._links
                if has_new_files or has_other_links or self._has_a_file_changed(location.root, is_thorough):
                    self._follow(location, links)
                self._records = records

    def has_followed(self, link: SourceLink) -> bool:
        return link in self._links

    def _has_other_files(self, location: Location) -> bool:
        began = time.monotonic()
        if self._listed is None or began < self._listing_due_at:
            return False
        listed = _documents_in(location)
        self._listing_due_at = began + (time.monotonic() - began) * _LISTING_SHARE
        return listed != self._listed

    def _has_a_file_changed(self, root: str, is_thorough: bool) -> bool:
        paths = self._stamps if is_thorough else self._always_compared
        return any(stamp_of(f"{root}/{path}") != self._stamps[path] for path in paths)

    def _follow(self, location: Location, links: dict[SourceLink, bool]) -> None:
        stamps: dict[str, Stamp | None] = {}
        if links and location.git_dir:  # A sparse checkout removes files first, and writes its patterns afterwards.
            patterns = git.sparse_patterns_path(location.git_dir)
            stamps[os.path.relpath(patterns, location.root)] = stamp_of(patterns)
        list_once = cache(lambda: _documents_in(location))

        def read(path: str) -> str | None:
            stamps.setdefault(path, stamp_of(f"{location.root}/{path}"))
            return text_on_disk(location, path)

        changes = SourceFiles(read, list_once, FilesOnDisk(location.root).follow_links).changes(links)
        ignore_files = _ignore_files_over(changes)
        for path in ignore_files:
            stamps[path] = stamp_of(f"{location.root}/{path}")
        if changes != self.changes:
            self.changes = changes
        self._links = links
        self._stamps = stamps
        self._listed = list_once() if list_once.cache_info().currsize else None
        self._always_compared = list(stamps)
        if len(stamps) > _FILES_COMPARED_AT_EACH_READ:
            required = [changes.get(link, link) for link, is_required in links.items() if is_required]
            self._always_compared = [*({each.file for each in required} & stamps.keys()), *ignore_files]


def _ignore_files_over(changes: Changes) -> set[str]:
    """Name the files through which git could be made to overlook a file that a rule has moved to."""
    moved_to = {change.file for link, change in changes.items() if change.file != link.file}
    found = {str(folder / ".gitignore") for path in moved_to for folder in PurePosixPath(path).parents}
    return found | {".git/info/exclude"} if found else found


def _documents_in(location: Location) -> list[str]:
    """List the files that could hold a rule or an ADR. Raises GitError."""
    return [path for path in listing.list_files(location) if path.lower().endswith(_ENDINGS) or "rules" in path]
