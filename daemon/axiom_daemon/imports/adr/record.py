"""Reading one ADR."""

import os
import re
from typing import Any, NamedTuple

from axiom_client.protocol.decisions import Decision, Status
from axiom_client.text import one_line
from axiom_daemon.imports.adr import fields, links, options
from axiom_daemon.imports.adr.links import Relation
from axiom_daemon.imports.adr.names import stem_of
from axiom_daemon.imports.adr.status import ENDED, leading_status, read_status, status_badges, unknown_status_warning
from axiom_daemon.imports.adr.title import DECISION_HEADING, Title, first_headed_section, read_title
from axiom_daemon.imports.batch import ImportBatch, Position, id_for
from axiom_daemon.imports.dates import has_date
from axiom_daemon.rulefiles.markup import plain_text
from axiom_daemon.rulefiles.outline import Line, Section, as_markdown, items_of, sections_of, with_subsections
from axiom_daemon.secrets import strings_in

_LINKS_HEADING = re.compile(
    r"links|more information|related.*|references|see also|change ?(?:log|history)|history|meta ?(?:data)?|updates?"
)
# "Superseded by:" with nothing after it is a field of the template, left unfilled.
_UNFILLED_FIELD = re.compile(r"(?i)(?:\bby|\w\s*[|:])\W*(?:n/?a|none|no|tbd)?\W*$")


class Adr(NamedTuple):
    """A document that may be an ADR, read without regard to the others in its folder."""

    decision: Decision
    """It has no date yet, and supersedes nothing."""
    position: Position
    stem: str
    relations: list[Relation]
    has_status_or_decision: bool
    """Without either, the document may be just a numbered page."""
    warnings: list[tuple[Position, str]]
    """To report only if the document is imported."""
    written_date: str
    date_position: Position

    @property
    def folder(self) -> str:
        return os.path.dirname(self.position.path)


class _Document(NamedTuple):
    """An ADR's text, in the parts where templates put different things."""

    front_matter: dict[str, Any]
    top: list[Section]
    """Whatever comes before the title, and the title's own section."""
    body: list[Section]
    header: list[Line]
    """The first lines of `top`."""
    status_and_link_lines: list[Line]
    """The lines of the sections for the status, for links and for history."""

    @property
    def headed_sections(self) -> list[Section]:
        return self.top[1:] + self.body


def read(batch: ImportBatch, path: str, front_matter: dict[str, Any], text: str) -> Adr:
    """Read a document as an ADR. Nothing is added to the batch."""
    sections = sections_of(text, suffix=os.path.splitext(path)[1].lower())
    stem = stem_of(path)
    title = read_title(front_matter, sections, stem)
    document = _divide(front_matter, sections, title.text)

    status_lines = _status_lines(document)
    stated_status = read_status([line.text for line in status_lines])
    warnings = []
    if status_lines and stated_status is None:
        warnings.append((Position(path, status_lines[0].number), _status_warning(status_lines)))
    notices = _notices(document)

    decision_sections = _decision_sections(document.body)
    decision_paragraphs = _decision_paragraphs(decision_sections)
    origin = batch.origin(path)
    decision = Decision(
        id=id_for(origin),
        title=title.text,
        status=_final_status(stated_status, title, notices, path, has_status_field=bool(status_lines)),
        type="architectural",
        rationale=_rationale(document, decision_sections),
        alternatives=tuple(options.alternatives(document.body, title.text, decision_paragraphs)),
        constraints=tuple(options.prohibitions(decision_paragraphs)),
        author=_authors(document),
        origin=origin,
    )
    relation_lines = list(dict.fromkeys(status_lines + notices))
    date_line = _date_line(document, status_lines)
    return Adr(
        decision=decision,
        position=Position(path, document.top[-1].number),
        stem=stem,
        relations=list(links.relations_in(relation_lines)),
        has_status_or_decision=bool(stated_status or decision_paragraphs),
        warnings=warnings,
        written_date=plain_text(date_line.text),
        date_position=Position(path, date_line.number),
    )


def _divide(front_matter: dict[str, Any], sections: list[Section], title: str) -> _Document:
    body_start = 2 if _is_title_section(first_headed_section(sections), title) else 1
    top = sections[:body_start]
    body = sections[body_start:]
    header = _prose_of(top)[: fields.HEADER_LINES]
    asides = [section for section in body if section.name == "status" or _LINKS_HEADING.fullmatch(section.name)]
    return _Document(front_matter, top, body, header, _prose_of(asides))


def _is_title_section(section: Section, title: str) -> bool:
    if DECISION_HEADING.fullmatch(section.name):
        return False
    return section.level == 1 or title in plain_text(section.heading)


def _prose_of(sections: list[Section]) -> list[Line]:
    return [line for section in sections for line in section.prose]


def _status_lines(document: _Document) -> list[Line]:
    """Find the lines that state the status: a field, or else badges, or else a `Status:` line further down."""
    in_field = fields.find("status", document.front_matter, document.header, document.headed_sections)
    badges = []
    for line in document.header:
        badges += [line._replace(text=badge) for badge in status_badges(line.text)]
    if badges and read_status([line.text for line in in_field]) is None:
        return badges
    return in_field or _later_status_line(document.headed_sections)


def _later_status_line(sections: list[Section]) -> list[Line]:
    """Find the first `Status:` line that has a known status in it, outside the options and any indented example."""
    main_sections = [section for section in sections if section.level <= 2]
    for line in _prose_of(main_sections):
        if line.text.startswith(("   ", "\t")) or "status" not in line.text.lower():
            continue
        value = fields.value_in("status", line.text)
        if value and leading_status(value):
            return [line._replace(text=value)]
    return []


def _status_warning(status_lines: list[Line]) -> str:
    first_text = next((line.text for line in status_lines if line.text), "")
    if written_status := one_line(plain_text(first_text), 60):
        return unknown_status_warning(written_status)
    return "the status is empty, so the record is taken as proposed."


def _notices(document: _Document) -> list[Line]:
    """Find the lines that announce a replacement, or that quote a status as in `> Deprecated`."""
    front_matter_lines = []
    for key, value in document.front_matter.items():
        front_matter_lines.append(Line(1, f"{key.replace('_', ' ')}: {', '.join(strings_in(value))}"))
    lines = front_matter_lines + document.header + document.status_and_link_lines
    return [line for line in lines if links.opens_with_relation(line.text) or _quotes_a_status(line.text)]


def _quotes_a_status(text: str) -> bool:
    return text.lstrip().startswith(">") and leading_status(text) is not None


def _final_status(
    stated: Status | None, title: Title, notices: list[Line], path: str, *, has_status_field: bool
) -> Status:
    """Weigh every sign of the status. Any sign that the decision has ended outweighs an "Accepted" that nobody updated."""
    filled_notices = [line.text for line in notices if not _UNFILLED_FIELD.search(plain_text(line.text))]
    from_notices = [leading_status(text) for text in filled_notices]
    from_folder = _status_of_folder(path)
    for status in (stated, title.status, *from_notices, from_folder):
        if status and status in ENDED:
            return status
    if has_status_field:
        return stated or "proposed"
    return title.status or from_folder or "active"


def _status_of_folder(path: str) -> Status | None:
    """Read the name of the file's folder, such as `drafts` or `archive`, as a status."""
    folder_name = os.path.basename(os.path.dirname(path))
    if folder_name.lower() in ("archive", "archives"):
        return "retired"
    return leading_status(folder_name.removesuffix("s"))


def _decision_sections(body: list[Section]) -> list[Section]:
    """Return the section that states the decision and its subsections, or none."""
    for index, section in enumerate(body):
        if DECISION_HEADING.fullmatch(section.name):
            return with_subsections(body, index)
    return []


def _decision_paragraphs(decision_sections: list[Section]) -> list[str]:
    """Return the paragraphs under the decision's heading, or those of its first subsection if it has none of its own."""
    for section in decision_sections[:2]:
        if items := items_of(section):
            return [plain_text(item.text) for item in items]
    return []


def _rationale(document: _Document, decision_sections: list[Section]) -> str:
    """Return the whole text with the decision first, since a briefing shows only the start of a rationale."""
    ordered = list(decision_sections)
    if ordered:
        ordered[0] = ordered[0]._replace(heading="")
    for section in document.top:
        ordered.append(fields.without_fields(section._replace(heading="", level=0)))
    for section in document.body:
        if section not in decision_sections:
            ordered.append(fields.without_fields(section))
    return as_markdown(ordered)


def _authors(document: _Document) -> str:
    lines = fields.find("author", document.front_matter, document.header, document.headed_sections)
    names = [plain_text(line.text).strip("-* ") for line in lines[:10] if line.text]
    return one_line(", ".join(names), 300)


def _date_line(document: _Document, status_lines: list[Line]) -> Line:
    """Find the date field, or else a short line with a date in the status or at the top. The line is empty if there is none."""
    searched_lines = document.header + document.status_and_link_lines
    if in_field := fields.find("date", document.front_matter, searched_lines, document.headed_sections):
        return in_field[0]
    for line in status_lines + document.header[:3] + document.status_and_link_lines[:1]:
        has_link = "[" in line.text
        if len(line.text) < 80 and not has_link and has_date(plain_text(line.text)):
            return line
    return Line(1, "")
