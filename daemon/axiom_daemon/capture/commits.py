"""Decisions in commits: the trailers that carry them, and those that a change to a manifest implies."""

from collections.abc import Iterator
from typing import get_args

from axiom_client.protocol.decisions import Decision, DecisionType, Draft
from axiom_client.text import one_line
from axiom_daemon.catalogue import words
from axiom_daemon.catalogue.model import Catalogue
from axiom_daemon.checks import manifests
from axiom_daemon.checks.tree import Change
from axiom_daemon.checks.uses import Use
from axiom_daemon.decisions.lines import reason_of
from axiom_daemon.git import run as git
from axiom_daemon.records.tidying import tidy_time

_RATIONALE_BYTES = 500
# More new dependencies than this is scaffolding, of which only those that fill a known role are choices.
_MOST_UNKNOWN_DEPENDENCIES = 3
_HISTORY_SECONDS = 120


def trailers_for(decision: Decision) -> list[str]:
    values = {
        "Decision": one_line(decision.title),
        "Rationale": one_line(reason_of(decision), _RATIONALE_BYTES),
        "Type": decision.type,
    }
    return [f"Axiom-{name}: {value}" for name, value in values.items() if value]


def from_trailers(root: str, since: str) -> Iterator[Draft]:
    """The decisions in the history's trailers, oldest first. `since` is a commit or a date, or empty."""
    if git.ask(root, "rev-parse", "--quiet", "--verify", "HEAD") is None:
        return
    is_commit = since and git.ask(root, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{since}^{{commit}}")
    span = [f"{is_commit.strip()}..HEAD"] if is_commit else [f"--since={tidy_time(since, '--since')}"] if since else []
    layout = "--format=%h%x00%an%x00%aI%x00%(trailers:only,unfold)"
    log = git.required(
        root, "log", "--reverse", "-z", "-i", "--grep=^Axiom-Decision", layout, *span, "--", seconds=_HISTORY_SECONDS
    )
    fields = log.split("\0")
    for commit, author, date, trailers in zip(*[iter(fields)] * 4, strict=False):
        groups: list[dict[str, str]] = []
        for name, _, value in (line.partition(":") for line in trailers.splitlines()):
            groups += [{}] * (name.strip().lower() == "axiom-decision")
            if groups:
                groups[-1] = groups[-1] | {name.strip().lower().removeprefix("axiom-"): value.strip()}
        for group in (group for group in groups if group["decision"]):
            kind: DecisionType = next(
                (each for each in get_args(DecisionType) if each == group.get("type", "").lower()), "technical"
            )
            yield Draft(
                title=group["decision"],
                rationale=group.get("rationale", ""),
                alternatives=tuple(filter(None, group.get("alternative", "").split("; "))),
                type=kind,
                author=author,
                created=date,
                origin=f"commit {commit}",
            )


def new_dependencies(changed: list[Change]) -> list[tuple[str, Use]]:
    found = []
    for change in (each for each in changed if manifests.is_manifest(each.path)):
        old, new = (
            manifests.dependencies_in(change.path, read().decode("utf-8-sig", errors="replace"))
            for read in (change.before, change.after)
        )
        found += [(change.path, use) for use in new if use.name not in {each.name for each in old}]
    return found


def from_dependencies(added: list[tuple[str, Use]], catalogue: Catalogue, decided: str) -> Iterator[tuple[Draft, str]]:
    """A draft and its evidence for each new dependency that no title in `decided` names."""
    named = set(words.folded(decided))
    for path, use in added:
        technology, role = catalogue.package_owner(use.ecosystem, use.name) or (None, "")
        name = technology.name if technology else use.name
        is_named = any(set(words.folded(each)) <= named for each in (name, use.name.rpartition("/")[2]))
        if (
            not is_named
            and (technology or len(added) <= _MOST_UNKNOWN_DEPENDENCIES)
            and not name.startswith(("@types/", "types-"))
        ):
            folder = path.rpartition("/")[0]
            title = f"Use {name}" + f" as the {role}" * bool(role)
            yield (
                Draft(title=title, paths=(f"{folder}/**",) * bool(folder), origin=path),
                f"{path}:{use.line} adds {use.name}",
            )
