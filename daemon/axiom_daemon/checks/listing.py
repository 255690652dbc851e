"""Listing a checkout's files."""

import os

from axiom_daemon.git import files as git_files
from axiom_daemon.records import layout
from axiom_daemon.records.reading import printable_path
from axiom_shims.location import Location

VENDORED_FOLDERS = frozenset(("node_modules", "vendor", "third_party", ".venv", "venv", ".git", "__pycache__"))


def is_vendored(path: str) -> bool:
    return not VENDORED_FOLDERS.isdisjoint(path.split("/")[:-1])


def list_files(location: Location) -> list[str]:
    """List the files that git tracks or would track, without vendored code or Axiom's records. Raises GitError."""
    return [printable_path(name) for name in names_on_disk(location) if not is_vendored(name)]


def names_on_disk(location: Location) -> list[str]:
    """List those files, with any vendored code that git tracks, by names that open them. Raises GitError."""
    if location.git_dir:
        return sorted(git_files.present(location.root, layout.FOLDER))
    skipped_folders = VENDORED_FOLDERS | {layout.FOLDER}
    found = []
    for parent, folders, file_names in os.walk(location.root):
        folders[:] = [folder for folder in folders if folder not in skipped_folders]
        found += [os.path.relpath(f"{parent}/{name}", location.root) for name in file_names]
    return sorted(found)
