"""Applying a project's own rules, as the checks that they stand for. They hold wherever a call points."""

from collections.abc import Iterator

from axiom_client.protocol.rules import Rule
from axiom_daemon.checks import content, edits
from axiom_daemon.checks.activity import Activity, ToolCall
from axiom_daemon.checks.change import between
from axiom_daemon.checks.command_patterns import Invocation
from axiom_daemon.checks.context import Context
from axiom_daemon.checks.kinds import command, path
from axiom_daemon.enforcement.policy import Policy
from axiom_daemon.guard.context import CallContext, Objection
from axiom_daemon.records.matching import matches_any_glob
from axiom_daemon.records.reading import current_text, printable_path
from axiom_daemon.secrets import strings_in
from axiom_daemon.shell.access import Access

_ADVICE = "Do it another way, or ask the user."


def objections(activity: Activity, context: CallContext, policy: Policy) -> Iterator[Objection]:
    """Yield an objection for each rule in `rules.toml` and each part of the call that breaks it."""
    return _objections_for(_matches(activity, context, policy), activity.tool)


def objections_to_commands(activity: Activity, context: CallContext, policy: Policy) -> Iterator[Objection]:
    """Yield only the objections of the rules' `commands`."""
    return _objections_for(_matching_commands(activity, context, policy), activity.tool)


def _objections_for(matches: Iterator[tuple[Rule, str]], tool: ToolCall) -> Iterator[Objection]:
    for rule, target in matches:
        if not rule.tools or matches_any_glob(tool.name, rule.tools):
            advice = "" if rule.action == "warn" else _ADVICE
            yield Objection(rule.id, rule.action, target, rule.reason, advice)


def _matches(activity: Activity, context: CallContext, policy: Policy) -> Iterator[tuple[Rule, str]]:
    """Yield each rule that matches, whatever tools it is limited to, with the command, file or tool that it matches."""
    if not policy.rules:
        return
    yield from _matching_commands(activity, context, policy)
    for access in activity.accesses:
        file = context.relative(access.path)
        for breach in path.in_access(policy.check_set, access, file, exists=True):
            yield policy.rules[breach.check.decision], breach.path
        for rule in _rules_on_added_text(access, context, policy):
            if not rule.within or path.reaches(access, file, rule.within):
                yield rule, file or access.path
    for rule in policy.rules.values():
        if not (rule.commands or rule.content or rule.paths or rule.read_only):
            yield rule, activity.tool.name
    yield from _matches_in_arguments(activity.tool, policy)


def _matching_commands(activity: Activity, context: CallContext, policy: Policy) -> Iterator[tuple[Rule, str]]:
    for each in activity.commands:
        for breach in command.find(policy.check_set, Invocation(each, activity, context.location.root), list):
            yield policy.rules[breach.check.decision], breach.path


def _rules_on_added_text(access: Access, context: CallContext, policy: Policy) -> list[Rule]:
    """Return the rules whose `content` a write brings in, rather than keeping or moving a match that was there."""
    if access.mode != "write" or not policy.check_set.patterns.matches(access.text):
        return []
    before, after = edits.texts_around(access, current_text(access.path))
    if after is None:
        before, after = "", access.text
    change = between(printable_path(access.path), before, after)
    breaches = content.check_added(policy.check_set, change, Context(context.location.root)).breaches
    return [policy.rules[breach.check.decision] for breach in breaches]


def _matches_in_arguments(tool: ToolCall, policy: Policy) -> Iterator[tuple[Rule, str]]:
    if tool.files and not tool.is_mcp:
        return
    text = "\n".join(strings_in(tool.arguments))
    for _, (check, _) in policy.check_set.patterns.matches(text):
        rule = policy.rules[check.decision]
        # A rule reads all the input of the tools that it names. Otherwise a commit message or a search would count as writing.
        if not rule.within and (rule.tools or tool.is_mcp):
            yield rule, tool.name
