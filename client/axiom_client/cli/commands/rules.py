import sys

import click

from axiom_client.cli.output import json_option, print_json, say, say_field, warn
from axiom_client.cli.tables import print_table
from axiom_client.connection import call
from axiom_client.protocol.rules import ExplainCommand, ListRules, RunExamples, SwitchRules
from axiom_client.text import counted

_COLOURS = {"pass": "green", "warn": "yellow", "ask": "yellow", "deny": "red"}


@click.group("rules")
def command() -> None:
    """List, test and switch the guard's rules."""


@command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the default rules, this project's, and the recipes."""
    listing = call(ListRules())
    if as_json:
        print_json(listing.rules)
    else:
        rows = []
        for rule in listing.rules:
            state = "on" if rule.on else "off"
            rows.append((rule.id, state, rule.action, rule.source, rule.reason))
        print_table(("RULE", "STATE", "ACTION", "FROM", "FOR"), rows, wrapped="FOR")
    warn(listing.problems)


@command.command("test")
@click.argument("script", metavar="['COMMAND']", required=False)
@json_option
def test(script: str | None, as_json: bool) -> None:
    """Run the examples in rules.toml, or explain the verdict on one command.

    Nothing is executed. Exits 1 if an example fails, rules.toml cannot be read, or the command would be stopped.
    """
    if script is None:
        _run_examples(as_json)
    else:
        _explain(script, as_json)


def _run_examples(as_json: bool) -> None:
    report = call(RunExamples())
    if as_json:
        print_json(report)
    else:
        for failure in report.failures:
            say(failure, colour="red")
        say(f"{counted(report.examples, 'example')}, {len(report.failures):,} failed.")
    warn(report.problems)
    if report.failures or report.problems:
        sys.exit(1)


def _explain(script: str, as_json: bool) -> None:
    explanation = call(ExplainCommand(script))
    if as_json:
        print_json(explanation)
    else:
        say_field("Verdict", explanation.verdict, colour=_COLOURS[explanation.verdict])
        say_field("Would run", "\n".join(explanation.commands) or "nothing")
        say_field("Objections", "\n".join(explanation.objections) or "none")
    warn(explanation.problems)
    if explanation.verdict in ("ask", "deny") or explanation.problems:
        sys.exit(1)


@command.command("off")
@click.argument("ids", metavar="RULE...", nargs=-1, required=True)
def off(ids: tuple[str, ...]) -> None:
    """Switch rules off, for you in this project."""
    changes = call(SwitchRules(ids, on=False))
    say("\n".join(changes) or "Already off.")


@command.command("on")
@click.argument("ids", metavar="RULE...", nargs=-1, required=True)
def on(ids: tuple[str, ...]) -> None:
    """Switch rules back on, or add a recipe to rules.toml."""
    changes = call(SwitchRules(ids, on=True))
    say("\n".join(changes) or "Already on.")
