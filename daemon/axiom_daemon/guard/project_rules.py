"""Applying a project's own rules. Every rule is tried on every call."""

import fnmatch
from collections.abc import Iterator
from typing import Any, NamedTuple

from axiom_client.protocol.rules import Rule
from axiom_daemon.checks import paths
from axiom_daemon.checks.activity import Activity, ToolCall
from axiom_daemon.enforcement.policy import Policy
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.records.matching import matches_any_glob
from axiom_daemon.records.reading import current_text
from axiom_daemon.secrets import strings_in
from axiom_daemon.shell import gitcall
from axiom_daemon.shell.access import Access

_ADVICE = "Do it another way, or ask the user."
_OUTSIDE_PROJECT = ("~/", "//")


class _TouchedFile(NamedTuple):
    access: Access
    relative_path: str | None
    """From the top of the checkout, or None for a file outside the project."""

    @property
    def shown_path(self) -> str:
        return self.relative_path or self.access.path


def objections(activity: Activity, context: CallContext, policy: Policy) -> Iterator[Objection]:
    """Yield an objection for each rule in `rules.toml` and each part of the call that breaks it."""
    for rule, target in _matches(activity, context, policy):
        if not rule.tools or matches_any_glob(activity.tool.name, rule.tools):
            advice = "" if rule.action == "warn" else _ADVICE
            yield Objection(rule.id, rule.action, target, rule.reason, advice)


def _matches(activity: Activity, context: CallContext, policy: Policy) -> Iterator[tuple[Rule, str]]:
    """Yield each rule that matches, whatever tools it is limited to, with the command, file or tool that it matches."""
    if not policy.file.rules:
        return
    for command in activity.commands:
        for rule in policy.commands.matches(*gitcall.program_and_arguments(command)):
            yield rule, " ".join(command.words)
    files = [_TouchedFile(access, context.relative(access.path)) for access in activity.accesses]
    for rule in policy.file.rules:
        if rule.paths or rule.read_only:
            yield from _matches_by_path(rule, files, context.home)
        elif not rule.commands and not rule.content:
            yield rule, activity.tool.name
    yield from _matches_in_written_text(files, policy, context.home)
    yield from _matches_in_arguments(activity.tool, policy)


def _matches_by_path(rule: Rule, files: list[_TouchedFile], home: str) -> Iterator[tuple[Rule, str]]:
    for file in files:
        globs = rule.paths if file.access.mode == "read" else rule.paths + rule.read_only
        if _reaches(file, globs, home):
            yield rule, file.shown_path


def _matches_in_written_text(files: list[_TouchedFile], policy: Policy, home: str) -> Iterator[tuple[Rule, str]]:
    for file in files:
        if file.access.mode != "write":
            continue
        for regex, rule in policy.content.matches(file.access.text):
            applies_to_file = not rule.within or _reaches(file, rule.within, home)
            if applies_to_file and _adds_match(regex, file.access):
                yield rule, file.shown_path


def _matches_in_arguments(tool: ToolCall, policy: Policy) -> Iterator[tuple[Rule, str]]:
    if tool.files and not tool.is_mcp:
        return
    text = "\n".join(strings_in(tool.arguments))
    for _, rule in policy.content.matches(text):
        # A rule reads all the input of the tools that it names. Otherwise a commit message or a search would count as writing.
        if not rule.within and (rule.tools or tool.is_mcp):
            yield rule, tool.name


def _adds_match(regex: Any, write: Access) -> bool:
    """Say whether the write brings in a match, rather than keeping or moving a match that was there."""
    if write.replacements:
        old_text = "\n".join(replacement.old for replacement in write.replacements)
    elif write.appends:
        old_text = ""
    else:
        old_text = current_text(write.path) or ""
    return len(regex.findall(write.text)) > len(regex.findall(old_text))


def _reaches(file: _TouchedFile, globs: tuple[str, ...], home: str) -> bool:
    """Say whether the access touches what the globs select, in the project or outside it."""
    access = file.access
    project_globs: tuple[str, ...] = ()
    for glob in globs:
        if not glob.startswith(_OUTSIDE_PROJECT):
            project_globs += (glob,)
        elif _matches_outside_project(access.path, glob, home):
            return True
    if file.relative_path is None or not project_globs:
        return False
    return paths.reaches(access, file.relative_path, project_globs)


def _matches_outside_project(path: str, glob: str, home: str) -> bool:
    pattern = glob[1:].rstrip("/*")
    if glob.startswith("~"):
        pattern = home + pattern
    return fnmatch.fnmatchcase(path, pattern) or fnmatch.fnmatchcase(path, f"{pattern}/*")
