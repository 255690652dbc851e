"""Choosing the command that builds, tests, lints or runs a whole project."""

import re
import shlex
from collections.abc import Iterator

from axiom_daemon.scan.folder import Folder
from axiom_daemon.scan.packages import FoundPackage

_PURPOSE_BY_TARGET = {name: name for name in ("build", "test", "lint", "format", "typecheck", "run")} | {
    "fmt": "format"
}
_MAKE_TARGETS = re.compile(r"(?m)^(\w[^:=#\n]*+):(?!:?=)")
# A recipe can be run bare if each of its parameters has a default, or takes any number of values.
_JUST_RECIPE = re.compile(
    r"""(?m)^@?([\w-]++)(?: ++(?:\*\$?[\w-]++|[+*]?\$?[\w-]++=(?:"[^"\n]*"|'[^'\n]*')))*+ *:(?!=)"""
)


def choose(root: Folder, top_packages: list[FoundPackage]) -> dict[str, str]:
    """Choose a command for each purpose. A task runner's target wins, since that is what the project's people type."""
    commands = _of_packages(top_packages)
    for runner, target in _targets(root):
        if purpose := _PURPOSE_BY_TARGET.get(target):
            commands[purpose] = f"{runner} {target}"
    return commands


def _of_packages(packages: list[FoundPackage]) -> dict[str, str]:
    if not packages:
        return {}
    primary, *others = packages
    commands = dict(primary.facts.commands)
    if primary.folder.path:
        return {purpose: f"cd {shlex.quote(primary.folder.path)} && {each}" for purpose, each in commands.items()}
    for package in others:
        for purpose, command in package.facts.commands.items():
            if purpose in commands and purpose != "run":  # A server does not end, so nothing can follow it.
                commands[purpose] += f" && {command}"
            elif purpose not in commands and _may_stand_alone(purpose, primary):
                commands[purpose] = command
    return commands


def _may_stand_alone(purpose: str, primary: FoundPackage) -> bool:
    """Tell whether a lesser package's command may be called the project's. A front end's tests may not."""
    if purpose == "build":
        return True
    return not primary.facts.commands and not primary.facts.is_web_application


def _targets(root: Folder) -> Iterator[tuple[str, str]]:
    for name in ("justfile", "Justfile", ".justfile"):
        for recipe in _JUST_RECIPE.findall(root.read_text(name)):
            yield "just", recipe
    makefile = root.read_text("GNUmakefile") or root.read_text("makefile") or root.read_text("Makefile")
    for targets in _MAKE_TARGETS.findall(makefile):
        for target in targets.split():
            yield "make", target
