"""JavaScript and TypeScript packages."""

from typing import Any

from axiom_client.nested import dig, table_at, text_at
from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.folder import Folder

_FILES_BY_PACKAGE_MANAGER = {
    "pnpm": ("pnpm-lock.yaml", "pnpm-workspace.yaml"),
    "yarn": ("yarn.lock",),
    "bun": ("bun.lock", "bun.lockb"),
}
_FILE_BY_MONOREPO_TOOL = {"Turborepo": "turbo.json", "Nx": "nx.json"}
_PACKAGE_BY_LINTER = {"ESLint": "eslint", "Biome": "@biomejs/biome"}
_SCRIPTS_BY_PURPOSE = {
    "build": ("build",),
    "test": ("test",),
    "lint": ("lint",),
    "format": ("format", "fmt"),
    "typecheck": ("typecheck", "type-check"),
    "run": ("dev", "start"),
}


def read(folder: Folder) -> PackageFacts:
    """Describe the package that a folder's `package.json` declares."""
    package = folder.read_table("package.json")
    is_typescript = folder.has("tsconfig.json") or _depends_on(package, "typescript")
    package_manager = _package_manager(folder, package)
    monorepo_tools = [tool for tool, file_name in _FILE_BY_MONOREPO_TOOL.items() if folder.has(file_name)]
    return PackageFacts(
        language="TypeScript" if is_typescript else "JavaScript",
        name=text_at(package, "name"),
        version=_node_version(folder, package),
        description=text_at(package, "description"),
        tools=[package_manager, *monorepo_tools],
        commands=_commands(package, package_manager),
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


def _package_manager(folder: Folder, package: dict[str, Any]) -> str:
    if not package.get("packageManager"):  # In a workspace, the root's package declares it.
        package = folder.at("").read_table("package.json")
    declared = text_at(package, "packageManager").partition("@")[0]
    if declared == "npm" or declared in _FILES_BY_PACKAGE_MANAGER:
        return declared
    for name, file_names in _FILES_BY_PACKAGE_MANAGER.items():
        if folder.has_here_or_above(*file_names):
            return name
    return "npm"


def _commands(package: dict[str, Any], package_manager: str) -> dict[str, str]:
    commands = {}
    for purpose, usual_names in _SCRIPTS_BY_PURPOSE.items():
        script = next((name for name in usual_names if text_at(package, "scripts", name)), None)
        if script is None or "no test specified" in package["scripts"][script]:  # `npm init` writes this.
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
