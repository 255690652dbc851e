"""Reading a `find` command line."""

from typing import NamedTuple

from axiom_daemon.shell.command import SOME

_EXECUTING = ("-exec", "-execdir", "-ok", "-okdir")
# These narrow a search too little to make it anything but "everything there".
_BROAD = (
    "-type",
    "-maxdepth",
    "-mindepth",
    "-depth",
    "-xdev",
    "-mount",
    "-print",
    "-print0",
    "-delete",
    "-follow",
    "-prune",
)


class Search(NamedTuple):
    found: list[str]
    """Paths that stand for the results, such as `src/SOME/*.py`."""
    commands: list[tuple[str, ...]]
    deletes: bool


def read(arguments: tuple[str, ...]) -> Search:
    words = [word for word in arguments if word not in ("-H", "-L", "-P", "-E")]
    count = next((index for index, word in enumerate(words) if word.startswith("-") or word in ("(", "!")), len(words))
    roots = words[:count] or ["."]
    names: list[str] = []
    commands: list[tuple[str, ...]] = []
    is_narrowed = is_negated = False
    remaining = iter(words[count:])
    for word in remaining:
        if word in _EXECUTING:
            commands.append(tuple(iter(lambda: _unless_end(next(remaining, ";")), None)))
        elif word == "-prune" and "-o" in words and not commands and words[words.index("-prune") + 1 :][:1] == ["-o"]:
            names, is_narrowed = [], False
        elif word in ("-name", "-iname") and not is_negated:
            names.append(next(remaining, ""))
        elif word.startswith("-") and not is_negated and word not in (*_BROAD, "-not", "-o", "-a"):
            is_narrowed = True
        is_negated = word in ("!", "-not")
    endings = [f"{SOME}/{name}" for name in names if name != "*"] or [SOME if is_narrowed else f"{SOME}/*"]
    return Search([f"{root}/{ending}" for root in roots for ending in endings], commands, "-delete" in words)


def _unless_end(word: str) -> str | None:
    return None if word in (";", "+") else word
