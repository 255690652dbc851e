"""Judging a staged commit for git's pre-commit hook. The daemon and `axiomd --once` both come through here."""

from typing import NamedTuple

from axiom_daemon.checks import changes
from axiom_daemon.enforcement.enforcer import EVERY_FILE
from axiom_daemon.git import moves
from axiom_daemon.guard import blocks
from axiom_daemon.guard.guard import Guard
from axiom_daemon.hosts.git_hooks import GitHook
from axiom_shims.location import Location

_MOST_LISTED = 20


class CommitCheck(NamedTuple):
    staged: list[changes.Change]
    lines: list[str]
    """What to print for whoever commits."""
    is_refused: bool


def locate(guard: Guard, hook: GitHook) -> Location | None:
    """Return the checkout that is committing, or None outside a project."""
    location = guard.registry.locate(hook.cwd)
    if location is None or location.root != hook.cwd or not location.git_dir:
        return None
    return location


def check_commit(guard: Guard, location: Location, index: str) -> CommitCheck:
    """Check what is staged. Only a new breach of a required decision refuses the commit. Raises AxiomError."""
    snapshot = guard.enforcer.snapshot(location, EVERY_FILE)
    check_set = guard.enforcer.checks_in(snapshot, location.root)
    target = changes.Target(index)
    staged = changes.since(location.root, target=target)
    result = changes.check(check_set, location.root, staged)
    result = changes.without_merged(result, check_set, location.root, moves.being_merged(location), target)
    off = guard.disabled_rules.in_project(location.project)
    work = guard.work.of(location.root)
    breaches = [breach for breach in result.breaches if breach.check.decision not in off and not work.allows(breach)]
    required = [breach for breach in breaches if breach.check.enforcement == "required"]
    advisory = [breach for breach in breaches if breach.check.enforcement == "advisory"]

    lines = [f"axiom: {breach.path}:{breach.line}: {breach}" for breach in (required + advisory)[:_MOST_LISTED]]
    lines += [f"axiom: could not check {problem}" for problem in result.unchecked[:_MOST_LISTED]]
    if required:
        blocks.keep(
            blocks.commit_blocked_event(location.project, sorted({breach.check.decision for breach in required}))
        )
        lines.append("axiom: nothing was committed. Change the code or the decision, or use --no-verify.")
    else:
        lines += [
            f"axiom: could not read {problem}" for problem in snapshot.views[location.root].problems[:_MOST_LISTED]
        ]
    return CommitCheck(staged, lines, is_refused=bool(required))
