"""The matches of a `when` pattern that a change adds to a file, outside its comments."""

from typing import NamedTuple

from axiom_daemon.checks import content
from axiom_daemon.checks.change import Change
from axiom_daemon.checks.context import Context
from axiom_daemon.records.matching import compiled_regex

_MOST_A_FILE = 100
_PLACES = ("code", "strings", "prose")


class AddedMatch(NamedTuple):
    line: int
    quote: str
    groups: tuple[str | None, ...]


def find(pattern: str, change: Change, context: Context) -> list[AddedMatch]:
    """List the matches whose text the file lacked or, if it only has more of them, the last.

    Raises OSError or ParseFailed.
    """
    if change.is_deleted:
        return []
    regex = compiled_regex(pattern)
    after = content.source_of(change.path, change.after(), context)
    if regex.search(after.text) is None:
        return []
    before = content.source_of(change.path, change.before().content, context)
    old_texts = [match.group() for match in before.matches(regex, _PLACES)]
    known = set(old_texts)
    matches = list(after.matches(regex, _PLACES))
    added = [match for match in matches if match.group() not in known]
    if not added and len(matches) > len(old_texts):
        added = matches[-1:]
    found = []
    for match in added[:_MOST_A_FILE]:
        line = after.line_at(match.start())
        found.append(AddedMatch(line, after.quote(line), tuple(match.groups())))
    return found
