"""What is left to adopt, in the words that an agent or the judge is shown."""

import re
from collections.abc import Iterator
from importlib import resources
from itertools import groupby
from typing import NamedTuple

from axiom_client.protocol.capture import Proposal
from axiom_client.text import one_line
from axiom_daemon.decisions.lines import full_line, lines_that_fit
from axiom_daemon.enforcement.enforcer import Enforcer
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.runtime.pool import in_pool
from axiom_daemon.runtime.projects import OpenCheckout, OpenProjects
from axiom_daemon.services import check_authoring, check_listing, proposals

_BATCH_BYTES = 9000
_REASON_BYTES = 200
_DECISION_BYTES = 700
_CHECK_BYTES = 200
_MESSAGE_OR_EXAMPLES = re.compile(r"(?m)^(?:message|breaks|keeps):.*\n?(?:[ -].*\n?)*")

Item = Proposal | DecisionRecord


class Batch(NamedTuple):
    items: list[Item]
    lines: list[str]


async def waiting(projects: OpenProjects, enforcer: Enforcer, checkout: OpenCheckout) -> list[Item]:
    """List the rule files' statements that nobody has answered, and then the decisions that lack a check."""
    proposed = await projects.store.run(proposals.waiting_in, checkout)
    statements = [proposal for proposal in proposed if proposal.draft.stated_in and not proposal.skipped]
    statements.sort(key=lambda proposal: proposal.source.count("/"))  # A project's main file has its chief rules.
    return [*statements, *await in_pool(check_listing.without_a_check, enforcer, checkout)]


def next_batch(enforcer: Enforcer, checkout: OpenCheckout, items: list[Item], most: int) -> Batch:
    """Word as many of the first items as one batch holds. Runs in the pool."""
    lines = lines_that_fit(_lines_for(enforcer, checkout, items[:most]), _BATCH_BYTES)
    return Batch(items[: len(lines)], lines)


def instructions() -> str:
    """Return how to answer a batch, and then the guide to checks."""
    text = resources.files("axiom_daemon.services.adoption").joinpath("instructions.md").read_text("utf-8")
    return f"{text}\n{check_authoring.guide()}"


def _lines_for(enforcer: Enforcer, checkout: OpenCheckout, items: list[Item]) -> Iterator[str]:
    """Yield each item's line. The first from each place has a line above it that names the place."""
    for place, group in groupby(items, _place_of):
        first, *others = (_line_for(enforcer, checkout, item) for item in group)
        yield f"## {one_line(place, 300)}\n{first}"
        yield from others


def _place_of(item: Item) -> str:
    if isinstance(item, DecisionRecord):
        return "Recorded decisions"
    return f"{item.source}: {item.headings}" if item.headings else item.source


def _line_for(enforcer: Enforcer, checkout: OpenCheckout, item: Item) -> str:
    if isinstance(item, DecisionRecord):
        line = full_line(item.decision, _DECISION_BYTES, item.decision.enforcement)
        return f"{line} | from {one_line(item.source_file, 200)}" if item.source_file else line
    draft = item.draft
    line = f"- {item.id} (line {draft.origin.rpartition(':')[2]}, {draft.enforcement}): {draft.title_with_scope()}"
    if draft.rationale:
        line += f" | {one_line(draft.rationale, _REASON_BYTES)}"
    if item.examples:
        line += f" | {one_line(item.examples, _DECISION_BYTES)}"
    for check in item.checks:
        line += f" | derived check: {one_line(_MESSAGE_OR_EXAMPLES.sub('', check), _CHECK_BYTES)}"
    if bans := proposals.bans_of(enforcer, checkout, item):
        banned = one_line(", ".join(bans), _CHECK_BYTES)
        line += f" | these words also ban the {banned}: give `paths` or a `title` if that is too wide"
    return line
