"""Where a call is made, and one thing that the guard says against it."""

import os
from collections.abc import Callable

from msgspec import Struct, field

from axiom_client.protocol.rules import Action
from axiom_client.text import one_line
from axiom_daemon.enforcement.open_breaches import BreachKey
from axiom_daemon.guard.made_files import MadeFiles
from axiom_daemon.records.reading import is_inside, relative_to
from axiom_daemon.secrets import redact, redacted_opening
from axiom_daemon.shell.command import for_display
from axiom_shims.location import Location, find_project


class CallContext(Struct, frozen=True, kw_only=True):
    location: Location
    """The session's checkout, wherever the call itself points."""
    home: str
    temp: str
    private_folders: tuple[str, ...] = ()
    """Axiom's own state, data, configuration and code."""
    host_files: frozenset[str] = frozenset()
    """The agent hosts' files that hold Axiom's hooks."""
    is_own_draft: Callable[[str], bool] = lambda path: False
    """Says whether the decision or check in a file is one that the session may still change."""
    made_files: MadeFiles = field(default_factory=MadeFiles)

    def relative(self, path: str) -> str | None:
        """Return the path from the top of whichever of this project's checkouts holds it, or None if none does."""
        if not path.startswith("/"):
            return None
        root = self.location.root
        is_plainly_here = path == root or (is_inside(root, path) and not self._may_be_in_a_worktree(path))
        if not is_plainly_here:
            holder = find_project(os.path.dirname(path), (self.location.project,))
            if holder is None:
                return None
            root = holder.root
        return relative_to(root, path)

    def _may_be_in_a_worktree(self, path: str) -> bool:
        """Say whether a path under the session's root may be in another checkout, as beside a bare repository."""
        location = self.location
        return "/worktrees/" in path or os.path.dirname(location.project) == location.root


class Objection(Struct, frozen=True):
    rule: str
    action: Action
    target: str
    reason: str
    advice: str = ""
    """What the agent should do instead."""
    topic: str = ""
    """What a warning is about, if not its target. Each is given once."""
    breach: tuple[str, BreachKey] | None = None
    """For a decision's objection, the checkout and what breaks the decision there."""
    check: str = ""
    """The key of the check, if it has a file of its own."""
    line: int = 0
    """The line that breaks the decision, if one does."""
    is_personal: bool = False
    """Whether it comes from one of the user's personal decisions."""
    is_a_doubt: bool = False
    """Whether it is only that something cannot be known, which is no reason to stop a project's script."""

    def __str__(self) -> str:
        target = one_line(redacted_opening(for_display(self.target), 2000), 120 if self.breach else 200)
        return f"[{self.rule}] `{target}`: {one_line(redact(self.reason), 700)} {self.advice}".strip()
