"""Protecting Axiom's state, its code, and its entries in the hosts' configuration."""

import json
import re
from typing import Any

from axiom_client import jsontext
from axiom_client.host_settings import HOOKS_OFF
from axiom_daemon.checks.activity import Activity
from axiom_daemon.checks.edits import text_after
from axiom_daemon.guard.context import CallContext
from axiom_daemon.records.reading import Unreadable, current_text, is_inside, parse_toml
from axiom_daemon.shell.access import Access

_HOST_SETTINGS = re.compile(
    r"/\.(?:claude|gemini|copilot|codex|github/copilot)/(?:settings|config)[\w.]*\.(?:json|toml)$", re.IGNORECASE
)
# Codex can also switch off one hook, which may be Axiom's.
_SWITCHES_HOOKS_OFF = re.compile(rf"{HOOKS_OFF.pattern}|\[hooks\.state\b.*\n[^\[]{{0,300}}?enabled\s*=\s*false")
_IS_PRIVATE = ("This is Axiom's own configuration, data or code.", "Tell the user what you want changed, and why.")
_REMOVES_HOOKS = (
    "This could remove or disable Axiom's hooks.",
    "Change other settings there with the edit tool, leaving Axiom's entries as they are.",
)


def complaint_about(access: Access, activity: Activity, context: CallContext) -> tuple[str, str] | None:
    """Return why an agent may not write or delete a file, and what to do instead; or None if it may."""
    path = access.path
    # Deleting a folder takes what is in it, but a project may well delete its own virtual environment.
    takes_contents = access.mode == "delete" and context.relative(path) is None
    for folder in context.private_folders:
        if is_inside(folder, path) or (takes_contents and is_inside(path, folder)):
            return _IS_PRIVATE

    holds_hooks = path in context.host_files
    if takes_contents:
        holds_hooks = any(is_inside(path, file) for file in context.host_files)
    if not holds_hooks and not _HOST_SETTINGS.search(path):
        return None
    before = current_text(path)
    after = text_after(access, before)
    if holds_hooks and not _keeps_our_entries(path, before, after):
        return _REMOVES_HOOKS
    written = activity.tool.script if after is None else after
    if _SWITCHES_HOOKS_OFF.search(written) and not _SWITCHES_HOOKS_OFF.search(before or ""):
        return _REMOVES_HOOKS
    return None


def _keeps_our_entries(path: str, before: str | None, after: str | None) -> bool:
    if before is None or after is None:
        return False
    if not before:
        return True
    parse = parse_toml if path.endswith(".toml") else jsontext.parse
    try:
        return _our_entries(parse(before)) <= _our_entries(parse(after))
    except (Unreadable, ValueError, RecursionError):
        # A file that is neither JSON nor TOML is a script, and wholly Axiom's.
        return before == after


def _our_entries(value: Any, place: str = "") -> set[tuple[str, str]]:
    """Return the hook groups and the server entry that are Axiom's, each with its place in the file."""
    entries = set()
    if isinstance(value, dict) and not place.endswith("/axiom"):
        for key, item in value.items():
            entries.update(_our_entries(item, f"{place}/{key}"))
        return entries
    for item in value if isinstance(value, list) else [value]:
        text = json.dumps(item, sort_keys=True, default=str)
        if "/state/axiom/" in text or "axiom_client" in text:
            entries.add((place, text))
    return entries
