"""Requests to list, try, add, switch and override the guard's rules."""

import shlex
import time

import anyio.to_thread
import msgspec
from msgspec.structs import replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.rules import (
    Allow,
    ApplySoloPreset,
    Example,
    ExampleReport,
    ExplainCommand,
    Explanation,
    ListRules,
    Reflex,
    Rule,
    RuleInfo,
    RuleList,
    RunExamples,
    SwitchRules,
)
from axiom_client.protocol.tools import AddRule, ToolReply
from axiom_client.text import one_line
from axiom_daemon.api import enforcing
from axiom_daemon.api.routing import Call, route
from axiom_daemon.enforcement.builtin import DEFAULT_RULES, RECIPES, SOLO_PRESET
from axiom_daemon.enforcement.policy import RULES_FILE, Policy
from axiom_daemon.guard import authoring, blocks, project_rules, reflexes
from axiom_daemon.guard.verdict import ParsedCall
from axiom_daemon.hosts.tools import tool_call
from axiom_daemon.projects.project import project_id
from axiom_daemon.records import ids, layout
from axiom_daemon.secrets import redact, without_secrets
from axiom_daemon.shell.command import shown
from axiom_daemon.store import audit
from axiom_shims.location import Location

ALLOWANCE_SECONDS = 15 * 60
# A rule that stops these would stop all work.
_ALWAYS_PASSES = ("ls", "git status")


def _case(call: Call, example: str | Example, cwd: str) -> ParsedCall:
    tool = tool_call(*(("Bash", {"command": example}) if isinstance(example, str) else (example.tool, example.input)))
    return call.core.guard.case(tool, call.location, cwd)


def _example_failures(call: Call, policy: Policy, rule: Rule) -> list[str]:
    root, failures = call.location.root, []
    for example, should_match in [*((each, True) for each in rule.stops), *((each, False) for each in rule.passes)]:
        case = _case(call, example, root)
        if (
            any(each.rule == rule.id for each in project_rules.objections(case.activity, case.context, policy))
            != should_match
        ):
            text = example if isinstance(example, str) else msgspec.json.encode(example).decode()
            failures.append(
                redact(f"{rule.id} should {'stop' if should_match else 'pass'} `{one_line(text, 200)}`, and does not.")
            )
    return failures


def _rules_text(call: Call, location: Location) -> str:
    """The file's text, to add to. Raises AxiomError while it is broken."""
    if problems := call.core.guard.policies.of(location)[1]:
        raise AxiomError(f"Nothing was changed, because of {problems[0]}")
    return authoring.current_rules(location)


@route
async def listing(call: Call, request: ListRules) -> RuleList:
    location = call.location
    (policy, problems), off = call.core.guard.policies.of(location), call.core.guard.loosening.off(location.project)
    rules = [
        RuleInfo(name, "default", action, name not in off, reason) for name, (action, reason) in DEFAULT_RULES.items()
    ]
    rules += [RuleInfo(e.id, "project", e.action, e.id not in off, redact(e.reason)) for e in policy.entries]
    rules += [
        RuleInfo(e.id, "recipe", e.action, e.id in policy.file.recipes and e.id not in off, e.reason)
        for e in RECIPES.values()
    ]
    if request.with_decisions:
        check_set = await call.core.store.run(call.core.check_set, await call.enter())
        titles = {check.decision: check.title for check in check_set.checks if check.enforcement == "required"}
        rules += [RuleInfo(key, "decision", "deny", key not in off, title) for key, title in titles.items()]
    return RuleList(rules, problems)


@route
async def explain(call: Call, request: ExplainCommand) -> Explanation:
    def work() -> Explanation:
        case = _case(call, request.command, call.cwd)
        as_new_session = reflexes.objections(reflexes.History(), case.activity, case.context, case.policy)
        verdict = case.verdict([*case.objections(), *enforcing.objections(call.core, case), *as_new_session])
        commands = [
            one_line(redact(shown(shlex.join(each.words))), 200) for each in case.activity.commands[:50] if each.words
        ]
        rules = list(dict.fromkeys(each.rule for each in verdict.objections))
        return Explanation(verdict.action, rules, list(map(str, verdict.objections)), commands, case.problems)

    return await anyio.to_thread.run_sync(work)


@route
async def run_examples(call: Call, request: RunExamples) -> ExampleReport:
    policy, problems = call.core.guard.policies.of(call.location)
    rules = policy.file.rules
    failures = await anyio.to_thread.run_sync(
        lambda: [each for rule in rules for each in _example_failures(call, policy, rule)]
    )
    return ExampleReport(sum(len(rule.stops + rule.passes) for rule in rules), failures, problems)


def _switch(call: Call, names: tuple[str, ...], on: bool) -> list[str]:
    core, location = call.core, call.location
    policy, off = core.guard.policies.of(location)[0], core.guard.loosening.off(location.project)
    known = {*DEFAULT_RULES, *RECIPES, *off, *(each.id for each in policy.entries), *core.open(location).view.active}
    chosen = {ids.complete(name, known, "rule", "`axiomctl rules list` lists them.") for name in names}
    changed = sorted(chosen & off if on else chosen - off)
    changes = [f"Switch {name} {'on' if on else 'off'}, for you in this project" for name in changed]
    for name in sorted(chosen & RECIPES.keys() - set(policy.file.recipes)) if on else ():
        layout.write(
            location.root,
            {RULES_FILE: authoring.with_setting(_rules_text(call, location), "recipes", name)},
            main_root=location.project,
        )
        changes.append(f"Add the recipe {name} to {layout.FOLDER}/{RULES_FILE}")
    if changes:
        core.guard.loosening.set_off(location.project, off - chosen if on else off | chosen)
        audit.record(core.db, project_id(location.project), "rules.switched", call.actor, rules=sorted(chosen), on=on)
    return changes


@route
async def switch(call: Call, request: SwitchRules) -> list[str]:
    return await call.core.store.run(_switch, call, request.ids, request.on)


@route
async def apply_solo_preset(call: Call, request: ApplySoloPreset) -> list[str]:
    return await call.core.store.run(_switch, call, SOLO_PRESET, False)


@route
async def allow(call: Call, request: Allow) -> str:
    core, code = call.core, request.code.strip().lower()

    def grant() -> str:
        blocks.take_in(core.db)
        # A code is unique to its project, so it works from any folder.
        for project in map(project_id, core.registry.paths):
            if block := audit.latest_payload(core.db, project, "guard.blocked", code):
                audit.record(core.db, project, "guard.allowed", call.actor, code)
                return "\n".join(block["objections"])
        raise AxiomError(f"No blocked call has the code `{one_line(code, 40)}`. Copy it from the denial.")

    stopped_for = await core.store.run(grant)
    core.allowances[code] = time.time() + ALLOWANCE_SECONDS
    return stopped_for


def _entry_of(request: AddRule) -> Rule | Reflex:
    fields = msgspec.to_builtins(without_secrets(request))
    fields = {name: value for name, value in fields.items() if value} | {"reason": redact(request.reason)}
    fields["id"] = authoring.id_from(fields["reason"])
    try:
        return msgspec.convert(fields, Reflex) if request.before or request.require else msgspec.convert(fields, Rule)
    except msgspec.ValidationError as error:
        raise UsageError(f"Give either what to stop, or both `before` and `require` for a reflex ({error}).") from error


def add_entry(call: Call, entry: Rule | Reflex) -> tuple[str, bool]:
    """Returns its id, and whether it is new. Runs on the store's thread."""
    location = call.location
    text, rule_id, is_new = authoring.with_new_entry(_rules_text(call, location), entry)
    if is_new:
        entry = replace(entry, id=rule_id)
        tried = replace(entry, passes=(*entry.passes, *_ALWAYS_PASSES)) if isinstance(entry, Rule) else None
        if tried and (failures := _example_failures(call, Policy(text), tried)):
            raise UsageError(f"The rule was not added: {' '.join(failures)}")
        layout.write(location.root, {RULES_FILE: text}, main_root=location.project)
        audit.record(
            call.core.db,
            project_id(location.project),
            "rule.added",
            call.actor,
            rule_id,
            rule=msgspec.to_builtins(entry),
        )
    return rule_id, is_new


@route
async def add_rule(call: Call, request: AddRule) -> ToolReply:
    rule_id, is_new = await call.core.store.run(add_entry, call, _entry_of(request))
    if not is_new:
        return ToolReply(f"The rule {rule_id} already says this; nothing was added.")
    return ToolReply(
        f"Added {rule_id} to {layout.FOLDER}/{RULES_FILE}; commit it. It is in force now, and only a person can lift it."
    )
