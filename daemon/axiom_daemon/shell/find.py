"""Reading a `find` command line."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from axiom_daemon.shell.budget import Budget
from axiom_daemon.shell.command import SOME

_GLOBAL_OPTIONS = ("-H", "-L", "-P", "-E")
_EXECUTING = ("-exec", "-execdir", "-ok", "-okdir")
# These narrow a search too little to make it anything but "everything there".
_BROAD = "-type -maxdepth -mindepth -depth -xdev -mount -print -print0 -delete -follow -prune -not -o -a".split()


class Search(NamedTuple):
    """What a `find` command looks for, and what it does with the results."""

    found: list[str]
    """Paths that stand for the results, such as `src/SOME/*.py`."""
    commands: list[tuple[str, ...]]
    """The words of each `-exec`."""
    deletes: bool
    is_narrowed: bool
    """Whether it finds only some of the files that `found` stands for, as those of some age."""


def read(arguments: tuple[str, ...], budget: Budget) -> Search:
    """Work out what `find` would do with these arguments. Raises TooComplex."""
    words = [word for word in arguments if word not in _GLOBAL_OPTIONS]
    roots = list(takewhile(_is_root, words))
    endings, commands, is_narrowed = _read_expression(words[len(roots) :])
    found = []
    for root in roots or ["."]:
        budget.spend_steps(len(endings))
        for ending in endings:
            budget.spend_characters(len(root) + len(ending))
            found.append(f"{root}/{ending}")
    return Search(found, commands, deletes="-delete" in words, is_narrowed=is_narrowed or "-maxdepth" in words)


def _is_root(word: str) -> bool:
    return not word.startswith("-") and word not in ("(", "!")


def _read_expression(words: list[str]) -> tuple[list[str], list[tuple[str, ...]], bool]:
    """Return the paths that stand for the results under any root, the commands run on them, and `is_narrowed`."""
    names: list[str] = []
    commands: list[tuple[str, ...]] = []
    is_narrowed = False
    is_negated = False
    skips_pruned = _has_prune_or(words)
    remaining = iter(words)
    for word in remaining:
        if word in _EXECUTING:
            commands.append(_take_command(remaining))
        elif word == "-prune" and skips_pruned and not commands:
            # The tests so far chose what to leave out.
            names = []
            is_narrowed = False
        elif word in ("-name", "-iname") and not is_negated:
            names.append(next(remaining, ""))
        elif word.startswith("-") and not is_negated and word not in _BROAD:
            is_narrowed = True
        is_negated = word in ("!", "-not")
    endings = [f"{SOME}/{name}" for name in names if name != "*"]
    if not endings:
        endings = [SOME if is_narrowed else f"{SOME}/*"]
    return endings, commands, is_narrowed


def _has_prune_or(words: list[str]) -> bool:
    """Say whether `-o` follows the first `-prune`."""
    if "-prune" not in words[:-1]:
        return False
    return words[words.index("-prune") + 1] == "-o"


def _take_command(remaining: Iterator[str]) -> tuple[str, ...]:
    return tuple(takewhile(lambda word: word not in (";", "+"), remaining))
