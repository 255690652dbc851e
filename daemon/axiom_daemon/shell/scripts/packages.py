"""The scripts of a `package.json`, a `composer.json` or a `deno.json`."""

import glob
import os
import shlex
from itertools import islice

import msgspec
from msgspec import Struct

from axiom_daemon.shell import options
from axiom_daemon.shell.command import Command, is_known
from axiom_daemon.shell.runners import InnerCommand
from axiom_daemon.shell.scripts.files import ProjectFiles

_RUN_SEVERAL = ("run-s", "run-p", "npm-run-all")
PROGRAMS = frozenset(("npm", "pnpm", "yarn", "bun", "composer", "deno", *_RUN_SEVERAL))

_MANIFESTS = {"composer": "composer.json", "deno": "deno.json"}
_FOLDER_OPTIONS = "--prefix --cwd --dir -C -d --working-dir"
_MEMBER_OPTIONS = "--workspace --filter -F"
_RUNS_IN_ALL_MEMBERS = "-r --recursive --workspaces"
_RUN = ("run", "run-script", "task")
_NPM_SHORTCUTS = ("test", "start", "stop", "restart")
# A script of one of these names is run only by `run`.
_BUILT_IN = frozenset(
    "add audit ci config exec init install link outdated pack publish remove update version why".split()
)
_MOST_MEMBERS = 200


class _Manifest(Struct, frozen=True):
    """A field of an odd type must not hide the scripts, since the package manager still runs them."""

    name: object = ""
    scripts: object = None
    tasks: object = None

    def scripts_by_name(self) -> dict[str, object]:
        found: dict[str, object] = {}
        for table in (self.scripts, self.tasks):
            if isinstance(table, dict):
                found |= table
        return found


def run_by(command: Command, files: ProjectFiles) -> list[InnerCommand]:
    """List the script that a package manager is told to run, with those that go before and after it."""
    program = command.program
    member_options = f"{_MEMBER_OPTIONS} -w" if program == "npm" else _MEMBER_OPTIONS
    parsed = options.parse(command.arguments, f"{_FOLDER_OPTIONS} {member_options} --loglevel --reporter")
    operands = parsed.operands
    if program in _RUN_SEVERAL:
        return [InnerCommand(("npm", "run", name)) for name in operands]
    members = parsed.values(member_options)
    if program == "yarn" and operands[:1] == ["workspace"]:
        members, operands = operands[1:2], operands[2:]
    name = _script_named_by(program, operands)
    if not name or parsed.has(f"{_RUNS_IN_ALL_MEMBERS} --help"):
        return []

    folder = command.path((parsed.values(_FOLDER_OPTIONS) or ["."])[0])
    if members:
        folder = _folder_of_member(members[0], folder, files)
    path, text = files.nearest(folder, (_MANIFESTS.get(program, "package.json"),))
    scripts = _parse(text).scripts_by_name()
    if name not in scripts:
        return []
    given = command.arguments[command.arguments.index(name) + 1 :]
    arguments = shlex.join(word for word in given if word != "--")
    lines = [
        _text_of(scripts.get(f"pre{name}")),
        f"{_text_of(scripts[name])} {arguments}",
        _text_of(scripts.get(f"post{name}")),
    ]
    return [InnerCommand(script=line, cwd=os.path.dirname(path), file=path) for line in lines if line.strip()]


def _script_named_by(program: str, operands: list[str]) -> str:
    first, second = [*operands, "", ""][:2]
    if first in _RUN:
        return second
    if program == "npm":
        return first if first in _NPM_SHORTCUTS else ""
    is_built_in = first in _BUILT_IN or program == "deno" or (program == "bun" and first in ("test", "build"))
    return "" if is_built_in else first


def _parse(text: str) -> _Manifest:
    try:
        return msgspec.json.decode(text, type=_Manifest)
    except (msgspec.DecodeError, RecursionError):
        return _Manifest()


def _text_of(script: object) -> str:
    """Return a script as shell. Composer's may be a list, and may call PHP or another script with `@`."""
    lines = []
    for line in script if isinstance(script, list) else [script]:
        if not isinstance(line, str):
            continue
        if line.startswith(("@php ", "@composer ")):
            lines.append(line[1:])
        elif line.startswith("@"):
            lines.append(f"composer run {line[1:]}")
        else:
            lines.append(line)
    return "\n".join(lines)


def _folder_of_member(member: str, folder: str, files: ProjectFiles) -> str:
    """Find a workspace's member by its path or its name, among the packages up to two folders down."""
    if not is_known(folder + member):
        return ""
    by_path = os.path.normpath(f"{folder}/{member}")
    if files.read(f"{by_path}/package.json"):
        return by_path
    top_folders = sorted(set(glob.glob("*/", root_dir=files.root)) - {"node_modules/"})
    for parent in ["", *top_folders[:_MOST_MEMBERS]]:
        manifests = glob.iglob(glob.escape(f"{files.root}/{parent}") + "*/package.json")
        for path in islice(manifests, _MOST_MEMBERS):
            text = files.read(path)
            if member not in text:
                continue
            name = _parse(text).name
            if isinstance(name, str) and member in (name, name.rpartition("/")[2]):
                return os.path.dirname(path)
    return ""
