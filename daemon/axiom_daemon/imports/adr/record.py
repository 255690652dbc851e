"""Reading one ADR."""

import os
import re
from typing import Any, NamedTuple

from axiom_client.protocol.decisions import Decision, Status
from axiom_client.text import one_line
from axiom_daemon.imports.adr import fields, links, options, status
from axiom_daemon.imports.adr.links import Relation
from axiom_daemon.imports.batch import At, ImportBatch, id_for
from axiom_daemon.imports.dates import has_date
from axiom_daemon.imports.outline import Line, Section, as_markdown, items_of, plain, sections_of, within
from axiom_daemon.secrets import strings_in

_DECISION = re.compile(
    r"(?:(?:the|our|final|proposed|architecture) )?(?:decisions?(?: (?:outcome|made|taken|and \w+))?|outcome|resolution)"
)
_LINKS = re.compile(
    r"links|more information|related.*|references|see also|change ?(?:log|history)|history|meta ?(?:data)?|updates?"
)
_NUMBERING = re.compile(
    r"(?i)^\W{0,2}(?:(?:adr|ad|madr|decision record|architecture decision record)(?:[ #_-]*\d+[\])]?[\s:.|–—-]*"
    r"|[\])]?\s*[:–—-]\s*)"
    r"|\d{1,8}(?:[\])]\s*|\s*[:–—]\s*|\s+-\s*|\.\s+)|0\d+[\s_.-]+)"
)
_TAG = re.compile(r"^\s*[\[(]([^\[\]()]+)[\])]:?\s*|\s*[\[(]([^\[\]()]+)[\])]\s*$|^([A-Z]{6,}):\s*")


class Record(NamedTuple):
    decision: Decision
    at: At
    stem: str
    relations: list[Relation]
    is_evident: bool
    """It has a status or a decision of its own, and is not just a numbered page."""
    notes: list[tuple[At, str]]
    dated: tuple[str, At]


def stem_of(path: str) -> str:
    """The record's name, which is its folder's when each record has one."""
    folder, name = os.path.split(
        os.path.splitext(path.rstrip("/"))[0]
        if re.search(r"(?i)\.(?:md|mdx|markdown|rst|adoc|html)$", path)
        else path.rstrip("/")
    )
    return (os.path.basename(folder) if name.lower() in ("readme", "index") else name).lower()


def _title(front: dict[str, Any], sections: list[Section], stem: str) -> tuple[str, Status | None]:
    named = [Line(0, text) for each in sections[1:3] if each.name == "title" for text in each.text.split("\n")[:1]]
    first = sections[1] if len(sections) > 1 else sections[0]
    is_a_part = _DECISION.fullmatch(first.name) or re.fullmatch(
        r"status|context.*|summary|title|date|background|changelog", first.name
    )
    candidates = [*(each.text for each in named), "" if is_a_part else first.heading, str(front.get("title") or "")]
    from_name = re.sub(r"[-_]+", " ", re.sub(r"^(?:adr)?[\d_-]+", "", stem)).capitalize()
    for written in (*candidates, from_name, stem):
        title = _NUMBERING.sub("", plain(re.sub(r"^(['\"])(.*)\1$", r"\2", written)))
        tag = _TAG.search(title)
        if tagged := tag and status.leading(tag[1] or tag[2] or tag[3]):
            title = _NUMBERING.sub("", _TAG.sub("", title, count=1))
        if title.strip(" :-"):
            return title.strip(), tagged or None
    return stem, None


def _stated_status(front: dict[str, Any], head: list[Line], sections: list[Section]) -> list[Line]:
    """A `Status:` line further down counts only if it has a status in it, outside the options and any example."""
    lower = (
        line for each in sections if each.level <= 2 for line in each.prose if not line.text.startswith(("   ", "\t"))
    )
    values = (
        line._replace(text=fields.value_in("status", line.text) or "") for line in lower if "tatus" in line.text.lower()
    )
    labelled = fields.find("status", front, head, sections)
    badges = [line._replace(text=badge) for line in head for badge in status.badges(line.text)]
    if badges and status.read_status([line.text for line in labelled]) is None:
        return badges
    return labelled or [line for line in values if status.leading(line.text)][:1]


def _status(path: str, stated: list[Line], said: Status | None, notices: list[Line], tagged: Status | None) -> Status:
    """Any sign that it has ended outweighs an "Accepted" that nobody updated."""
    # "Superseded by:" with nothing after it is a field of the template, left unfilled.
    filled = (
        line.text
        for line in notices
        if not re.search(r"(?i)(?:\bby|\w\s*[|:])\W*(?:n/?a|none|no|tbd)?\W*$", plain(line.text))
    )
    folder = status.leading(
        re.sub("(?i)^archives?$", "archived", os.path.basename(os.path.dirname(path))).removesuffix("s")
    )
    ended = next((each for each in (said, tagged, *map(status.leading, filled), folder) if each in status.ENDED), None)
    return ended or said or ("proposed" if stated else tagged or folder or "active")


def _prose(top: list[Section], rest: list[Section]) -> tuple[str, list[str]]:
    """The whole text with the decision first, since a briefing shows only its start; and the decision's paragraphs."""
    at = next((index for index, each in enumerate(rest) if _DECISION.fullmatch(each.name)), None)
    deciding = [rest[at], *within(rest, at)] if at is not None else []
    stating = deciding[: 1 if deciding and deciding[0].prose else 2]
    ordered = [
        *(each._replace(heading="") for each in deciding[:1]),
        *deciding[1:],
        *(fields.without_fields(each._replace(heading="", level=0)) for each in top),
        *(fields.without_fields(each) for each in rest if each not in deciding),
    ]
    return as_markdown(ordered), [plain(item.text) for each in stating for item in items_of(each)]


def read(haul: ImportBatch, path: str, front: dict[str, Any], body: str) -> Record:
    sections, stem = sections_of(body, os.path.splitext(path)[1].lower()), stem_of(path)
    title, tagged = _title(front, sections, stem)
    first = sections[min(1, len(sections) - 1)]
    has_title = (title in plain(first.heading) or first.level == 1) and not _DECISION.fullmatch(first.name)
    top, rest = sections[: 1 + has_title], sections[1 + has_title :]
    head = [line for each in top for line in each.prose][:40]
    asides = [line for each in rest if _LINKS.fullmatch(each.name) or each.name == "status" for line in each.prose]

    stated = _stated_status(front, head, sections[1:])
    said = status.read_status([line.text for line in stated])
    pairs = [Line(1, f"{key.replace('_', ' ')}: {', '.join(strings_in(value))}") for key, value in front.items()]
    notices = [
        line
        for line in (*pairs, *head, *asides)
        if links.opens_with_one(line.text) or line.text.lstrip().startswith(">")
    ]
    notices = [line for line in notices if links.opens_with_one(line.text) or status.leading(line.text)]
    notes = []
    if stated and said is None:
        typed = next((one_line(plain(line.text), 60) for line in stated if line.text), "")
        what = f"the status `{typed}` is not one that Axiom knows" if typed else "the status is empty"
        notes.append((At(path, stated[0].number), f"{what}, so the record is taken as proposed."))

    rationale, paragraphs = _prose(top, rest)
    authors = fields.find("author", front, head, sections[1:])
    decision = Decision(
        id=id_for(haul.origin(path)),
        title=title,
        status=_status(path, stated, said, notices, tagged),
        type="architectural",
        rationale=rationale,
        alternatives=tuple(options.alternatives(rest, title, paragraphs)),
        constraints=tuple(options.prohibitions(paragraphs)),
        author=one_line(", ".join(plain(each.text).strip("-* ") for each in authors[:10] if each.text), 300),
        origin=haul.origin(path),
    )
    unlabelled = (
        e
        for e in (*stated, *head[:3], *asides[:1])
        if len(e.text) < 80 and "[" not in e.text and has_date(plain(e.text))
    )
    dated = next(iter(fields.find("date", front, head + asides, sections[1:]) or unlabelled), Line(1, ""))
    relations = list(links.relations_in(list(dict.fromkeys([*stated, *notices]))))
    is_evident = bool(paragraphs or (stated and said))
    return Record(
        decision,
        At(path, top[-1].number),
        stem,
        relations,
        is_evident,
        notes,
        (plain(dated.text), At(path, dated.number)),
    )
