"""The soul: what a newcomer would be told of the project, in two Markdown files."""

import os
import re
from collections.abc import Iterator

from axiom_client.protocol.memories import Scan
from axiom_client.text import one_line
from axiom_daemon.actor import Actor
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.view import View
from axiom_daemon.records import layout
from axiom_daemon.records.memory import SOUL_NAMES
from axiom_daemon.records.reading import Unreadable, check_storable, read_text
from axiom_daemon.secrets import redact
from axiom_daemon.store import audit

CONTEXT, CONVENTIONS = SOUL_NAMES
_HOST_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


def _seeds(scan: Scan) -> dict[str, str]:
    """First versions of the files. The stack and commands are left out, since the scan keeps those current."""
    parts = [f"- `{each.path}/`: {each.name} ({each.language})" for each in scan.packages[:30]]
    parts = parts or ["Top folders: " + ", ".join(f"`{name}/`" for name in scan.layout)] * bool(scan.layout)
    sections = {
        "Goals": scan.description or "<!-- What the project is for, and for whom. -->",
        "Architecture": "\n".join(parts) or "<!-- The main parts, and how they talk to each other. -->",
        "Shared contracts": "<!-- Interfaces and formats that more than one part relies on. -->",
        "Glossary": "<!-- - term: what it means here -->",
    }
    conventions = "\n".join(f"- {each}" for each in scan.conventions) or "<!-- How code is written here. -->"
    context = "".join(f"\n## {name}\n\n{text}\n" for name, text in sections.items())
    return {CONTEXT: f"# Context\n{context}", CONVENTIONS: f"# Conventions\n\n{conventions}\n"}


def seed(project: Project, root: str, scan: Scan, actor: Actor) -> list[str]:
    """Write those of the files that do not exist, and return their names."""
    missing = {name: text for name, text in _seeds(scan).items() if not os.path.lexists(layout.path_of(root, name))}
    if missing:
        write(project, root, missing, actor)
    return list(missing)


def write(project: Project, root: str, files: dict[str, str], actor: Actor) -> None:
    """The earlier text stays among the stored revisions."""
    for text in files.values():
        check_storable(text.encode(), text)
    clean = {name: redact(text).strip() + "\n" for name, text in files.items()}
    project.write(root, clean, lambda: audit.record(project.db, project.id, "soul.written", actor, files=list(files)))


def says_anything(text: str) -> bool:
    return any(line.strip() and not line.startswith("#") for line in _COMMENT.sub("", text).splitlines())


def with_glossary_entry(text: str, entry: str) -> str:
    heading = re.search(r"(?im)^#+ *glossary *\n+", text)
    if heading is None:
        return f"{text.rstrip()}\n\n## Glossary\n\n- {one_line(entry)}\n"
    return f"{text[: heading.end()]}- {one_line(entry)}\n{text[heading.end() :]}"


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


class AlreadyLoaded:
    """What the host puts in the agent's context by itself, from the checkout's own instruction files."""

    def __init__(self, root: str) -> None:
        texts = []
        for name in _HOST_FILES:
            try:
                texts.append(read_text(root, f"{root}/{name}"))
            except Unreadable:
                continue
        self._text = f" {_plain(' '.join(texts))} "

    def __contains__(self, line: str) -> bool:
        return bool(plain := _plain(line)) and f" {plain} " in self._text


def lines(view: View, loaded: AlreadyLoaded) -> Iterator[str]:
    """The soul for a briefing: without comments, empty sections or what the host has loaded."""
    for name in SOUL_NAMES:
        heading = ""
        for line in map(one_line, _COMMENT.sub("", view.soul.get(name, "")).splitlines()):
            if line.startswith("#"):
                heading = line.lstrip("# ")
            elif line and line not in loaded:
                yield from [f"### {heading}"] * bool(heading)
                yield line
                heading = ""
