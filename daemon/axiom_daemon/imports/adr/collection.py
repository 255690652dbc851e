"""Reading ADRs together: which files are records, which replaces which, and what git knows of them."""

import contextlib
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from msgspec.structs import replace

from axiom_client.errors import AxiomError
from axiom_client.text import one_line, slug
from axiom_daemon.git import run as git
from axiom_daemon.imports import own
from axiom_daemon.imports.adr import record
from axiom_daemon.imports.adr.links import Relation
from axiom_daemon.imports.adr.record import Record, stem_of
from axiom_daemon.imports.batch import At, ImportBatch
from axiom_daemon.imports.dates import read_date
from axiom_daemon.imports.outline import plain, split_front_matter

SUFFIXES = (".md", ".mdx", ".markdown", ".rst", ".adoc")
FOLDER_NAME = re.compile(r"(?i)\.?(?:.*[-_])?m?adrs?|(?:.*[-_ ])?decisions?(?:[-_ ](?:records?|logs?))?")
_NUMBER = re.compile(r"(?:[a-z]{1,4}[-_ ]?)?(\d+)(?:[-_ .]+|$)")
_NO_RECORD = re.compile(
    r"(?:(?:[a-z]{1,5}[-_]?){0,2}(?:\d+|[xn]{3,})[-_.])?_?(?:(?:m?adr|decision|record)[-_.]?)*(?:template|skeleton)(?:[-_.](?:bare|minimal|short|full|adr))*"
    r"|_?(?:readme|index|toc|summary|contents|changelog|contributing|license|process|sidebar)(?:\.\w+)?"
)
_TARGET = re.compile(
    r"\]\(\s*<?([^()\s>]+)|<([^<>\s]+)>|:(?:doc|ref):`([^`<]+)`|([^\s()\[\]]+\.(?:md|rst|adoc))\b|(https?://\S+)|\b(\w*\d+(?:-[\w.]*\w){2,})"
)
_REFERENCE = re.compile(
    r"(?i)(?:\b(?:adr|decision|record)[ #_-]*|^[\W_]*(?<!#)|\[|, *|\band +|\b(?=0))(\d{1,5})\b(?![-/.]\d)"
)


def _number(stem: str) -> int | None:
    return int(found[1]) if (found := _NUMBER.match(stem)) else None


def _words(stem: str) -> str:
    return slug(_NUMBER.sub("", stem, count=1) if _NUMBER.match(stem) else stem)


class _Finder:
    """A link's name is believed before its number, which goes stale when records are renumbered."""

    def __init__(self, records: list[Record]) -> None:
        self._by: defaultdict[object, list[Record]] = defaultdict(list)
        for each in records:
            for key in (
                each.stem,
                ("words", _words(each.stem)),
                _number(each.stem),
                ("title", slug(each.decision.title)),
            ):
                self._by[key].append(each)

    def _one(self, source: Record, *keys: object) -> list[Record]:
        for key in (key for key in keys if key is not None and key not in (("words", ""), ("title", ""))):
            found = [each for each in self._by.get(key, ()) if each is not source]
            beside = [each for each in found if os.path.dirname(each.at.path) == os.path.dirname(source.at.path)]
            if len(beside or found) == 1:
                return beside or found
        return []

    def _is_foreign(self, target: str) -> bool:
        """Whether it is a record of some other log, whose numbers mean nothing here."""
        stem = stem_of(target)
        is_far = "://" in target or target.startswith("../../")
        is_a_record = _number(stem) is not None and bool(_words(stem))
        return is_far and is_a_record and not (self._by.get(stem) or self._by.get(("words", _words(stem))))

    def named(self, source: Record, whom: str) -> list[Record]:
        targets = [unquote(next(filter(None, groups))).partition("#")[0] for groups in _TARGET.findall(whom)]
        if targets and all(re.search(r"/(?:issues|pull|merge_requests|discussions|commit)/", each) for each in targets):
            return []
        stems = [stem_of(each) for each in targets if each and not self._is_foreign(each)]
        if any(targets) and not stems:
            return []
        found = [each for stem in stems for each in self._one(source, stem, ("words", _words(stem)), _number(stem))]
        text = plain(whom)
        numbers = (
            [] if found else [each for number in _REFERENCE.findall(text) for each in self._one(source, int(number))]
        )
        return found or self._one(source, ("title", slug(re.sub(r"(?i)^\W*(?:adr)?[\W\d]*", "", text)))) or numbers


def _replacements(haul: ImportBatch, records: list[Record]) -> Iterator[tuple[Record, Record]]:
    """The old and the new of each pair, whichever of the two says so."""
    finder, pairs, partial = _Finder(records), {}, set()
    for source, relation in ((each, relation) for each in records for relation in each.relations):
        others = finder.named(source, relation.whom)
        for old, new in ((source, other) if relation.is_replaced else (other, source) for other in others):
            pairs[old.at, new.at] = old, new
            partial.update([(old.at, new.at)] * relation.is_partial)
        if not others and _names_a_record(relation):
            haul.warn(
                At(source.at.path, relation.line),
                f"`{one_line(plain(relation.whom), 80)}` is not among the records read.",
            )
    return (pair for key, pair in pairs.items() if key not in partial)


def _names_a_record(relation: Relation) -> bool:
    return not relation.is_partial and re.search(r"\d|\]\(", relation.whom) is not None


def _first_commits(folder: str) -> dict[str, tuple[str, str]]:
    """The author and date of the commit that added each file, by its path."""
    found: dict[str, tuple[str, str]] = {}
    with contextlib.suppress(AxiomError):
        if (git.ask(folder, "rev-parse", "--is-shallow-repository") or "").strip() == "false":
            log = git.ask(
                folder,
                "log",
                "--diff-filter=A",
                "--no-renames",
                "--relative",
                "--name-only",
                "-z",
                "--format=%x01%an%x00%aI",
                "--",
                ".",
            )
            for author, date, *names in (commit.split("\0") for commit in (log or "").split("\x01")[1:]):
                found |= {f"{folder}/{name.lstrip(chr(10))}": (author, date) for name in names}
    return found


def _records_in(haul: ImportBatch, paths: list[str], is_named: bool, advance: Callable[[], None]) -> Iterator[Record]:
    for path in paths:
        advance()
        name = os.path.splitext(os.path.basename(path))[0].lower()
        if _NO_RECORD.fullmatch(name) and not (
            name in ("readme", "index") and _NUMBER.match(stem_of(path)) and not is_named
        ):
            haul.skip(At(path), "an index or a template, not a record.")
        elif (text := haul.text_of(path)) is not None:
            front, body = split_front_matter(text)
            if "axiom" in front:
                own.read_madr(haul, path, front, body)
            elif not body.strip():
                haul.fail(At(path, 1), "the file is empty.")
            else:
                yield record.read(haul, path, front, body)


def read(haul: ImportBatch, paths: list[str], advance: Callable[[], None]) -> None:
    candidates = list(_records_in(haul, paths, len(paths) == 1 and not _NUMBER.match(stem_of(paths[0])), advance))
    votes: defaultdict[str, list[bool]] = defaultdict(list)
    for each in (each for each in candidates if _NUMBER.match(each.stem)):
        votes[os.path.dirname(each.at.path)].append(each.is_evident)
    logs = {
        folder
        for folder, each in votes.items()
        if FOLDER_NAME.fullmatch(os.path.basename(folder)) or 2 * sum(each) >= len(each)
    }
    records = []
    for each in candidates:
        if each.is_evident or (_NUMBER.match(each.stem) and os.path.dirname(each.at.path) in logs):
            records.append(each)
        else:
            haul.skip(At(each.at.path), "it has no status or decision, so it is not a record.")
    decisions = {each.at: each.decision for each in records}
    for old, new in _replacements(haul, records):
        decisions[new.at] = replace(decisions[new.at], supersedes=(*decisions[new.at].supersedes, old.decision.id))
        is_stated = any(each.is_replaced for each in old.relations)
        if old.decision.status != "rejected" and (is_stated or new.decision.status not in ("proposed", "rejected")):
            decisions[old.at] = replace(decisions[old.at], status="superseded")
    is_bare = any(not (each.dated[0] and each.decision.author) for each in records)
    commits = _first_commits(os.path.commonpath([os.path.dirname(each.at.path) for each in records])) if is_bare else {}
    for each in records:
        for at, note in each.notes:
            haul.warn(at, note)
        author, committed = commits.get(each.at.path, ("", ""))
        created = haul.date(*each.dated) or _date_in_name(each.stem) or committed
        haul.add_decision(replace(decisions[each.at], created=created, author=each.decision.author or author), each.at)


def _date_in_name(stem: str) -> str:
    with contextlib.suppress(ValueError):
        return read_date(found[0]) if (found := re.match(r"\d{4}-?\d\d-?\d\d(?!\d)", stem)) else ""
    return ""
