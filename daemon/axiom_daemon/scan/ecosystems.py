"""What each ecosystem's manifest and configuration say of a package."""

import re
from collections.abc import Callable

from msgspec import Struct

from axiom_client.nested import dig
from axiom_daemon.scan.folder import Folder


class Facts(Struct):
    language: str
    name: str = ""
    version: str = ""
    description: str = ""
    tools: list[str] = []
    commands: dict[str, str] = {}
    conventions: list[str] = []


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _python(folder: Folder) -> Facts:
    project = folder.data("pyproject.toml")
    tool, own = dig(project, "tool") or {}, dig(project, "project") or dig(project, "tool", "poetry") or {}
    version = (
        _text(dig(own, "requires-python") or dig(own, "dependencies", "python"))
        or folder.text(".python-version").strip()
    )
    facts = Facts("Python", _text(dig(own, "name")), version, _text(dig(own, "description")))
    locks = {"uv": "uv.lock", "poetry": "poetry.lock", "pdm": "pdm.lock", "pipenv": "Pipfile"}
    manager = next(
        (name for name, lock in locks.items() if folder.has_here_or_above(lock) or dig(tool, name) is not None), ""
    )
    facts.tools.append(manager or "pip")
    run = f"{manager} run " if manager else ""
    declared = "\n".join(
        map(
            folder.text,
            ("pyproject.toml", "setup.cfg", "tox.ini", "Pipfile", "requirements.txt", "requirements-dev.txt"),
        )
    )

    def uses(name: str, *files: str) -> bool:
        return folder.has_here_or_above(*files) or re.search(rf"(?im)(?:^|[\"'\[.:]){name}\b", declared) is not None

    if uses("pytest", "pytest.ini", "conftest.py", "tests/conftest.py"):
        facts.commands["test"] = f"{run}pytest"
    elif folder.has("manage.py", "tox.ini"):
        facts.commands["test"] = f"{run}python manage.py test" if folder.has("manage.py") else "tox"
    has_ruff = uses("ruff", "ruff.toml", ".ruff.toml")
    options = {
        "lint": "ruff check ." if has_ruff else "flake8" * uses("flake8", ".flake8"),
        "format": "black ." if uses("black") else "ruff format ." * has_ruff,
        "typecheck": "mypy ." if uses("mypy", "mypy.ini") else "pyright" * uses("pyright", "pyrightconfig.json"),
    }
    facts.commands |= {name: run + command for name, command in options.items() if command}
    if "build-system" in project:
        facts.commands["build"] = f"{manager} build" if manager in ("uv", "poetry", "pdm") else "python -m build"
    if (
        width := dig(tool, "ruff", "line-length")
        or dig(tool, "black", "line-length")
        or folder.data("ruff.toml").get("line-length")
    ):
        facts.conventions.append(f"Python lines are at most {width} characters.")
    facts.conventions += ["Python is type-checked with strict mypy."] * (dig(tool, "mypy", "strict") is True)
    return facts


def _node(folder: Folder) -> Facts:
    package = folder.data("package.json")
    dependencies = {name for section in ("dependencies", "devDependencies") for name in dig(package, section) or ()}
    is_typed = folder.has("tsconfig.json") or "typescript" in dependencies
    version = (
        _text(dig(package, "engines", "node")) or folder.text(".nvmrc").strip() or folder.text(".node-version").strip()
    )
    facts = Facts(
        "TypeScript" if is_typed else "JavaScript",
        _text(package.get("name")),
        f"Node {version}" * bool(version),
        _text(package.get("description")),
    )
    locks = {
        "pnpm": ("pnpm-lock.yaml", "pnpm-workspace.yaml"),
        "yarn": ("yarn.lock",),
        "bun": ("bun.lock", "bun.lockb"),
    }
    named = _text(package.get("packageManager") or folder.at("").data("package.json").get("packageManager")).partition(
        "@"
    )[0]
    manager = (
        named
        if named in (*locks, "npm")
        else next((name for name, each in locks.items() if folder.has_here_or_above(*each)), "npm")
    )
    facts.tools += [
        manager,
        *(name for name, file in {"Turborepo": "turbo.json", "Nx": "nx.json"}.items() if folder.has(file)),
    ]
    names = {
        "build": "build",
        "test": "test",
        "lint": "lint",
        "format": "format fmt",
        "typecheck": "typecheck type-check",
        "run": "dev start",
    }
    for purpose, options in names.items():
        script = next((each for each in options.split() if _text(dig(package, "scripts", each))), None)
        if script and "no test specified" not in package["scripts"][script]:
            facts.commands[purpose] = (
                f"{manager} test" if script == "test" and manager != "bun" else f"{manager} run {script}"
            )
    facts.conventions += ["TypeScript is in strict mode."] * (
        dig(folder.data("tsconfig.json"), "compilerOptions", "strict") is True
    )
    facts.conventions += ["JavaScript uses ES modules."] * (package.get("type") == "module")
    facts.conventions += [
        f"{name} checks the code."
        for name, each in {"ESLint": "eslint", "Biome": "@biomejs/biome"}.items()
        if each in dependencies
    ]
    is_json = folder.text(".prettierrc").lstrip().startswith("{")
    prettier = (
        dig(package, "prettier") or folder.data(".prettierrc.json") or (folder.data(".prettierrc") if is_json else None)
    )
    if prettier or "prettier" in dependencies:
        style = ["no semicolons"] * (dig(prettier, "semi") is False) + ["single quotes"] * (
            dig(prettier, "singleQuote") is True
        )
        style += [f"{dig(prettier, 'printWidth')} columns"] * bool(dig(prettier, "printWidth"))
        facts.conventions.append("Prettier formats the code" + f": {', '.join(style)}" * bool(style) + ".")
    return facts


def _go(folder: Folder) -> Facts:
    text = folder.text("go.mod") or folder.text("go.work")
    module, version = (re.search(rf"(?m)^{word}\s+(\S+)", text) for word in ("module", "go"))
    has_linter = folder.has_here_or_above(".golangci.yml", ".golangci.yaml", ".golangci.toml")
    commands = {
        "build": "go build ./...",
        "test": "go test ./...",
        "lint": "golangci-lint run" if has_linter else "go vet ./...",
    }
    return Facts("Go", module[1] if module else "", version[1] if version else "", commands=commands if module else {})


def _rust(folder: Folder) -> Facts:
    manifest = folder.data("Cargo.toml")
    own = manifest.get("package") or dig(manifest, "workspace", "package")
    version = _text(dig(own, "rust-version")) or _text(dig(folder.data("rust-toolchain.toml"), "toolchain", "channel"))
    facts = Facts("Rust", _text(dig(own, "name")), version, _text(dig(own, "description")), ["cargo"])
    every = " --workspace" * ("workspace" in manifest)
    facts.commands = {
        "build": f"cargo build{every}",
        "test": f"cargo test{every}",
        "lint": f"cargo clippy{every}",
        "format": "cargo fmt",
    }
    facts.conventions += [f"Rust is edition {edition}."] if (edition := _text(dig(own, "edition"))) else []
    if width := (folder.data("rustfmt.toml") | folder.data(".rustfmt.toml")).get("max_width"):
        facts.conventions.append(f"Rust lines are at most {width} characters.")
    return facts


READERS: dict[str, Callable[[Folder], Facts]] = {
    **dict.fromkeys(("pyproject.toml", "setup.py", "requirements.txt", "Pipfile"), _python),
    "package.json": _node,
    **dict.fromkeys(("go.mod", "go.work"), _go),
    "Cargo.toml": _rust,
}
