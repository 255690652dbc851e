"""Regex checks: text that is never added, that a new file must have, or that is never taken away."""

import re
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from typing import Any

from axiom_daemon.checks import templates
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import Regex
from axiom_daemon.checks.parser.pool import ParseFailed
from axiom_daemon.checks.result import MOST_BREACHES, TOO_MANY, Found
from axiom_daemon.checks.source_text import EVERY_PLACE, SourceText, start_of
from axiom_daemon.records.matching import any_matches, compiled_regex

# RE2 finds one match in linear time, but some patterns make it read to the file's end for every match.
_CPU_SECONDS = 0.5
_REMOVING = "Removing"
_CHANGING = "Changing"
_TOO_SLOW = "finding every match of a pattern in it takes too long"


def find(check_set: CheckSet, source: SourceText, applies: Callable[[Check], bool]) -> Found:
    """Find the text that the checks forbid in a file, and what they require that it lacks."""
    breaches: list[Breach] = []
    failure = ""
    cpu_deadline = time.thread_time() + _CPU_SECONDS
    for regex, (check, condition) in check_set.patterns.matches(source.text):
        if applies(check):
            found = _forbidden(check, condition, regex, source, cpu_deadline)
            breaches += found.breaches
            failure = failure or found.failure
    try:
        for check, condition in check_set.required_patterns:
            if applies(check):
                breaches += _lacking(check, condition, source)
    except ParseFailed as error:
        failure = failure or str(error)
    return Found(breaches, failure)


def places_of(check: Check, condition: Regex, source: SourceText) -> Collection[str]:
    """Return where a check looks. By default that is the code, and the whole of a document that its paths ask for."""
    if "all" in condition.places:
        return EVERY_PLACE
    if condition.places:
        return condition.places
    if source.is_prose and check.names_extension_of(source.path):
        return EVERY_PLACE
    return ("code",)


def _lines_of(match: Any, source: SourceText) -> str:
    last_offset = max(match.end() - 1, start_of(match))
    return source.lines(source.line_at(start_of(match)), source.line_at(last_offset))


def _counted_matches(check: Check, condition: Regex, regex: Any, source: SourceText) -> Iterator[Any]:
    for match in source.matches(regex, places_of(check, condition, source)):
        if not condition.unless or not any_matches(condition.unless, _lines_of(match, source)):
            yield match


def _forbidden(check: Check, condition: Regex, regex: Any, source: SourceText, cpu_deadline: float) -> Found:
    """Find a pattern's matches. The first is always found, so the deadline cannot make a broken check look kept."""
    breaches = []
    try:
        for match in _counted_matches(check, condition, regex, source):
            line = source.line_at(start_of(match))
            quote = source.quote(line, start_of(match))
            breaches.append(Breach(check, source.path, line, f"`{quote}`" if quote else "A blank line"))
            if len(breaches) == MOST_BREACHES:
                return Found(breaches, TOO_MANY)
            if time.thread_time() > cpu_deadline:
                return Found(breaches, _TOO_SLOW)
    except ParseFailed as error:
        return Found(breaches, str(error))
    return Found(breaches)


def _lacking(check: Check, condition: Regex, source: SourceText) -> list[Breach]:
    if not source.text.strip() or any_matches(condition.unless, source.text):
        return []
    places = places_of(check, condition, source) if condition.places else EVERY_PLACE
    for template in condition.must:
        pattern = templates.fill(template, source.path, (), re.escape)
        if next(source.matches(compiled_regex(pattern), places), None) is None:
            return [Breach(check, source.path, 1, f"A file that lacks `{pattern}`", is_counted=False)]
    return []


def taken_away(check: Check, condition: Regex, before: SourceText, after: SourceText) -> list[Breach]:
    """Find what a change removes or alters of the text that a check protects. Raises ParseFailed."""
    for pattern in (*condition.never_remove, *condition.never_change):
        regex = compiled_regex(pattern)
        old = _matching_lines(check, condition, regex, before)
        if not old:
            continue
        new = _matching_lines(check, condition, regex, after)
        lost = Counter(text for text, _ in old) - Counter(text for text, _ in new)
        if lost and (pattern in condition.never_change or len(new) < len(old)):
            line = next(line for text, line in old if text in lost)
            verb = _REMOVING if len(new) < len(old) else _CHANGING
            return [Breach(check, after.path, line, f"{verb} `{before.quote(line)}`")]
    return []


def is_removal(breach: Breach) -> bool:
    return breach.what.startswith(_REMOVING)


def is_alteration(breach: Breach) -> bool:
    return isinstance(breach.check.condition, Regex) and breach.what.startswith(_CHANGING)


def count_protected(check: Check, condition: Regex, source: SourceText) -> int:
    """Count the matches that a check protects. Raises ParseFailed."""
    regexes = map(compiled_regex, (*condition.never_remove, *condition.never_change))
    return sum(len(_matching_lines(check, condition, regex, source)) for regex in regexes)


def _matching_lines(check: Check, condition: Regex, regex: Any, source: SourceText) -> list[tuple[int, int]]:
    """List, for each match, a hash of its lines without their white space, and the number of the first."""
    found = []
    cpu_deadline = time.thread_time() + _CPU_SECONDS
    for match in _counted_matches(check, condition, regex, source):
        if time.thread_time() > cpu_deadline:
            raise ParseFailed(_TOO_SLOW)
        found.append((hash("".join(_lines_of(match, source).split())), source.line_at(start_of(match))))
    return found
