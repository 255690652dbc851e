"""The packages that a shell command would install."""

import re
from typing import NamedTuple

from axiom_daemon.checks.manifests import npm_name, requirement_name
from axiom_daemon.checks.uses import Ecosystem, Use
from axiom_daemon.shell import options
from axiom_daemon.shell.command import Command, is_known

_NPM = "--prefix --cwd --dir -C --filter -F --workspace --registry --tag --omit --include --save-prefix"
_PIP = (
    "-r -c -i -f -t -p -G -E --requirement --constraint --index-url --extra-index-url --index --find-links --target --python "
    "--group --extra --extras --optional --package --project --directory -C --source --no-binary --only-binary --prefix"
)
_CARGO = "-p -F --package --features --rename --path --git --branch --tag --rev --target --registry --manifest-path"
# Each installer's ecosystem, the words that make it install, and its options that take a value.
_INSTALLERS: dict[str, tuple[Ecosystem, str, str]] = {
    "npm": ("npm", "install|i|in|add", f"{_NPM} -w"),
    "pnpm": ("npm", "add|install|i", _NPM),
    "yarn": ("npm", r"(?:workspace \S+ )?add", _NPM),
    "bun": ("npm", "add|a|install|i", _NPM),
    "deno": ("npm", "add|install", ""),
    "expo": ("npm", "install", ""),
    "pip": ("pypi", "install", _PIP),
    "uv": ("pypi", "add|pip install", _PIP),
    "poetry": ("pypi", "add", _PIP),
    "pdm": ("pypi", "add", _PIP),
    "rye": ("pypi", "add", _PIP),
    "pipenv": ("pypi", "install", _PIP),
    "conda": ("pypi", "install", "-c -n -p --channel --name"),
    "cargo": ("cargo", "add", _CARGO),
    "go": ("go", "get|install|mod edit", "-C -require -droprequire -replace -exclude"),
}


class Install(NamedTuple):
    uses: list[Use]
    folder: str
    """Where the manifest that it changes is."""
    workspace: str
    """The name of a workspace member that it is aimed at."""


def install_of(command: Command) -> Install | None:
    program = re.sub(r"(?<=^pip)[\d.]+$", "", command.program)
    if program not in _INSTALLERS:
        return None
    ecosystem, verbs, valued = _INSTALLERS[program]
    arguments = [
        part
        for word in command.arguments
        if word[:1] != "+"
        for part in (word.split("=", 1) if program == "go" else [word])
    ]
    parsed = options.parse(arguments, valued)
    verb = re.match(rf"(?:{verbs})(?= |$)", " ".join(parsed.operands[:4]))
    # A global tool is no part of the project.
    if not verb or parsed.has("--dry-run --help -h --global") or (ecosystem == "npm" and parsed.has("-g")):
        return None
    specs = parsed.operands[len(verb.group().split()) :] + parsed.values("-require")
    names = (_name(ecosystem, spec) for spec in specs if not spec.startswith((".", "/")) and not spec.endswith("@none"))
    folder = next(iter(parsed.values("--prefix --cwd --dir -C --project --directory")), ".")
    folder = next((path.rpartition("/")[0] or "." for path in parsed.values("--manifest-path")), folder)
    members = parsed.values(
        "--filter -F --workspace -w" if ecosystem == "npm" else "--package" + " -p" * (ecosystem == "cargo")
    )
    workspace = parsed.operands[1] if parsed.operands[0] == "workspace" else next(iter(members), "")
    return Install(
        [Use(ecosystem, name, 0, "install") for name in names if name and is_known(name)],
        command.path(folder),
        workspace,
    )


def _name(ecosystem: Ecosystem, spec: str) -> str:
    if ecosystem == "pypi":
        return requirement_name(spec.replace("^", "="))
    return npm_name(spec) if ecosystem == "npm" else spec.partition("@")[0].removesuffix("/...")
