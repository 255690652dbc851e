"""The conventions that a project's configuration shows."""

import re

from axiom_client.text import one_line
from axiom_daemon.scan import sources
from axiom_daemon.scan.folder import Folder
from axiom_daemon.scan.packages import FoundPackage

_SECTION = re.compile(r"(?ms)^[ \t]*\[([^\n]*)\][ \t]*$(.*?)(?=^[ \t]*\[|\Z)")
_SETTING = re.compile(r"(?m)^[ \t]*(\w+)[ \t]*=[ \t]*(\w+)")
_EXTENSIONS_OF_A_SECTION = re.compile(r"(?:\*\*/)?\*+\.\{?([\w, ]+)\}?|\{([^{}]+)\}")


def stated(root: Folder, stack: list[FoundPackage], main_language: str) -> list[str]:
    """List the conventions that hold for the whole project. One that only some members have is left out."""
    conventions = []
    if indentation := _indentation(root.read_text(".editorconfig"), main_language):
        conventions.append(indentation)
    if root.has(".pre-commit-config.yaml"):
        conventions.append("pre-commit runs checks on each commit.")
    if root.has("commitlint.config.js", "commitlint.config.mjs", ".commitlintrc", ".commitlintrc.json"):
        conventions.append("commitlint checks commit messages.")
    for package in stack:
        members = [other for other in stack if other.ecosystem is package.ecosystem and other.folder.path]
        for convention in package.facts.conventions:
            if not package.folder.path or all(convention in member.facts.conventions for member in members):
                conventions.append(one_line(convention, 200))
    return list(dict.fromkeys(conventions))


def _indentation(editorconfig: str, language: str) -> str | None:
    extension = sources.usual_extension(language) if language else ""
    settings: dict[str, str] = {}
    for pattern, body in _SECTION.findall(editorconfig.lower()):
        if pattern == "*" or extension in _extensions_in(pattern):
            settings.update(_SETTING.findall(body))
    style = settings.get("indent_style")
    size = settings.get("indent_size", "")
    if style == "tab":
        return "Indent with tabs."
    if style == "space":
        return f"Indent with {size} spaces." if size.isdigit() else "Indent with spaces."
    return None


def _extensions_in(section_pattern: str) -> list[str]:
    listed = _EXTENSIONS_OF_A_SECTION.fullmatch(section_pattern)
    if listed is None:
        return []
    if listed[1]:
        return re.findall(r"\w+", listed[1])
    return [glob.strip().removeprefix("*.") for glob in listed[2].split(",")]
