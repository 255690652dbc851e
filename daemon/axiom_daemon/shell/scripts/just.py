"""The recipes that `just` would run. Only variables and parameters with literal values are known."""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from axiom_daemon.shell import options
from axiom_daemon.shell.command import UNKNOWN, Command
from axiom_daemon.shell.runners import InnerCommand
from axiom_daemon.shell.scripts.files import TASK, ProjectFiles

_NAMES = ("justfile", "Justfile", ".justfile")
_LITERAL = r"""'[^']*+'|"[^"]*+\""""
_VARIABLE = re.compile(rf"(export +)?([\w-]++) *:= *({_LITERAL})\s*(?:#.*)?")
_ALIAS = re.compile(r"alias +([\w-]++) *:= *([\w-]+)\s*")
_HEADER = re.compile(rf"@?([\w-]++)((?:{_LITERAL}|[^:'\"])*+):(?!=)([^#]*)")
_PARAMETER = re.compile(rf"([*+]?)\$?([\w-]++)(?:=({_LITERAL}|\S+))?")
_DEPENDENCY = re.compile(r"\(([\w-][^()]*+)\)|([\w-]+)")
_INTERPOLATION = re.compile(r"\{\{([^{}]*+)\}\}")
_RUNS_NOTHING = "-l -n -s -h -e --list --dry-run --show --summary --dump --evaluate --help --version --fmt --edit"
_MOST_RECIPES = 50


class _Recipe(NamedTuple):
    parameters: list[tuple[str, str, str]]
    """For each, the sign that it takes many values, its name and its default."""
    dependencies: list[list[str]]
    """Each is a recipe's name, and its arguments as written."""
    lines: list[str]


class _Justfile:
    def __init__(self, text: str) -> None:
        self.variables: dict[str, str] = {}
        self.recipes: dict[str, _Recipe] = {}
        self.aliases: dict[str, str] = {}
        self.settings: list[str] = []
        lines: list[str] = []
        attributes = ""
        for line in text.replace("\\\n", " ").split("\n"):
            if line.startswith((" ", "\t")):
                lines.append(line.strip())
            elif variable := _VARIABLE.fullmatch(line):
                is_exported, name, quoted = variable.groups()
                self.variables[name] = quoted[1:-1]
                if is_exported:
                    self.settings.append(f"{name}={quoted[1:-1]}")
            elif alias := _ALIAS.fullmatch(line):
                self.aliases[alias[1]] = alias[2]
            elif line.startswith("["):
                attributes += line
            elif header := _HEADER.match(line):
                lines = ["#!/bin/sh"] if "script]" in attributes else []
                attributes = ""
                dependencies = [(called or plain).split() for called, plain in _DEPENDENCY.findall(header[3])]
                self.recipes[header[1]] = _Recipe(_PARAMETER.findall(header[2]), dependencies, lines)

    def scripts_of(self, name: str, arguments: list[str], seen: set[str]) -> Iterator[str]:
        """Yield what a recipe and its dependencies run. It takes its own arguments from the start of `arguments`."""
        recipe = self.recipes.get(self.aliases.get(name, name))
        if recipe is None:  # It may be a module, whose recipe is named next.
            arguments.clear()
        if recipe is None or name in seen or len(seen) >= _MOST_RECIPES:
            return
        seen.add(name)
        values = self.variables | _take_arguments(recipe, arguments)
        for dependency, *written in recipe.dependencies:
            given = [word[1:-1] if word[0] in "'\"" else values.get(word, "${_}") for word in written]
            yield from self.scripts_of(dependency, given, seen)
        lines = [
            _INTERPOLATION.sub(lambda found: values.get(found[1].strip(), "${_}")[:1000], line) for line in recipe.lines
        ]
        if not lines or not lines[0].startswith("#!"):
            yield from (line.lstrip("@-") for line in lines)
        elif "sh" in lines[0]:
            yield "\n".join(lines)


def _take_arguments(recipe: _Recipe, arguments: list[str]) -> dict[str, str]:
    values = {}
    for takes_many, name, default in recipe.parameters:
        count = len(arguments) if takes_many else 1
        values[name] = " ".join(arguments[:count]) or default.strip("'\"")
        del arguments[:count]
    return values


def run_by(command: Command, files: ProjectFiles) -> list[InnerCommand]:
    """List the lines of the recipes that a call of `just` would run."""
    parsed = options.parse(command.arguments, "-f -d --justfile --working-directory", stop=True)
    if parsed.has(_RUNS_NOTHING):
        return []
    if named := parsed.values("-f --justfile"):
        path = command.path(named[0])
        text = files.read(path)
    else:
        path, text = files.nearest(command.cwd, _NAMES)
    justfile = _Justfile(text)
    words = list(parsed.operands)
    while words and "=" in words[0]:
        name, _, value = words.pop(0).partition("=")
        justfile.variables[name] = value
    words = words or list(justfile.recipes)[:1]
    folder = UNKNOWN if "working-directory" in text or "no-cd" in text else os.path.dirname(path)
    scripts = []
    seen: set[str] = set()
    while words:
        name = words.pop(0)
        settings = (*justfile.settings, f"{TASK}={name}")
        for script in justfile.scripts_of(name, words, seen):
            scripts.append(InnerCommand(script=script, cwd=folder, settings=settings, file=path))
    return scripts
