"""The soul: what a newcomer would be told of the project, in two Markdown files."""

import re
from collections.abc import Iterator

from axiom_client.protocol.memories import Scan
from axiom_client.text import one_line
from axiom_daemon.actor import Actor
from axiom_daemon.projects import editing, sparse
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View
from axiom_daemon.records import layout
from axiom_daemon.records.ids import derived_id, file_digest
from axiom_daemon.records.memory import SOUL_NAMES
from axiom_daemon.records.reading import Unreadable, check_storable, decode, read_content, with_unix_line_ends
from axiom_daemon.rulefiles import places
from axiom_daemon.secrets import redact
from axiom_daemon.store import audit

CONTEXT, CONVENTIONS = SOUL_NAMES
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_GLOSSARY_HEADING = re.compile(r"(?im)^#+ *glossary *\n+")
_MOST_PACKAGES = 30


def _first_context(scan: Scan) -> str:
    """The stack and the commands are left out, since the scan keeps those current."""
    sections = {
        "Goals": scan.description or "<!-- What the project is for, and for whom. -->",
        "Architecture": _first_architecture(scan),
        "Shared contracts": "<!-- Interfaces and formats that more than one part relies on. -->",
        "Glossary": "<!-- - term: what it means here -->",
    }
    body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items())
    return f"# Context\n{body}"


def _first_architecture(scan: Scan) -> str:
    if scan.packages:
        packages = scan.packages[:_MOST_PACKAGES]
        return "\n".join(f"- `{package.path}/`: {package.name} ({package.language})" for package in packages)
    if scan.layout:
        return "Top folders: " + ", ".join(f"`{folder}/`" for folder in scan.layout)
    return "<!-- The main parts, and how they talk to each other. -->"


def _first_conventions(scan: Scan) -> str:
    listed = "\n".join(f"- {convention}" for convention in scan.conventions)
    body = listed or "<!-- How code is written here. -->"
    return f"# Conventions\n\n{body}\n"


def seed(project: Project, root: str, scan: Scan, actor: Actor) -> list[str]:
    """Write a first version of each of the soul's files that does not exist, and return the names written."""
    first_versions = {CONTEXT: _first_context(scan), CONVENTIONS: _first_conventions(scan)}
    missing = {name: text for name, text in first_versions.items() if not sparse.exists(root, name)}
    if missing:
        write(project, root, missing, actor)
    return list(missing)


def write(project: Project, root: str, files: dict[str, str], actor: Actor) -> None:
    """Replace files of the soul, without any secrets in the text. The earlier text stays among the stored revisions."""
    for text in files.values():
        check_storable(text.encode(), text)
    redacted = {name: _stored_form(text) for name, text in files.items()}
    earlier = project.checkouts[root].records
    digests = {
        name: (earlier[name].digest if name in earlier else "", file_digest(name, text))
        for name, text in redacted.items()
    }

    def record_event() -> None:
        audit.record(project.db, project.id, "soul.written", actor, files=list(files), digests=digests)

    project.write(root, redacted, actor, record_event)


def _stored_form(text: str) -> str:
    return redact(with_unix_line_ends(text)).strip() + "\n"


def amend(project: Project, root: str, files: dict[str, str], actor: Actor) -> None:
    """Write new texts that were made from the view's. Raises AxiomError if a file on disk has moved on from that."""
    for name in files:
        last_read = project.checkouts[root].records.get(name)
        editing.unchanged_text(root, name, last_read.digest if last_read else None)
    write(project, root, files, actor)


def replace_as_read(project: Project, root: str, name: str, text: str, digest_read: str | None, actor: Actor) -> str:
    """Replace a page for an agent, unless that would lose a change which the agent has not read. Raises AxiomError.

    `digest_read` is that of the text which it last read whole, or None if it has read none. Returns the text as written.
    """
    current = project.views[root].soul.get(name, "")
    is_first_text = digest_read is None and not says_anything(current)
    if digest_read != derived_id(current) and not is_first_text and text.strip() != current.strip():
        raise editing.FileChanged(f"{layout.shown(name)} has changed since it was read.")
    amend(project, root, {name: text}, actor)
    return _stored_form(text)


def _uncommented_lines(text: str) -> list[str]:
    return _COMMENT.sub("", text).splitlines()


def says_anything(text: str) -> bool:
    """Say whether the text has more than headings and comments."""
    return any(line.strip() and not line.startswith("#") for line in _uncommented_lines(text))


def with_glossary_entry(text: str, entry: str) -> str:
    """Return the text with `entry` first in its glossary, adding that section if there is none."""
    item = f"- {one_line(entry)}\n"
    heading = _GLOSSARY_HEADING.search(text)
    if heading is None:
        return f"{text.rstrip()}\n\n## Glossary\n\n{item}"
    return text[: heading.end()] + item + text[heading.end() :]


def _words_only(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.lower()))


class AlreadyLoaded:
    """What the host puts in the agent's context by itself, from the checkout's own instruction files."""

    def __init__(self, root: str, host: str) -> None:
        self._files = places.loaded_by(host, root)
        texts = []
        for name in sorted(self._files):
            try:
                texts.append(decode(read_content(root, f"{root}/{name}", places.MAX_BYTES)))
            except Unreadable:
                continue
        all_words = _words_only(" ".join(texts))
        self._padded_words = f" {all_words} "

    def rule_files(self, view: View) -> frozenset[str]:
        """Return the files that the host has loaded, and those whose every adopted rule is in one that it has."""
        linked = [record for record in view.active.values() if record.decision.stated_in]
        lacking = {record.source_file for record in linked if not self._has_rule_of(record)}
        return frozenset({record.source_file for record in linked} - lacking | self._files)

    def _has_rule_of(self, record: DecisionRecord) -> bool:
        link = record.decision.stated_in
        return link is not None and link.text in self

    def __contains__(self, line: str) -> bool:
        """Say whether the files have the line's words in the same order, whatever their case and punctuation."""
        line_words = _words_only(line)
        return bool(line_words) and f" {line_words} " in self._padded_words


def lines(view: View, loaded: AlreadyLoaded) -> Iterator[str]:
    """Yield the soul's lines for a briefing, without comments, empty sections or what the host has loaded."""
    for name in SOUL_NAMES:
        unwritten_heading = ""
        for raw_line in _uncommented_lines(view.soul.get(name, "")):
            line = one_line(raw_line)
            if line.startswith("#"):
                unwritten_heading = line.lstrip("# ")
            elif line and line not in loaded:
                if unwritten_heading:
                    yield f"### {unwritten_heading}"
                    unwritten_heading = ""
                yield line
