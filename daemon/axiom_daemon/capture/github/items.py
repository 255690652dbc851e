"""One pull request, issue or release, and the decisions that simple cues find in it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from axiom_client.nested import list_at, text_at
from axiom_client.protocol.decisions import Draft
from axiom_client.text import one_line
from axiom_daemon.capture import cues
from axiom_daemon.secrets import redacted_opening

# Such as `feat(api):`, `[db]` or a ticket's number.
_PREFIX = re.compile(r"(?i)^(?:\W*(?:[a-z]+(?:\([^()]*\))?!?:|\[[^\[\]]*\]|[A-Z]+-\d+:?)\s+)*")
# The pull request's number, its author or a link.
_SUFFIX = re.compile(r"\s*(?:\(#\d+\)|by @\S+.*|\(\[.*)$")
_ANNOUNCED = re.compile(r"(?i)\W*(?:decision|adr)\b")
_CHANGE = re.compile(
    r"(?i)(?:we )?(?:(?:switch|migrat|mov|port)\w* (?:\S+ ){0,6}?to|replac\w+ .+ (?:with|by)|adopt\w*|us(?:e[sd]?"
    r"|ing)|standardi[sz]\w+ on"
    r"|drop\w*|remov\w+|deprecat\w+|stop\w* using) "
)
_PLAINLY_A_CHOICE = re.compile(
    r"(?i)(?:we )?(?:(?:switch|migrat)\w* .*\bfrom .+ to |adopt|standardi[sz]|drop\w* .*\bsupport\b)"
)
_ROUTINE = re.compile(r"(?i)\W*(?:bump|revert|fix|docs?|tests?|typo|chore\(deps|build\(deps|update|upgrade)\b")
_LABELS = re.compile(r"(?i)\b(?:decisions?|adr|architecture)\b")
_REPLACEMENT = re.compile(r"(?i)^replac|instead of")
_DECISION_HEADING = re.compile(r"(?im)^#+ *decision\s*$")
_HTML_COMMENT = re.compile(r"(?s)<!--.*?(?:-->|\Z)")
_DATE_FIELDS = {"pulls": "merged_at", "issues": "closed_at", "releases": "published_at"}
_MAX_BODY_CHARACTERS = 100_000
_MAX_RATIONALE_CHARACTERS = 4000
# A line of release notes that reaches this length is prose, not an entry in a list of changes.
_PROSE_CHARACTERS = 400
_MOST_FROM_A_RELEASE = 5


class Item(NamedTuple):
    """A pull request, issue or release."""

    url: str
    title: str
    body: str
    author: str
    date: str
    is_release: bool
    is_labelled: bool
    """Whether a label marks it as a decision."""
    is_final: bool
    """False for an open issue, which may yet come to a decision."""

    @property
    def text(self) -> str:
        return f"{self.title}\n\n{self.body}"


def item_of(kind: str, fields: dict[str, Any]) -> Item | None:
    """Read an entry of GitHub's list `kind`. Return None if it is unmerged, declined, a draft, or a bot's."""
    author = text_at(fields, "user", "login") or text_at(fields, "author", "login")
    is_release = kind == "releases"
    if author.endswith("[bot]") and not is_release:
        return None
    final_date = text_at(fields, _DATE_FIELDS[kind])
    if kind == "issues":
        # GitHub lists pull requests among the issues too.
        if "pull_request" in fields or fields.get("state_reason") in ("not_planned", "duplicate"):
            return None
    elif not final_date or fields.get("draft"):
        return None

    title = text_at(fields, "title") or text_at(fields, "name") or text_at(fields, "tag_name")
    body = _HTML_COMMENT.sub("", text_at(fields, "body")[:_MAX_BODY_CHARACTERS])
    labels = " ".join(text_at(label, "name") for label in list_at(fields, "labels"))
    return Item(
        url=text_at(fields, "html_url"),
        title=_without_surrogates(title),
        body=_without_surrogates(body.replace("\r\n", "\n").strip()),
        author=author,
        date=final_date or text_at(fields, "updated_at"),
        is_release=is_release,
        is_labelled=bool(_LABELS.search(labels)),
        is_final=bool(final_date),
    )


def _without_surrogates(text: str) -> str:
    return text.encode(errors="replace").decode()


def decisions_in(item: Item) -> Iterator[tuple[Draft, str]]:
    """Yield a draft of each decision in the item, with the quote that is its evidence."""
    rationale = "" if item.is_release else redacted_opening(item.body, _MAX_RATIONALE_CHARACTERS)
    for quote in _quotes_in(item):
        title = one_line(cues.title_of(_PREFIX.sub("", quote)), 300)
        if title:
            draft = Draft(title=title, rationale=rationale, author=item.author, created=item.date, origin=item.url)
            yield draft, one_line(quote, 500)


def _quotes_in(item: Item) -> list[str]:
    statements = [sentence for kind, sentence in cues.statements(item.body) if kind == "decision"]
    if item.is_release:
        choices = [line for line in _release_lines(item.body) if _is_choice(line)]
        distinct = list(dict.fromkeys(choices + statements))
        return distinct[:_MOST_FROM_A_RELEASE]
    if item.is_final and _is_about_a_decision(item):
        return [item.title]
    return statements[:1]


def _release_lines(body: str) -> Iterator[str]:
    for line in body.split("\n"):
        if len(line) < _PROSE_CHARACTERS:
            without_markdown = line.strip("-*+ ").replace("**", "")
            yield _SUFFIX.sub("", without_markdown)


def _is_about_a_decision(item: Item) -> bool:
    return item.is_labelled or _is_choice(item.title) or bool(_DECISION_HEADING.search(item.body))


def _is_choice(line: str) -> bool:
    if _ANNOUNCED.match(line):
        return True
    if _ROUTINE.match(line):
        return False
    summary = _PREFIX.sub("", line)
    if _PLAINLY_A_CHOICE.match(summary):
        return True
    if not _CHANGE.match(summary):
        return False
    replaces_code = "`" in summary and bool(_REPLACEMENT.search(summary))
    return replaces_code or cues.names_technology(summary)
