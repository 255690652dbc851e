"""One tool call, parsed, with all that is needed to judge it."""

import os
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from axiom_client.protocol.decisions import Problem
from axiom_daemon.checks.activity import Activity
from axiom_daemon.enforcement.policy import Policy
from axiom_daemon.guard import project_rules, script_secrets
from axiom_daemon.guard.call_checkouts import CallCheckouts
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.guard.defaults import all as defaults
from axiom_daemon.guard.read_only import only_reads
from axiom_daemon.guard.verdict import Verdict
from axiom_daemon.shell import gitcall
from axiom_shims.location import Location

_GRAVEST_FIRST = ("deny", "ask", "warn")


class ParsedCall(NamedTuple):
    activity: Activity
    context: CallContext
    checkouts: CallCheckouts
    policy: Policy
    problems: list[Problem]
    """What is wrong with `rules.toml`."""
    off: frozenset[str]
    """The rules that the user has switched off in this project."""
    code: str
    """The same for the same call in the same folder, so that a person can allow it."""
    with_scripts: Activity | None = None
    """The activity with what the project's own scripts would do, if the call runs any and they have been read."""

    def objections(self) -> list[Objection]:
        """Return what the default policy and the project's rules say against the call."""
        protected_branches = self.policy.in_force.protected_branches
        found = [
            *defaults.objections(self.activity, self.context, protected_branches),
            *project_rules.objections(self.activity, self.context, self.policy),
        ]
        if self.with_scripts is None:
            return found
        in_scripts = [
            *defaults.objections(self.with_scripts, self.context, protected_branches),
            *project_rules.objections_to_commands(self.with_scripts, self.context, self.policy),
        ]
        known = set(found)
        return found + [self.as_in_script(each) for each in in_scripts if each not in known and not each.is_a_doubt]

    def as_in_script(self, objection: Objection) -> Objection:
        """Return an objection that says which of the project's files has what it is against."""
        commands = [each for each in self.with_scripts.commands if each.script_file] if self.with_scripts else []
        matching = (each for each in commands if " ".join(each.words) == objection.target)
        command = next(matching, commands[0] if commands else None)
        if command is None:
            return objection
        file = os.path.relpath(command.script_file, self.context.location.root)
        return replace(objection, reason=f"The call runs this from {file}. {objection.reason}")

    def verdict(self, objections: Iterable[Objection]) -> Verdict:
        """Put objections together, leaving out repeats and the rules that are off."""
        in_force = list(dict.fromkeys(objection for objection in objections if objection.rule not in self.off))
        if in_force:
            secrets = script_secrets.secrets_of(self.activity.tool.script)
            in_force = [
                replace(objection, target=script_secrets.hide(objection.target, secrets)) for objection in in_force
            ]
        return Verdict(sorted(in_force, key=lambda objection: _GRAVEST_FIRST.index(objection.action)), self.code)

    def may_write(self) -> bool:
        """Say whether the call could change a file, for all that can be told beforehand."""
        tool = self.activity.tool
        return tool.may_change_things and not tool.is_exempt and not only_reads(self.activity)

    def is_commit(self) -> bool:
        """Say whether the call runs `git commit` in the session's project."""
        return bool(self.checkouts_running("commit"))

    def checkouts_running(self, subcommand: str) -> set[Location]:
        """Return the checkouts of the session's project in which the call runs a git subcommand."""
        location = self.context.location
        checkouts = set()
        for command in self.activity.commands:
            git_call = gitcall.read(command)
            if git_call and git_call.subcommand == subcommand:
                repository = git_call.repository or location
                if repository.project == location.project:
                    checkouts.add(repository)
        return checkouts

    def is_strict(self) -> bool:
        """Say whether the project wants its decisions read before any other tool is used."""
        return self.policy.in_force.strict_context and "context-gate" not in self.off
