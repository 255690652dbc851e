"""The `rules.toml` that is in force in each checkout, which is the last good one while the file is broken."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from axiom_client.errors import AxiomError
from axiom_client.files import write_atomically
from axiom_client.protocol.decisions import Problem
from axiom_daemon.enforcement.policy import RULES_FILE, Policy, RulesFile
from axiom_daemon.git import history
from axiom_daemon.projects import sparse
from axiom_daemon.projects.agent_edits import AgentEditsFile, Refusal
from axiom_daemon.projects.registry import project_id
from axiom_daemon.records import layout, pack
from axiom_daemon.records.ids import derived_id
from axiom_daemon.records.reading import Unreadable
from axiom_daemon.secrets import redact
from axiom_shims.home import state_file
from axiom_shims.location import Location


class LoadedPolicy(NamedTuple):
    policy: Policy
    problems: list[Problem]


class Policies:
    """Reads each checkout's policy again whenever its file changes. Any thread that may run git may use it."""

    def __init__(self, pack_rules_of: Callable[[Location], dict[str, str]], *, may_write: bool) -> None:
        """`pack_rules_of` gives the text of the rules of each pack that binds a checkout, by the pack's name."""
        self._pack_rules_of = pack_rules_of
        self._may_write = may_write
        self._loaded: dict[str, tuple[object, LoadedPolicy]] = {}
        self._combined: dict[str, tuple[object, LoadedPolicy]] = {}
        self._agent_edits: dict[str, AgentEditsFile] = {}

    def of(self, location: Location) -> LoadedPolicy:
        """Return a checkout's own rules together with its packs'."""
        return self.beside(self._pack_rules_of(location), location)

    def beside(self, pack_rules: dict[str, str], location: Location) -> LoadedPolicy:
        """Return a checkout's own rules together with those of its packs, which the caller has read."""
        inputs = (self._own(location), pack_rules)
        combined = self._combined.get(location.root)
        if combined is None or combined[0] != inputs:
            combined = (inputs, _with_packs(*inputs))
            self._combined[location.root] = combined
        return combined[1]

    def _own(self, location: Location) -> LoadedPolicy:
        _refresh_left_out_rules(location)
        root = home_of_rules(location)
        stamp = rules_stamp(root)
        refusal = self._refusal(location.project, root, stamp)
        loaded = self._loaded.get(root)
        if loaded is None or loaded[0] != (stamp, refusal):
            policy = _before_refusal(refusal) if refusal else self._read(root, exists=stamp is not None)
            loaded = ((stamp, refusal), policy)
            self._loaded[root] = loaded
        return loaded[1]

    def _refusal(self, project: str, root: str, stamp: int | None) -> Refusal | None:
        """Return the refusal of an agent's change to the file, and forget it if the file has changed again."""
        key = project_id(project)
        if key not in self._agent_edits:
            self._agent_edits[key] = AgentEditsFile(key)
        edits = self._agent_edits[key]
        refusal = edits.read().refusal_of(root, RULES_FILE)
        if refusal is None or refusal.stamp == stamp:
            return refusal
        if self._may_write:
            with contextlib.suppress(AxiomError):  # It is not applied, whether or not it can be forgotten.
                edits.drop_refusals({refusal.code})
        return None

    def _read(self, root: str, *, exists: bool) -> LoadedPolicy:
        try:
            text = _current_text(root, exists=exists)
            policy = Policy(text)
        except Unreadable as error:
            message = redact(f"{error} The last good rules stay in force until it is mended.")
            return LoadedPolicy(Policy(_last_good(root)), [Problem(layout.shown(RULES_FILE), error.line, message)])
        if self._may_write and redact(text) != _last_good(root):
            with contextlib.suppress(AxiomError):  # A full disk must not switch the rules off.
                write_atomically(_last_good_path(root), redact(text).encode())
        return LoadedPolicy(policy, [])


def _with_packs(own: LoadedPolicy, texts: dict[str, str]) -> LoadedPolicy:
    """Add each pack's rules to a checkout's own. Those that cannot be read are left out, and reported."""
    policy = own.policy
    problems = list(own.problems)
    packs: dict[str, RulesFile] = {}
    for name, text in sorted(texts.items()):
        try:
            with_this = packs | {name: Policy(text).file}
            policy = Policy(own.policy.text, with_this)
            packs = with_this
        except Unreadable as error:
            problems.append(Problem(layout.shown(pack.name_in(name, RULES_FILE)), error.line, redact(str(error))))
    return LoadedPolicy(policy, problems)


def _refresh_left_out_rules(location: Location) -> None:
    """Look for rules that a sparse checkout keeps in git: its own, or those of the main checkout that it follows."""
    sparse.refresh(location)
    is_worktree = location.root != location.project and location.common_dir == f"{location.project}/.git"
    if is_worktree and not sparse.exists(location.root, RULES_FILE):
        sparse.refresh(location._replace(root=location.project, git_dir=location.common_dir))


def _before_refusal(refusal: Refusal) -> LoadedPolicy:
    return LoadedPolicy(Policy(refusal.earlier or ""), [Problem(layout.shown(RULES_FILE), None, refusal.message)])


def rules_stamp(root: str) -> int | None:
    """Return a number that changes whenever a checkout's rules file does, or None if it has none."""
    return sparse.stamp(root, RULES_FILE)


def home_of_rules(location: Location) -> str:
    """Return the checkout whose rules file counts. A worktree with none of its own follows the main checkout's."""
    if location.project == location.root or sparse.exists(location.root, RULES_FILE):
        return location.root
    if sparse.exists(location.project, RULES_FILE):
        return location.project
    return location.root


def weakens(root: str, after: str | None) -> bool:
    """Say whether a change to the file does anything but add to it. None stands for text that is not known.

    Mending a broken file is judged against the last good one.
    """
    if after is None:
        return True
    try:
        old = Policy(sparse.text_or_nothing(root, RULES_FILE) or _last_good(root))
    except Unreadable:
        old = Policy(_last_good(root))
    try:
        return not Policy(after).file.keeps_all_of(old.file)
    except Unreadable:
        return True


def _current_text(root: str, *, exists: bool) -> str:
    """Return the file's text, or nothing if the checkout has none. Raises Unreadable."""
    if exists:
        return sparse.read_text(root, RULES_FILE)
    if _last_good(root).strip() and RULES_FILE not in history.ever_committed_names(root, layout.FOLDER):
        raise Unreadable(
            f"it vanished before it was committed. Copy it back from {_last_good_path(root)}, "
            "or leave an empty file to drop its rules."
        )
    return ""


def move_last_good(old_root: str, new_root: str) -> None:
    """Give a checkout that has moved the last good rules that it had."""
    with contextlib.suppress(FileNotFoundError):
        _last_good_path(old_root).replace(_last_good_path(new_root))


def _last_good_path(root: str) -> Path:
    return Path(state_file(f"policies/{derived_id(root)}.toml"))


def _last_good(root: str) -> str:
    path = _last_good_path(root)
    return path.read_text(encoding="utf-8") if path.exists() else ""
