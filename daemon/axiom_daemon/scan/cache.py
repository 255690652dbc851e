"""Keeping each checkout's scan, and knowing when to scan again."""

from typing import NamedTuple

from axiom_client.protocol.memories import Scan
from axiom_daemon.scan.checkout import scan_checkout
from axiom_daemon.stamps import Stamp, stamp_of
from axiom_shims.location import Location


class _CachedScan(NamedTuple):
    scan: Scan
    watched_paths: list[str]
    stamps: list[Stamp | None]


class ScanCache:
    """Each checkout's last scan, which holds until a file that it read, or the set of files, may have changed."""

    def __init__(self) -> None:
        self._by_root: dict[str, _CachedScan] = {}

    def cached(self, root: str) -> Scan | None:
        """Return a checkout's last scan without looking at its files, or None if it has not been scanned."""
        cached = self._by_root.get(root)
        return cached.scan if cached else None

    def current(self, location: Location, *, afresh: bool = False) -> Scan:
        """Return an up-to-date scan of a checkout. With `afresh`, scan even if nothing seems to have changed."""
        cached = self._by_root.get(location.root)
        if cached and not afresh and cached.stamps == _stamps(location, cached.watched_paths):
            return cached.scan
        scan, paths_read = scan_checkout(location)
        # A folder's stamp changes when a file is added to it or removed. "" is the root.
        watched_paths = sorted({*paths_read, "", *scan.layout})
        self._by_root[location.root] = _CachedScan(scan, watched_paths, _stamps(location, watched_paths))
        return scan


def _stamps(location: Location, paths: list[str]) -> list[Stamp | None]:
    head_log = stamp_of(f"{location.git_dir}/logs/HEAD")  # It changes with each commit, pull and switch of branch.
    return [head_log, *(stamp_of(f"{location.root}/{path}") for path in paths)]
