"""What `init` has set up, from its receipts."""

import functools
import os
from typing import NamedTuple

from axiom_client.install import receipts
from axiom_daemon.records.reading import Stamp, stamp_of


class Installed(NamedTuple):
    hosts: frozenset[str]
    files: frozenset[str]
    """The real paths of those that hold a hook or the server's entry."""


def current() -> Installed:
    return _read(stamp_of(_path()))


_path = functools.cache(receipts.path)


@functools.lru_cache(maxsize=1)
def _read(stamp: Stamp | None) -> Installed:
    try:
        found = receipts.load()
    except OSError:  # The guard must go on without them.
        found = {}
    return Installed(
        frozenset(host for receipt in found.values() for host in receipt.hosts),
        frozenset(os.path.realpath(path) for path, receipt in found.items() if not receipt.project),
    )
