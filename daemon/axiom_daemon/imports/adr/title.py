"""An ADR's title, without its number or the status that may be tagged on."""

import re
from typing import Any, NamedTuple

from axiom_client.protocol.decisions import Status
from axiom_daemon.imports.adr.status import leading_status
from axiom_daemon.rulefiles.markup import plain_text
from axiom_daemon.rulefiles.outline import Section

DECISION_HEADING = re.compile(
    r"(?:(?:the|our|final|proposed|architecture) )?(?:decisions?(?: (?:outcome|made|taken|and \w+))?|outcome|resolution)"
)
_TEMPLATE_HEADING = re.compile(r"status|context.*|summary|title|date|background|changelog")
_NUMBERING = re.compile(
    r"(?i)^\W{0,2}(?:(?:adr|ad|madr|decision record|architecture decision record)(?:[ #_-]*\d+[\])]?[\s:.|–—-]*"
    r"|[\])]?\s*[:–—-]\s*)"
    r"|\d{1,8}(?:[\])]\s*|\s*[:–—]\s*|\s+-\s*|\.\s+)|0\d+[\s_.-]+)"
)
_TAG = re.compile(r"^\s*[\[(]([^\[\]()]+)[\])]:?\s*|\s*[\[(]([^\[\]()]+)[\])]\s*$|^([A-Z]{6,}):\s*")

_REMOVAL = re.compile(r"(?i)(?:drop|remove|delete|retire|replace|stop|(?:migrate|move) (?:off|away|from))\b")
_VERSIONED_DRAFT = re.compile(r"(?i)(?:draft|rfc|proposal)[ -]*v?\d")


class Title(NamedTuple):
    text: str
    status: Status | None
    """From a tag, as in `[Deprecated] Use moment`."""


def read_title(front_matter: dict[str, Any], sections: list[Section], stem: str) -> Title:
    """Find the title in a "Title" section, or else the first heading, the front matter or the file's name."""
    for candidate in _candidates(front_matter, sections, stem):
        title = _parse_title(candidate)
        if title.text.strip(" :-"):
            return title
    return Title(stem, None)


def first_headed_section(sections: list[Section]) -> Section:
    """Return the section under the first heading, or the only section of a document that has no headings."""
    return sections[1] if len(sections) > 1 else sections[0]


def _candidates(front_matter: dict[str, Any], sections: list[Section], stem: str) -> list[str]:
    candidates = [section.text.partition("\n")[0] for section in sections[1:3] if section.name == "title"]
    first = first_headed_section(sections)
    if not DECISION_HEADING.fullmatch(first.name) and not _TEMPLATE_HEADING.fullmatch(first.name):
        candidates.append(first.heading)
    candidates.append(str(front_matter.get("title") or ""))
    unnumbered_stem = re.sub(r"^(?:adr)?[\d_-]+", "", stem)
    candidates.append(re.sub(r"[-_]+", " ", unnumbered_stem).capitalize())
    candidates.append(stem)
    return candidates


def _parse_title(written: str) -> Title:
    unquoted = re.sub(r"^(['\"])(.*)\1$", r"\2", written)
    text = _NUMBERING.sub("", plain_text(unquoted))
    tag = _TAG.search(text)
    status = _status_in(tag) if tag else None
    if status:
        untagged = _TAG.sub("", text, count=1)
        text = _NUMBERING.sub("", untagged)
    return Title(text.strip(), status)


def _status_in(tag: re.Match[str]) -> Status | None:
    """Return the ADR's status in a tag. One at the end may describe the title's subject, as "Schema (draft 7)" does."""
    if tag[2] is None:
        return leading_status(tag[1] or tag[3])
    status = leading_status(tag[2])
    is_about_what_goes = status == "retired" and _REMOVAL.match(tag.string) and not tag[2].isupper()
    if is_about_what_goes or _VERSIONED_DRAFT.match(tag[2]):
        return None
    return status
