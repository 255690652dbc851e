"""Asking a person for an exception's paths or an amendment's words."""

import click
from msgspec.structs import replace

from axiom_client.cli.output import say
from axiom_client.connection import call
from axiom_client.errors import UsageError
from axiom_client.protocol.coordination import SettledConflict
from axiom_client.protocol.decision_requests import Resolve, ShowDecision
from axiom_client.protocol.decisions import Rewording
from axiom_client.text import one_line

_NONE = "-"


def rule_asking_for_paths(request: Resolve) -> SettledConflict:
    """Send the ruling on an exception, and ask for other paths for as long as it is refused. Enter gives up."""
    while True:
        try:
            return call(request)
        except UsageError as error:
            say(str(error))
            answer = _ask("Paths of the exception, with spaces between (Enter to give up)")
            if not answer:
                raise
        request = replace(request, rewording=Rewording(paths=tuple(answer.split())))


def ask_for_rewording(decision_id: str) -> Rewording:
    """Show each part of a decision, and return the new words that the person types for it."""
    decision = call(ShowDecision(decision_id, counts_breaches=False))
    say(f"Amending {decision.id}. Enter keeps a part as it is, and {_NONE} empties it.", bold=True)
    title = _ask_for_part("Title", decision.title)
    rationale = _ask_for_part("Rationale", decision.rationale)
    paths = _ask_for_part("Paths, with spaces between", " ".join(decision.paths) or "everywhere")
    return Rewording(
        title=title,
        rationale=rationale,
        paths=None if paths is None else tuple(paths.split()),
        alternatives=_ask_for_each("Rejected", decision.alternatives),
        constraints=_ask_for_each("Constraint", decision.constraints),
    )


def _ask_for_each(label: str, items: tuple[str, ...]) -> tuple[str, ...] | None:
    """Return the items as the person rewords them, or None if none has changed."""
    reworded = []
    for item in items:
        answer = _ask_for_part(label, item)
        if answer is None:
            reworded.append(item)
        elif answer:
            reworded.append(answer)
    return None if tuple(reworded) == items else tuple(reworded)


def _ask_for_part(label: str, current: str) -> str | None:
    """Return the part's new text, or None to keep it."""
    answer = _ask(f"{label} [{one_line(current, 300)}]")
    if answer == _NONE:
        return ""
    return answer or None


def _ask(question: str) -> str:
    answer: str = click.prompt(question, default="", show_default=False)
    return answer.strip()
