"""The lines that a stopped call would have written against a decision, for the audit trail."""

import difflib
import itertools
import re
from collections.abc import Iterator

from axiom_client.protocol.checks import Hit
from axiom_daemon.checks.edits import text_after
from axiom_daemon.guard.context import Objection
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.records.reading import current_text
from axiom_daemon.secrets import redact_keeping_lines, redacted_opening
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import for_display

_MOST_LINES = 10
_LINE_CHARACTERS = 300
_MOST_DIFF_LINES = 40
# The verdict waits while the file is redacted.
_MAX_FILE_CHARACTERS = 300_000


def lines_of(call: ParsedCall, objections: list[Objection]) -> list[Hit]:
    """Return the line that each objection is to, where a tool would have written the whole file."""
    hits = []
    for objection, path, access in _writes_objected_to(call, objections):
        line = None if access.replacements else _line_of(access.text, objection.line)
        if line is not None:
            hits.append(Hit(path, objection.line, redacted_opening(for_display(line), _LINE_CHARACTERS).rstrip()))
    return list(dict.fromkeys(hits))[:_MOST_LINES]


def _line_of(text: str, number: int) -> str | None:
    """Return a text's line, if it has so many. Splitting a large text would take several times its memory."""
    match = re.match(rf"(?:.*+\n){{{number - 1}}}+(.*)", text)
    return match[1] if match else None


def diff_of(call: ParsedCall, objections: list[Objection]) -> str:
    """Return the start of the first edit that is objected to, as a diff."""
    for _, _, access in _writes_objected_to(call, objections):
        if access.replacements:
            return _diff(access)
    return ""


def _diff(access: Access) -> str:
    """Return an edit's first hunk, or nothing if the file's text is not known or is too long.

    The whole file is redacted, since a part of it may hold a secret without the name that shows it to be one.
    """
    before = current_text(access.path)
    after = text_after(access, before)
    if before is None or after is None or max(len(before), len(after)) > _MAX_FILE_CHARACTERS:
        return ""
    old = redact_keeping_lines(before).splitlines()
    new = redact_keeping_lines(after).splitlines()
    same_start = 0
    while same_start < min(len(old), len(new)) and old[same_start] == new[same_start]:
        same_start += 1
    window = slice(max(same_start - 1, 0), same_start + _MOST_DIFF_LINES)
    without_headers = list(difflib.unified_diff(old[window], new[window], n=1, lineterm=""))[3:]
    first_hunk = itertools.takewhile(lambda line: not line.startswith("@@"), without_headers)
    return "\n".join(for_display(line[:_LINE_CHARACTERS]) for line in first_hunk)


def _writes_objected_to(call: ParsedCall, objections: list[Objection]) -> Iterator[tuple[Objection, str, Access]]:
    """Yield each objection to a line, with its file and the write. A command shows what it writes by itself."""
    if any(objection.rule.startswith("secret-") for objection in objections):  # Redaction may not know them all.
        return
    for objection in objections:
        if objection.breach and objection.line:
            path = objection.breach[1].path
            for access in call.activity.accesses:
                if access.mode == "write" and not access.command and access.path.endswith(f"/{path}"):
                    yield objection, path, access
