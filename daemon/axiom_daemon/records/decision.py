"""The decision file: `.axiom/decisions/SLUG-ID.md`."""

import hashlib
import re
import unicodedata
from datetime import datetime
from typing import Any, TypeVar

import msgspec
from msgspec.structs import astuple, replace

from axiom_client.protocol import loose
from axiom_client.protocol.decisions import Content, Decision, Draft, Forbids
from axiom_client.protocol.loose import FieldError
from axiom_daemon import clock
from axiom_daemon.records import frontmatter
from axiom_daemon.records.ids import check_id, derived_id
from axiom_daemon.records.matching import BadPattern, CommandSet, RegexSet
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.records.scope import check_globs
from axiom_daemon.secrets import without_secrets

FOLDER = "decisions"
MAX_TITLE_CHARACTERS = 1000
MAX_LIST_ITEMS = 200
_ORDER = (
    *("id", "title", "status", "type", "enforcement", "confidence", "paths", "alternatives", "constraints"),
    *("forbids", "supersedes", "created", "author", "agent", "session", "branch", "origin"),
)
_NOTHING = Forbids()
_PASTED_CODES = re.compile(r"\x1b\[[0-9;]*m|\x00")
_YEAR_FIRST = re.compile(r"(\d{4})[/.-](\d\d?)[/.-](\d\d?)\b")

AnyDraft = TypeVar("AnyDraft", bound=Draft)


def tidy(draft: AnyDraft) -> AnyDraft:
    """The one spelling of a decision, without secrets, whether it came from a request or a file. Raises FieldError."""
    draft = without_secrets(draft)
    title = _line(draft.title)
    if not title:
        raise FieldError("title", "The title is empty. Say in one line what was decided.")
    if len(title) > MAX_TITLE_CHARACTERS:
        raise FieldError(
            "title", f"The title is over {MAX_TITLE_CHARACTERS:,} characters. Move detail to the rationale."
        )
    lists = {
        name: _lines(name, getattr(draft, name)) for name in ("alternatives", "constraints", "paths", "supersedes")
    }
    lists["paths"] = tuple(path.removeprefix("./") or "**" if path != "." else "**" for path in lists["paths"])
    lists["supersedes"] = tuple(map(str.lower, lists["supersedes"]))
    check_globs("paths", lists["paths"])
    forbids = _tidy_forbids(draft.forbids) if draft.forbids != _NOTHING else _NOTHING
    rationale = unicodedata.normalize("NFC", "\n".join(line.rstrip() for line in draft.rationale.splitlines())).strip()
    return replace(draft, title=title, forbids=forbids, rationale=rationale, created=tidy_time(draft.created), **lists)


def _tidy_forbids(given: Forbids) -> Forbids:
    # White space means something in a pattern.
    forbids = replace(
        Forbids(*(_lines("forbids", each) for each in astuple(given))), patterns=tuple(filter(None, given.patterns))
    )
    check_globs("forbids", forbids.paths)
    try:
        RegexSet((each, None) for each in forbids.patterns)
        CommandSet((each, None) for each in forbids.commands)
    except BadPattern as error:
        raise FieldError("forbids", f"In `forbids`, {error}.") from error
    return forbids


def _line(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(_PASTED_CODES.sub("", text).split()))


def _lines(name: str, items: tuple[str, ...]) -> tuple[str, ...]:
    if len(items) > MAX_LIST_ITEMS:
        raise FieldError(name, f"`{name}` has over {MAX_LIST_ITEMS} items. Split the decision.")
    return tuple(dict.fromkeys(filter(None, map(_line, items))))


def tidy_time(text: str) -> str:
    if not text:
        return ""
    padded = _YEAR_FIRST.sub(lambda date: f"{date[1]}-{date[2]:0>2}-{date[3]:0>2}", text.strip().upper(), count=1)
    try:
        return clock.stamp(datetime.fromisoformat(padded))
    except (ValueError, OverflowError) as error:
        raise FieldError("created", f"`created` must be a date such as 2026-03-14, not `{text[:40]}`.") from error


def revision_of(content: Content) -> str:
    """A hash of what the decision says. Its status and provenance are no part of it."""
    values = [getattr(content, name) for name in Content.__struct_fields__]
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()[:16]


def file_name(decision: Decision) -> str:
    plain = unicodedata.normalize("NFKD", decision.title).encode("ascii", "ignore").decode().lower()
    slug = "-".join(re.findall(r"[a-z0-9]+", plain))[:48].strip("-")
    return f"{FOLDER}/{slug or 'decision'}-{decision.id}.md"


def render(decision: Decision) -> str:
    fields: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(decision))
    kept = {name: fields[name] for name in _ORDER if fields[name] not in ("", None, [], {})}
    return frontmatter.render(kept, decision.rationale)


def parse(name: str, text: str) -> Decision:
    """Read a decision. One without an id gets it from its file's name, so that every clone agrees."""
    document = frontmatter.parse(text)
    fields = {key.lower(): value for key, value in document.fields.items()}
    try:
        decision = loose.convert({**fields, "id": fields.get("id") or derived_id(name)}, Decision)
        rationale = "\n\n".join(filter(None, (decision.rationale, document.body)))
        return tidy(replace(decision, id=check_id("id", decision.id), rationale=rationale))
    except FieldError as error:
        raise Unreadable(str(error), document.lines.get(error.field, 1)) from error
