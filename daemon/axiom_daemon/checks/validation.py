"""Finding the mistakes in a check whose fields have the right types."""

import contextlib
from collections.abc import Iterator

from msgspec.structs import replace

from axiom_client.protocol.loose import FieldError
from axiom_daemon.checks.command_patterns import CommandPatterns
from axiom_daemon.checks.conditions import Companion, Condition, FileName, Syntax, fields_of
from axiom_daemon.checks.definition import Definition, Example, is_example_path
from axiom_daemon.checks.parser import pool
from axiom_daemon.checks.parser.pool import CpuBudget, NoParser, ParseFailed
from axiom_daemon.records.decision import check_no_secret_in_patterns
from axiom_daemon.records.matching import BadPattern, compile_regex
from axiom_daemon.records.plain_yaml import KeyPath
from axiom_daemon.records.tidying import tidy_paths

_MOST_ITEMS = 200
_MAX_ITEM_CHARACTERS = 2000
# RE2 takes about a second to compile ten million instructions, and a check's patterns are compiled at each start.
_MAX_REGEX_INSTRUCTIONS = 100_000
# By kind, the keys whose values are regular expressions, globs and commands.
_REGEXES = {
    "regex": "never must never_remove never_change unless",
    "command": "unless_script",
    "must-run": "when",
    "companion": "when matching holds",
    "commit": "subject must never branch",
    "file-name": "must never unless containing",
}
_GLOBS = {
    "command": "unless_changed in",
    "must-run": "in unless_exists",
    "companion": "with never_with",
    "commit": "never_files",
    "path": "never_write never_create never_edit never_read",
    "file-name": "mirrors",
}
_COMMANDS = {"command": "never unless", "must-run": "run before after"}
# By kind, the keys of which a check needs at least one.
_NEEDED = {
    "regex": "never must never_remove never_change",
    "command": "never",
    "must-run": "run",
    "companion": "with never_with",
    "commit": "subject must never branch never_on never_files",
    "path": "never_write never_create never_edit never_read",
    "file-name": "must never",
    "package": "never",
    "import-boundary": "never",
}


class Mistake(Exception):
    """A mistake in a check. The message says what to do about it."""

    def __init__(self, place: KeyPath, message: str) -> None:
        super().__init__(message)
        self.place = place


@contextlib.contextmanager
def _at(*place: str | int) -> Iterator[None]:
    try:
        yield
    except (BadPattern, FieldError) as error:
        raise Mistake(place, f"{str(error).rstrip('.')}.") from error


def validated(definition: Definition) -> Definition:
    """Return the check with its globs tidied. Raises Mistake."""
    with _at("paths"):
        paths = tidy_paths(definition.paths)
    for key, examples in (("breaks", definition.breaks), ("keeps", definition.keeps)):
        for index, example in enumerate(examples):
            _check_example(example, (key, index))
    condition = definition.condition
    if isinstance(condition, Syntax):
        _check_syntax(condition)
    else:
        condition = _validated_condition(condition)
    return replace(definition, paths=paths, condition=condition)


def _check_example(example: str | Example, place: KeyPath) -> None:
    if isinstance(example, str):
        return
    for path in (*example.files, *example.writes):
        if not is_example_path(path):
            raise Mistake(place, "give each of an example's files from the top of the checkout, as in `src/a.py`.")


def _check_syntax(syntax: Syntax) -> None:
    with _at("syntax", "rule"):
        check_no_secret_in_patterns("rule", (syntax.config,))
    for grammar in syntax.grammars:
        try:
            mistakes = pool.run("syntax.mistakes", (grammar, syntax.config), CpuBudget())
        except NoParser:  # The rule may be sound. Each file that it cannot be tried on is reported.
            return
        except ParseFailed as failure:
            raise Mistake(("syntax", "rule"), f"the rule cannot be used, because {failure}.") from failure
        if mistakes:
            raise Mistake(("syntax", "rule"), f"ast-grep refuses the rule for {grammar}: {mistakes[0][0]}")


def _validated_condition(condition: Condition) -> Condition:
    kind = condition.kind
    needed = _NEEDED.get(kind, "").split()
    given = []
    for field in fields_of(type(condition)):
        key = field.encode_name
        value = getattr(condition, field.name)
        if isinstance(value, bool) or not value:
            continue
        given.append(key)
        items = (value,) if isinstance(value, str) else value
        with _at(kind, key):
            _check_items(kind, key, items)
            if key in _GLOBS.get(kind, "").split():
                condition = replace(condition, **{field.name: tidy_paths(items)})
            elif kind == "import-boundary":
                # A module's name, such as `App\Db`, is tried as a glob too, but must stay as it is written.
                tidy_paths(tuple(item.replace("\\", "/") for item in items))
    if needed and set(needed).isdisjoint(given):
        raise Mistake((kind,), f"`{kind}` needs {' or '.join(f'`{key}`' for key in needed)}.")
    if isinstance(condition, FileName) and condition.mirrors and not condition.must:
        raise Mistake((kind, "mirrors"), "`mirrors` needs `must`, whose groups it uses.")
    if isinstance(condition, Companion) and (condition.matching or condition.holds) and not condition.companions:
        raise Mistake((kind,), "`matching` and `holds` are about the files in `with`, which is missing.")
    return condition


def _check_items(kind: str, key: str, items: tuple[str, ...]) -> None:
    """Raise BadPattern or FieldError for a value that could not be matched with."""
    if len(items) > _MOST_ITEMS or any(len(item) > _MAX_ITEM_CHARACTERS for item in items):
        raise BadPattern(f"`{key}` may have {_MOST_ITEMS} items of {_MAX_ITEM_CHARACTERS:,} characters each")
    if not all(items):
        raise BadPattern(f"`{key}` has an empty item")
    if any("\b" in item for item in items):
        raise BadPattern("between double quotes, YAML reads `\\b` as a backspace. Use single quotes")
    check_no_secret_in_patterns(key, items)
    if key in _COMMANDS.get(kind, "").split():
        CommandPatterns((item, None) for item in items)
    if key in _REGEXES.get(kind, "").split():
        instructions = 0
        for item in items:
            instructions += compile_regex(item).programsize
            if instructions > _MAX_REGEX_INSTRUCTIONS:
                raise BadPattern(f"the patterns in `{key}` are too large to compile quickly. Use smaller repeat counts")
