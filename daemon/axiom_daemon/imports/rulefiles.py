"""Agents' instruction files, such as `CLAUDE.md`. Their rules become proposals, and the rest is left."""

import os

from axiom_daemon.checks import listing
from axiom_daemon.imports.batch import ImportBatch, Position
from axiom_daemon.imports.rules.proposing import ScopedFile, Seen, file_paths, proposals_in
from axiom_daemon.records import reading
from axiom_daemon.records.reading import is_inside
from axiom_daemon.rulefiles import loading, places
from axiom_daemon.rulefiles.disk import MAX_BYTES, FilesOnDisk
from axiom_daemon.rulefiles.passages import words_of
from axiom_daemon.secrets import redact
from axiom_shims.location import Location, checkout_at


def read_checkout(root: str) -> ImportBatch:
    """Read all of a checkout's rule files, and nothing else. Each has an entry in the batch's proposals."""
    batch = ImportBatch(root)
    _read_files(batch, _openers_in(root, _list_files(root)))
    return batch


def read_all(batch: ImportBatch, paths: list[str]) -> None:
    """Read several rule files, and those that they bring in. A rule that two of them state is proposed once."""
    inside = [os.path.relpath(path, batch.root) for path in paths if is_inside(batch.root, path)]
    files = _with_what_they_bring_in(batch.root, inside) if inside else {}
    outside = FilesOnDisk(batch.boundary)
    for path in paths:
        if not is_inside(batch.root, path):
            imported = loading.with_imports(outside, [os.path.relpath(path, outside.root)])
            files |= {f"{outside.root}/{each}": "" for each in map(outside.follow_links, imported) if each}
        if not is_inside(batch.boundary, os.path.realpath(path)):
            files[path] = ""  # Reading it reports the link.
    _read_files(batch, files)


def is_brought_in(root: str, path: str) -> bool:
    """Tell whether a file is among the rule files of the checkout `root`."""
    return is_inside(root, path) and path in _openers_in(root, _list_files(root))


def _list_files(root: str) -> list[str]:
    return listing.list_files(checkout_at(root) or Location(root, root))


def _openers_in(root: str, names: list[str], first: list[str] | None = None) -> dict[str, str]:
    """Map the absolute path of each rule file to the path, from the top, of the file that gives it its scope."""
    checkout = FilesOnDisk(os.path.realpath(root))
    first = places.named_by_hosts(names) if first is None else first
    openers = places.with_their_openers(first, names, checkout.read, checkout.follow_links)
    return {f"{root}/{path}": opener for path, opener in openers.items()}


def _with_what_they_bring_in(root: str, first: list[str]) -> dict[str, str]:
    names = _list_files(root)
    wanted = _openers_in(root, names, first)
    # A file has the same scope, and the same turn, whether it is named or found.
    found = {path: opener for path, opener in _openers_in(root, names).items() if path in wanted}
    return found | {path: opener for path, opener in wanted.items() if path not in found}


def _read_files(batch: ImportBatch, openers: dict[str, str]) -> None:
    seen: Seen = set()
    for earlier in batch.proposals.values():
        seen.update((words_of(proposal.draft.title), proposal.draft.paths) for proposal, _ in earlier)
    scopes: dict[str, tuple[str, ...]] = {}
    for path, opener in openers.items():
        origin = batch.origin(path)
        text = None if origin in batch.proposals else _text_of(batch, path)
        if text is None:
            continue
        folder = places.folder_of(opener) if places.is_known_to_hosts(opener) else ""
        scopes[origin] = file_paths(batch, path, text, folder) or scopes.get(opener, ())
        found = list(proposals_in(batch, ScopedFile(path, text, folder, scopes[origin]), seen))
        batch.proposals[origin] = found
        if not found:
            batch.skip(Position(path), "it states no rule of its own.")


def _text_of(batch: ImportBatch, path: str) -> str | None:
    """Return a file's text without its secrets, or report why it cannot be read."""
    text = FilesOnDisk(os.path.realpath(batch.boundary)).read(path)
    if text is None or reading.merge_marker_line(text):
        try:
            text = reading.read_text(batch.boundary, path, MAX_BYTES)
        except reading.Unreadable as error:
            batch.fail(Position(path, error.line), str(error))
            return None
    return redact(text)
