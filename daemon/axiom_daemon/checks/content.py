"""The places in one file's content that break a check, and which of them a change adds."""

import hashlib
from collections import Counter
from collections.abc import Callable, Set
from typing import NamedTuple

from axiom_client.protocol.decisions import Problem
from axiom_daemon import clock
from axiom_daemon.checks import components, imports, languages, manifests, notebooks
from axiom_daemon.checks.breaches import Breach, describe
from axiom_daemon.checks.change import Change, Version
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import FileName, ImportBoundary, Package, Regex, Syntax
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.disk import MAX_BYTES, is_binary
from axiom_daemon.checks.kinds import import_boundary, package, regex, syntax
from axiom_daemon.checks.parser.pool import ParseFailed
from axiom_daemon.checks.result import MOST_BREACHES, TOO_MANY, CheckResult, Found
from axiom_daemon.checks.source_text import SourceText
from axiom_daemon.checks.uses import FoundUses, Use
from axiom_daemon.records import layout
from axiom_daemon.records.reading import WIDE_MARKS, decode

_READINGS_KEPT = 64
KINDS = (Regex, Syntax, Package, ImportBoundary)
"""The kinds of check that read a file's content."""


class Reading(NamedTuple):
    """All that the checks need of a file's content. It depends on no other file, so it can be kept."""

    breaches: list[Breach]
    """Those of regex and syntax checks."""
    uses: list[Use]
    """The imports and dependencies that may break a check."""
    failure: str = ""
    """Why the file may have more, as a clause about the file."""


NOTHING = Reading([], [])


def is_checked(check_set: CheckSet, path: str) -> bool:
    """Tell whether any check may read the content of a file with this name."""
    if path.startswith(f"{layout.FOLDER}/"):
        return False
    if check_set.has_any(Regex):
        return True
    if check_set.has_any(Syntax) and _may_have_syntax(path):
        return True
    return check_set.has_any(Package, ImportBoundary) and _may_have_uses(path)


def _may_have_syntax(path: str) -> bool:
    return bool(languages.grammar_of(path)) or languages.extension_of(path) in components.EXTENSIONS


def _may_have_uses(path: str) -> bool:
    return imports.may_be_source(path) or manifests.is_manifest(path)


def source_of(path: str, content: bytes, context: Context) -> SourceText:
    """Return a file's text. A binary file has none, and a notebook only its code."""
    text = "" if is_binary(content) else decode(content)
    return SourceText(path, notebooks.code_in(text) if notebooks.is_notebook(path) else text, context)


def read(check_set: CheckSet, path: str, content: bytes, context: Context, only: Set[Check] | None = None) -> Reading:
    """Read a file for the checks, or at least for `only` those. `path` is from the top of the checkout."""

    def applies(check: Check) -> bool:
        return (only is None or check in only) and check.applies_to(path)

    if is_binary(content):
        should_be_text = manifests.is_manifest(path) or _may_have_syntax(path)
        return Reading([], [], "it is not UTF-8, and has no byte-order mark" if should_be_text else "")
    if len(content) > MAX_BYTES:
        return Reading([], [], f"it is over the limit of {MAX_BYTES >> 20} MB")
    findings = []
    if check_set.has_any(Regex, Syntax):
        findings = _find_in_text(check_set, source_of(path, content, context), applies)
    uses = FoundUses([])
    if only is None or any(isinstance(check.condition, Package | ImportBoundary) for check in only):
        uses = _uses(check_set, path, content, context)
    failures = [uses.failure, *(found.failure for found in findings)]
    breaches = [breach for found in findings for breach in found.breaches]
    return Reading(breaches, uses.uses, next(filter(None, failures), ""))


def _find_in_text(check_set: CheckSet, source: SourceText, applies: Callable[[Check], bool]) -> list[Found]:
    findings = [regex.find(check_set, source, applies)]
    if _may_have_syntax(source.path):
        findings.append(syntax.find(check_set, source, applies))
    return findings


def _uses(check_set: CheckSet, path: str, content: bytes, context: Context) -> FoundUses:
    if not check_set.has_any(Package, ImportBoundary) or not _may_have_uses(path):
        return FoundUses([])
    is_bounded = bool(import_boundary.around(check_set, path))
    needles = None if is_bounded else check_set.needles
    if needles is not None and not needles:
        return FoundUses([])
    if content.startswith(WIDE_MARKS) or b"\r" in content:
        content = decode(content).encode()
    readings = []
    if notebooks.is_notebook(path):
        text = decode(content)
        readings.append(FoundUses([Use("pypi", name, line, "manifest") for name, line in notebooks.installs_in(text)]))
        content = notebooks.code_in(text).encode()
    if imports.may_be_source(path):
        readings.append(imports.imports_in(path, content, needles, context.budget))
    if manifests.is_manifest(path):
        readings.append(manifests.dependencies_to_check(path, content, needles, context.budget))
    uses = [use for reading in readings for use in reading.uses if is_bounded or check_set.is_named(use)]
    return FoundUses(uses, next((reading.failure for reading in readings if reading.failure), ""))


def breaches_in(check_set: CheckSet, path: str, reading: Reading, context: Context) -> Found:
    """Return every breach in a file that has been read, old or new."""
    # A line breaks a check once, however many names it imports.
    of_uses: dict[tuple[Check, int], Breach] = {}
    failure = reading.failure
    boundaries = import_boundary.around(check_set, path) if reading.uses else []
    for use in reading.uses:
        broken = package.broken_by(check_set, use, path, context.lookup)
        broken += import_boundary.broken_by(boundaries, use, path, context.lookup)
        for check in _one_ban_a_decision(broken):
            is_counted = use.how == "import" or (use.how == "manifest" and bool(check.key))
            of_uses.setdefault((check, use.line), Breach(check, path, use.line, describe(use), is_counted))
        if len(of_uses) >= MOST_BREACHES:
            failure = TOO_MANY
            break
    return Found(
        sorted([*of_uses.values(), *reading.breaches], key=lambda breach: (breach.line, breach.check.key)), failure
    )


def _one_ban_a_decision(broken: list[Check]) -> list[Check]:
    """Keep the first where a decision's `forbids` and its words both rule out a use. A check's file stands by itself."""
    first: dict[tuple[str, str], Check] = {}
    for check in broken:
        first.setdefault((check.decision, check.key), check)
    return list(first.values())


def find(check_set: CheckSet, version: Version, context: Context, only: Set[Check] | None = None) -> Found:
    """Find every breach in one version of a file, or at least those of `only` some checks."""
    if not version.exists:
        return Found([])
    # The text that an edit leaves is met again after the call, at the turn's end, and before the next edit.
    key = (version.path, hashlib.sha1(version.content, usedforsecurity=False).digest(), clock.today())
    reading = check_set.recent_readings.get(key)
    if reading is None:
        reading = read(check_set, version.path, version.content, context, only)
        if only is None and not reading.failure and not context.stalled_rules:
            if len(check_set.recent_readings) >= _READINGS_KEPT:
                check_set.recent_readings.clear()
            check_set.recent_readings[key] = reading
    return breaches_in(check_set, version.path, reading, context)


def check_added(check_set: CheckSet, change: Change, context: Context) -> CheckResult:
    """Find the breaches that a change adds, beyond those that the file had where it was. Raises OSError."""
    path = change.path
    new = Version(path, change.after(), exists=not change.is_deleted)
    now = find(check_set, new, context)
    added = _added(check_set, change, new, now.breaches, context) if now.breaches else []
    failure = now.failure
    try:
        added += _taken_away(check_set, change, new, context)
    except ParseFailed as error:
        failure = failure or str(error)
    added.sort(key=lambda breach: breach.line)
    return CheckResult(list(dict.fromkeys(added)), unchecked(check_set, path, failure))


def _added(check_set: CheckSet, change: Change, new: Version, breaches: list[Breach], context: Context) -> list[Breach]:
    old = change.before()
    if not old.exists:
        return breaches
    earlier = find(check_set, old, context, {breach.check for breach in breaches})
    on_old_lines, on_new_lines = _split_by_age_of_line(breaches, decode(old.content), decode(new.content))
    # Old lines come first and use up the allowance, so that the breach reported is the one added.
    added = _beyond(earlier.breaches, on_old_lines + on_new_lines)
    if earlier.failure:  # The old content may have had more breaches than were found.
        old_breaches = set(on_old_lines)
        return [breach for breach in added if breach not in old_breaches]
    return added


def _taken_away(check_set: CheckSet, change: Change, new: Version, context: Context) -> list[Breach]:
    protecting = [each for each in check_set.protected_patterns if each[0].applies_to(change.old_path)]
    if not protecting:
        return []
    old = change.before()
    before = source_of(old.path, old.content, context)
    after = source_of(new.path, new.content, context)
    return [breach for check, condition in protecting for breach in regex.taken_away(check, condition, before, after)]


def unreadable(check_set: CheckSet, path: str, error: OSError) -> CheckResult:
    return CheckResult([], unchecked(check_set, path, f"it could not be read ({error.strerror})"))


def unchecked(check_set: CheckSet, path: str, failure: str) -> list[Problem]:
    """Name the file as unchecked, if there was a failure and some check on its content applies to it."""
    if not failure or not any(_reads(check, path) and check.applies_to(path) for check in check_set.checks):
        return []
    return [Problem(path, None, f"the file was not fully checked, because {failure}.")]


def _reads(check: Check, path: str) -> bool:
    condition = check.condition
    if isinstance(condition, Syntax):
        return bool(syntax.grammar_for(check, condition, path))
    if isinstance(condition, Package | ImportBoundary):
        return _may_have_uses(path)
    if isinstance(condition, Regex) and languages.is_prose(path):
        return not {"prose", "all"}.isdisjoint(condition.places) or check.names_extension_of(path)
    if isinstance(condition, FileName):
        return bool(condition.containing)
    return isinstance(condition, Regex)


def _split_by_age_of_line(breaches: list[Breach], before: str, after: str) -> tuple[list[Breach], list[Breach]]:
    """Separate the breaches on lines that `before` has too from those on new lines."""
    old_lines = set(before.split("\n"))
    lines = after.split("\n")
    on_old_lines, on_new_lines = [], []
    for breach in breaches:
        line = lines[min(breach.line, len(lines)) - 1]
        if line in old_lines:
            on_old_lines.append(breach)
        else:
            on_new_lines.append(breach)
    return on_old_lines, on_new_lines


def _beyond(earlier: list[Breach], breaches: list[Breach]) -> list[Breach]:
    """List the breaches of checks that were not broken earlier, or that are now broken more often."""
    broken_earlier = {breach.check for breach in earlier}
    allowance = Counter(breach.check for breach in earlier if breach.is_counted)
    added = []
    for breach in breaches:
        if breach.check not in broken_earlier:
            added.append(breach)
        elif breach.is_counted:
            allowance[breach.check] -= 1
            if allowance[breach.check] < 0:
                added.append(breach)
    return added
