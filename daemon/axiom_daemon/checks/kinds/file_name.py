"""File-name checks: how a new file is named, and where it goes."""

from collections.abc import Callable

from axiom_daemon.checks import templates
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import FileName
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.source_text import SourceText
from axiom_daemon.records.matching import any_matches, compiled_regex


def find(check_set: CheckSet, path: str, read_text: Callable[[], str], context: Context) -> list[Breach]:
    """Find the checks that a file's path breaks. Raises ParseFailed, and what `read_text` does."""
    breaches = []
    for check, condition in check_set.file_names.candidates(path):
        if not check.applies_to(path) or any_matches(condition.unless, path):
            continue
        breach = _misnamed(check, condition, path, context)
        if breach and (not condition.containing or _contains(condition, SourceText(path, read_text(), context))):
            breaches.append(breach)
    return breaches


def _misnamed(check: Check, condition: FileName, path: str, context: Context) -> Breach | None:
    breach = Breach(check, path, 1, f"A file at {path}", is_counted=False)
    if any_matches(condition.never, path):
        return breach
    if not condition.must:
        return None
    match = compiled_regex(condition.must).search(path)
    if match is None:
        return breach
    mirrored = [templates.fill(template, path, match.groups()) for template in condition.mirrors]
    if mirrored and not any(map(context.lookup.exists, mirrored)):
        return breach._replace(what=f"A file at {path}, with no {mirrored[0]},")
    return None


def _contains(condition: FileName, source: SourceText) -> bool:
    matches = source.matches(compiled_regex(condition.containing), ("code", "prose"))
    return next(matches, None) is not None
