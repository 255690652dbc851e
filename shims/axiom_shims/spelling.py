"""One spelling for each path, on disks that ignore letter case or Unicode form, as macOS's do."""

import functools
import os
import unicodedata

_MOST_FOLDERS_REMEMBERED = 1000
_folders_that_tell_cases_apart: set[str] = set()


def real_path(path: str) -> str:
    """Return `os.path.realpath`, with each name that exists spelled as its folder lists it."""
    spelled = ""
    for name in os.path.realpath(path).split("/")[1:]:
        spelled += "/" + listed_name(spelled or "/", name)
    return spelled


def has_link(folder: str, name: str) -> bool:
    """Say whether any part of the relative path `name` under `folder` is a symbolic link."""
    while name:
        if os.path.islink(f"{folder}/{name}"):
            return True
        name = name.rpartition("/")[0]
    return False


def listed_name(folder: str, name: str) -> str:
    """Return the entry of `folder` that the disk takes `name` for, or `name` itself if there is none."""
    if name.isascii() and not _has_other_case(folder, name):
        return name
    try:
        os.lstat(f"{folder}/{name}")
        status = os.stat(folder)
        return _find_entry(folder, name, status.st_ino, status.st_ctime_ns)
    except (OSError, ValueError):
        return name


def ignores_case(folder: str, name: str) -> bool:
    """Say whether the disk ignores letter case in `folder`, judging by one of its entries."""
    other = name.swapcase()
    return _has_other_case(folder, name) and listed_name(folder, other) != other


def folded(text: str) -> str:
    """Return a text that is the same for all the spellings that such a disk takes for one."""
    return unicodedata.normalize("NFC", text).lower()


def _has_other_case(folder: str, name: str) -> bool:
    other = name.swapcase()
    if other == name or folder in _folders_that_tell_cases_apart:
        return False
    if os.access(f"{folder}/{other}", os.F_OK):
        return True
    if len(_folders_that_tell_cases_apart) < _MOST_FOLDERS_REMEMBERED and os.access(f"{folder}/{name}", os.F_OK):
        _folders_that_tell_cases_apart.add(folder)
    return False


@functools.lru_cache(maxsize=1024)
def _find_entry(folder: str, name: str, inode: int, changed_at: int) -> str:
    """`inode` and `changed_at` serve only as the cache's key."""
    entries = os.listdir(folder)
    if name in entries:
        return name
    wanted = folded(name).casefold()
    for entry in entries:
        if folded(entry).casefold() == wanted:
            return entry
    return name
