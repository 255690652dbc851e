"""Decisions whose paths have all vanished. One for code that is yet to be written is not stale."""

import os
from collections.abc import Iterable

from axiom_daemon.checks import tree
from axiom_daemon.git import run as git
from axiom_daemon.projects.project import Project
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View
from axiom_daemon.records.scope import stems

_HISTORY_COMMITS = "2000"


def _bound(view: View, paths: Iterable[str]) -> set[str]:
    return {held.id for path in paths for held in view.scoped_to(path)}


def _remember(project: Project, ids: Iterable[str]) -> None:
    project.db.run_many("INSERT OR IGNORE INTO had_files VALUES (?, ?)", ((project.id, each) for each in ids))


def note_present(project: Project, root: str, decisions: Iterable[DecisionRecord]) -> None:
    """A quick look, for decisions just recorded."""
    if ids := [
        e.id
        for e in decisions
        if any(stem and os.path.lexists(f"{root}/{stem[:-1]}") for stem in stems(e.decision.paths))
    ]:
        _remember(project, ids)


def stale_ids(project: Project, root: str) -> set[str]:
    view, location = project.views[root], project.checkouts[root].location
    if not (scoped := {held.id for held in view.active.values() if held.decision.paths}):
        return set()
    present = _bound(view, tree.files_of(location))
    had_files = {each for (each,) in project.db.run("SELECT id FROM had_files WHERE project = ?", project.id)}
    if present - had_files:
        _remember(project, present - had_files)
    if scoped - present - had_files and location.git_dir:
        deleted = git.ask(
            root, "log", "-n", _HISTORY_COMMITS, "--diff-filter=D", "--no-renames", "--name-only", "-z", "--format="
        )
        had_files |= _bound(view, {name.strip() for name in (deleted or "").split("\0")} - {""})
    return (scoped - present) & had_files
