"""The other spellings of a forbidden command, and the harmless uses of a forbidden program."""

from typing import NamedTuple

PACKAGE_MANAGERS = (
    frozenset(("npm", "yarn", "pnpm", "bun")),
    frozenset(("pip", "pip3", "uv", "poetry", "pipenv", "conda", "pdm")),
)

# A check knows a command's other spellings by itself, but a pattern that is only a program means that name alone.
_OTHER_NAMES = {"pip": ["pip3"], "pip3": ["pip"]}
_ONLY_LOOKS = {
    "npm": "view, info, show, search, ls, list, whoami, outdated, config get, -v, install -g, i -g, install --global",
    "yarn": "info, why, list, -v",
    "pnpm": "view, info, why, list, ls, -v",
    "bun": "-v",
    "pip": "list, show, freeze, check, -V",
    "pip3": "list, show, freeze, check, -V",
    "git stash": "list, show",
    "git rebase": "--abort",
    "git merge": "--abort",
    "git clean": "-n, --dry-run",
    "git push": "--dry-run",
    "git config": "--get, --list, -l, get, list",
}
_BARE_NAMES = {"--no-verify": ("git commit --no-verify", "git push --no-verify")}


class Spellings(NamedTuple):
    patterns: list[str]
    harmless: list[str]


def commands_for_option(option: str) -> tuple[str, ...]:
    """Return the commands that an option belongs to, if there is no doubt of them."""
    return _BARE_NAMES.get(option, ())


def of(command: str) -> Spellings:
    """Return the patterns that catch a command, and the commands that they catch though they change nothing."""
    patterns = [command, *_OTHER_NAMES.get(command, ())]
    harmless = []
    for pattern in patterns:
        if pattern in _ONLY_LOOKS:
            harmless += [f"{pattern} {words}" for words in _ONLY_LOOKS[pattern].split(", ")]
    return Spellings(patterns, harmless)


def are_rivals(one: str, other: str) -> bool:
    """Tell whether two programs are different package managers for one language."""
    return one != other and any({one, other} <= family for family in PACKAGE_MANAGERS)
