"""Which rule files each host surely loads by itself. A file left out here is only told to an agent twice."""

import os
import posixpath
from collections.abc import Callable
from typing import Any

from axiom_daemon.rulefiles.blocks import tidy
from axiom_daemon.rulefiles.disk import FilesOnDisk
from axiom_daemon.rulefiles.markup import split_front_matter
from axiom_daemon.rulefiles.references import PROSE_SUFFIXES, references_in

# Codex cuts its instructions at `project_doc_max_bytes`.
_CODEX_MAX_BYTES = 32 << 10
# Windsurf cuts a rule file at 6,000 or 12,000 characters, depending on its version.
_WINDSURF_MAX_BYTES = 6000
# Claude Code and Gemini CLI stop at a depth of five, which may count the first file.
_MOST_IMPORT_HOPS = 4


def loaded_by(host: str, root: str) -> set[str]:
    """Return the real paths of the files that a host puts before its model when a session starts at the top."""
    if host not in _FILES_BY_HOST:
        return set()
    checkout = FilesOnDisk(os.path.realpath(root))
    targets = map(checkout.follow_links, _FILES_BY_HOST[host](checkout))
    return {target for target in targets if target}


def _claude(checkout: FilesOnDisk) -> list[str]:
    rules = checkout.files_in(".claude/rules", ".md")
    unscoped = [path for path in rules if not {"paths", "globs"} & _front_matter(checkout, path).keys()]
    return with_imports(checkout, ["CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", *unscoped])


def _codex(checkout: FilesOnDisk) -> list[str]:
    first = _first_of(checkout, "AGENTS.override.md", "AGENTS.md")
    return [path for path in first if _fits(checkout, path, _CODEX_MAX_BYTES)]


def _gemini(checkout: FilesOnDisk) -> list[str]:
    settings = checkout.read(".gemini/settings.json") or ""
    if "filename" in settings.lower() and '"GEMINI.md"' not in settings:  # The project has chosen another name.
        return []
    return with_imports(checkout, ["GEMINI.md"])


def _cursor(checkout: FilesOnDisk) -> list[str]:
    rules = checkout.files_in(".cursor/rules", ".mdc")
    return ["AGENTS.md", *(path for path in rules if _front_matter(checkout, path).get("alwaysapply") == "true")]


def _windsurf(checkout: FilesOnDisk) -> list[str]:
    rules = checkout.files_in(".windsurf/rules", ".md")
    always_on = [path for path in rules if _front_matter(checkout, path).get("trigger") == "always_on"]
    return [path for path in always_on if _fits(checkout, path, _WINDSURF_MAX_BYTES)]


def _cline(checkout: FilesOnDisk) -> list[str]:
    rules = [path for path in checkout.files_in(".clinerules", ".md") if path.count("/") == 1]
    return [".clinerules", *(path for path in rules if "paths" not in _front_matter(checkout, path))]


_FILES_BY_HOST: dict[str, Callable[[FilesOnDisk], list[str]]] = {
    "claude": _claude,
    "codex": _codex,
    "gemini": _gemini,
    "copilot": lambda _: [".github/copilot-instructions.md", "AGENTS.md"],
    "opencode": lambda _: ["AGENTS.md"],
    "cline": _cline,
    "cursor": _cursor,
    "windsurf": _windsurf,
    "devin": lambda _: ["AGENTS.md"],
    "vscode": lambda _: [".github/copilot-instructions.md"],
}


def _first_of(checkout: FilesOnDisk, *paths: str) -> list[str]:
    return [path for path in paths if checkout.follow_links(path)][:1]


def _fits(checkout: FilesOnDisk, path: str, max_bytes: int) -> bool:
    real = checkout.follow_links(path)
    return real is not None and os.path.getsize(f"{checkout.root}/{real}") <= max_bytes


def _front_matter(checkout: FilesOnDisk, path: str) -> dict[str, Any]:
    fields, _ = split_front_matter(tidy(checkout.read(path) or ""), is_yaml=False)
    return fields


def with_imports(checkout: FilesOnDisk, first: list[str]) -> list[str]:
    """List some files and the documents that they `@import`, which may not exist."""
    found = dict.fromkeys(first)
    latest = first
    for _ in range(_MOST_IMPORT_HOPS):
        imported = [each for path in latest for each in _imports_of(checkout, path)]
        latest = [path for path in dict.fromkeys(imported) if path not in found]
        found.update(dict.fromkeys(latest))
    return list(found)


def _imports_of(checkout: FilesOnDisk, path: str) -> list[str]:
    text = checkout.read(path) or ""
    if "@" not in text:
        return []
    folder = posixpath.dirname(checkout.follow_links(path) or path)
    imports = [each.path for each in references_in(text) if each.is_import and each.path.endswith(PROSE_SUFFIXES)]
    return [posixpath.normpath(posixpath.join(folder, each)) for each in imports]
