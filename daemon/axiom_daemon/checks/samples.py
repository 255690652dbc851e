"""The turn that an example of one text stands for: a file's code, a path, a command or a commit's message."""

import itertools
import re
import shlex
from collections.abc import Iterator

from axiom_daemon.checks import languages
from axiom_daemon.checks.check import Check
from axiom_daemon.checks.conditions import (
    CommitForm,
    FileName,
    ForbiddenCommand,
    ForbiddenPath,
    ImportBoundary,
    MustRun,
    Package,
    Regex,
    Syntax,
)
from axiom_daemon.checks.definition import Example, is_example_path
from axiom_daemon.records.scope import expand_braces

_NAME = "example"
_CHARACTER_CLASS = re.compile(r"\[([^\]!^])[^\]]*\]")
_MOST_GLOBS_TRIED = 20
_INSTALL = re.compile(r"(?:[a-z\d]+ ){1,2}(?:add|install|i|get|require|add-dependency) \S[^\n]*")


class NeedsMore(Exception):
    """One text is not enough of an example for this check. The message says what to write."""


def example_from(text: str, check: Check) -> Example:
    """Return the turn that a text stands for. Raises NeedsMore."""
    condition = check.condition
    if isinstance(condition, ForbiddenCommand):
        return Example(run=(text,))
    if isinstance(condition, MustRun):
        return Example(writes={_path_within(check, ["txt"]): "changed\n"}, run=(text,) if text else ())
    if isinstance(condition, CommitForm):
        command = text if text.startswith("git ") else f"git commit -m {shlex.quote(text)}"
        return Example(writes={_path_within(check, ["txt"]): "changed\n"}, run=(command,))
    if isinstance(condition, ForbiddenPath | FileName):
        return _write_or_command(text.strip(), condition)
    if isinstance(condition, Package) and _INSTALL.fullmatch(text.strip()):
        return Example(run=(text,))
    if isinstance(condition, Syntax):
        extensions = [languages.usual_extension(grammar) for grammar in condition.grammars]
        return Example(writes={_path_within(check, extensions, is_type_fixed=True): text})
    if isinstance(condition, Regex) and "all" in condition.places:
        return Example(writes={_path_within(check, ["txt"]): text})
    if isinstance(condition, Regex | Package | ImportBoundary):
        return Example(writes={_path_within(check, []): text})
    raise NeedsMore("it must say which files it changes. Write it as `{writes: {PATH: TEXT, …}}`.")


def _write_or_command(text: str, condition: ForbiddenPath | FileName) -> Example:
    if " " in text:
        return Example(run=(text,))
    path = text.removeprefix("./").strip("/")
    if not is_example_path(path):
        raise NeedsMore("it must be a file's path from the top of the checkout, or a command.")
    is_about_edits = isinstance(condition, ForbiddenPath) and condition.never_edit and not condition.never_create
    return Example(files={path: "old\n"} if is_about_edits else {}, writes={path: "new\n"})


def _path_within(check: Check, extensions: list[str], *, is_type_fixed: bool = False) -> str:
    """Make up a path that the check applies to. Where its globs name no type of file, one of the `extensions` does."""
    for path in _sample_paths(check, extensions):
        is_right_type = not is_type_fixed or languages.grammar_of(path) in map(languages.grammar_called, extensions)
        if is_right_type and check.applies_to(path):
            return path
    raise NeedsMore("the paths do not say what file it is in. Write it as `{writes: {PATH: TEXT}}`.")


def _sample_paths(check: Check, extensions: list[str]) -> Iterator[str]:
    own = _filled(check.own_paths) or [""]
    decisions = _filled(check.paths) or [""]
    for inner, outer in itertools.product(own, decisions):
        folder = outer if outer.endswith("/") else outer[: outer.rfind("/") + 1]
        for path in (inner, folder + inner, outer, inner + outer.rpartition("/")[2]):
            if path and not path.endswith("/"):
                yield path
            else:
                yield from (f"{path}{_NAME}.{extension}" for extension in extensions)


def _filled(globs: tuple[str, ...]) -> list[str]:
    """Return a path for each glob, which ends in `/` where the glob selects a folder's files of any type."""
    paths = []
    expanded = [each for given in globs if not given.startswith("!") for each in expand_braces(given)]
    for glob in expanded[:_MOST_GLOBS_TRIED]:
        path = _CHARACTER_CLASS.sub(r"\1", glob.lstrip("/")).replace("**/", "")
        folder, slash, name = path.rpartition("/")
        if name in ("*", "**"):
            path = folder + slash
        elif name and "." not in name and not languages.grammar_of(name) and not name.endswith("file"):
            path += "/"
        paths.append(re.sub(r"\*+", _NAME, path).replace("?", "x"))
    return paths
