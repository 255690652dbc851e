"""Finding the commits that were made in a checkout, as opposed to those that git brought there."""

from typing import NamedTuple

from axiom_daemon.git import moves, run
from axiom_daemon.git.moves import Position, Step

_MOST_REFLOG_ENTRIES = 200


class Span(NamedTuple):
    """Commits that were made one after another."""

    base: str
    """The commit before them; empty if they begin the history."""
    last: str
    merged: tuple[str, ...] = ()
    """For a merge, which is a span by itself, the commits that it took in."""


def made_since(root: str, git_dir: str, start: Position, start_time: float) -> list[Span]:
    """Return what has been committed here since HEAD stood at `start`, oldest first. Raises GitError."""
    spans: list[Span] = []
    for step in moves.steps_since(root, git_dir, start)[1]:
        span = _span_of(root, step, start_time)
        if span is None:
            continue
        if spans and spans[-1].last == span.base and not spans[-1].merged and not span.merged:
            spans[-1] = spans[-1]._replace(last=span.last)
        else:
            spans.append(span)
    return spans


def _span_of(root: str, step: Step, start_time: float) -> Span | None:
    if not step.new:
        return None
    if not step.action:
        return _unlogged_span(root, step, start_time)
    if step.action.startswith(b"commit (merge)"):
        other_parents = run.required(root, "rev-parse", f"{step.new}^@").split()[1:]
        return Span(step.old, step.new, tuple(other_parents))
    return None if step.is_move else Span(step.old, step.new)


def _unlogged_span(root: str, step: Step, start_time: float) -> Span | None:
    """Tell a commit from a pull or a switch with no reflog to go by: it is new, and no remote has it."""
    excluded = [step.old] if step.old else []
    options = ("--first-parent", "--no-merges", "--parents", f"--max-age={int(start_time)}")
    lines = (run.ask(root, "rev-list", *options, step.new, "--not", *excluded, "--remotes", "--") or "").splitlines()
    if not lines:
        return None
    _oldest, _, parent = lines[-1].partition(" ")
    return Span(parent, step.new)


def branches_holding(root: str, commit: str) -> dict[str, str]:
    """Return the last commit of each local branch that has `commit` in its history, by the branch's name."""
    options = ("--format=%(refname:lstrip=2) %(objectname)", f"--contains={commit}")
    lines = (run.ask(root, "for-each-ref", *options, "refs/heads") or "").splitlines()
    return dict(line.split(" ") for line in lines)


def branch_made_on(root: str, commit: str) -> str:
    """Return the branch on which a commit was made, if its reflog says so and it still has the commit."""
    for branch in branches_holding(root, commit):
        options = ("--walk-reflogs", f"--max-count={_MOST_REFLOG_ENTRIES}", "--format=%H %gs")
        entries = (run.ask(root, "log", *options, f"refs/heads/{branch}", "--") or "").splitlines()
        if any(entry.startswith((f"{commit} commit", f"{commit} revert")) for entry in entries):
            return branch
    return ""
