"""Python packages."""

import re
from typing import Any

from axiom_client.nested import dig, table_at, text_at
from axiom_daemon.scan.ecosystems.facts import PackageFacts
from axiom_daemon.scan.folder import Folder

_FILE_BY_PACKAGE_MANAGER = {"uv": "uv.lock", "poetry": "poetry.lock", "pdm": "pdm.lock", "pipenv": "Pipfile"}
_FILES_THAT_NAME_TOOLS = (
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "Pipfile",
    "requirements.txt",
    "requirements-dev.txt",
)
_CONFIG_FILES_BY_TOOL = {
    "pytest": ("pytest.ini", "conftest.py", "tests/conftest.py"),
    "ruff": ("ruff.toml", ".ruff.toml"),
    "flake8": (".flake8",),
    "black": (),
    "mypy": ("mypy.ini",),
    "pyright": ("pyrightconfig.json",),
}
# For each purpose, the first of these tools that the package uses gives the command.
_COMMANDS_BY_PURPOSE = {
    "lint": {"ruff": "ruff check .", "flake8": "flake8"},
    "format": {"black": "black .", "ruff": "ruff format ."},
    "typecheck": {"mypy": "mypy .", "pyright": "pyright"},
}


def read(folder: Folder) -> PackageFacts:
    """Describe the Python package in a folder."""
    pyproject = folder.read_table("pyproject.toml")
    metadata = dig(pyproject, "project") or dig(pyproject, "tool", "poetry")
    version = text_at(metadata, "requires-python") or text_at(metadata, "dependencies", "python")
    package_manager = _package_manager(folder, pyproject)
    return PackageFacts(
        language="Python",
        name=text_at(metadata, "name"),
        version=version or folder.read_text(".python-version").strip(),
        description=text_at(metadata, "description"),
        tools=[package_manager],
        commands=_commands(folder, pyproject, package_manager),
        conventions=_conventions(folder, pyproject),
    )


def _package_manager(folder: Folder, pyproject: dict[str, Any]) -> str:
    for name, file_name in _FILE_BY_PACKAGE_MANAGER.items():
        if folder.has_here_or_above(file_name) or name in table_at(pyproject, "tool"):
            return name
    return "pip"


def _tools_in_use(folder: Folder) -> set[str]:
    declarations = "\n".join(folder.read_text(name) for name in _FILES_THAT_NAME_TOOLS)
    tools = set()
    for tool, config_files in _CONFIG_FILES_BY_TOOL.items():
        if folder.has_here_or_above(*config_files) or re.search(rf"(?im)(?:^|[\"'\[.:]){tool}\b", declarations):
            tools.add(tool)
    return tools


def _commands(folder: Folder, pyproject: dict[str, Any], package_manager: str) -> dict[str, str]:
    tools = _tools_in_use(folder)
    prefix = "" if package_manager == "pip" else f"{package_manager} run "
    commands = {}
    if "pytest" in tools:
        commands["test"] = f"{prefix}pytest"
    elif folder.has("manage.py"):
        commands["test"] = f"{prefix}python manage.py test"
    elif folder.has("tox.ini"):
        commands["test"] = "tox"
    for purpose, command_by_tool in _COMMANDS_BY_PURPOSE.items():
        for tool, command in command_by_tool.items():
            if tool in tools:
                commands[purpose] = prefix + command
                break
    if "build-system" in pyproject:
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
