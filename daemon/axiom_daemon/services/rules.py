"""Trying the guard's rules on examples, adding one to `rules.toml`, and switching them on and off."""

from collections.abc import Iterable

import msgspec
from msgspec.structs import replace

from axiom_client.errors import AxiomError, UsageError
from axiom_client.protocol.decisions import Problem
from axiom_client.protocol.rules import Example, Reflex, Rule
from axiom_client.text import one_line
from axiom_daemon.actor import Actor
from axiom_daemon.decisions.recording import Recorded
from axiom_daemon.enforcement.builtin import DEFAULT_RULES, RECIPES
from axiom_daemon.enforcement.policy import RULES_FILE, Policy
from axiom_daemon.guard import authoring, project_rules
from axiom_daemon.guard.guard import Guard
from axiom_daemon.guard.parsed_call import ParsedCall
from axiom_daemon.hosts.tools import tool_call
from axiom_daemon.projects.registry import project_id
from axiom_daemon.records import ids, layout, writing
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenProjects
from axiom_daemon.secrets import redact
from axiom_daemon.store import audit
from axiom_daemon.store.database import Database
from axiom_shims.location import Location

# A rule that stops these would stop all work.
_ALWAYS_PASSES = ("ls", "git status")


def parse_example(guard: Guard, example: str | Example, location: Location, cwd: str) -> ParsedCall:
    """Parse a command, or any tool's call, as if an agent had made it. Runs in the pool."""
    if isinstance(example, str):
        return guard.parse(tool_call("Bash", {"command": example}), location, cwd)
    return guard.parse(tool_call(example.tool, example.input), location, cwd)


def example_failures(guard: Guard, location: Location, policy: Policy, rule: Rule) -> list[str]:
    """Return a sentence for each of a rule's examples that the rule gets wrong. Runs in the pool."""

    def is_stopped(example: str | Example) -> bool:
        call = parse_example(guard, example, location, location.root)
        return any(found.rule == rule.id for found in project_rules.objections(call.activity, call.context, policy))

    failures = [_failure(rule, "stop", example) for example in rule.stops if not is_stopped(example)]
    return failures + [_failure(rule, "pass", example) for example in rule.passes if is_stopped(example)]


def _failure(rule: Rule, verb: str, example: str | Example) -> str:
    text = example if isinstance(example, str) else msgspec.json.encode(example).decode()
    return redact(f"{rule.id} should {verb} `{one_line(text, 200)}`, and does not.")


def try_out(guard: Guard, location: Location, entry: Rule | Reflex) -> None:
    """Raise AxiomError unless an entry can be added to `rules.toml`, and gets its own examples right. Runs in the pool."""
    _refuse_if_broken(guard.policies.of(location).problems)
    text, rule_id, is_new = authoring.with_new_entry(authoring.current_rules(location), entry)
    if is_new and isinstance(entry, Rule):
        rule = replace(entry, id=rule_id, passes=(*entry.passes, *_ALWAYS_PASSES))
        if failures := example_failures(guard, location, Policy(text), rule):
            raise UsageError(f"The rule was not added: {' '.join(failures)}")


def write_entry(db: Database, location: Location, entry: Rule | Reflex, actor: Actor) -> Recorded:
    """Add an entry that has been tried out, unless one says the same. Runs on the store's thread."""
    text, rule_id, is_new = authoring.with_new_entry(authoring.current_rules(location), entry)
    if is_new:
        writing.write(location.root, {RULES_FILE: text}, main_root=location.project)
        fields = msgspec.to_builtins(replace(entry, id=rule_id))
        audit.record(db, project_id(location.project), "rule.added", actor, rule_id, rule=fields)
    return Recorded(rule_id, is_new)


async def switch(
    projects: OpenProjects, guard: Guard, location: Location, prefixes: Iterable[str], actor: Actor, *, on: bool
) -> list[str]:
    """Switch rules on or off for this user in one project, and return a line for each change.

    Switching a recipe on adds it to `rules.toml`.
    """
    checkout = await projects.open(location)
    personal = await projects.open(projects.personal_location)
    policy, problems = await in_pool(guard.policies.of, location)

    def change() -> list[str]:
        off = guard.disabled_rules.in_project(location.project)
        known = {*DEFAULT_RULES, *RECIPES, *off, *(entry.id for entry in policy.entries)}
        known.update(checkout.view.active, personal.view.active)
        chosen = {ids.complete(prefix, known, "rule", "`axiomctl rules list` lists them.") for prefix in prefixes}
        now_off = off - chosen if on else off | chosen
        lines = [f"Switch {name} {'on' if on else 'off'}, for you in this project" for name in sorted(off ^ now_off)]
        if on:
            for recipe in sorted(chosen.intersection(RECIPES).difference(policy.in_force.recipes)):
                _refuse_if_broken(problems)
                lines.append(_add_recipe(location, recipe))
        if lines:
            guard.disabled_rules.set_for_project(location.project, now_off)
            checkout.project.audit("rules.switched", actor, rules=sorted(chosen), on=on)
        return lines

    return await projects.store.run(change)


def _add_recipe(location: Location, recipe: str) -> str:
    text = authoring.with_setting(authoring.current_rules(location), "recipes", recipe)
    writing.write(location.root, {RULES_FILE: text}, main_root=location.project)
    return f"Add the recipe {recipe} to {layout.shown(RULES_FILE)}"


def _refuse_if_broken(problems: list[Problem]) -> None:
    if problems:
        raise AxiomError(f"Nothing was changed, because of {problems[0]}")
