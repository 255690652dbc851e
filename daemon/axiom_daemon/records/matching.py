"""Matching a rule's patterns. Each kind runs in linear time, so no pattern can hang the daemon."""

import fnmatch
import functools
import posixpath
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Generic, NamedTuple, TypeVar

import re2

Owner = TypeVar("Owner")

# shlex and fnmatch take quadratic time to read some long patterns.
_MAX_GLOB_CHARACTERS = 2000
_SHELL_OPERATORS = frozenset(("|", "&&", "||", ";", ">"))
_WILDCARDS = frozenset("*?[")
_ANY_PROGRAM = "*"
# With its dash. A longer word, such as `-delete`, is one option and not a bundle of letters.
_MAX_BUNDLE_CHARACTERS = 5
_MAX_BUNDLE_PATTERN_CHARACTERS = 4


class BadPattern(ValueError):
    """The message says what is wrong with the pattern."""


def matches_any_glob(name: str, globs: Iterable[str]) -> bool:
    """Tell whether one of the globs matches a tool's name, in either case."""
    return any(len(glob) <= _MAX_GLOB_CHARACTERS and fnmatch.fnmatchcase(name.lower(), glob.lower()) for glob in globs)


def compile_regex(pattern: str) -> Any:
    """Compile a pattern with RE2, so that `^` and `$` match at each line. Raises BadPattern."""
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(f"(?m){pattern}", options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        raise BadPattern(
            f"`{pattern}` is not a valid pattern ({cause}); look-around and back-references are not supported"
        ) from error


compiled_regex = functools.lru_cache(maxsize=1024)(compile_regex)


def any_matches(patterns: Iterable[str], text: str) -> bool:
    """Tell whether any of the regular expressions matches somewhere in the text."""
    return any(compiled_regex(pattern).search(text) for pattern in patterns)


class RegexSet(Generic[Owner]):
    """Many regular expressions, tried in one pass over a text. Making one raises BadPattern."""

    def __init__(self, patterns: Iterable[tuple[str, Owner]]) -> None:
        self._entries = [(compile_regex(pattern), owner) for pattern, owner in patterns]
        self._filter = re2.Filter()
        for regex, _ in self._entries:
            self._filter.Add(regex.pattern)
        if self._entries:
            self._filter.Compile()

    def __bool__(self) -> bool:
        return bool(self._entries)

    def matches(self, text: str) -> list[tuple[Any, Owner]]:
        """List each expression that matches somewhere in the text, with its owner, in the order given."""
        if not self._entries:
            return []
        indexes = self._filter.Match(text) or []
        return [self._entries[index] for index in sorted(indexes)]


class _CommandPattern(NamedTuple):
    program: str
    words: list[str]
    plain_operands: frozenset[str]
    """Those of the words that are neither options nor globs. A command that lacks one is quickly ruled out."""


class CommandSet(Generic[Owner]):
    """Patterns such as `kubectl delete namespace prod*` or `git commit --no-verify`. Making one raises BadPattern.

    The first word is the program, and the next that is no option is its subcommand. Later ones must follow in order,
    and options may be anywhere. Any word may be a glob.
    """

    def __init__(self, patterns: Iterable[tuple[str, Owner]]) -> None:
        self._by_program: defaultdict[str, list[tuple[_CommandPattern, Owner]]] = defaultdict(list)
        for text, owner in patterns:
            pattern = _parse_command(text)
            key = pattern.program if _WILDCARDS.isdisjoint(pattern.program) else _ANY_PROGRAM
            self._by_program[key].append((pattern, owner))

    def matches(self, program: str, arguments: tuple[str, ...]) -> Iterator[Owner]:
        """Yield the owner of each pattern that the command fits."""
        for key in (program, _ANY_PROGRAM):
            if key not in self._by_program:
                continue
            given = {spelling for argument in arguments for spelling in _spellings(argument)}
            for pattern, owner in self._by_program[key]:
                if not pattern.plain_operands <= given:
                    continue
                if fnmatch.fnmatchcase(program, pattern.program) and _fits(pattern.words, arguments):
                    yield owner


def _parse_command(text: str) -> _CommandPattern:
    if len(text) > _MAX_GLOB_CHARACTERS:
        raise BadPattern(f"a command is over {_MAX_GLOB_CHARACTERS:,} characters")
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise BadPattern(f"`{text}` is not a command ({error})") from error
    if not words or not _SHELL_OPERATORS.isdisjoint(words):
        raise BadPattern(f"`{text}` must be one command, without pipes or operators; use `content` for text")
    plain_operands = frozenset(word for word in words[1:] if not word.startswith("-") and _WILDCARDS.isdisjoint(word))
    return _CommandPattern(words[0].rpartition("/")[2], words[1:], plain_operands)


def _fits(pattern: list[str], arguments: tuple[str, ...]) -> bool:
    if not _has_operands(pattern, arguments):
        return False
    return all(_has_option(word, arguments) for word in pattern if word.startswith("-"))


def _has_operands(pattern: list[str], arguments: tuple[str, ...]) -> bool:
    """Tell whether the pattern's words that are no options come in order, with no other subcommand before them."""
    wanted = [word for word in pattern if not word.startswith("-")]
    awaits_subcommand = bool(pattern) and not pattern[0].startswith("-")
    may_be_a_value = False
    for argument in arguments:
        is_option = argument.startswith("-")
        if wanted and _is_operand(wanted[0], argument):
            wanted.pop(0)
            awaits_subcommand = False
        elif awaits_subcommand and not is_option and not may_be_a_value:
            return False
        may_be_a_value = is_option and "=" not in argument
    return not wanted


def _is_operand(glob: str, argument: str) -> bool:
    return any(fnmatch.fnmatchcase(spelling, glob) for spelling in _spellings(argument))


def _spellings(argument: str) -> Iterator[str]:
    """Yield the argument, the value in `--name=value`, and a path without its `./` or its last `/`."""
    yield argument
    if value := argument.partition("=")[2]:
        yield value
    if argument.startswith("./") or argument.endswith("/"):
        yield posixpath.normpath(argument)


def _has_option(option: str, arguments: tuple[str, ...]) -> bool:
    """Tell whether an option is given: by itself, with a value, or as letters in bundles such as `-rf`."""
    letters: set[str] = set()
    for argument in arguments:
        if fnmatch.fnmatchcase(argument, option) or fnmatch.fnmatchcase(argument.partition("=")[0], option):
            return True
        if len(option) == 2 and argument.startswith(option) and argument[2:].isdecimal():  # As in `-j16`.
            return True
        if _is_bundle(argument, _MAX_BUNDLE_CHARACTERS):
            letters.update(argument[1:])
    return _is_bundle(option, _MAX_BUNDLE_PATTERN_CHARACTERS) and letters.issuperset(option[1:])


def _is_bundle(word: str, max_characters: int) -> bool:
    return word.startswith("-") and word[1:].isalpha() and len(word) <= max_characters
