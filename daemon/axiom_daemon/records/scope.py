"""The part of a checkout that gitignore-style globs select. No globs select all of it."""

import functools
import re

from pathspec import GitIgnoreSpec

from axiom_client.protocol.loose import FieldError

_WILD = re.compile(r"[*?\[{]")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_EXTENSION = re.compile(r"\*(\.\w+)$")
_INNER_FOLDER = re.compile(r"\*/([\w-]+)/")
_MAX_EXPANSIONS = 256


def expand_braces(glob: str) -> list[str]:
    """`a.{ts,tsx}` as two globs. Gitignore has no braces, but people and agents write them."""
    done: list[str] = []
    waiting = [glob]
    while waiting:
        each = waiting.pop(0)
        if (braces := _BRACES.search(each)) and len(done) + len(waiting) < _MAX_EXPANSIONS:
            waiting += [each[: braces.start()] + option + each[braces.end() :] for option in braces[1].split(",")]
        else:
            done.append(each)
    return done


@functools.lru_cache(maxsize=512)
def _spec(globs: tuple[str, ...]) -> GitIgnoreSpec:
    everything = ["**"] if all(glob.startswith("!") for glob in globs) else []
    # RE2 runs in linear time, so no glob can stall a hook.
    return GitIgnoreSpec.from_lines(
        [*everything, *(each for glob in globs for each in expand_braces(glob))], backend="re2"
    )


def check_globs(field: str, globs: tuple[str, ...]) -> None:
    for glob in globs:
        if ".." in glob.split("/"):
            raise FieldError(field, f"`{glob}` in `{field}` leaves the project. Give it from the project's root.")
        if "\\" in glob or "[" in glob or glob == "!":
            try:
                _spec((glob,))
            except Exception as error:  # pathspec and RE2 share no exception type.
                raise FieldError(
                    field, f"`{glob}` in `{field}` is not a valid glob. Write it as in .gitignore."
                ) from error


@functools.lru_cache(maxsize=1 << 16)
def stems(globs: tuple[str, ...]) -> tuple[str, ...]:
    """The fixed leading folders of each glob, ending in `/`; empty for a glob that may match anywhere."""
    found = []
    for plain in (each for glob in globs if not glob.startswith("!") for each in expand_braces(glob)):
        fixed = _WILD.split(plain.strip("/") + "/", maxsplit=1)[0]
        found.append(fixed[: fixed.rfind("/") + 1])
    return tuple(found) or ("",)


def covers(globs: tuple[str, ...], path: str) -> bool:
    """Whether the globs select `path`, which is relative to the checkout. End a folder's path with `/`."""
    if not globs:
        return True
    # Compiling is the slow part, and most decisions are about some other folder.
    padded = f"/{path}/"
    return any(f"/{stem}" in padded for stem in stems(globs)) and _spec(globs).match_file(path)


def overlap(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether the two are likely to select the same files."""
    if not any(a.startswith(b) or b.startswith(a) for a in stems(one) for b in stems(other)):
        return False
    return all(
        "" in (ours := _parts(one, part)) | (theirs := _parts(other, part)) or not ours.isdisjoint(theirs)
        for part in (_EXTENSION, _INNER_FOLDER)
    )


@functools.lru_cache(maxsize=1 << 9)
def _parts(globs: tuple[str, ...], part: re.Pattern[str]) -> frozenset[str]:
    """What each glob asks for in one respect, such as its extension; an empty string stands for anything."""
    matches = (part.search(each) for glob in globs for each in expand_braces(glob))
    return frozenset(match[1] if match else "" for match in matches) or frozenset({""})
