"""The packages that a shell command would install."""

import re
from typing import NamedTuple

from axiom_daemon.checks.specs import npm_name, requirement_name
from axiom_daemon.checks.uses import Ecosystem, Use
from axiom_daemon.shell import options
from axiom_daemon.shell.command import Command, is_known


class _Installer(NamedTuple):
    ecosystem: Ecosystem
    subcommands: str
    """A pattern for the words that make it install."""
    valued_options: str
    """Its options that take a value."""


_NPM = "--prefix --cwd --dir -C --filter -F --workspace --registry --tag --omit --include --save-prefix"
_PIP = (
    "-r -c -i -f -t -p -G -E --requirement --constraint --index-url --extra-index-url --index --find-links --target --python "
    "--group --extra --extras --optional --package --project --directory -C --source --no-binary --only-binary --prefix"
)
_CARGO = "-p -F --package --features --rename --path --git --branch --tag --rev --target --registry --manifest-path"
_INSTALLERS = {
    "npm": _Installer("npm", "install|i|in|add", f"{_NPM} -w"),
    "pnpm": _Installer("npm", "add|install|i", _NPM),
    "yarn": _Installer("npm", r"(?:workspace \S+ )?add", _NPM),
    "bun": _Installer("npm", "add|a|install|i", _NPM),
    "deno": _Installer("npm", "add|install", ""),
    "expo": _Installer("npm", "install", ""),
    "pip": _Installer("pypi", "install", _PIP),
    "uv": _Installer("pypi", "add|pip install", _PIP),
    "poetry": _Installer("pypi", "add", _PIP),
    "pdm": _Installer("pypi", "add", _PIP),
    "rye": _Installer("pypi", "add", _PIP),
    "pipenv": _Installer("pypi", "install", _PIP),
    "conda": _Installer("pypi", "install", "-c -n -p --channel --name"),
    "cargo": _Installer("cargo", "add", _CARGO),
    "go": _Installer("go", "get|install|mod edit", "-C -require -droprequire -replace -exclude"),
}
_VERSIONED_PIP = re.compile(r"pip[\d.]+")
_FOLDER_OPTIONS = "--prefix --cwd --dir -C --project --directory"
_WORKSPACE_OPTIONS = {
    "npm": "--filter -F --workspace -w",
    "pypi": "--package",
    "cargo": "--package -p",
    "go": "--package",
}


class Install(NamedTuple):
    uses: list[Use]
    folder: str
    """Where the manifest that it changes is."""
    workspace: str
    """The name of a workspace member that it is aimed at."""


def install_of(command: Command) -> Install | None:
    """Return what the command would install into a project, or None if it is no such install."""
    program = "pip" if _VERSIONED_PIP.fullmatch(command.program) else command.program
    installer = _INSTALLERS.get(program)
    if installer is None:
        return None
    ecosystem = installer.ecosystem
    parsed = options.parse(_arguments(command), installer.valued_options)
    subcommand = re.match(rf"(?:{installer.subcommands})(?= |$)", " ".join(parsed.operands[:4]))
    if subcommand is None or parsed.has("--dry-run --help -h"):
        return None
    if parsed.has("--global") or (ecosystem == "npm" and parsed.has("-g")):  # A global tool is no part of the project.
        return None

    subcommand_length = len(subcommand.group().split())
    specs = parsed.operands[subcommand_length:] + parsed.values("-require")
    names = [_package_name(ecosystem, spec) for spec in specs]
    uses = [Use(ecosystem, name, 0, "install") for name in names if name and is_known(name)]
    return Install(uses, command.path(_folder(parsed)), _workspace(ecosystem, parsed))


def _arguments(command: Command) -> list[str]:
    """Return the arguments without a toolchain such as `+nightly`, and with Go's `-name=value` as two words."""
    arguments = []
    for word in command.arguments:
        if word.startswith("+"):
            continue
        if command.program == "go":
            arguments += word.split("=", 1)
        else:
            arguments.append(word)
    return arguments


def _package_name(ecosystem: Ecosystem, spec: str) -> str:
    """Return nothing for a local path, or for Go's way of removing a module."""
    if spec.startswith((".", "/")) or spec.endswith("@none"):
        return ""
    if ecosystem == "pypi":
        return requirement_name(spec.replace("^", "="))
    if ecosystem == "npm":
        return npm_name(spec)
    return spec.partition("@")[0].removesuffix("/...")


def _folder(parsed: options.Arguments) -> str:
    if manifest_paths := parsed.values("--manifest-path"):
        return manifest_paths[0].rpartition("/")[0] or "."
    folders = parsed.values(_FOLDER_OPTIONS)
    return folders[0] if folders else "."


def _workspace(ecosystem: Ecosystem, parsed: options.Arguments) -> str:
    if parsed.operands[0] == "workspace":
        return parsed.operands[1]
    members = parsed.values(_WORKSPACE_OPTIONS[ecosystem])
    return members[0] if members else ""
