"""Finding the breaches in agents' work, however it was written: in the working tree, the index and new commits."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from axiom_client.protocol.decisions import Problem
from axiom_daemon.checks import changes, engine
from axiom_daemon.checks.breaches import Breach
from axiom_daemon.checks.change import Change, between, content_hash
from axiom_daemon.checks.changes import WORKING_TREE, Target
from axiom_daemon.checks.check_set import CheckSet
from axiom_daemon.checks.conditions import Companion, MustRun
from axiom_daemon.checks.context import Context
from axiom_daemon.enforcement.open_breaches import BreachKey, Work
from axiom_daemon.git import files as git_files
from axiom_daemon.git import head, history, moves, own_commits
from axiom_daemon.shell.pushes import Pushed
from axiom_daemon.shell.staging import Staging
from axiom_daemon.stamps import is_touched_after, is_touched_since
from axiom_shims.location import Location

Place = Literal["working tree", "index", "HEAD", "other branch"]


class Sighting(NamedTuple):
    """A breach in one version of a file."""

    breach: Breach
    place: Place
    commit: str = ""
    """For a breach that has been committed, a commit that has it."""
    base: str = ""
    """For a breach that has been committed, a commit from before that."""
    branch: str = ""
    """Which other branch has it."""


class WorkScan:
    """One look at a checkout that has git. Its methods raise GitError."""

    def __init__(self, check_set: CheckSet, location: Location, work: Work) -> None:
        self._check_set = check_set
        self._location = location
        self._root = location.root
        self._work = work
        self._context = Context(location.root)
        self._index = Target(f"{location.git_dir}/index")
        self.unchecked: dict[Problem, None] = {}
        """The files that could not be checked, so far."""

    @cached_property
    def uncommitted(self) -> list[Change]:
        """All that differs between HEAD and the working tree, whoever changed it."""
        return changes.since(self._root)

    def everywhere(self) -> list[Sighting]:
        """Return the breaches that agents have added, in any version of a file."""
        staged = changes.since(self._root, target=self._index)
        uncommitted = [
            *self._uncommitted("working tree", WORKING_TREE, list(filter(self._is_agents, self.uncommitted))),
            *self._uncommitted("index", self._index, list(filter(self._is_agents, staged))),
        ]
        return [*(sighting for sighting in uncommitted if not self._is_persons(sighting)), *self.in_commits()]

    def touched_since(self, moment: float, uncommitted: list[Change]) -> list[Sighting]:
        """Return the breaches that agents have added to those of the uncommitted files that have changed since a moment."""
        touched = [change for change in uncommitted if is_touched_since(self._root, change.path, moment)]
        if not self._uncommitted("working tree", WORKING_TREE, touched):
            return []
        # A line may have been moved from any of the others.
        paths = {path for change in touched for path in (change.path, change.old_path)}
        sightings = self._uncommitted("working tree", WORKING_TREE, uncommitted)
        return [each for each in sightings if each.breach.path in paths and not self._is_persons(each)]

    def left_by_person(self, agents_idle_since: float | None) -> set[BreachKey]:
        """Return the uncommitted breaches in files that agents have not touched, or that changed while they were idle."""
        persons = []
        for change in self.uncommitted:
            is_later = agents_idle_since is not None and is_touched_after(self._root, change.path, agents_idle_since)
            if not self._is_agents(change) or (is_later and change.path not in self._known_paths):
                persons.append(change)
        return {BreachKey.of(breach) for breach in engine.check(self._check_set, persons, self._context).breaches}

    def persons_files(self) -> dict[str, str]:
        """Return a hash of each uncommitted file that agents have not touched, if some check goes by what they change."""
        if not self._check_set.has_any(MustRun, Companion):
            return {}
        return {change.path: content_hash(change) for change in self.uncommitted if not self._is_agents(change)}

    def before_commit(self, staging: Staging) -> list[Sighting]:
        """Return the breaches that agents have left in the working tree, and any that a commit would hold."""
        taken = {change.path for change in self.uncommitted if staging.takes(change.path, is_tracked=change.is_tracked)}
        changed = [change for change in self.uncommitted if change.path in taken or self._is_agents(change)]
        in_working_tree = [
            sighting
            for sighting in self._uncommitted("working tree", WORKING_TREE, changed)
            if sighting.breach.path in taken or not self._is_persons(sighting)
        ]
        in_working_tree += self._still_in("working tree", WORKING_TREE)
        in_index = [
            *self._uncommitted("index", self._index, changes.since(self._root, target=self._index)),
            *self._still_in("index", self._index),
        ]
        return [
            *(sighting for sighting in in_working_tree if not self._is_undone(sighting.breach, staging)),
            *(sighting for sighting in in_index if not staging.replaces(sighting.breach.path)),
        ]

    def _is_undone(self, breach: Breach, staging: Staging) -> bool:
        """Say whether the script that commits also takes a breach out of the working tree."""
        path = breach.path
        if staging.removes(path):
            return True
        if staging.restores(path):
            return path not in self._untracked_paths
        text = staging.text_given(path)
        if text is None:
            return False
        rewritten = between(path, None, text)
        return all(left.check != breach.check for left in self._added([rewritten], (), WORKING_TREE))

    @cached_property
    def _untracked_paths(self) -> set[str]:
        return {change.path for change in self.uncommitted if not change.is_tracked}

    def before_push(self, pushed: Pushed) -> list[Sighting]:
        """Return the breaches that agents have committed, and that a push would send."""
        if not self._committed:
            return []
        sightings = self.in_commits() if pushed.has_every_branch else []
        for revision in sorted(pushed.revisions):
            is_elsewhere = revision != "HEAD" and git_files.is_commit(self._root, revision)
            commit = history.commit_of(self._root, revision) if is_elsewhere else self._head
            if commit != self._head:
                found = self._still_in("other branch", Target(commit=commit))
                sightings += [sighting._replace(branch=revision) for sighting in found]
            elif commit:
                sightings += self._still_in("HEAD", Target(commit=commit))
        return sightings

    def in_commits(self) -> list[Sighting]:
        """Return the breaches that agents have committed, and that HEAD or another branch still has."""
        sightings = list(self._still_in("HEAD", Target(commit=self._head))) if self._head else []
        in_head = {BreachKey.of(sighting.breach) for sighting in sightings}
        for (base, commit), keys in self._committed.items():
            if not keys <= in_head:
                sightings += self._on_other_branches(base, commit, keys - in_head)
        return sightings

    def _on_other_branches(self, base: str, commit: str, keys: set[BreachKey]) -> Iterator[Sighting]:
        tips = own_commits.branches_holding(self._root, commit)
        if self._head in tips.values():  # HEAD comes after the commit, so the breach has been fixed.
            return
        for branch, tip in tips.items():
            for breach in self._surviving(base, commit, keys, Target(commit=tip)):
                yield Sighting(breach, "other branch", tip, base, branch)

    @cached_property
    def _head(self) -> str:
        return head.commit_id(self._root)

    @cached_property
    def _known_paths(self) -> set[str]:
        keys = [*(breach.key for breach in self._work.open_breaches), *self._work.allowed]
        return {key.path for key in keys}

    def _is_agents(self, change: Change) -> bool:
        """Say whether a change may be an agent's. What a person left there before the turn is not."""
        names = {change.path, change.old_path}
        if not names.isdisjoint(self._known_paths):
            return True
        mark = self._work.unchecked_since
        return mark is not None and any(is_touched_since(self._root, name, mark.time) for name in names)

    def _is_persons(self, sighting: Sighting) -> bool:
        return BreachKey.of(sighting.breach) in self._work.left_by_person

    def _uncommitted(self, place: Place, target: Target, changed: list[Change]) -> list[Sighting]:
        breaches = self._added(changed, moves.being_merged(self._location), target)
        return [Sighting(breach, place) for breach in breaches]

    def _added(self, changed: list[Change], merged: tuple[str, ...], target: Target) -> list[Breach]:
        result = engine.check(self._check_set, changed, self._context)
        self.unchecked.update(dict.fromkeys(result.unchecked))
        return engine.without_merged(result, self._check_set, self._root, merged, target).breaches

    @cached_property
    def _committed(self) -> dict[tuple[str, str], set[BreachKey]]:
        """The breaches that agents have committed, by a commit that lacks them and one that has them."""
        committed: defaultdict[tuple[str, str], set[BreachKey]] = defaultdict(set)
        for breach in self._work.open_breaches:
            commits = (breach.base, breach.commit)
            if breach.commit and (commits in committed or self._exist(commits)):
                committed[commits].add(breach.key)
        for span in self._new_commits():
            target = Target(commit=span.last)
            for added in self._added(changes.since(self._root, span.base, target), span.merged, target):
                committed[span.base, span.last].add(BreachKey.of(added))
        return committed

    def _new_commits(self) -> list[own_commits.Span]:
        mark = self._work.unchecked_since
        git_dir = self._location.git_dir
        if mark is None or git_dir is None:
            return []
        return own_commits.made_since(self._root, git_dir, mark.position, mark.time)

    def _exist(self, commits: tuple[str, str]) -> bool:
        """Say whether git still has the commits, which it does not after a new clone in the same place."""
        return all(git_files.is_commit(self._root, commit) for commit in commits if commit)

    def _still_in(self, place: Place, target: Target) -> Iterator[Sighting]:
        """Yield the committed breaches that a version of the files still has."""
        for (base, commit), keys in self._committed.items():
            for breach in self._surviving(base, commit, keys, target):
                yield Sighting(breach, place, target.commit or commit, base)

    def _surviving(self, base: str, commit: str, keys: set[BreachKey], target: Target) -> list[Breach]:
        """Return those of a commit's breaches that the target has too, under whatever name."""
        paths = {key.path for key in keys}
        paths |= {change.path for change in changes.touching(changes.since(self._root, commit, target), paths)}
        checks = {(key.decision, key.check) for key in keys}
        added = self._added(changes.touching(changes.since(self._root, base, target), paths), (), target)
        return [breach for breach in added if (breach.check.decision, str(breach.check)) in checks]
