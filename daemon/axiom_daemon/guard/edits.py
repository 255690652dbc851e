"""A file before and after a write."""

import os
from pathlib import Path

from axiom_daemon.shell.command import is_known
from axiom_daemon.shell.files import Access

_MAX_FILE_BYTES = 8 << 20


def current_text(path: str) -> str | None:
    """Empty if there is no such file, and None if there is one that cannot be read."""
    if not os.path.lexists(path):
        return ""
    try:
        is_readable = os.path.isfile(path) and os.path.getsize(path) <= _MAX_FILE_BYTES
        return Path(path).read_text(encoding="utf-8-sig", errors="replace") if is_readable else None
    except OSError:
        return None


def text_after(access: Access, before: str | None) -> str | None:
    """What the file would hold, or None if that cannot be known."""
    if access.mode == "delete":
        return ""
    if access.source and not access.appends:
        return current_text(access.source) or None
    if not is_known(access.text) or (before is None and (access.appends or access.replacements)):
        return None
    if not access.replacements:
        return (before or "") + access.text if access.appends else access.text
    text = before or ""
    for each in access.replacements:
        if each.old not in text:  # Hosts match loosely, so the edit may land all the same.
            return None
        text = text.replace(each.old, each.new, -1 if each.everywhere else 1)
    return text
