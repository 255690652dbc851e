"""Matching a rule's patterns. Each kind runs in linear time, so no pattern can hang the daemon."""

import fnmatch
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Generic, TypeVar

import re2

Owner = TypeVar("Owner")


class BadPattern(ValueError):
    """The message says what is wrong with the pattern."""


def is_named(name: str, globs: Iterable[str]) -> bool:
    return any(fnmatch.fnmatchcase(name.lower(), glob.lower()) for glob in globs)


def compile_regex(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(f"(?m){pattern}", options)
    except re2.error as error:
        cause = error.args[0].decode(errors="replace") if isinstance(error.args[0], bytes) else error
        raise BadPattern(
            f"`{pattern}` is not a valid pattern ({cause}); look-around and back-references are not supported"
        ) from error


class RegexSet(Generic[Owner]):
    """Many regular expressions, tried in one pass over a text."""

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
        return [self._entries[index] for index in sorted(self._filter.Match(text) or ())] if self._entries else []


class CommandSet(Generic[Owner]):
    """Patterns such as `kubectl delete namespace prod*` or `git commit --no-verify`.

    The first word is the program, and the next that is no option is its subcommand. Later ones must follow in order,
    and options may be anywhere. Any word may be a glob.
    """

    def __init__(self, patterns: Iterable[tuple[str, Owner]]) -> None:
        self._by_program: defaultdict[str, list[tuple[list[str], Owner]]] = defaultdict(list)
        for pattern, owner in patterns:
            try:
                words = shlex.split(pattern)
            except ValueError as error:
                raise BadPattern(f"`{pattern}` is not a command ({error})") from error
            if not words or {"|", "&&", "||", ";", ">"} & set(words):
                raise BadPattern(f"`{pattern}` must be one command, without pipes or operators; use `content` for text")
            program = words[0].rpartition("/")[2]
            self._by_program["*" if set("*?[") & set(program) else program].append((words, owner))

    def matches(self, program: str, arguments: tuple[str, ...]) -> Iterator[Owner]:
        for (first, *words), owner in (*self._by_program.get(program, ()), *self._by_program.get("*", ())):
            if fnmatch.fnmatchcase(program, first.rpartition("/")[2]) and _fits(words, arguments):
                yield owner


def _fits(pattern: list[str], arguments: tuple[str, ...]) -> bool:
    wanted = [word for word in pattern if not word.startswith("-")]
    has_subcommand = bool(pattern) and not pattern[0].startswith("-")
    may_be_value = False
    for word in arguments:
        if wanted and any(fnmatch.fnmatchcase(each, wanted[0]) for each in (word, word.partition("=")[2] or word)):
            wanted.pop(0)
            has_subcommand = False
        elif has_subcommand and not (word.startswith("-") or may_be_value):
            return False
        may_be_value = word.startswith("-") and "=" not in word
    return not wanted and all(_has_option(word, arguments) for word in pattern if word.startswith("-"))


def _has_option(option: str, arguments: tuple[str, ...]) -> bool:
    if any(fnmatch.fnmatchcase(each, option) for word in arguments for each in (word, word.partition("=")[0])):
        return True
    letters = {
        letter for word in arguments if word[:1] == "-" and word[1:].isalpha() and len(word) <= 5 for letter in word[1:]
    }
    return option[1:].isalpha() and len(option) <= 4 and set(option[1:]) <= letters
