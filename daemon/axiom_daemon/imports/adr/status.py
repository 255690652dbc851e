"""An ADR's status, in whatever words its authors use."""

import re

from axiom_client.protocol.decisions import Status
from axiom_daemon.imports.dates import without_dates
from axiom_daemon.imports.outline import plain

# The first that matches at a place wins, so phrases come before the words in them.
_WORDS: list[tuple[Status, str]] = [
    (
        "active",
        r"(?:partly|partially|in part) (?:super[sc]eded|replaced|deprecated|obsolete)|super[sc]eded (?:in part|partially|partly)",
    ),
    ("proposed", r"not yet \w+|(?:to be|being|awaiting|needs) \w+|provisionally \w+|request for comments?"),
    (
        "rejected",
        r"not (?:accepted|approved|adopted)|won.?t (?:do|fix|implement)|rejected|declined|denied|refused|withdrawn",
    ),
    ("rejected", r"abandoned|cancell?ed|discarded|dropped"),
    (
        "superseded",
        r"super[sc]ee?ded|replaced|(?:obsoleted|deprecated|overridden|reverted|reversed) (?:by|in favou?r of)",
    ),
    (
        "retired",
        r"deprecated|obsoleted?|retired|reverted|reversed|revoked|rescinded|archived|outdated|no longer|inactive|rolled back",
    ),
    (
        "proposed",
        r"proposed|proposal|draft|pending|provisional|on hold|(?:in|under) (?:review|discussion|consideration|progress)",
    ),
    ("proposed", r"wip|open|rfc|deferred|postponed|submitted|experimental|review|discussion|undecided"),
    (
        "active",
        r"accepted|approved|decided|adopted|active|implemented|done|final|finali[sz]ed|agreed|completed?|ratified",
    ),
    ("active", r"in (?:effect|use|force)|current|confirmed|effective|amended"),
]
_ANY = re.compile("(?i)" + "|".join(rf"\b({words})\b" for _, words in _WORDS))
_STRUCK = re.compile(r"~~.*?~~|<(del|s|strike)>.*?</\1>|^\W*\[ \].*")
_HYPOTHETICAL = re.compile(r"(?i)\b(?:not|never|be|if|when|until|once|which|that|was previously)\W+(?:\w+\W+)?$")
_ABOUT_ITSELF = re.compile(
    r"(?i)(?:this (?:\w+ ){0,2}|it |now |later |but |and |since |status )(?:is |was |has been |now )*"
)
_BADGE = re.compile(r"(?i)\[?!\[[^\[\]]*\]\([^()]*/badge/(?:(?:status|adr)[-/])?([^()]*)\)(?:\]\([^()]*\))?")
ENDED = ("superseded", "rejected", "retired")


def _bare(line: str) -> str:
    line = _BADGE.sub(lambda badge: re.sub(r"[-_/]|%20", " ", badge[1]), line)
    return re.sub(
        r"^[\W_]*(?:\[x\]|x\]|:\w+:|\w+:(?=\s*\w)(?<=_\w:))?[\W_]*",
        "",
        without_dates(plain(_STRUCK.sub("", line))),
        flags=re.IGNORECASE,
    )


def badges(line: str) -> list[str]:
    """The badges on a line that show a status, whatever their alternative text is."""
    return [badge[0] for badge in _BADGE.finditer(line[:2000]) if _ANY.match(_bare(badge[0]))]


def _status(found: re.Match[str]) -> Status:
    return _WORDS[(found.lastindex or 1) - 1][0]


def leading(line: str) -> Status | None:
    """The status that a line opens with, as a label and not as the start of a sentence about something else."""
    text = _bare(line)
    text = text[about.end() :] if (about := _ABOUT_ITSELF.match(text)) else text
    found = _ANY.match(text)
    is_label = found and re.match(
        r"(?i)\s*(?:$|[^\w\s]|\d|(?:by|on|in|as|at|since|with|see|and|because|due|after|adr)\b)", text[found.end() :]
    )
    return _status(found) if found and (is_label or found[0].lower().endswith((" by", " of", "longer"))) else None


def read_status(lines: list[str]) -> Status | None:
    """From the lines of a status field or section, which may be a history. None if no word of them is known."""
    lines = [line for line in lines if _bare(line)]
    if not lines or len(re.findall(r"[|/]", plain(lines[0]))) >= 2 <= len(
        {_status(e) for e in _ANY.finditer(lines[0])}
    ):
        return None  # The template's list of choices.
    first = _bare(lines[0])
    is_a_link = re.match(r"(?i)super[sc]edes|replaces|amends|extends|relate", first)
    opening = None if is_a_link else _ANY.match(first) or _ANY.search(first[:80])
    said = [_status(opening)] if opening and not _HYPOTHETICAL.search(first[: opening.start()]) else []
    clauses = (
        clause for line in lines for clause in re.split(r"[,;(|→]|\. |->|=>| [-–—] ", plain(_STRUCK.sub("", line)))
    )
    later = list(filter(None, map(leading, clauses)))
    if ended := [each for each in (*said, *later) if each in ENDED]:
        return "superseded" if "superseded" in ended else ended[-1]
    # "Proposed" then "Accepted" is a history, but "Draft, implemented" is still a draft.
    history = [*said, *filter(None, map(leading, lines[1:])), *later[-1:] * bool(re.search("→|->", lines[0]))]
    return "active" if "active" in history else next(iter(history), None) or ("active" if is_a_link else None)
