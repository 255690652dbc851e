"""Companion checks: a change here comes with a change there, or never does."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from typing import NamedTuple

from axiom_client.protocol.decisions import Problem
from axiom_client.text import one_line
from axiom_daemon.checks import added_matches, templates
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.change import Change
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import Companion
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.lookup import FileLookup
from axiom_daemon.checks.parser.pool import ParseFailed
from axiom_daemon.checks.path_index import PathIndex
from axiom_daemon.checks.result import CheckResult
from axiom_daemon.records import layout
from axiom_daemon.records.matching import BadPattern, compiled_regex
from axiom_daemon.records.scope import covers, escape_glob
from axiom_daemon.secrets import redact

_WILDCARDS = re.compile(r"[*?\[{]")

ListPaths = Callable[[], Collection[str]]


class _Trigger(NamedTuple):
    """A change that needs a companion."""

    path: str
    line: int = 1
    quote: str = ""
    groups: tuple[str | None, ...] = ()


def missing(check_set: CheckSet, changes: list[Change], list_changed: ListPaths, context: Context) -> CheckResult:
    """Find the changes that lack their companions. `list_changed` gives every file that has changed along with them."""
    breaches = []
    unchecked = []
    index_changed = cache(lambda: PathIndex(list_changed()))
    for check, condition in check_set.of_kind(Companion):
        if not condition.companions:
            continue
        # Many changes may ask for the same companion.
        has_companion = cache(partial(_has_companion, condition, index_changed, context.lookup))
        for change in changes:
            try:
                triggers = _triggers(check, condition, change, context)
                lacking = [each for each in triggers if not has_companion(*_wanted_by(condition, each))]
            except (OSError, ParseFailed, BadPattern) as error:
                unchecked.append(Problem(change.path, None, f"its companions were not checked: {error}."))
                continue
            breaches += [_breach(check, condition, trigger) for trigger in lacking[:1]]
    return CheckResult(breaches, unchecked)


def _triggers(check: Check, condition: Companion, change: Change, context: Context) -> list[_Trigger]:
    path = change.path
    if path.startswith(f"{layout.FOLDER}/") or not check.applies_to(path):
        return []
    if condition.only_new and (not change.is_new or change.before().exists):
        return []
    if not condition.when:
        is_companion = covers(_globs(condition.companions, _Trigger(path)), path)
        names_its_own = any("$" in template for template in condition.companions)
        return [] if is_companion or (change.is_deleted and names_its_own) else [_Trigger(path)]
    return [_Trigger(path, *match) for match in added_matches.find(condition.when, change, context)]


def _globs(companions: tuple[str, ...], trigger: _Trigger) -> tuple[str, ...]:
    return tuple(templates.fill(template, trigger.path, trigger.groups, escape_glob) for template in companions)


def _wanted_by(condition: Companion, trigger: _Trigger) -> tuple[tuple[str, ...], str]:
    """Return the globs of a change's companions, and the pattern that one of them must have."""
    pattern = templates.fill(condition.holds or condition.matching, trigger.path, trigger.groups, re.escape)
    return _globs(condition.companions, trigger), pattern


def _has_companion(
    condition: Companion,
    index_changed: Callable[[], PathIndex],
    lookup: FileLookup,
    globs: tuple[str, ...],
    pattern: str,
) -> bool:
    candidates = index_changed().selected_by(globs)
    if not condition.holds and not condition.matching:
        return any(candidates)
    regex = compiled_regex(pattern)
    if any(regex.search(lookup.text(path)) for path in candidates):
        return True
    return bool(condition.holds) and any(regex.search(lookup.text(path)) for path in _existing(globs, lookup))


def _existing(globs: tuple[str, ...], lookup: FileLookup) -> Iterator[str]:
    """Yield the files that the globs select."""
    if all(_names_one_file(glob, lookup) for glob in globs):
        return (glob.lstrip("/") for glob in globs)
    return (path for path in lookup.all_files if covers(globs, path))


def _names_one_file(glob: str, lookup: FileLookup) -> bool:
    return "/" in glob and not _WILDCARDS.search(glob) and not lookup.names_in(f"{glob.strip('/')}/")


def _breach(check: Check, condition: Companion, trigger: _Trigger) -> Breach:
    what = f"`{trigger.quote}`" if trigger.quote else f"Changing {trigger.path}"
    names = [templates.fill(each, trigger.path, trigger.groups) for each in condition.companions]
    companions = one_line(redact(" or ".join(names)), 100)
    pattern = one_line(redact(templates.fill(condition.holds or condition.matching, trigger.path, trigger.groups)), 60)
    if condition.holds:
        return Breach(check, trigger.path, trigger.line, f"{what}, with no `{pattern}` in {companions},")
    if condition.matching:
        return Breach(
            check, trigger.path, trigger.line, f"{what} without a change to {companions} that has `{pattern}`"
        )
    return Breach(check, trigger.path, trigger.line, f"{what} without a change to {companions}")


def kept_apart(check_set: CheckSet, changed: Collection[str], list_earlier: ListPaths) -> list[Breach]:
    """Find what a commit puts together that must stay apart. `list_earlier` gives the files of its branch so far."""
    breaches = []
    for check, condition in check_set.of_kind(Companion):
        if not condition.never_with:
            continue
        here, there = _sides(check, condition, changed)
        if not here and not there:
            continue
        earlier_here, earlier_there = _sides(check, condition, list_earlier() if condition.per == "branch" else ())
        was_broken_before = bool(earlier_here and earlier_there)
        if was_broken_before and not (here and there):
            continue
        here += earlier_here
        there += earlier_there
        if here and there:
            what = f"Changing {here[0]} and {there[0]} in one {condition.per}"
            breaches.append(Breach(check, here[0] if here[0] in changed else there[0], 1, what))
    return breaches


def _sides(check: Check, condition: Companion, paths: Collection[str]) -> tuple[list[str], list[str]]:
    counted = [path for path in sorted(paths) if not path.startswith(f"{layout.FOLDER}/") and not check.exempts(path)]
    there = [path for path in counted if covers(condition.never_with, path)]
    here = [path for path in counted if check.applies_to(path) and not covers(condition.never_with, path)]
    return here, there
