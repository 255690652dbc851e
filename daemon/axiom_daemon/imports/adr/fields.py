"""An ADR's status, date and authors, wherever its template puts them."""

import re
from typing import Any

from axiom_daemon.imports.outline import Line, Section, items_of, plain, within
from axiom_daemon.secrets import strings_in

_NAMES = {
    "status": "status|state|decision status|current status|adr status",
    "date": "date|created|creation date|created on|decision date|date decided|decided on|date created|last updated|updated",
    "author": r"authors?|author\(s\)|deciders?|decision[- ]makers?|owners?|proposed by",
}
_ANY_NAME = re.compile("|".join(_NAMES.values()))
_LABELLED = {
    name: re.compile(rf"(?i)[\W_]{{0,12}}(?:{names})[*_`\s]*(?:[:：|]|(?<=\*\*)|\s[-–—]\s)[*_:|\s]*(.*)")
    for name, names in _NAMES.items()
}


_ANY_LABEL = re.compile(r"[\W_]{0,12}[\w ()-]{1,30}[*_`\s]*[:：]")
# After a plain space, only a capital tells the next label from the words of this value.
_NEXT_FIELD = re.compile(
    rf"(?:\s?(?:[|·•,;/–—]|<br ?/?>|\s-\s)\s*|\s(?=[*_`]*[A-Z]))(?=[*_`]*(?i:{_ANY_NAME.pattern})[*_`]*\s?[:：])"
)


def _fields_on(line: str) -> list[str]:
    """Several may share a line, as in `Date: … | Status: …`."""
    if not (label := _ANY_LABEL.match(line)):
        return [line]
    first, *others = _NEXT_FIELD.split(line[label.end() :])
    return [label[0] + first, *others]


def value_in(name: str, text: str) -> str | None:
    """What follows the label in `Status: …`, however that is marked up."""
    found = next(filter(None, map(_LABELLED[name].fullmatch, _fields_on(text[:2000]))), None)
    return found[1].strip(" |") if found else None


def _cells(row: Line) -> list[str]:
    return row.text.strip().strip("|").split("|")


def _in_lines(name: str, lines: list[Line]) -> list[Line]:
    for index, line in enumerate(lines):
        labels = [plain(cell).lower().rstrip(":") for cell in _cells(line)]
        column = next((at for at, label in enumerate(labels) if re.fullmatch(_NAMES[name], label)), None)
        is_header_row = len(labels) > 2 or (len(labels) == 2 and all(map(_ANY_NAME.fullmatch, labels)))
        if column is not None and is_header_row and len(lines) > index + 2:
            values = [*_cells(lines[index + 2]), *[""] * column]
            return [lines[index + 2]._replace(text=values[column])]
        if value := value_in(name, line.text):
            return [line._replace(text=value)]
        if value == "" or (column == 0 and len(labels) == 1):
            following = [
                each for each in lines[index + 1 : index + 2] if not re.match(r"[\W_]*[\w ]+[*_ ]*[:|]", each.text)
            ]
            return following or [line._replace(text="")]
    return []


def _in_sections(name: str, sections: list[Section]) -> list[Line]:
    for index, section in enumerate(sections):
        if value := value_in(name, section.heading):
            return [Line(section.number, value)]
        if re.fullmatch(_NAMES[name], section.name) and section.level <= 3 and (section.name != "state" or index < 4):
            own = section.prose if name == "status" else [Line(each.number, each.text) for each in items_of(section)]
            own = own or [Line(each.number, each.heading) for each in within(sections, index)]
            return [line._replace(text=value_in(name, line.text) or line.text) for line in own] or [
                Line(section.number, "")
            ]
    return []


def find(name: str, front: dict[str, Any], head: list[Line], sections: list[Section]) -> list[Line]:
    """Its lines: from the front matter, or else from near the top and from a section of its own."""
    for key, value in front.items():
        if re.fullmatch(_NAMES[name], key.replace("_", " ")) and (text := ", ".join(strings_in(value))):
            return [Line(1, text)]
    return _in_lines(name, head) + _in_sections(name, sections)


def _is_link(text: str) -> bool:
    return re.match(r"(?i)[\W_]*super[sc]ede", text) is not None


def without_fields(section: Section) -> Section:
    """Leaving these out of the rationale keeps a decision's revision the same when only its status changes."""
    is_field = _ANY_NAME.fullmatch(section.name) or value_in("status", section.heading) is not None
    if is_field and all(len(line.text) < 60 or _is_link(line.text) for line in section.prose):
        return section._replace(lines=[])
    labelled = {
        line
        for line in section.prose[:40]
        if _is_link(line.text) or any(value_in(e, line.text) is not None for e in _NAMES)
    }
    in_a_table = any(line.text.startswith("|") for line in labelled)
    kept = [line for line in section.lines if line not in labelled and not (in_a_table and line.text.startswith("|"))]
    return section._replace(lines=kept) if section.level <= 1 else section
