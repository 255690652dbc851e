"""An ADR's status, in whatever words its authors use."""

import re

from axiom_client.protocol.decisions import Status
from axiom_daemon.imports.dates import without_dates
from axiom_daemon.rulefiles.markup import plain_text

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
_STATUS_WORD = re.compile("(?i)" + "|".join(rf"\b({words})\b" for _, words in _WORDS))
_STRUCK_OUT = re.compile(r"~~.*?~~|<(del|s|strike)>.*?</\1>|^\W*\[ \].*")
_HYPOTHETICAL = re.compile(r"(?i)\b(?:not|never|be|if|when|until|once|which|that|was previously)\W+(?:\w+\W+)?$")
_ABOUT_ITSELF = re.compile(
    r"(?i)(?:this (?:\w+ ){0,2}|it |now |later |then |subsequently |but |and |since |status )"
    r"(?:is |was |has been |now |later |then |since |subsequently )*"
)
_BADGE = re.compile(r"(?i)\[?!\[[^\[\]]*\]\([^()]*/badge/(?:(?:status|adr)[-/])?([^()]*)\)(?:\]\([^()]*\))?")
# Bullets, a ticked box, or an emoji's code such as `:white_check_mark:`.
_LEADING_MARKS = re.compile(r"(?i)^[\W_]*(?:\[x\]|x\]|:\w+:|\w+:(?=\s*\w)(?<=_\w:))?[\W_]*")
_AFTER_A_LABEL = re.compile(r"(?i)\s*(?:$|[^\w\s]|\d|(?:by|on|in|as|at|since|with|see|and|because|due|after|adr)\b)")
_LINK_TO_ANOTHER_RECORD = re.compile(r"(?i)super[sc]edes|replaces|amends|extends|relate")
_CLAUSE_END = re.compile(r"[,;(|→]|\. |->|=>| [-–—] | (?=(?:then|but|and later) )")

ENDED = ("superseded", "rejected", "retired")


def read_status(lines: list[str]) -> Status | None:
    """Read the lines of a status field or section, which may be a history. Returns None if they state no known status."""
    lines = [line for line in lines if _bare_words(line)]
    if not lines or _is_list_of_choices(lines[0]):
        return None
    first_words = _bare_words(lines[0])
    opens_with_link = _LINK_TO_ANOTHER_RECORD.match(first_words)
    opening = None if opens_with_link else _first_status_in(first_words)
    in_clauses = _leading_statuses(_clauses(lines))

    ended = [status for status in (opening, *in_clauses) if status in ENDED]
    if "superseded" in ended:
        return "superseded"
    if ended:
        return ended[-1]

    # "Proposed" then "Accepted" is a history, but "Draft, implemented" is still a draft.
    history = [opening] if opening else []
    history += _leading_statuses(lines[1:])
    if in_clauses and re.search("→|->", lines[0]):
        history.append(in_clauses[-1])
    if "active" in history:
        return "active"
    if history:
        return history[0]
    return "active" if opens_with_link else None


def leading_status(line: str) -> Status | None:
    """Return the status that a line opens with, as a label and not as the start of a sentence about something else."""
    text = _bare_words(line)
    if subject := _ABOUT_ITSELF.match(text):
        text = text[subject.end() :]
    word = _STATUS_WORD.match(text)
    if not word:
        return None
    is_label = _AFTER_A_LABEL.match(text[word.end() :])
    expects_more_words = word[0].lower().endswith((" by", " of", "longer"))
    return _status_of(word) if is_label or expects_more_words else None


def status_badges(line: str) -> list[str]:
    """List the badges on a line that show a status, whatever their alternative text is."""
    badges = [badge[0] for badge in _BADGE.finditer(line[:2000])]
    return [badge for badge in badges if _STATUS_WORD.match(_bare_words(badge))]


def unknown_status_warning(written_status: str) -> str:
    """Word the warning for a status that `read_status` does not know."""
    return f"the status `{written_status}` is not one that Axiom knows, so the record is taken as proposed."


def _bare_words(line: str) -> str:
    """Strip a line of markup, dates, struck-out text and leading marks. A badge becomes the words that it shows."""
    text = _BADGE.sub(_badge_words, line)
    text = _STRUCK_OUT.sub("", text)
    text = without_dates(plain_text(text))
    return _LEADING_MARKS.sub("", text)


def _badge_words(badge: re.Match[str]) -> str:
    return re.sub(r"[-_/]|%20", " ", badge[1])


def _status_of(word: re.Match[str]) -> Status:
    group_number = word.lastindex or 1  # The pattern has one group for each row of `_WORDS`.
    status, _ = _WORDS[group_number - 1]
    return status


def _is_list_of_choices(line: str) -> bool:
    """Recognise a template's unfilled `proposed | accepted | rejected`."""
    separators = re.findall(r"[|/]", plain_text(line))
    if len(separators) < 2:
        return False
    statuses = {_status_of(word) for word in _STATUS_WORD.finditer(line)}
    return len(statuses) >= 2


def _first_status_in(text: str) -> Status | None:
    word = _STATUS_WORD.match(text) or _STATUS_WORD.search(text[:80])
    if not word or _HYPOTHETICAL.search(text[: word.start()]):
        return None
    return _status_of(word)


def _clauses(lines: list[str]) -> list[str]:
    clauses = []
    for line in lines:
        clauses += _CLAUSE_END.split(plain_text(_STRUCK_OUT.sub("", line)))
    return clauses


def _leading_statuses(texts: list[str]) -> list[Status]:
    statuses = [leading_status(text) for text in texts]
    return [status for status in statuses if status]
