"""Syntax checks: code that never has the shape of an ast-grep rule."""

from collections import defaultdict
from collections.abc import Callable

from axiom_daemon.checks import components, languages
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import Syntax
from axiom_daemon.checks.parser.pool import ParseFailed
from axiom_daemon.checks.result import MOST_BREACHES, TOO_MANY, Found
from axiom_daemon.checks.source_text import SourceText

_SCRIPT_GRAMMARS = frozenset(("javascript", "typescript", "tsx"))
# A rule that stalls on a file no larger than this is at fault itself, and would stall on many more.
_ORDINARY_FILE_CHARACTERS = 200_000


def grammar_for(check: Check, condition: Syntax, path: str) -> str:
    """Return the grammar with which a check reads a file, or nothing if the check is not about such files."""
    grammar = languages.grammar_of(path)
    wanted = condition.grammars
    if grammar in wanted or (grammar == "tsx" and "typescript" in wanted):
        return grammar
    if path.endswith(".h") and "cpp" in wanted:
        return "cpp"
    if _SCRIPT_GRAMMARS.isdisjoint(wanted):
        return ""
    if languages.extension_of(path) in components.EXTENSIONS:
        return "typescript"
    return grammar if grammar in _SCRIPT_GRAMMARS and check.names_extension_of(path) else ""


def find(check_set: CheckSet, source: SourceText, applies: Callable[[Check], bool]) -> Found:
    """Find the code that matches the checks' rules. The file is parsed once, and only if some rule could match."""
    by_grammar: defaultdict[str, list[tuple[Check, Syntax]]] = defaultdict(list)
    for check, condition in check_set.syntax_checks_for(source.text):
        grammar = grammar_for(check, condition, source.path)
        if grammar and applies(check) and check.key not in source.context.stalled_rules:
            by_grammar[grammar].append((check, condition))
    breaches: list[Breach] = []
    failure = ""
    for grammar, checks in by_grammar.items():
        found = _find_in(grammar, checks, source)
        breaches += found.breaches
        failure = failure or found.failure
    return Found(breaches, failure)


def _find_in(grammar: str, checks: list[tuple[Check, Syntax]], source: SourceText) -> Found:
    """Match all the rules. If one of them costs the parser its process, match the others without it."""
    try:
        return _match(grammar, checks, source)
    except ParseFailed as error:
        if not 0 < error.rows_done <= len(checks) or len(source.text) > _ORDINARY_FILE_CHARACTERS:
            return Found([], str(error))
        stalled, _ = checks[error.rows_done - 1]
    source.context.stalled_rules[stalled.key] = source.path
    others = [(check, condition) for check, condition in checks if check is not stalled]
    failure = f"the check {stalled.id} takes too long on it, or crashes. That check was not tried on any later file"
    try:
        return Found(_match(grammar, others, source).breaches if others else [], failure)
    except ParseFailed as error:
        return Found([], str(error))


def code_of(source: SourceText) -> str:
    """Return the text to parse, which of a component is only its scripts."""
    if languages.extension_of(source.path) in components.EXTENSIONS:
        return components.without_markup(source.text.encode()).decode()
    return source.text


def _match(grammar: str, checks: list[tuple[Check, Syntax]], source: SourceText) -> Found:
    rules = tuple(condition.config for _, condition in checks)
    _parsed, *rows = source.parse("syntax.matches", grammar, code_of(source), rules)
    breaches = []
    failure = ""
    for (check, _), (_, lines) in zip(checks, rows, strict=True):
        breaches += [Breach(check, source.path, line, f"`{source.quote(line)}`") for line in lines]
        if len(lines) >= MOST_BREACHES:
            failure = TOO_MANY
    return Found(breaches, failure)
