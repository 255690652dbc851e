"""Finding the breaches that changes to files add. A tool call, a turn, a commit and a pull request all come here."""

import contextlib
import itertools
import re
from collections import Counter
from collections.abc import Iterable

from axiom_daemon.checks import changes, content, scanning
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.change import Change, Version, absent
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import FileName, Regex, Syntax
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.kinds import file_name, path, regex
from axiom_daemon.checks.parser.pool import ParseFailed
from axiom_daemon.checks.result import CheckResult, combine
from axiom_daemon.records import layout
from axiom_daemon.records.reading import decode

_WORD = re.compile(r"\w+")
_MOST_COMPARED = 200


def check(check_set: CheckSet, changed: Iterable[Change], context: Context) -> CheckResult:
    """Find the breaches that changes which have been made add between them. Raises GitError."""
    results = []
    scanned = []
    for change in changed:
        if change.path.startswith(f"{layout.FOLDER}/"):
            continue
        results.append(CheckResult(list(path.in_change(check_set, change)), []))
        if scanning.is_scanned(check_set, change.path):
            scanned.append(scanning.as_scanned(check_set, change))
            results.append(check_file(check_set, scanned[-1], context))
    result = combine(results)
    if len(scanned) > 1:
        return result._replace(breaches=without_moved(check_set, result.breaches, scanned, context))
    return result


def check_file(check_set: CheckSet, change: Change, context: Context) -> CheckResult:
    """Find the breaches that a change adds to one file's name and content."""
    results = []
    try:
        if content.is_checked(check_set, change.path):
            results.append(content.check_added(check_set, change, context))
        if check_set.has_any(FileName) and not change.is_deleted:
            results.append(CheckResult(_new_name_breaches(check_set, change, context), []))
    except OSError as error:
        results.append(content.unreadable(check_set, change.path, error))
    except ParseFailed as error:
        results.append(CheckResult([], content.unchecked(check_set, change.path, str(error))))
    return combine(results)


def _new_name_breaches(check_set: CheckSet, change: Change, context: Context) -> list[Breach]:
    breaches = file_name.find(check_set, change.path, lambda: decode(change.after()), context)
    if not breaches:
        return []
    old = change.before()
    if not old.exists:
        return breaches
    broken_before = {
        breach.check for breach in file_name.find(check_set, old.path, lambda: decode(old.content), context)
    }
    return [breach for breach in breaches if breach.check not in broken_before]


def may_have_moved(breach: Breach) -> bool:
    """Say whether a breach is a line that could have come from another file, or gone to one."""
    return breach.is_counted and isinstance(breach.check.condition, Regex | Syntax)


def without_moved(check_set: CheckSet, breaches: list[Breach], changed: list[Change], context: Context) -> list[Breach]:
    """Leave out the breaches of lines that the changes only move from one file to another."""
    checks = {breach.check for breach in breaches if may_have_moved(breach)}
    if not checks:
        return breaches
    gained_lines: Counter[tuple[Check, str]] = Counter()
    gained_protected: Counter[Check] = Counter()
    for change in changed:
        if not any(check.applies_to(change.path) or check.applies_to(change.old_path) for check in checks):
            continue
        with contextlib.suppress(OSError, ParseFailed):  # It has been named as unchecked.
            new = absent(change.path) if change.is_deleted else Version(change.path, change.after())
            new_lines, new_protected = _tally(check_set, checks, new, context)
            old_lines, old_protected = _tally(check_set, checks, change.before(), context)
            gained_lines.update(new_lines)
            gained_lines.subtract(old_lines)
            gained_protected.update(new_protected)
            gained_protected.subtract(old_protected)

    lost_lines = -gained_lines

    def was_moved(breach: Breach) -> bool:
        if regex.is_removal(breach):
            return breach.check in gained_protected and gained_protected[breach.check] >= 0
        line = _line_of(breach)
        return line in gained_lines and (gained_lines[line] <= 0 or _take_rewrapped(line, lost_lines))

    return [breach for breach in breaches if not was_moved(breach)]


def _line_of(breach: Breach) -> tuple[Check, str]:
    """Return the check and the words of the line that breaks it, which a formatter leaves alone."""
    return breach.check, " ".join(_WORD.findall(breach.what))


def _take_rewrapped(line: tuple[Check, str], lost_lines: Counter[tuple[Check, str]]) -> bool:
    """Use up a lost line that a formatter may have split or joined into this one, and say whether there was one."""
    check, words = line
    for lost in itertools.islice(lost_lines, _MOST_COMPARED):
        lost_check, lost_words = lost
        is_part = f" {words} " in f" {lost_words} " or f" {lost_words} " in f" {words} "
        if is_part and lost_check == check and lost_lines[lost] > 0:
            lost_lines[lost] -= 1
            return True
    return False


def _tally(
    check_set: CheckSet, checks: set[Check], version: Version, context: Context
) -> tuple[Counter[tuple[Check, str]], Counter[Check]]:
    """Count a file's lines that break each of the checks, and those that each protects from removal."""
    breaches = content.find(check_set, version, context, checks).breaches
    protected: Counter[Check] = Counter()
    for check, condition in check_set.protected_patterns:
        if check in checks and check.applies_to(version.path):
            source = content.source_of(version.path, version.content, context)
            protected[check] = regex.count_protected(check, condition, source)
    return Counter(_line_of(breach) for breach in breaches if may_have_moved(breach)), protected


def without_merged(
    result: CheckResult, check_set: CheckSet, root: str, merged: Iterable[str], target: changes.Target
) -> CheckResult:
    """Take out of the target's breaches those that came with the `merged` commits. Raises GitError."""
    breaches = result.breaches
    for commit in merged:
        if not breaches:
            break
        changed = changes.touching(changes.since(root, commit, target), {breach.path for breach in breaches})
        added_to_both = {(breach.check, breach.path) for breach in check(check_set, changed, Context(root)).breaches}
        breaches = [breach for breach in breaches if (breach.check, breach.path) in added_to_both]
    return result._replace(breaches=breaches)
