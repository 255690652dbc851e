"""The guard: all that a verdict needs, other than a live session. The daemon and `axiomd --once` each have one."""

import os
from functools import partial
from pathlib import Path

import msgspec

import axiom_client
import axiom_daemon
import axiom_shims
from axiom_client.folders import Folders
from axiom_daemon.checks.activity import ToolCall, analyse, with_project_scripts
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.enforcement.open_breaches import WorkFile
from axiom_daemon.enforcement.policies import Policies
from axiom_daemon.guard import moves
from axiom_daemon.guard.call_checkouts import CallCheckouts
from axiom_daemon.guard.context import CallContext
from axiom_daemon.guard.disabled_rules import DisabledRules
from axiom_daemon.guard.made_files import MadeFiles
from axiom_daemon.guard.overrides import Allowances, EndedSessions
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.guard.shell_calls import StoredShellCalls
from axiom_daemon.projects.readers import Readers
from axiom_daemon.projects.record import CheckRecord, DecisionRecord
from axiom_daemon.projects.registry import Registry
from axiom_daemon.records import layout
from axiom_daemon.records.ids import id_of_content
from axiom_daemon.records.reading import is_inside
from axiom_daemon.store import database
from axiom_shims.home import socket_path, state_folder
from axiom_shims.location import Location
from axiom_shims.spelling import real_path


class Guard:
    """Any thread that may run git may use it. All that it knows is in files, so it never waits for the store."""

    def __init__(self, folders: Folders, *, may_write: bool) -> None:
        database_path = os.path.join(folders.data, database.FILE)
        self.registry = Registry(database_path)
        self.enforcer = Enforcer(Readers(database_path), os.path.realpath(f"{folders.data}/personal"))
        self.policies = Policies(self.enforcer.pack_rules, may_write=may_write)
        self.disabled_rules = DisabledRules(folders.config)
        self.allowances = Allowances()
        self.work = WorkFile()
        self.ended_sessions = EndedSessions()
        self.shell_calls = StoredShellCalls()
        self.registry.on_move.append(partial(moves.follow, self.disabled_rules))
        self.registry.on_move.append(lambda move: self.enforcer.readers.forget(move.old))
        self._home = real_path(str(Path.home()))
        state = (state_folder(), os.path.dirname(socket_path()), folders.data, folders.config)
        self._state_folders = tuple(real_path(folder) for folder in state)
        packages = (axiom_shims, axiom_client, axiom_daemon)
        self._code_folders = tuple(real_path(os.path.dirname(package.__file__ or "")) for package in packages)

    def parse(
        self,
        tool: ToolCall,
        location: Location,
        cwd: str,
        *,
        session: str = "",
        temp: str = "",
        host_files: frozenset[str] = frozenset(),
        reads_scripts: bool = True,
    ) -> ParsedCall:
        """Work out what a call would do, when made from `cwd` by a session in the checkout `location`."""
        context = CallContext(
            location=location,
            home=self._home,
            temp=temp or "/tmp",
            private_folders=self._private_folders(location),
            host_files=host_files,
            is_own_draft=partial(self._is_own_draft, session),
            made_files=MadeFiles(session, location),
        )
        variables = {
            "HOME": self._home,
            "USER": os.path.basename(self._home),
            "TMPDIR": context.temp,
            "CLAUDE_PROJECT_DIR": location.root,
        }
        cwd = self.registry.current_path(cwd)
        if tool.folder:
            cwd = os.path.join(cwd, tool.folder.replace("\0", ""))
        real_cwd = cwd if cwd == location.root else real_path(cwd)
        activity = analyse(tool, real_cwd, variables)
        with_scripts = with_project_scripts(activity, real_cwd, variables, location.root) if reads_scripts else None
        checkouts = CallCheckouts(self.registry, self.enforcer, location)
        policy, problems = self.policies.beside(checkouts.snapshot(location).pack_rules(location.root), location)
        off = self.disabled_rules.in_project(location.project)
        code = _code_for(tool, location, cwd)
        return ParsedCall(activity, context, checkouts, policy, problems, off, code, with_scripts)

    def state_problems(self) -> list[str]:
        """Say what is wrong with each of the guard's own files that cannot be read."""
        problems = [
            self.disabled_rules.problem,
            self.allowances.problem,
            self.work.problem,
            self.ended_sessions.problem,
            self.shell_calls.problem,
        ]
        problems += [reader.edits.problem for reader in self.enforcer.readers.loaded() if reader.edits]
        return [problem for problem in problems if problem]

    def _private_folders(self, location: Location) -> tuple[str, ...]:
        # Axiom's code is fair game for an agent that is working on Axiom.
        code = [
            folder for folder in self._code_folders if "-packages/" in folder or not is_inside(location.root, folder)
        ]
        return (*self._state_folders, *code)

    def _is_own_draft(self, session: str, path: str) -> bool:
        location = self.registry.locate(os.path.dirname(path))
        if location is None or not session:
            return False
        snapshot = self.enforcer.snapshot(location)
        record = snapshot.checkouts[location.root].in_force.get(path.removeprefix(layout.path_of(location.root)))
        if isinstance(record, CheckRecord):
            return bool(self.enforcer.own_drafts(location, snapshot, session, [record.name]))
        if not isinstance(record, DecisionRecord) or snapshot.views[location.root].get(record.id) is not record:
            return False
        return bool(self.enforcer.own_drafts(location, snapshot, session, [record.id]))


def _code_for(tool: ToolCall, location: Location, cwd: str) -> str:
    # A shell tool's other arguments, such as its description, change from one try to the next.
    identity = [location.project, cwd, tool.name, tool.script or tool.arguments]
    return id_of_content(msgspec.json.encode(identity, order="sorted"))
