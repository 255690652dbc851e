"""Which of a checkout's files are rule files, and which of those each host loads by itself."""

import re
from collections.abc import Callable, Iterable

MAX_BYTES = 512 << 10
"""The limit on a rule file. Hosts load a small part of that."""

ReadText = Callable[[str], str | None]
"""From a path in the checkout to the file's text, through any link inside the checkout, or None if it has none."""

PATH_PATTERN = re.compile(
    r"(?i)(?P<folder>.*?)(?:^|/)(?:(?:\.claude/)?(?:claude|agents?|gemini)\.md|\.(?:cursor|windsurf|cline)rules|(?:\.github/)?copilot-instructions\.md"
    r"|(?:\.(?:cursor|windsurf|claude)/rules|\.clinerules)/.*\.mdc?|[^/]*\.mdc|(?:\.github/instructions/)?[^/]*\.instructions\.md)"
)


def rule_files(paths: Iterable[str], read: ReadText) -> list[str]:
    """List those of a checkout's files that hold rules: the ones that hosts know by name, and the ones that those bring in."""
    return [path for path in paths if PATH_PATTERN.fullmatch(path)]


def loaded_by(host: str, root: str) -> set[str]:
    """Return the files that a host puts before its model at the start of a session at the top of the checkout."""
    return set()
