"""Telling a check's author why an example failed."""

import contextlib
from collections.abc import Iterator

from axiom_client.text import one_line
from axiom_daemon.checks import examples, imports, manifests
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.command_patterns import Invocation
from axiom_daemon.checks.conditions import (
    Companion,
    FileName,
    ForbiddenCommand,
    ImportBoundary,
    MustRun,
    Package,
    Regex,
    Syntax,
)
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.definition import Example
from axiom_daemon.checks.examples import Failure
from axiom_daemon.checks.kinds import syntax
from axiom_daemon.checks.parser.pool import ParseFailed
from axiom_daemon.checks.source_text import SourceText, start_of
from axiom_daemon.records.matching import any_matches, compiled_regex
from axiom_daemon.secrets import MARKER, strings_in

_MOST_NAMED = 10
_PLACES = {"comments": "a comment", "strings": "a string", "samples": "a document's block of code"}


def summary(failure: Failure) -> str:
    """Say in one line how an example failed."""
    if failure.problem:
        return f"{failure.name} could not be tried: {failure.problem}"
    if not failure.breaches:
        return f"{failure.name} is not caught."
    breach = failure.breaches[0]
    place = f" at {breach.path}:{breach.line}" if breach.line else ""
    return f"{failure.name} is caught{place}: {breach.what}"


def explain(failure: Failure, check: Check, root: str) -> list[str]:
    """Return the summary, then what Axiom saw in the example."""
    lines = [summary(failure)]
    if failure.example and not failure.problem:
        with contextlib.suppress(ParseFailed):
            lines += _what_was_seen(failure.example, check, root, is_caught=bool(failure.breaches))
    return lines


def _what_was_seen(example: Example, check: Check, root: str, *, is_caught: bool) -> Iterator[str]:
    condition = check.condition
    if any(MARKER in text for text in strings_in([example.files, example.writes, list(example.run)])):
        yield f"What looked like a secret in it is now {MARKER}. Use a plainly false value, such as a row of x."
    if isinstance(condition, ForbiddenCommand | MustRun):
        yield from _commands_read(example, root)
    if isinstance(condition, MustRun):
        yield "Each item of `run` is one call. A command counts as run only at the end of its call, or before `&&`."
    if isinstance(condition, MustRun) and "push" in condition.before and not is_caught:
        yield "A push sends only what has been committed, so the example must `run` a commit first."
    if isinstance(condition, Companion) and condition.companions and not is_caught:
        yield from _why_no_companion_is_due(example, check, condition)
    if isinstance(condition, Companion) and condition.never_with and not is_caught:
        yield "`never_with` is judged at a commit, so the example must `run` one."
    if not isinstance(condition, Regex | Syntax | Package | ImportBoundary | FileName):
        return
    for path, text in example.writes.items():
        source = SourceText(path, text, Context(root))
        if not check.applies_to(path):
            yield f"{path} is outside the paths of the check or of its decision."
        elif isinstance(condition, Syntax):
            yield from _tree(check, condition, source)
        elif isinstance(condition, Regex) and not is_caught:
            yield from _matches_passed_over(condition, source)
        elif isinstance(condition, Package | ImportBoundary):
            yield _uses_read(source)


def _why_no_companion_is_due(example: Example, check: Check, condition: Companion) -> Iterator[str]:
    covered = {path: text for path, text in example.writes.items() if check.applies_to(path)}
    if not covered:
        yield "It writes no file in the paths of the check and its decision."
    elif condition.when and not any(any_matches([condition.when], text) for text in covered.values()):
        yield f"`when` matches nothing in {', '.join(covered)}."
    else:
        yield "Its companion was found. Or it needs none: a file that `with` selects does not, nor a match in a comment."


def _commands_read(example: Example, root: str) -> Iterator[str]:
    lines = []
    for step in example.run:
        activity = examples.activity_of(step, root)
        lines += [Invocation(command, activity, root).line for command in activity.commands if command.words]
    if lines:
        yield "Its commands were read as: " + ", ".join(f"`{one_line(line, 200)}`" for line in lines[:_MOST_NAMED])


def _tree(check: Check, condition: Syntax, source: SourceText) -> Iterator[str]:
    grammar = syntax.grammar_for(check, condition, source.path)
    if not grammar:
        yield f"{source.path} is not in {' or '.join(condition.grammars)}."
        return
    yield f"{source.path} was parsed as:"
    yield from (line for (line,) in source.parse("syntax.outline", grammar, syntax.code_of(source)))


def _matches_passed_over(condition: Regex, source: SourceText) -> Iterator[str]:
    for pattern in condition.never:
        match = compiled_regex(pattern).search(source.text)
        if match is None:
            continue
        line = source.line_at(start_of(match))
        if any_matches(condition.unless, source.lines(line, line)):
            yield f"Line {line} matches, but so does `unless`."
        else:
            place = source.place_at(start_of(match))
            yield f"The match on line {line} starts in {_PLACES.get(place, place)}. `in` says where a match counts."


def _uses_read(source: SourceText) -> str:
    content = source.text.encode(errors="replace")
    budget = source.context.budget
    uses = []
    if imports.may_be_source(source.path):
        uses += imports.imports_in(source.path, content, None, budget).uses
    if manifests.is_manifest(source.path):
        uses += manifests.dependencies_to_check(source.path, content, None, budget).uses
    if not uses:
        return f"No import or dependency was read in {source.path}."
    return f"{source.path} uses: {one_line(', '.join(use.name for use in uses[:_MOST_NAMED]), 400)}"
