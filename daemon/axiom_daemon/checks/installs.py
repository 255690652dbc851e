"""The packages that a shell command would install."""

import re
from itertools import pairwise
from typing import NamedTuple

from axiom_daemon.checks.specs import npm_name, repository_path, requirement_name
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
_BUNDLER = "-v -g -s -r --version --group --source --require --path --git --github --branch --ref --glob"
_DOTNET = "-v -f -s --version --framework --source --package-directory --project --file"
_COMPOSER = "-d --working-dir --prefer-install --audit-format --ignore-platform-req --apcu-autoloader-prefix"
_SWIFT = "--package-path --exact --revision --branch --from --up-to-next-minor-from --to --type"
_INSTALLERS = {
    "npm": _Installer(
        "npm", "add|i|in|ins|inst|insta|instal|install|isnt|isnta|isntal|isntall|it|install-test|pkg set", f"{_NPM} -w"
    ),
    "pnpm": _Installer("npm", "(?:(?:recursive|multi|m) )?(?:add|install|i)", _NPM),
    "yarn": _Installer("npm", r"(?:workspace \S+ |workspaces foreach )?add", _NPM),
    "bun": _Installer("npm", "add|a|install|i", _NPM),
    "deno": _Installer("npm", "add|install", ""),
    "expo": _Installer("npm", "install", ""),
    "pip": _Installer("pypi", "install", _PIP),
    "uv": _Installer("pypi", "add|pip install|run", f"{_PIP} --with -w"),
    "poetry": _Installer("pypi", "add", _PIP),
    "pdm": _Installer("pypi", "add", _PIP),
    "rye": _Installer("pypi", "add", _PIP),
    "pipenv": _Installer("pypi", "install", _PIP),
    **dict.fromkeys(("conda", "mamba", "micromamba"), _Installer("pypi", "install", "-c -n -p --channel --name")),
    "cargo": _Installer("cargo", "add", _CARGO),
    "go": _Installer("go", "get|install|mod edit", "-C -require -droprequire -replace -exclude"),
    "bundle": _Installer("gem", "add", _BUNDLER),
    "bundler": _Installer("gem", "add", _BUNDLER),
    "dotnet": _Installer("nuget", r"add (?:.+ )?package|package add", _DOTNET),
    "composer": _Installer("composer", "require|req|r", _COMPOSER),
    "composer.phar": _Installer("composer", "require|req|r", _COMPOSER),
    "swift": _Installer("swift", "package add-dependency", _SWIFT),
}
_VERSIONED_PIP = re.compile(r"pip[\d.]+")
_FOLDER_OPTIONS = "--prefix --cwd --dir -C --project --directory --working-dir --package-path"
_MOST_LEADING_WORDS = 12
# Other subcommands, after which `add` or `install` is a script's name or an argument.
_NO_VALUES = frozenset(
    "run run-script exec dlx x help config cache remove uninstall test global tool why view info".split()
)
_SET_DEPENDENCY = re.compile(r"(?:\w+D|d)ependencies(?:\.([^=]+)|\[([^\]]+)\])=")
_ON_GITHUB = re.compile(r"(?:github:)?[\w-][\w.-]*/([\w.-]+?)(?:\.git)?(?:#.*)?")
_PROJECT_FILES = (".csproj", ".fsproj", ".vbproj", ".cs")
_COMPOSER_VERSION = re.compile("[:= ]")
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
    if installer is None or command.is_elsewhere:
        return None
    ecosystem = installer.ecosystem
    parsed, subcommand = _parse(installer, _arguments(command))
    if not subcommand or parsed.has("--dry-run --help -h"):
        return None
    if parsed.has("--global") or (ecosystem == "npm" and parsed.has("-g")):  # A global tool is no part of the project.
        return None
    if parsed.has("--path"):  # A crate or a gem of the project's own.
        return None

    specs = _specs(subcommand, parsed)
    if subcommand in ("run", "pkg set") and not specs:
        return None
    names = [_package_name(ecosystem, spec) for spec in specs]
    uses = [Use(ecosystem, name, 0, "install") for name in names if name and is_known(name)]
    return Install(uses, command.path(_folder(ecosystem, parsed)), _workspace(ecosystem, parsed))


def _parse(installer: _Installer, arguments: list[str]) -> tuple[options.Arguments, str]:
    """Return the arguments, and the words that make them an install, if any do.

    Nobody knows every option, so those before the subcommand are also tried as taking a value.
    """
    valued = installer.valued_options
    for word, following in pairwise((*arguments[:_MOST_LEADING_WORDS], "")):
        parsed = options.parse(arguments, valued)
        if subcommand := re.match(rf"(?:{installer.subcommands})(?= |$)", " ".join(parsed.operands[:4])):
            return parsed, subcommand.group()
        if (
            word.startswith("--")
            and "=" not in word
            and following in parsed.operands[:1]
            and following not in _NO_VALUES
        ):
            valued += f" {word}"
    return options.parse([]), ""


def _specs(subcommand: str, parsed: options.Arguments) -> list[str]:
    """List the packages that an install names, as it writes them."""
    operands = _operands_after(subcommand, parsed.operands)
    if subcommand == "run":
        return [spec for value in parsed.values("--with -w") for spec in value.split(",")]
    if subcommand == "pkg set":
        return [found[1] or found[2] for found in map(_SET_DEPENDENCY.match, operands) if found]
    return operands + parsed.values("-require")


def _operands_after(subcommand: str, operands: list[str]) -> list[str]:
    """Return the operands that follow a subcommand's own, one of which may be a path with spaces."""
    count = 1
    while len(" ".join(operands[:count])) < len(subcommand):
        count += 1
    return operands[count:]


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
        return requirement_name(spec.rpartition("::")[2].replace("^", "="))
    if ecosystem == "npm":
        repository = _ON_GITHUB.fullmatch(spec)
        return repository[1] if repository else npm_name(spec)
    if ecosystem == "swift":
        return repository_path(spec)
    if ecosystem == "composer":
        name = _COMPOSER_VERSION.split(spec)[0]
        return name if "/" in name else ""
    return spec.partition("@")[0].removesuffix("/...")


def _folder(ecosystem: Ecosystem, parsed: options.Arguments) -> str:
    if manifest_paths := parsed.values("--manifest-path"):
        return manifest_paths[0].rpartition("/")[0] or "."
    folders = parsed.values(_FOLDER_OPTIONS)
    if ecosystem == "composer":
        folders += parsed.values("-d")
    if ecosystem == "nuget" and "package" not in parsed.operands[:2]:  # As in `dotnet add PROJECT package`.
        folders.append(parsed.operands[1].replace("\\", "/"))
    folder = folders[0] if folders else "."
    if folder.endswith(_PROJECT_FILES):
        return folder.rpartition("/")[0] or "."
    return folder


def _workspace(ecosystem: Ecosystem, parsed: options.Arguments) -> str:
    if parsed.operands[0] == "workspace":
        return parsed.operands[1]
    members = parsed.values(_WORKSPACE_OPTIONS.get(ecosystem, ""))
    return members[0] if members else ""
