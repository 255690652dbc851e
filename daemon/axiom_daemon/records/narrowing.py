"""Telling whether one set of globs selects every path that another does, whatever files exist today."""

import fnmatch
import itertools
import re
import string
from collections.abc import Iterator

from axiom_daemon.records.scope import covers, expand_braces, overlap

_GLOB_PART = re.compile(r"\*\*/|\*\*|\*|\?|\[!?\]?[^\]]*\]|\\.|[^*?\[\\]+|.")
# No glob spells out a name of tildes, so only a wildcard matches one.
_ANY_NAME = "~~~~~~~~"
_ANY_FOLDERS = f"{_ANY_NAME}/" * 8
_WILDCARD_SAMPLES = {
    "**/": (_ANY_FOLDERS, ""),
    "**": (_ANY_FOLDERS + _ANY_NAME, _ANY_NAME),
    "*": (_ANY_NAME, ""),
    "?": ("~",),
}
_MOST_SAMPLES_A_GLOB = 256


def includes(wide: tuple[str, ...], narrow: tuple[str, ...]) -> bool:
    """Say whether `wide` selects all that `narrow` does. No globs select everything."""
    if not wide or wide == narrow:
        return True
    if any(glob not in wide and not _has_a_sample(glob) for glob in narrow):
        return False
    for glob in ("**", *narrow, *wide):
        for path in _sample_paths(glob.removeprefix("!")):
            if covers(narrow, path) and not covers(wide, path):
                return False
    # What an exclusion takes out of another glob, as `!*.test.js` does of `src/**`, is a sample of neither.
    old_exclusions = _exclusions(narrow)
    for exclusion in _exclusions(wide):
        is_old = bool(old_exclusions) and includes(old_exclusions, (exclusion,))
        if not is_old and _may_meet(exclusion, narrow):
            return False
    return True


def _has_a_sample(glob: str) -> bool:
    """Say whether samples can stand for a glob. One that they cannot, such as `[é]`, is compared as text."""
    selecting = glob.removeprefix("!")
    return any(covers((selecting,), path) for path in _sample_paths(selecting))


def _exclusions(globs: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(glob[1:] for glob in globs if glob.startswith("!"))


def _may_meet(glob: str, others: tuple[str, ...]) -> bool:
    """Say whether a glob may select some path that the others do."""
    selecting = [_spelled_from_the_top(other) for other in others if not other.startswith("!")]
    if not selecting:
        return True
    return any(overlap((_spelled_from_the_top(glob),), (other,)) for other in selecting)


def _spelled_from_the_top(glob: str) -> str:
    """Write out that a glob with no slash before its end matches at any depth."""
    if "/" in glob.rstrip("/"):
        return glob.removeprefix("/")
    return f"**/{glob}"


def _sample_paths(glob: str) -> Iterator[str]:
    """Yield paths that a glob matches, and that few globs match unless they are as wide."""
    for expansion in expand_braces(glob):
        parts = [_samples_of(part) for part in _GLOB_PART.findall(_spelled_from_the_top(expansion))]
        for combination in itertools.islice(itertools.product(*parts), _MOST_SAMPLES_A_GLOB):
            path = "".join(combination)
            if "" in path.removesuffix("/").split("/"):
                continue
            if not path.endswith("/"):
                yield path
            yield f"{path.rstrip('/')}/{_ANY_FOLDERS}{_ANY_NAME}"  # A glob that selects a folder selects all in it.


def _samples_of(part: str) -> tuple[str, ...]:
    if part in _WILDCARD_SAMPLES:
        return _WILDCARD_SAMPLES[part]
    if part.startswith("[") and part.endswith("]"):
        characters = string.ascii_letters + string.digits + "~._-"
        return tuple(character for character in characters if fnmatch.fnmatchcase(character, part))
    return (part.removeprefix("\\"),)
