"""A file after a write."""

from axiom_daemon.records.reading import current_text
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import is_known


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
