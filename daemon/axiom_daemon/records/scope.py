"""The part of a checkout that gitignore-style globs select. No globs select all of it."""

import functools
import re
from collections import deque
from collections.abc import Iterable
from itertools import accumulate

from pathspec import GitIgnoreSpec

from axiom_client.protocol.loose import FieldError
from axiom_client.titles import RuledException
from axiom_daemon.records.reading import printable_path

_WILDCARD = re.compile(r"[*?\[{\\]")
_SPECIAL = re.compile(r"[*?\[\]\\]|^[!#]")
_PLAIN_NAME = re.compile(r"\.?\w[\w.-]*")
_WHOLE_FOLDER = re.compile(rf"(?:{_PLAIN_NAME.pattern}/)+\*\*")
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_EXTENSION = re.compile(r"\*(\.\w+)$")
_INNER_FOLDER = re.compile(r"\*/([\w-]+)/")
_GROUP = re.compile(r"\{[^{}]*\}|\[[^\[\]]*\]|\\.")
_LIST_SEPARATOR = re.compile(r",\s|,$|[*/][,;]|,\*|,[^,/]*/|\*\s|\.\w+\s+\S+[./]")
_WINDOWS_SEPARATOR = re.compile(r"\w\\\w")
_LEADING_DOT = re.compile(r"^(!?)\./(?=.)")
_MAX_EXPANSIONS = 256
MAX_GLOB_CHARACTERS = 4096
# For all of a record's globs, with their braces expanded. Past these, compiling or comparing them stalls a hook.
_MAX_EXPANDED_GLOBS = 1000
_MAX_EXPANDED_CHARACTERS = 50_000
# RE2 has room for any globs shorter than this together.
_SURELY_COMPILABLE_CHARACTERS = 2000
_ANYTHING = ""
EVERYWHERE = ("**",)
"""For where globs are needed, and no globs cannot stand for everything."""


def expand_braces(glob: str) -> list[str]:
    """Turn `a.{ts,tsx}` into two globs. Gitignore has no braces, but people and agents write them."""
    if len(glob) > MAX_GLOB_CHARACTERS:
        return [glob]
    done: list[str] = []
    waiting = deque([glob])
    while waiting:
        current = waiting.popleft()
        braces = _BRACES.search(current)
        if braces is None or len(done) + len(waiting) >= _MAX_EXPANSIONS:
            done.append(current)
            continue
        for option in braces[1].split(","):
            waiting.append(current[: braces.start()] + option + current[braces.end() :])
    return done


def escape_glob(text: str) -> str:
    """Return the glob that selects only what is spelled so, as `pages/[id].tsx` would not."""
    return _SPECIAL.sub(r"\\\g<0>", text)


def _expand_all(globs: Iterable[str]) -> list[str]:
    """Spell globs as gitignore does: with no braces, and with no `./` at the start, which would select nothing."""
    return [_LEADING_DOT.sub(r"\1/", expansion) for glob in globs for expansion in expand_braces(glob)]


@functools.lru_cache(maxsize=1024)
def _compile(globs: tuple[str, ...]) -> GitIgnoreSpec:
    lines = _expand_all(globs)
    if all(glob.startswith("!") for glob in globs):  # Exclusions alone are taken out of everything.
        lines.insert(0, "**")
    # RE2 runs in linear time, so no glob can stall a hook.
    return GitIgnoreSpec.from_lines(lines, backend="re2")


def check_globs(field: str, globs: tuple[str, ...]) -> None:
    """Raise FieldError unless the globs stay inside the project, and are valid and few enough to match with."""
    expanded_count = 0
    expanded_characters = 0
    for glob in globs:
        if len(glob) > MAX_GLOB_CHARACTERS:
            raise FieldError(field, f"A glob in `{field}` is over {MAX_GLOB_CHARACTERS:,} characters. Shorten it.")
        if ".." in glob.split("/"):
            raise FieldError(field, f"`{glob}` in `{field}` leaves the project. Give it from the project's root.")
        expansions = expand_braces(glob)
        expanded_count += len(expansions)
        expanded_characters += sum(map(len, expansions))
        if expanded_count > _MAX_EXPANDED_GLOBS or expanded_characters > _MAX_EXPANDED_CHARACTERS:
            raise _too_many(field)
        if _may_be_invalid(glob) and not _compiles((glob,)):
            raise FieldError(field, f"`{glob}` in `{field}` is not a valid glob. Write it as in .gitignore.")
    if expanded_characters > _SURELY_COMPILABLE_CHARACTERS and not _compiles(globs):
        raise _too_many(field)


def from_root(root: str, globs: Iterable[str]) -> tuple[str, ...]:
    """Return globs as typed, with any that is an absolute path in the checkout `root` made relative to that."""
    return tuple(glob.strip().removeprefix(f"{root}/") for glob in globs)


def refuse_joined_globs(globs: Iterable[str]) -> None:
    """Raise FieldError for an item such as `app/**, lib/**`, which as one glob would select nothing.

    It is for what is being typed. A stored record that has such an item still opens.
    """
    for glob in globs:
        if _WINDOWS_SEPARATOR.search(glob):
            raise FieldError("paths", f"`{glob[:200]}` has a backslash. Write `/` between folders.")
        outside_groups = _GROUP.sub("x", glob[:MAX_GLOB_CHARACTERS].strip())
        if _LIST_SEPARATOR.search(outside_groups):
            raise FieldError(
                "paths",
                f"`{glob[:200]}` looks like several globs. Give each by itself. In a name, write `[,]` or `[ ]`.",
            )


def _too_many(field: str) -> FieldError:
    return FieldError(field, f"`{field}` has too many globs, with its braces expanded. Use fewer, wider ones.")


def _may_be_invalid(glob: str) -> bool:
    """Tell whether the glob is worth compiling to find out, which is slow."""
    return "\\" in glob or "[" in glob or "!" in glob


def _compiles(globs: tuple[str, ...]) -> bool:
    try:
        _compile(globs)
    except Exception:  # pathspec and RE2 share no exception type.
        return False
    return True


@functools.lru_cache(maxsize=1 << 16)
def stems(globs: tuple[str, ...]) -> tuple[str, ...]:
    """Return the fixed leading folders of each glob, ending in `/`, or nothing for a glob that may match anywhere."""
    found = []
    for glob in _expand_all(glob for glob in globs if not glob.startswith("!")):
        fixed_start = _WILDCARD.split(glob.strip("/") + "/", maxsplit=1)[0]
        found.append(fixed_start[: fixed_start.rfind("/") + 1])
    return tuple(found) or (_ANYTHING,)


def fixed_names(globs: tuple[str, ...]) -> list[list[str]]:
    """Return, for each glob, some names of folders or files that every path which it selects has."""
    selecting = _expand_all(glob for glob in globs if not glob.startswith("!"))
    before_any_class = [glob.partition("[")[0] + "*" if "[" in glob else glob for glob in selecting]  # As in `[a/b]`.
    return [list(filter(_PLAIN_NAME.fullmatch, glob.split("/"))) for glob in before_any_class] or [[]]


def has_exclusion(globs: tuple[str, ...]) -> bool:
    """Say whether a glob takes some files out of what the others select."""
    return any(glob.startswith("!") for glob in globs)


def folders_above(path: str) -> list[str]:
    """Return `a/` and `a/b/` for `a/b/c`, and for `a/b/`."""
    return list(accumulate(f"{name}/" for name in path.split("/")[:-1]))


def covers(globs: tuple[str, ...], path: str) -> bool:
    """Tell whether the globs select `path`, which is relative to the checkout. End a folder's path with `/`."""
    if not globs:
        return True
    # Compiling is the slow part. Most decisions are about some other folder, and most others about all of one.
    padded = f"/{path}/"
    for stem in stems(globs):
        if f"/{stem}" in padded:
            if path.startswith(stem) and _are_whole_folders(globs):
                return True
            return _compile(globs).match_file(printable_path(path))
    return False


def _are_whole_folders(globs: tuple[str, ...]) -> bool:
    return all(map(_WHOLE_FOLDER.fullmatch, globs))


def is_excepted(exceptions: Iterable[RuledException], path: str) -> bool:
    """Tell whether `path` lies within any of the exceptions to a decision."""
    return any(covers(exception.paths, path) for exception in exceptions)


def covers_except(globs: tuple[str, ...], exceptions: Iterable[RuledException], path: str) -> bool:
    """Tell whether the globs select `path`, and no exception does."""
    return covers(globs, path) and not is_excepted(exceptions, path)


def overlap(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Tell whether two sets of globs are likely to select some of the same files."""
    if not one or not other:
        return True
    return share_a_folder(one, other) and _agree_on(_EXTENSION, one, other) and _agree_on(_INNER_FOLDER, one, other)


def share_a_folder(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Tell whether a stem of either set of globs lies in a stem of the other."""
    our_stems = stems(one)
    their_stems = stems(other)
    if any(stem.startswith(their_stems) for stem in our_stems):
        return True
    return any(stem.startswith(our_stems) for stem in their_stems)


def _agree_on(part: re.Pattern[str], one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    ours = _required_parts(one, part)
    theirs = _required_parts(other, part)
    return _ANYTHING in ours or _ANYTHING in theirs or not ours.isdisjoint(theirs)


@functools.lru_cache(maxsize=1 << 9)
def _required_parts(globs: tuple[str, ...], part: re.Pattern[str]) -> frozenset[str]:
    """Return what each glob asks for in one part of a path, such as its extension."""
    required = set()
    for glob in _expand_all(globs):
        match = part.search(glob)
        required.add(match[1] if match else _ANYTHING)
    return frozenset(required or {_ANYTHING})
