"""Decisions in commits: the trailers that carry them, and those that a change to a manifest implies."""

from collections.abc import Iterator
from typing import get_args

from axiom_client.protocol.decisions import Decision, DecisionType, Draft
from axiom_client.text import one_line
from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import Catalogue
from axiom_daemon.checks import manifests
from axiom_daemon.checks.change import Change
from axiom_daemon.checks.uses import Use
from axiom_daemon.decisions.lines import reason_of
from axiom_daemon.git import head, trailers
from axiom_daemon.records.reading import decode
from axiom_daemon.records.tidying import tidy_time

_DECISION_TRAILER = "Axiom-Decision"
_DECISION_TYPES: dict[str, DecisionType] = {name: name for name in get_args(DecisionType)}
_RATIONALE_BYTES = 500
# More new dependencies than this is scaffolding, of which only those that fill a known role are choices.
_MOST_UNKNOWN_DEPENDENCIES = 3
_TYPE_STUB_PREFIXES = ("@types/", "types-")


def trailers_for(decision: Decision) -> list[str]:
    """Write the lines that carry a decision in a commit message."""
    values = {
        _DECISION_TRAILER: one_line(decision.title),
        "Axiom-Rationale": one_line(reason_of(decision), _RATIONALE_BYTES),
        "Axiom-Type": decision.type,
    }
    return [f"{name}: {value}" for name, value in values.items() if value]


def from_trailers(root: str, since: str) -> Iterator[Draft]:
    """Yield the decisions in the history's trailers, oldest first. `since` is a commit, a date, or empty."""
    for commit in _commits_with_decisions(root, since):
        for fields in _fields_by_decision(commit.trailers):
            if fields["decision"]:
                yield _draft_from(fields, commit)


def _commits_with_decisions(root: str, since: str) -> list[trailers.Commit]:
    if not head.commit_id(root):
        return []
    if not since:
        return trailers.commits_with(root, _DECISION_TRAILER)
    if commit_hash := trailers.resolve_commit(root, since):
        return trailers.commits_with(root, _DECISION_TRAILER, after_commit=commit_hash)
    return trailers.commits_with(root, _DECISION_TRAILER, since_time=tidy_time(since, "--since"))


def _fields_by_decision(trailer_lines: str) -> list[dict[str, str]]:
    """Group a commit's trailers. Each `Axiom-Decision` starts a decision, and the trailers after it describe that."""
    decisions: list[dict[str, str]] = []
    for line in trailer_lines.splitlines():
        name, _, value = line.partition(":")
        name = name.strip().lower()
        if name == _DECISION_TRAILER.lower():
            decisions.append({})
        if decisions:
            decisions[-1][name.removeprefix("axiom-")] = value.strip()
    return decisions


def _draft_from(fields: dict[str, str], commit: trailers.Commit) -> Draft:
    alternatives = fields.get("alternative", "").split("; ")
    type_name = fields.get("type", "").lower()
    return Draft(
        title=fields["decision"],
        rationale=fields.get("rationale", ""),
        alternatives=tuple(alternative for alternative in alternatives if alternative),
        type=_DECISION_TYPES.get(type_name, "technical"),
        author=commit.author,
        created=commit.date,
        origin=f"commit {commit.short_hash}",
    )


def new_dependencies(changed: list[Change]) -> list[tuple[str, Use]]:
    """Return each dependency that the changes add, after the path of its manifest."""
    added = []
    for change in changed:
        if not manifests.is_manifest(change.path):
            continue
        try:
            content = change.after()
        except OSError:  # Too large to read.
            continue
        names_before = {use.name for use in _dependencies_in(change.path, change.before().content)}
        for use in _dependencies_in(change.path, content):
            if use.name not in names_before:
                added.append((change.path, use))
    return added


def _dependencies_in(path: str, content: bytes) -> list[Use]:
    return manifests.dependencies_in(path, decode(content))


def from_dependencies(added: list[tuple[str, Use]], catalogue: Catalogue, decided: str) -> Iterator[tuple[Draft, str]]:
    """Yield a draft and its evidence for each new dependency that no title in `decided` names."""
    decided_words = set(words.split_lower(decided))
    is_scaffolding = len(added) > _MOST_UNKNOWN_DEPENDENCIES
    for path, use in added:
        technology, role = catalogue.package_owner(use.ecosystem, use.name) or (None, "")
        if is_scaffolding and not technology:
            continue
        name = technology.name if technology else use.name
        if name.startswith(_TYPE_STUB_PREFIXES):
            continue
        unscoped_name = use.name.rpartition("/")[2]
        if any(decided_words.issuperset(words.split_lower(each)) for each in (name, unscoped_name)):
            continue
        title = f"Use {name} as the {role}" if role else f"Use {name}"
        folder = path.rpartition("/")[0]
        paths = (f"{folder}/**",) if folder else ()
        yield Draft(title=title, paths=paths, origin=path), f"{path}:{use.line} adds {use.name}"
