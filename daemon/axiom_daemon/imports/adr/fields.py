"""An ADR's status, date and authors, wherever its template puts them."""

import re
from typing import Any

from axiom_daemon.rulefiles.markup import plain_text
from axiom_daemon.rulefiles.outline import Line, Section, items_of, subsections
from axiom_daemon.secrets import strings_in

_LABELS = {
    "status": "status|state|decision status|current status|adr status",
    "date": "date|created|creation date|created on|decision date|date decided|decided on|date created|last updated|updated",
    "author": r"authors?|author\(s\)|deciders?|decision[- ]makers?|owners?|proposed by",
}
_ANY_FIELD_LABEL = re.compile("|".join(_LABELS.values()))
_LABEL_AND_VALUE = {
    field: re.compile(rf"(?i)[\W_]{{0,12}}(?:{labels})[*_`\s]*(?:[:：|]|(?<=\*\*)|\s[-–—]\s)[*_:|\s]*(.*)")
    for field, labels in _LABELS.items()
}
_ANY_LABEL = re.compile(r"[\W_]{0,12}[\w ()-]{1,30}[*_`\s]*[:：]")
# After a plain space, only a capital tells the next label from the words of this value.
_NEXT_FIELD = re.compile(
    rf"(?:\s?(?:[|·•,;/–—]|<br ?/?>|\s-\s)\s*|\s(?=[*_`]*[A-Z]))(?=[*_`]*(?i:{_ANY_FIELD_LABEL.pattern})[*_`]*\s?[:：])"
)
# A template's fields are within this many lines of the top of a section.
HEADER_LINES = 40


def find(field: str, front_matter: dict[str, Any], header: list[Line], sections: list[Section]) -> list[Line]:
    """Return the lines of a field's value: from the front matter, or else from the header and the field's own section.

    `field` is `status`, `date` or `author`. A field that is there but left empty gives one empty line.
    """
    for key, value in front_matter.items():
        if not _is_label_of(field, key.replace("_", " ")):
            continue
        if text := ", ".join(strings_in(value)):
            return [Line(1, text)]
    return _find_in_header(field, header) + _find_in_sections(field, sections)


def value_in(field: str, text: str) -> str | None:
    """Return what follows the label in `Status: …`, however that is marked up, or None if the line has no such label."""
    for part in _split_at_labels(text[:2000]):
        if match := _LABEL_AND_VALUE[field].fullmatch(part):
            return match[1].strip(" |")
    return None


def has_label(text: str) -> bool:
    """Tell whether a line opens with a label of any kind, as in `Tags: …` or `Tags | …`."""
    return re.match(r"[\W_]*[\w ]+[*_ ]*[:|]", text) is not None


def _is_label_of(field: str, label: str) -> bool:
    return re.fullmatch(_LABELS[field], label) is not None


def _split_at_labels(line: str) -> list[str]:
    """Separate the fields that share a line, as in `Date: … | Status: …`."""
    label = _ANY_LABEL.match(line)
    if not label:
        return [line]
    first_value, *other_fields = _NEXT_FIELD.split(line[label.end() :])
    return [label[0] + first_value, *other_fields]


def _find_in_header(field: str, lines: list[Line]) -> list[Line]:
    for index, line in enumerate(lines):
        labels = [plain_text(cell).lower().rstrip(":") for cell in _cells(line)]
        column = _column_of(field, labels)
        if column is not None and _is_table_heading(labels) and index + 2 < len(lines):
            first_row = lines[index + 2]  # A row of dashes comes between.
            cells = _cells(first_row)
            return [first_row._replace(text=cells[column] if column < len(cells) else "")]
        value = value_in(field, line.text)
        if value:
            return [line._replace(text=value)]
        is_label_alone = value == "" or (column == 0 and len(labels) == 1)
        if is_label_alone:
            if index + 1 < len(lines) and not has_label(lines[index + 1].text):
                return [lines[index + 1]]
            return [line._replace(text="")]
    return []


def _cells(row: Line) -> list[str]:
    return row.text.strip().strip("|").split("|")


def _column_of(field: str, labels: list[str]) -> int | None:
    for column, label in enumerate(labels):
        if _is_label_of(field, label):
            return column
    return None


def _is_table_heading(labels: list[str]) -> bool:
    if len(labels) == 2:  # Two cells may also be a label and its value.
        return all(_ANY_FIELD_LABEL.fullmatch(label) for label in labels)
    return len(labels) > 2


def _find_in_sections(field: str, sections: list[Section]) -> list[Line]:
    for index, section in enumerate(sections):
        if value := value_in(field, section.heading):
            return [Line(section.number, value)]
        if section.level > 3 or not _is_label_of(field, section.name):
            continue
        if section.name == "state" and index >= 4:  # This far down, it is about the software's state.
            continue
        return _section_as_value(field, sections, index)
    return []


def _section_as_value(field: str, sections: list[Section], index: int) -> list[Line]:
    section = sections[index]
    # Each line of a status may be a step in the record's history, so those lines are not joined into paragraphs.
    lines = section.prose if field == "status" else [Line(item.number, item.text) for item in items_of(section)]
    if not lines:
        lines = [Line(subsection.number, subsection.heading) for subsection in subsections(sections, index)]
    if not lines:
        return [Line(section.number, "")]
    return [line._replace(text=value_in(field, line.text) or line.text) for line in lines]


def without_fields(section: Section) -> Section:
    """Remove the fields from a section, so that a decision's revision stays the same when only its status changes."""
    if _holds_only_a_field(section):
        return section._replace(lines=[])
    if section.level > 1:
        return section
    field_lines = {line for line in section.prose[:HEADER_LINES] if _is_field_line(line.text)}
    kept = [line for line in section.lines if line not in field_lines]
    are_fields_in_a_table = any(line.text.startswith("|") for line in field_lines)
    if are_fields_in_a_table:
        kept = [line for line in kept if not line.text.startswith("|")]
    return section._replace(lines=kept)


def _holds_only_a_field(section: Section) -> bool:
    if not _ANY_FIELD_LABEL.fullmatch(section.name) and value_in("status", section.heading) is None:
        return False
    return all(len(line.text) < 60 or _is_supersession(line.text) for line in section.prose)


def _is_field_line(text: str) -> bool:
    return _is_supersession(text) or any(value_in(field, text) is not None for field in _LABELS)


def _is_supersession(text: str) -> bool:
    return re.match(r"(?i)[\W_]*super[sc]ede", text) is not None
