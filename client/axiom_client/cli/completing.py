"""Completing ids in the shell. Pressing Tab never starts the daemon or prints an error."""

import click
from click.shell_completion import CompletionItem

from axiom_client.connection import call
from axiom_client.errors import AxiomError
from axiom_client.protocol.decision_requests import ListConflicts, ListDecisions
from axiom_client.text import one_line

_SECONDS = 2.0


def decision_ids(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    try:
        decisions = call(ListDecisions(all=True), start=False, seconds=_SECONDS).decisions
    except AxiomError:
        return []
    return [CompletionItem(each.id, help=one_line(each.title, 70)) for each in decisions if each.id.startswith(typed)]


def conflict_ids(context: click.Context, parameter: click.Parameter, typed: str) -> list[CompletionItem]:
    try:
        conflicts = call(ListConflicts(), start=False, seconds=_SECONDS).conflicts
    except AxiomError:
        return []
    return [CompletionItem(each.id, help=one_line(each.reason, 70)) for each in conflicts if each.id.startswith(typed)]
