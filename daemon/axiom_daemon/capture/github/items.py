"""One pull request, issue or release, and the decisions that simple cues find in it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from axiom_client.nested import list_at, text_at
from axiom_client.protocol.decisions import Draft
from axiom_client.text import one_line
from axiom_daemon.capture import cues

_PREFIX = re.compile(r"(?i)^(?:\W*(?:[a-z]+(?:\([^()]*\))?!?:|\[[^\[\]]*\]|[A-Z]+-\d+:?)\s+)*")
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
_MOST_EACH = 5


class Item(NamedTuple):
    url: str
    title: str
    body: str
    author: str
    date: str
    is_release: bool
    is_labelled: bool
    is_final: bool
    """False for an open issue, which may yet come to a decision."""

    @property
    def text(self) -> str:
        return f"{self.title}\n\n{self.body}"


def item_of(kind: str, fields: dict[str, Any]) -> Item | None:
    """None for what decides nothing: unmerged, declined, a draft, or a bot's."""
    author = text_at(fields, "user", "login") or text_at(fields, "author", "login")
    date = text_at(fields, {"pulls": "merged_at", "issues": "closed_at", "releases": "published_at"}[kind])
    is_declined = "pull_request" in fields or fields.get("state_reason") in ("not_planned", "duplicate")
    if (is_declined if kind == "issues" else not date or fields.get("draft")) or (
        author.endswith("[bot]") and kind != "releases"
    ):
        return None
    title = text_at(fields, "title") or text_at(fields, "name") or text_at(fields, "tag_name")
    body = re.sub(r"(?s)<!--.*?(?:-->|\Z)", "", text_at(fields, "body")[:100_000]).replace("\r\n", "\n").strip()
    labels = " ".join(text_at(each, "name") for each in list_at(fields, "labels"))
    title, body = (each.encode(errors="replace").decode() for each in (title, body))
    url, updated = text_at(fields, "html_url"), text_at(fields, "updated_at")
    return Item(url, title, body, author, date or updated, kind == "releases", bool(_LABELS.search(labels)), bool(date))


def _is_choice(line: str) -> bool:
    said = _PREFIX.sub("", line)
    is_change = _CHANGE.match(said) and (
        cues.names_technology(said) or (re.search(r"(?i)^replac|instead of", said) and "`" in said)
    )
    return bool(_ANNOUNCED.match(line) or (not _ROUTINE.match(line) and (is_change or _PLAINLY_A_CHOICE.match(said))))


def decisions_in(item: Item) -> Iterator[tuple[Draft, str]]:
    """Each with its evidence."""
    said = [sentence for kind, sentence in cues.statements(item.body) if kind == "decision"]
    if item.is_release:
        lines = (
            _SUFFIX.sub("", line.strip("-*+ ").replace("**", "")) for line in item.body.split("\n") if len(line) < 400
        )
        found = list(dict.fromkeys([*filter(_is_choice, lines), *said]))[:_MOST_EACH]
    elif item.is_final and (
        item.is_labelled or _is_choice(item.title) or re.search(r"(?im)^#+ *decision\s*$", item.body)
    ):
        found = [item.title]
    else:
        found = said[:1]
    for quote in found:
        if title := one_line(cues.title_of(_PREFIX.sub("", quote)), 300):
            rationale = "" if item.is_release else item.body[:4000]
            yield (
                Draft(title=title, rationale=rationale, author=item.author, created=item.date, origin=item.url),
                one_line(quote, 500),
            )
