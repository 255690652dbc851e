"""Python packages."""

from typing import Any

from axiom_client.nested import dig, list_at, table_at, text_at
from axiom_daemon.checks.specs import requirement_name
from axiom_daemon.scan.ecosystems import python_tools, workspaces
from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.folder import Folder

MANIFESTS = ("pyproject.toml", "setup.py", "requirements.txt", "Pipfile")

_FILE_BY_PACKAGE_MANAGER = {"uv": "uv.lock", "poetry": "poetry.lock", "pdm": "pdm.lock", "pipenv": "Pipfile"}


def read(folder: Folder) -> PackageFacts:
    """Describe the Python package in a folder."""
    pyproject = folder.read_table("pyproject.toml")
    metadata = dig(pyproject, "project") or dig(pyproject, "tool", "poetry")
    version = text_at(metadata, "requires-python") or text_at(metadata, "dependencies", "python")
    workspace = workspaces.root_of(folder, workspace_members)
    package_manager = _package_manager(workspace)
    is_guess = package_manager == "pip" and not folder.has("requirements.txt", "setup.py")
    return PackageFacts(
        language="Python",
        name=text_at(metadata, "name"),
        version=version or folder.read_text(".python-version").strip(),
        description=text_at(metadata, "description"),
        tools=[] if is_guess else [package_manager],
        is_web_application=folder.has("manage.py"),
        dependencies={name: folder.read_dependencies(name) for name in MANIFESTS},
        development_only=_development_only(pyproject),
        commands=_commands(folder, workspace, package_manager),
        conventions=_conventions(folder, pyproject),
    )


def workspace_members(folder: Folder) -> list[str]:
    """Return the globs for the members of a uv workspace."""
    workspace = table_at(folder.read_table("pyproject.toml"), "tool", "uv", "workspace")
    return workspaces.globs(list_at(workspace, "members"), list_at(workspace, "exclude"))


def _development_only(pyproject: dict[str, Any]) -> set[str]:
    groups = [*table_at(pyproject, "dependency-groups").values(), dig(pyproject, "tool", "uv", "dev-dependencies")]
    extras = table_at(pyproject, "project", "optional-dependencies").values()
    return _names_in(groups) - _names_in([dig(pyproject, "project", "dependencies"), *extras])


def _names_in(lists: list[Any]) -> set[str]:
    specs = [spec for each in lists for spec in list_at(each)]
    return {requirement_name(spec).lower() for spec in specs if isinstance(spec, str)}


def _package_manager(folder: Folder) -> str:
    """Return the package manager of a workspace's root, or of a package that is in none. A lock file tells best."""
    for name, file_name in _FILE_BY_PACKAGE_MANAGER.items():
        if folder.has(file_name):
            return name
    settings = table_at(folder.read_table("pyproject.toml"), "tool")
    return next((name for name in _FILE_BY_PACKAGE_MANAGER if name in settings), "pip")


def _commands(folder: Folder, workspace: Folder, package_manager: str) -> dict[str, str]:
    pyproject = folder.read_table("pyproject.toml")
    if folder.has("pyproject.toml") and not pyproject:
        return {}
    commands = python_tools.commands(folder, workspace, package_manager)
    if "build-system" in pyproject and dig(pyproject, "tool", "poetry", "package-mode") is not False:
        can_build = package_manager in ("uv", "poetry", "pdm")
        commands["build"] = f"{package_manager} build" if can_build else "python -m build"
    return commands


def _conventions(folder: Folder, pyproject: dict[str, Any]) -> list[str]:
    conventions = []
    line_length = (
        dig(pyproject, "tool", "ruff", "line-length")
        or dig(pyproject, "tool", "black", "line-length")
        or folder.read_table("ruff.toml").get("line-length")
    )
    if line_length:
        conventions.append(f"Python lines are at most {line_length} characters.")
    if dig(pyproject, "tool", "mypy", "strict") is True:
        conventions.append("Python is type-checked with strict mypy.")
    return conventions
