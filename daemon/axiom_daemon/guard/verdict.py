"""Putting the objections to one call together. The daemon and `axiomd --once` both come through here."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, NamedTuple

import msgspec

import axiom_client
import axiom_daemon
import axiom_shims
from axiom_client.folders import Folders
from axiom_client.protocol.decisions import Problem
from axiom_daemon.checks.activity import Activity, ToolCall, analyse
from axiom_daemon.enforcement.policy import Policies, Policy
from axiom_daemon.guard import project_rules
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.guard.defaults import all as defaults
from axiom_daemon.guard.loosening import Loosening
from axiom_daemon.records.ids import derived_id
from axiom_daemon.records.reading import is_inside
from axiom_shims.home import socket_path, state_folder
from axiom_shims.location import Location

_SEVERITY = ("deny", "ask", "warn")
_MAX_SHOWN = 5


class ParsedCall(NamedTuple):
    """One call, understood, with all that is needed to judge it."""

    activity: Activity
    context: CallContext
    policy: Policy
    problems: list[Problem]
    off: frozenset[str]
    code: str
    """The same for the same call in the same folder, so that a person can allow it."""

    def objections(self) -> list[Objection]:
        """Those that need no knowledge of the session."""
        return [
            *defaults.objections(self.activity, self.context, self.policy.file.protected_branches),
            *project_rules.objections(self.activity, self.context, self.policy),
        ]

    def verdict(self, objections: Iterable[Objection]) -> "Verdict":
        in_force = dict.fromkeys(each for each in objections if each.rule not in self.off)
        return Verdict(sorted(in_force, key=lambda each: _SEVERITY.index(each.action)), self.code)


class Verdict(NamedTuple):
    objections: list[Objection]
    """The gravest first."""
    code: str

    @property
    def action(self) -> Literal["pass", "warn", "ask", "deny"]:
        return self.objections[0].action if self.objections else "pass"

    @property
    def stopping(self) -> list[Objection]:
        return [each for each in self.objections if each.action != "warn"]

    @property
    def message(self) -> str:
        first = self.stopping[0]
        lines = [str(each) for each in self.stopping[:_MAX_SHOWN]]
        lines[0] = f"Axiom {'stopped this' if first.action == 'deny' else 'asks first'}. {lines[0]}"
        overriding = f"A person can allow this call once with `axiomctl allow {self.code}`"
        return "\n".join([*lines, f"{overriding}, or switch the rule off here with `axiomctl rules off {first.rule}`."])


class Guard:
    def __init__(self, folders: Folders, *, may_write: bool) -> None:
        self.policies, self.loosening = Policies(may_write=may_write), Loosening(folders.config)
        self._home = os.path.realpath(Path.home())
        code = [str(Path(package.__file__ or "").parent) for package in (axiom_shims, axiom_client, axiom_daemon)]
        ours = (state_folder(), os.path.dirname(socket_path()), folders.data, folders.config)
        self._private, self._code = (tuple(map(os.path.realpath, each)) for each in (ours, code))

    def case(
        self,
        tool: ToolCall,
        location: Location,
        cwd: str,
        *,
        temp: str = "",
        host_files: frozenset[str] = frozenset(),
        own_decisions: frozenset[str] = frozenset(),
    ) -> ParsedCall:
        # Axiom's code is fair game for an agent that is working on Axiom.
        code = tuple(folder for folder in self._code if "-packages/" in folder or not is_inside(location.root, folder))
        context = CallContext(
            location=location,
            home=self._home,
            temp=temp or "/tmp",
            private_folders=self._private + code,
            host_files=host_files,
            own_decisions=own_decisions,
        )
        variables = {
            "HOME": self._home,
            "USER": os.path.basename(self._home),
            "TMPDIR": context.temp,
            "CLAUDE_PROJECT_DIR": location.root,
        }
        cwd = os.path.join(cwd, tool.folder.replace("\0", "")) if tool.folder else cwd
        # A shell tool's other arguments, such as its description, change from one try to the next.
        identity = msgspec.json.encode(
            [location.project, cwd, tool.name, tool.script or tool.arguments], order="sorted"
        )
        activity = analyse(tool, os.path.realpath(cwd), variables)
        policy, problems = self.policies.of(location)
        return ParsedCall(
            activity, context, policy, problems, self.loosening.off(location.project), derived_id(identity.decode())
        )
