"""Requests to list, try, add and switch the guard's rules."""

import shlex

import msgspec
from msgspec.structs import replace

from axiom_client.errors import UsageError
from axiom_client.protocol.rules import (
    ApplySoloPreset,
    ExampleReport,
    ExplainCommand,
    Explanation,
    ListRules,
    Reflex,
    Rule,
    RuleInfo,
    RuleList,
    RuleSource,
    RunExamples,
    SwitchRules,
)
from axiom_client.protocol.tools import AddRule, ToolReply
from axiom_client.text import one_line
from axiom_daemon.enforcement.builtin import DEFAULT_RULES, RECIPES, SOLO_PRESET
from axiom_daemon.enforcement.policy import RULES_FILE
from axiom_daemon.guard import authoring, decisions, reflexes
from axiom_daemon.guard.guard import Guard
from axiom_daemon.records import layout
from axiom_daemon.records.decision import check_no_secret_in_patterns
from axiom_daemon.records.scope import from_root
from axiom_daemon.requests.routing import Caller, Role, route
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.secrets import redact
from axiom_daemon.services import rules
from axiom_daemon.services.privacy import unless_private
from axiom_daemon.shell.command import for_display
from axiom_daemon.store.thread import Store
from axiom_shims.location import Location

_MOST_COMMANDS_SHOWN = 50


@route(Role.ANYONE)
async def list_rules(caller: Caller, request: ListRules, guard: Guard) -> RuleList:
    return await in_pool(_rule_list, guard, caller.location, with_decisions=request.with_decisions)


def _rule_list(guard: Guard, location: Location, *, with_decisions: bool) -> RuleList:
    policy, problems = guard.policies.of(location)
    off = guard.disabled_rules.in_project(location.project)
    listed = [
        RuleInfo(name, "default", rule.action, name not in off, rule.summary) for name, rule in DEFAULT_RULES.items()
    ]
    for entry in policy.entries:
        source: RuleSource = "project" if entry in policy.file.entries else "pack"
        listed.append(RuleInfo(entry.id, source, entry.action, entry.id not in off, redact(entry.reason)))
    for recipe in RECIPES.values():
        is_on = recipe.id in policy.in_force.recipes and recipe.id not in off
        listed.append(RuleInfo(recipe.id, "recipe", recipe.action, is_on, recipe.reason))
    if with_decisions:
        checks = guard.enforcer.checks(location).checks
        titles = {check.decision: check.title_with_scope for check in checks if check.decision in off}
        listed += [RuleInfo(decision_id, "decision", "deny", False, title) for decision_id, title in titles.items()]
    return RuleList(listed, problems)


@route(Role.ANYONE)
async def explain_command(caller: Caller, request: ExplainCommand, guard: Guard) -> Explanation:
    return await in_pool(_explain, guard, request.command, caller.location, caller.cwd)


def _explain(guard: Guard, script: str, location: Location, cwd: str) -> Explanation:
    """Judge a command as if a new session had made it."""
    call = rules.parse_example(guard, script, location, cwd)
    by_reflexes = reflexes.objections(reflexes.SuccessHistory(), call.activity, call.context, call.policy)
    verdict = call.verdict([*call.objections(), *decisions.objections(call), *by_reflexes])
    commands = [command for command in call.activity.commands[:_MOST_COMMANDS_SHOWN] if command.words]
    return Explanation(
        verdict.action,
        list(dict.fromkeys(objection.rule for objection in verdict.objections)),
        [str(objection) for objection in verdict.objections],
        [one_line(redact(for_display(shlex.join(command.words))), 200) for command in commands],
        call.problems,
    )


@route(Role.ANYONE)
async def run_examples(caller: Caller, request: RunExamples, guard: Guard) -> ExampleReport:
    return await in_pool(_example_report, guard, caller.location)


def _example_report(guard: Guard, location: Location) -> ExampleReport:
    policy, problems = guard.policies.of(location)
    examples = 0
    failures = []
    for rule in policy.in_force.rules:
        examples += len(rule.stops) + len(rule.passes)
        failures += rules.example_failures(guard, location, policy, rule)
    return ExampleReport(examples, failures, problems)


@route(Role.ANYONE)
async def switch_rules(caller: Caller, request: SwitchRules, projects: OpenProjects, guard: Guard) -> list[str]:
    if not request.on:
        caller.require_person()
    return await rules.switch(projects, guard, caller.location, request.ids, caller.actor, on=request.on)


@route(Role.PERSON)
async def apply_solo_preset(
    caller: Caller, request: ApplySoloPreset, projects: OpenProjects, guard: Guard
) -> list[str]:
    return await rules.switch(projects, guard, caller.location, SOLO_PRESET, caller.actor, on=False)


@route(Role.ANYONE)
async def add_rule(caller: Caller, request: AddRule, store: Store, guard: Guard) -> ToolReply:
    entry = _entry_of(request, caller.location.root)
    await in_pool(rules.try_out, guard, caller.location, entry)
    added = await store.run(rules.write_entry, store.db, caller.location, entry, caller.actor)
    if not added.is_new:
        return ToolReply(f"The rule {added.id} already says this; nothing was added.")
    advice = unless_private(caller.location, "; commit it")
    return ToolReply(
        f"Added {added.id} to {layout.shown(RULES_FILE)}{advice}. It is in force now, and only a person can lift it."
    )


def _entry_of(request: AddRule, root: str) -> Rule | Reflex:
    check_no_secret_in_patterns("content", request.content)
    request = replace(
        request,
        paths=from_root(root, request.paths),
        read_only=from_root(root, request.read_only),
        within=from_root(root, request.within),
    )
    fields = {name: value for name, value in msgspec.to_builtins(request).items() if value}
    fields["id"] = authoring.id_from(fields["reason"])
    try:
        if request.before or request.require:
            return msgspec.convert(fields, Reflex)
        return msgspec.convert(fields, Rule)
    except msgspec.ValidationError as error:
        raise UsageError(f"Give either what to stop, or both `before` and `require` for a reflex ({error}).") from error
