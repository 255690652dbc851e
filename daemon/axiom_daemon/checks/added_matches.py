"""The matches of a `when` pattern that a change adds to a file, outside its comments."""

from collections import Counter
from typing import Any, NamedTuple

from axiom_daemon.checks import content
from axiom_daemon.checks.change import Change
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.source_text import SourceText
from axiom_daemon.records.matching import compiled_regex

_MOST_A_FILE = 100
_LEAD_IN_CHARACTERS = 200
_PUT_IN_BY_FORMATTERS = str.maketrans("", "", "'\"(),;")
_PLACES = ("code", "strings", "prose")


class AddedMatch(NamedTuple):
    line: int
    quote: str
    groups: tuple[str | None, ...]


def find(pattern: str, change: Change, context: Context) -> list[AddedMatch]:
    """List the matches whose text the file lacked or, failing that, those that are in new statements or that it has more of.

    A pattern with groups names what matters, such as a variable, so the rest of its statement does not.
    Raises OSError or ParseFailed.
    """
    if change.is_deleted:
        return []
    regex = compiled_regex(pattern)
    after = content.source_of(change.path, change.after(), context)
    if regex.search(after.text) is None:
        return []
    before = content.source_of(change.path, change.before().content, context)
    old_matches = list(before.matches(regex, _PLACES))
    matches = list(after.matches(regex, _PLACES))
    known = {match.group() for match in old_matches}
    added = [match for match in matches if match.group() not in known]
    if not added and not regex.groups:
        added = _in_new_statements(matches, after, old_matches, before)
    if not added:
        added = _beyond(old_matches, matches)
    found = []
    for match in added[:_MOST_A_FILE]:
        line = after.line_at(match.start())
        found.append(AddedMatch(line, after.quote(line), tuple(match.groups())))
    return found


def _in_new_statements(matches: list[Any], after: SourceText, old_matches: list[Any], before: SourceText) -> list[Any]:
    """Return the matches that something new leads up to on their lines. A formatter's changes are nothing new."""
    old_openings = {_opening(match, before) for match in old_matches}
    on_other_lines = [match for match in matches if _opening(match, after) not in old_openings]
    old_text = _without_layout(before.text) if on_other_lines else ""
    return [match for match in on_other_lines[:_MOST_A_FILE] if _opening(match, after) not in old_text]


def _opening(match: Any, source: SourceText) -> str:
    """Return a match together with what is before it on its line."""
    lead_in = source.text[max(0, match.start() - _LEAD_IN_CHARACTERS) : match.start()]
    return _without_layout(lead_in.rpartition("\n")[2] + match.group())


def _without_layout(text: str) -> str:
    return "".join(text.translate(_PUT_IN_BY_FORMATTERS).split())


def _beyond(old_matches: list[Any], matches: list[Any]) -> list[Any]:
    """Return the last match whose text the file has more often than before, if there is one."""
    extra = Counter(match.group() for match in matches) - Counter(match.group() for match in old_matches)
    return [match for match in matches if match.group() in extra][-1:]
