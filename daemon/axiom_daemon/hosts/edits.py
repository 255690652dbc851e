"""The text that a tool puts in a file, under any host's or server's names for its arguments."""

from typing import Any

from axiom_client.nested import first_text, text_at
from axiom_daemon.shell.access import Access, Replacement

_CONTENT_KEYS = ("content", "contents", "file_text")
_OLD_TEXT_KEYS = ("old_string", "oldString", "old_str", "old_text", "oldText")
_NEW_TEXT_KEYS = ("new_string", "newString", "new_str", "new_text", "newText", "code")
_REPLACE_ALL_KEYS = ("replace_all", "replaceAll", "allow_multiple")


def has_text(edit: dict[str, Any]) -> bool:
    """Say whether an edit's arguments hold the text that it writes."""
    return any(isinstance(edit.get(key), str) for key in (*_CONTENT_KEYS, *_NEW_TEXT_KEYS))


def write_to(path: str, edits: list[dict[str, Any]]) -> Access:
    """Describe the edits to one file, which either give its whole content or replace parts of it."""
    first = edits[0]
    if any(key in first for key in _CONTENT_KEYS):
        return Access("write", path, first_text(first, _CONTENT_KEYS))
    # Cline's editor writes the whole file when it is given nothing to replace and nowhere to insert.
    if "new_text" in first and first.get("old_text") is None and first.get("insert_line") is None:
        return Access("write", path, text_at(first, "new_text"))
    replacements = tuple(_replacement(edit) for edit in edits)
    new_text = "\n".join(replacement.new for replacement in replacements)
    return Access("write", path, new_text, replacements=replacements)


def _replacement(edit: dict[str, Any]) -> Replacement:
    return Replacement(
        old=first_text(edit, _OLD_TEXT_KEYS),
        new=first_text(edit, _NEW_TEXT_KEYS),
        everywhere=any(edit.get(key) for key in _REPLACE_ALL_KEYS),
    )
