"""The commands that test, lint, format and type-check a Python package."""

import re
from typing import Any

from axiom_client.nested import dig, list_at, table_at, text_at
from axiom_daemon.checks.specs import requirement_name
from axiom_daemon.scan.folder import Folder

_FILES_WITH_REQUIREMENTS = ("pyproject.toml", "setup.py", "Pipfile", "requirements.txt", "requirements-dev.txt")
_CONFIG_FILES_BY_TOOL = {
    "pytest": ("pytest.ini", "conftest.py", "tests/conftest.py"),
    "ruff": ("ruff.toml", ".ruff.toml"),
    "flake8": (".flake8",),
    "mypy": ("mypy.ini", ".mypy.ini"),
    "pyright": ("pyrightconfig.json",),
}
# For each purpose, the first of these tools that the package uses gives the command.
_COMMANDS_BY_PURPOSE = {
    "test": {"pytest": "pytest"},
    "lint": {"ruff": "ruff check .", "flake8": "flake8"},
    "format": {"black": "black .", "ruff": "ruff format ."},
    "typecheck": {"mypy": "mypy .", "pyright": "pyright"},
}
_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test|conftest)\.py$")


def commands(folder: Folder, workspace: Folder, package_manager: str) -> dict[str, str]:
    """Return the commands of the tools that a package, or the root of its workspace, has."""
    found = {}
    for purpose, command_by_tool in _COMMANDS_BY_PURPOSE.items():
        for tool, command in command_by_tool.items():
            prefix = _prefix(tool, folder, workspace, package_manager)
            if prefix is not None:
                found[purpose] = prefix + command
                break
    mypy_settings = table_at(folder.read_table("pyproject.toml"), "tool", "mypy")
    if "typecheck" in found and ("files" in mypy_settings or "packages" in mypy_settings):
        found["typecheck"] = found["typecheck"].removesuffix(" .")
    is_inherited = folder.path and not _is_declared("pytest", folder)
    if is_inherited and not any(_TEST_FILE.search(path) for path in folder.files_under()):
        found.pop("test", None)
    if "test" not in found and folder.has("manage.py"):
        found["test"] = f"{_runner(package_manager)}python manage.py test"
    elif "test" not in found and "[testenv" in folder.read_text("tox.ini"):
        found["test"] = "tox"
    return found


def _runner(package_manager: str) -> str:
    return "" if package_manager == "pip" else f"{package_manager} run "


def _prefix(tool: str, folder: Folder, workspace: Folder, package_manager: str) -> str | None:
    """Return what goes before a tool's command, or None if the package lacks the tool."""
    if package_manager == "pip":
        return "" if _is_declared(tool, folder) or _is_configured(tool, folder) else None
    if _is_declared(tool, folder):
        option = _uv_option(tool, folder.read_table("pyproject.toml")) if package_manager == "uv" else ""
        return _runner(package_manager) + option
    if _is_declared(tool, workspace) and not _uv_option(tool, workspace.read_table("pyproject.toml")):
        return _runner(package_manager)
    return None


def _is_declared(tool: str, folder: Folder) -> bool:
    return any(_provides(name, tool) for name in folder.dependency_names(*_FILES_WITH_REQUIREMENTS))


def _provides(requirement: str, tool: str) -> bool:
    return requirement == tool or (tool == "pytest" and requirement.startswith("pytest-"))


def _is_configured(tool: str, folder: Folder) -> bool:
    if folder.has_here_or_above(*_CONFIG_FILES_BY_TOOL.get(tool, ())):
        return True
    if tool in table_at(folder.read_table("pyproject.toml"), "tool"):
        return True
    settings = folder.read_text("setup.cfg") + "\n" + folder.read_text("tox.ini")
    return bool(re.search(rf"(?m)^(?:\[(?:tool:)?|[ \t]+|deps *= *){tool}(?![\w-])", settings))


def _uv_option(tool: str, pyproject: dict[str, Any]) -> str:
    """Return the option that makes `uv run` install a tool which is only in an extra, or in a group that is not default."""
    groups = table_at(pyproject, "dependency-groups")
    installed = list_at(pyproject, "project", "dependencies") + list_at(pyproject, "tool", "uv", "dev-dependencies")
    for group in _default_groups(pyproject):
        installed += list_at(groups, group)
    if _lists(installed, tool):
        return ""
    for option, lists in (("--group", groups), ("--extra", table_at(pyproject, "project", "optional-dependencies"))):
        for name in lists:
            if _lists(list_at(lists, name), tool):
                return f"{option} {name} "
    return ""


def _default_groups(pyproject: dict[str, Any]) -> list[str]:
    groups = table_at(pyproject, "dependency-groups")
    setting = dig(pyproject, "tool", "uv", "default-groups")
    if setting == "all":
        return list(groups)
    names = [str(name) for name in setting] if isinstance(setting, list) else ["dev"]
    for name in names:  # The list grows by the groups that these include.
        included = {text_at(entry, "include-group") for entry in list_at(groups, name)}
        names.extend(included - {"", *names})
    return names


def _lists(specs: list[Any], tool: str) -> bool:
    return any(isinstance(spec, str) and _provides(requirement_name(spec).lower(), tool) for spec in specs)
