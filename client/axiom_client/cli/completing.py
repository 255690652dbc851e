"""Completing ids in the shell. Pressing Tab never starts the daemon or prints an error."""

import click
from click.shell_completion import CompletionItem

from axiom_client.connection import call
from axiom_client.errors import AxiomError
from axiom_client.protocol.decision_requests import ListConflicts, ListDecisions
from axiom_client.text import one_line

_REPLY_SECONDS = 2.0
_MOST_HELP_BYTES = 70


def complete_decision_id(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    try:
        decisions = call(ListDecisions(all=True), start=False, seconds=_REPLY_SECONDS).decisions
    except AxiomError:
        return []
    return [_item(decision.id, decision.title_with_scope()) for decision in decisions if decision.id.startswith(typed)]


def complete_conflict_id(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    try:
        conflicts = call(ListConflicts(), start=False, seconds=_REPLY_SECONDS).conflicts
    except AxiomError:
        return []
    return [_item(conflict.id, conflict.reason) for conflict in conflicts if conflict.id.startswith(typed)]


def _item(record_id: str, description: str) -> CompletionItem:
    return CompletionItem(record_id, help=one_line(description, _MOST_HELP_BYTES))
