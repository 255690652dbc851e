"""Applying a project's own rules. Every rule is tried on every call."""

import fnmatch
import os
from collections.abc import Iterator
from typing import Any

from axiom_client.protocol.rules import Rule
from axiom_daemon.checks.activity import Activity
from axiom_daemon.enforcement.policy import Policy
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.records.matching import is_named
from axiom_daemon.records.reading import current_text
from axiom_daemon.records.scope import covers, stems
from axiom_daemon.secrets import strings_in
from axiom_daemon.shell import gitcall
from axiom_daemon.shell.access import Access
from axiom_daemon.shell.command import SOME

_WAY_ON = "Do it another way, or ask the user."


def objections(activity: Activity, context: CallContext, policy: Policy) -> Iterator[Objection]:
    for rule, target in _matches(activity, context, policy):
        if not rule.tools or is_named(activity.tool.name, rule.tools):
            yield Objection(rule.id, rule.action, target, rule.reason, _WAY_ON * (rule.action != "warn"))


def _matches(activity: Activity, context: CallContext, policy: Policy) -> Iterator[tuple[Rule, str]]:
    tool = activity.tool
    for command in activity.commands:
        yield from ((rule, " ".join(command.words)) for rule in policy.commands.matches(*gitcall.plain(command)))
    places = [(access, context.relative(access.path)) for access in activity.accesses]
    for rule in policy.file.rules:
        if rule.paths or rule.read_only:
            for access, relative in places:
                if reaches(
                    rule.paths if access.mode == "read" else rule.paths + rule.read_only, access, relative, context
                ):
                    yield rule, relative or access.path
        elif not (rule.commands or rule.content):
            yield rule, tool.name
    for access, relative in places:
        for regex, rule in policy.content.matches(access.text) if access.mode == "write" else ():
            if not rule.within or reaches(rule.within, access, relative, context):
                yield from [(rule, relative or access.path)] * adds_match(regex, access)
    # A rule that names its tools reads all their input. Otherwise a commit message or a search would count as writing.
    for _, rule in (
        policy.content.matches("\n".join(strings_in(tool.arguments))) if tool.is_mcp or not tool.files else ()
    ):
        if not rule.within and (rule.tools or tool.is_mcp):
            yield rule, tool.name


def adds_match(regex: Any, access: Access) -> bool:
    """Whether the write brings in a match, rather than keeping or moving one that was there."""
    old = (
        "\n".join(each.old for each in access.replacements)
        if access.replacements
        else ""
        if access.appends
        else current_text(access.path)
    )
    return len(regex.findall(access.text)) > len(regex.findall(old or ""))


def reaches(globs: tuple[str, ...], access: Access, relative: str | None, context: CallContext) -> bool:
    """Whether the access touches what the globs select, directly or by deleting a folder above it."""
    outside = [glob for glob in globs if glob.startswith(("~/", "//"))]
    for glob in outside:
        pattern = (context.home if glob[0] == "~" else "") + glob[1:].rstrip("/*")
        if fnmatch.fnmatchcase(access.path, pattern) or fnmatch.fnmatchcase(access.path, f"{pattern}/*"):
            return True
    globs = tuple(glob for glob in globs if glob not in outside) if outside else globs
    if relative is None or not globs:
        return False
    path = relative.replace(f"{SOME}/", "")
    if covers(globs, path) or (access.is_recursive and covers(globs, f"{path}/{SOME}") and os.path.isdir(access.path)):
        return True
    return access.mode == "delete" and any(stem.startswith(f"{path.removesuffix('/*')}/") for stem in stems(globs))
