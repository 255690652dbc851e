"""JavaScript and TypeScript packages."""

import re
from typing import Any

from axiom_client.nested import dig, list_at, table_at, text_at
from axiom_daemon.scan.ecosystems import workspaces
from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.folder import Folder

_FILES_BY_PACKAGE_MANAGER = {
    "pnpm": ("pnpm-lock.yaml", "pnpm-workspace.yaml"),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
    "npm": ("package-lock.json", "npm-shrinkwrap.json"),
}
_FILE_BY_MONOREPO_TOOL = {"Turborepo": "turbo.json", "Nx": "nx.json"}
_PACKAGE_BY_LINTER = {"ESLint": "eslint", "Biome": "@biomejs/biome"}
_SCRIPTS_BY_PURPOSE = {
    "build": ("build",),
    "test": ("test",),
    "lint": ("lint",),
    "format": ("format", "fmt"),
    "typecheck": ("typecheck", "type-check", "check-types"),
    "run": ("dev", "start"),
}
# `npm init` writes one such script.
_PLACEHOLDER = re.compile(r"echo [^&|;]*(?:(?:&&|;) *exit \d)?|exit \d|true")


def read(folder: Folder) -> PackageFacts:
    """Describe the package that a folder's `package.json` declares."""
    package = folder.read_table("package.json")
    is_typescript = folder.has("tsconfig.json") or _depends_on(package, "typescript")
    package_manager = _package_manager(folder)
    monorepo_tools = [tool for tool, file_name in _FILE_BY_MONOREPO_TOOL.items() if folder.has(file_name)]
    return PackageFacts(
        language="TypeScript" if is_typescript else "JavaScript",
        name=text_at(package, "name"),
        version=_node_version(folder, package),
        description=text_at(package, "description"),
        tools=[package_manager, *monorepo_tools] if package_manager else monorepo_tools,
        dependencies={"package.json": folder.read_dependencies("package.json")},
        commands=_commands(package, package_manager or "npm"),
        conventions=_conventions(folder, package),
    )


def _depends_on(package: dict[str, Any], name: str) -> bool:
    return name in table_at(package, "dependencies") or name in table_at(package, "devDependencies")


def _node_version(folder: Folder, package: dict[str, Any]) -> str:
    version = (
        text_at(package, "engines", "node")
        or folder.read_text(".nvmrc").strip()
        or folder.read_text(".node-version").strip()
    )
    return f"Node {version}" if version else ""


def workspace_members(folder: Folder) -> list[str]:
    """Return the globs for the members of a pnpm, Yarn, npm or Bun workspace."""
    if folder.has("pnpm-workspace.yaml"):
        return workspaces.globs(list_at(folder.read_yaml("pnpm-workspace.yaml"), "packages"))
    package = folder.read_table("package.json")
    return workspaces.globs(list_at(package, "workspaces") or list_at(package, "workspaces", "packages"))


def _package_manager(folder: Folder) -> str:
    """Return the package manager that the nearest declaration or lock file names, or nothing if none does."""
    for above in folder.upwards():
        declared = text_at(above.read_table("package.json"), "packageManager").partition("@")[0]
        if declared in _FILES_BY_PACKAGE_MANAGER:
            return declared
        for name, file_names in _FILES_BY_PACKAGE_MANAGER.items():
            if above.has(*file_names):
                return name
    return ""


def _commands(package: dict[str, Any], package_manager: str) -> dict[str, str]:
    commands = {}
    for purpose, usual_names in _SCRIPTS_BY_PURPOSE.items():
        script = next((name for name in usual_names if text_at(package, "scripts", name)), None)
        if script is None or _PLACEHOLDER.fullmatch(package["scripts"][script]):
            continue
        if script == "test" and package_manager != "bun":  # `bun test` is Bun's own runner, not the script.
            commands[purpose] = f"{package_manager} test"
        else:
            commands[purpose] = f"{package_manager} run {script}"
    return commands


def _conventions(folder: Folder, package: dict[str, Any]) -> list[str]:
    conventions = []
    if dig(folder.read_table("tsconfig.json"), "compilerOptions", "strict") is True:
        conventions.append("TypeScript is in strict mode.")
    if package.get("type") == "module":
        conventions.append("JavaScript uses ES modules.")
    for linter, linter_package in _PACKAGE_BY_LINTER.items():
        if _depends_on(package, linter_package):
            conventions.append(f"{linter} checks the code.")
    prettier_config = _prettier_config(folder, package)
    if prettier_config or _depends_on(package, "prettier"):
        conventions.append(_prettier_convention(prettier_config))
    return conventions


def _prettier_config(folder: Folder, package: dict[str, Any]) -> object:
    if config := package.get("prettier") or folder.read_table(".prettierrc.json"):
        return config
    is_json = folder.read_text(".prettierrc").lstrip().startswith("{")  # It may also be YAML.
    return folder.read_table(".prettierrc") if is_json else None


def _prettier_convention(config: object) -> str:
    style = []
    if dig(config, "semi") is False:
        style.append("no semicolons")
    if dig(config, "singleQuote") is True:
        style.append("single quotes")
    if width := dig(config, "printWidth"):
        style.append(f"{width} columns")
    if not style:
        return "Prettier formats the code."
    return f"Prettier formats the code: {', '.join(style)}."
