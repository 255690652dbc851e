"""The recipes that `make` would run. What is inside a conditional, or is made by a function, is not known."""

import os
import re

from axiom_daemon.shell import options
from axiom_daemon.shell.command import Command, absolute
from axiom_daemon.shell.runners import InnerCommand
from axiom_daemon.shell.scripts.files import TASK, ProjectFiles

_NAMES = ("GNUmakefile", "makefile", "Makefile")
_ASSIGNMENT = re.compile(r"(export +)?(?:override +)?([\w.-]++)[ \t]*+(:{0,3}=|[?+!]=)[ \t]*(.*)")
_RULE = re.compile(r"((?:\\:|[^:=#])++)::?(?!=)([^;#]*)(?:;(.*))?")
_CONDITIONAL = re.compile(r"\s*(?:ifeq|ifneq|ifdef|ifndef|define)\b")
_END = re.compile(r"\s*(?:endif|endef)\b")
_INCLUDE = re.compile(r"-?include +(.+)")
_REFERENCE = re.compile(r"\$(?:\$|\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)|\{[^{}]*+\}|.)")
_NAME = re.compile(r"[A-Za-z_]\w*")
_UNKNOWN = "${_}"
_MOST_FILES = 10
_MOST_TARGETS = 50
_MOST_EXPORTS = 20
_MOST_EXPANSIONS = 20_000
_MAX_DEPTH = 10


class _Makefile:
    def __init__(self, folder: str, files: ProjectFiles, given: dict[str, str], settings: tuple[str, ...]) -> None:
        self._folder = folder
        self._files = files
        self._given = given
        self._variables = {"MAKE": "make", "RM": "rm -f", "CURDIR": folder}
        self._variables |= {name: value for name, _, value in (setting.partition("=") for setting in settings)}
        self._exported = list(given)
        self._own_assignments: dict[str, list[re.Match[str]]] = {}
        self._prerequisites: dict[str, list[str]] = {}
        self._recipes: dict[str, list[str]] = {}
        self._phony: set[str] = set()
        self._files_left = _MOST_FILES
        self._expansions_left = _MOST_EXPANSIONS
        self._is_one_shell = False

    @property
    def default_goal(self) -> str:
        first = next((target for target in self._prerequisites if not target.startswith(".")), "")
        return self._variables.get(".DEFAULT_GOAL", first).strip()

    def read(self, text: str) -> None:
        """Add a makefile's variables and rules."""
        targets: list[str] = []
        depth = 0
        for line in text.replace("\\\n", " ").split("\n"):
            if line.startswith("\t"):
                if not depth:
                    for target in targets:
                        self._recipes.setdefault(target, []).append(line)
            elif _CONDITIONAL.match(line):
                depth += 1
            elif _END.match(line):
                depth = max(depth - 1, 0)
            elif assignment := _ASSIGNMENT.fullmatch(line.partition("#")[0].strip()):
                self._assign(assignment, is_certain=not depth)
            elif included := _INCLUDE.fullmatch(line):
                if not depth:
                    self._include(included[1].split())
            elif rule := _RULE.match(line):
                targets = self._add_rule(*rule.groups("")) if not depth else []

    def _assign(self, assignment: re.Match[str], *, is_certain: bool = True) -> None:
        is_exported, name, operator, value = assignment.groups()
        if is_exported:
            self._exported.append(name)
        if operator.startswith(":"):
            value = self._expand(value, "", 0).replace("$", "$$")
        if not is_certain or operator == "!=":
            self._variables[name] = f"${_UNKNOWN}"
        elif operator == "+=":
            self._variables[name] = f"{self._variables.get(name, '')} {value}"
        elif operator != "?=" or name not in self._variables:
            self._variables[name] = value

    def _include(self, names: list[str]) -> None:
        for name in names:
            self._files_left -= 1
            if self._files_left >= 0:
                self.read(self._files.read(absolute(self._folder, name)))

    def _add_rule(self, names: str, prerequisites: str, recipe: str) -> list[str]:
        targets = names.replace("\\:", ":").split()[:_MOST_TARGETS]
        if own_variable := _ASSIGNMENT.fullmatch(prerequisites.strip()):
            for target in targets:
                self._own_assignments.setdefault(target, []).append(own_variable)
            return []
        if ".PHONY" in targets:
            self._phony.update(prerequisites.split())
        if ".ONESHELL" in targets:
            self._is_one_shell = True
        for target in targets:
            self._prerequisites.setdefault(target, []).extend(prerequisites.split()[:_MOST_TARGETS])
            if recipe:
                self._recipes.setdefault(target, []).append(recipe)
        return targets

    def scripts_of(self, target: str, seen: set[str]) -> list[InnerCommand]:
        """List what is run for a target, after its prerequisites. Those that are files may be up to date, and are left."""
        if target in seen or len(seen) >= _MOST_TARGETS:
            return []
        seen.add(target)
        outer_variables = dict(self._variables)
        for assignment in self._own_assignments.get(target, ()):
            self._assign(assignment)
        scripts = []
        for name in self._prerequisites.get(target, ()):
            if name in self._phony or not (re.search(r"[./$]", name) or os.path.exists(f"{self._folder}/{name}")):
                scripts += self.scripts_of(name, seen)
        lines = [self._expand(line, target, 0).lstrip("@-+ \t") for line in self._recipes.get(target, ())]
        settings = tuple(f"{name}={self._expand(f'$({name})', target, 0)}" for name in self._exported[-_MOST_EXPORTS:])
        if self._is_one_shell:
            lines = ["\n".join(lines)]
        for script in lines:
            scripts.append(InnerCommand(script=script, cwd=self._folder, settings=settings))
        self._variables = outer_variables
        return scripts

    def _expand(self, text: str, target: str, depth: int) -> str:
        def value_of(reference: re.Match[str]) -> str:
            written = reference.group()
            name = written[1:].strip("(){}")
            value = self._given.get(name, self._variables.get(name))
            self._expansions_left -= 1 + len(value or "") // 100
            if written == "$$":
                return "$"
            if name == "@":
                return target
            if value is None:
                return f"${{{name}}}" if _NAME.fullmatch(name) else _UNKNOWN
            if depth >= _MAX_DEPTH or self._expansions_left <= 0:
                return _UNKNOWN
            return self._expand(value, target, depth + 1)

        return _REFERENCE.sub(value_of, text)


def run_by(command: Command, files: ProjectFiles) -> list[InnerCommand]:
    """List the lines of the recipes that a call of `make` would run."""
    parsed = options.parse(command.arguments, "-C -f -I -o -W --directory --file --makefile")
    if parsed.has("-n -q -t -p -h -v --dry-run --just-print --question --touch --help --version"):
        return []
    folder = command.path("/".join(parsed.values("-C --directory")) or ".")
    for name in parsed.values("-f --file --makefile") or _NAMES:
        path = absolute(folder, name)
        if text := files.read(path):
            break
    else:
        return []
    given = dict(word.split("=", 1) for word in parsed.operands if "=" in word)
    makefile = _Makefile(folder, files, given, command.settings)
    makefile.read(text)
    goals = [word for word in parsed.operands if "=" not in word and not word.isdecimal()] or [makefile.default_goal]
    seen: set[str] = set()
    scripts = []
    for goal in goals:
        for script in makefile.scripts_of(goal, seen):
            scripts.append(script._replace(settings=(*script.settings, f"{TASK}={goal}"), file=path))
    return scripts
