"""The briefing: what an agent must know of a project, most important first, within a budget."""

import heapq
from collections.abc import Iterable
from typing import NamedTuple

from axiom_client.protocol.decisions import ConflictInfo
from axiom_client.text import counted, one_line
from axiom_daemon.decisions.lines import conflict_line, fitting, full_line, headline, size
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.projects.view import View
from axiom_daemon.records.scope import covers
from axiom_daemon.sessions.inbox import LastBriefing, digests

# Hosts cut context that passes 10,000 bytes, some of them silently.
SESSION_BYTES = 8000
SUBAGENT_BYTES = 2000
_SHORTEST_LINE_BYTES = 16
_LEAST_SOUL_BYTES = 600
_FOOTER_BYTES = 170
_ENFORCEMENT_RANK = {"required": 2, "advisory": 1, "informational": 0}
_TYPE_RANK = {"constraint": 2, "architectural": 2, "product": 1, "technical": 1}

_OPENING = (
    "# Axiom: this project's decisions\n"
    "Follow them. When you make a choice that later sessions should keep to, record it with the add_decision tool, "
    "and commit .axiom/ with the code. To change one, ask the user first. When the user corrects you, call remember."
)
_CONFLICTS = "## Open conflicts: tell the user before you build on either side"
_PENDING = "## Pending in other worktrees, not binding here"


class Composed(NamedTuple):
    text: str
    shown: list[DecisionRecord]
    left_out: int


class Background(NamedTuple):
    fixed: list[str]
    """Already cut to size."""
    soul: list[str]
    """It gets a little room for certain, and whatever the decisions leave."""
    memories: list[str]
    """The keys of those in `fixed`."""


def importance(held: DecisionRecord) -> tuple[int, int, bool, str]:
    """Hard rules first, then the shape of the system, then what holds everywhere, then the newest."""
    decision = held.decision
    return _ENFORCEMENT_RANK[decision.enforcement], _TYPE_RANK[decision.type], not decision.paths, decision.created


def compose(
    view: View,
    conflicts: list[ConflictInfo],
    notices: list[str],
    background: Background,
    closing: list[str],
    budget: int,
) -> Composed:
    lines = [_OPENING]
    warnings = [*notices, *(f"Could not read {problem}" for problem in view.problems)]
    lines += _section(
        "## Needs attention", [f"- {one_line(each, 500)}" for each in warnings], budget // 10, "axiomctl status"
    )
    open_now = [conflict for conflict in reversed(conflicts) if conflict.state == "open"]
    lines += _section(_CONFLICTS, map(conflict_line, open_now), budget // 5, "axiomctl conflicts", len(open_now))
    if deferred := sum(conflict.state == "deferred" for conflict in conflicts):
        lines.append(f"{counted(deferred, 'deferred conflict')} not shown.")
    waiting = [
        headline(held.decision) for held, _ in heapq.nlargest(10, view.elsewhere.values(), key=lambda e: e[0].age)
    ]
    pending = _section(_PENDING, waiting, budget // 16, "query_decisions", len(view.elsewhere)) + closing
    room = budget - size([*lines, *pending, *background.fixed]) - 30
    binding = Composed("No decision is in force here yet.", [], 0)
    if view.active:
        lines.append("## Binding decisions")
        binding = _decisions(
            list(view.active.values()),
            room - min(size(background.soul) + 80, _LEAST_SOUL_BYTES) * bool(background.soul),
        )
    soul = _section("## Soul", background.soul, room - size([binding.text]), "get_project_context")
    return binding._replace(text="\n".join([*lines, binding.text, *background.fixed, *soul, *pending]))


def compose_changes(view: View, conflicts: list[ConflictInfo], told: LastBriefing, budget: int) -> Composed:
    """What differs from an earlier briefing. Its text is empty if nothing does."""
    known = {key.partition(":")[0] for key in told.decisions}
    leading = {held.key for held in _decisions(list(view.active.values()), budget // 2).shown}
    changed = [
        held
        for held in view.active.values()
        if held.key not in told.decisions
        and (held.id in known or held.key in leading or held.decision.created > told.at)
    ]
    fresh = [conflict for conflict in conflicts if conflict.state == "open" and conflict.id not in told.conflicts]
    gone = [
        headline(held.decision, view.status(each)) if (held := view.decisions.get(each)) else f"- {each}"
        for each in sorted(known - view.active.keys() - view.elsewhere.keys())
    ]
    pending = [
        headline(e.decision) for e, _ in view.elsewhere.values() if e.decision.created > told.at and e.id not in known
    ]
    soul = [f".axiom/{name}" for name, digest in digests(view.soul).items() if told.soul.get(name) != digest]
    if not (changed or fresh or gone or pending or soul):
        return Composed("", [], 0)
    lines = ["# Axiom: what has changed since your briefing"]
    lines += _section(_CONFLICTS, map(conflict_line, fresh), budget // 4, "axiomctl conflicts", len(fresh))
    lines += _section("## No longer in force", gone, budget // 4, "query_decisions")
    lines += _section(_PENDING, pending, budget // 8, "query_decisions")
    lines += [f"The soul has changed. Read {' and '.join(soul)}, or call get_project_context."] * bool(soul)
    if not changed:
        return Composed("\n".join(lines), [], 0)
    lines.append("## New or changed, and binding")
    binding = _decisions(changed, budget - size(lines))
    return binding._replace(text="\n".join([*lines, binding.text]))


def review_offer(batch: list[DecisionRecord]) -> list[str]:
    if not batch:
        return []
    ask = "Nobody has reviewed these. For each, call review_decision with only its id, then again with your verdict."
    return ["## To review", ask, *(f"- {held.id}: {one_line(held.decision.title, 120)}" for held in batch)]


def for_path(view: View, path: str, budget: int) -> Composed:
    """The decisions that bind one file or folder, those written for it ahead of those that hold everywhere."""
    binding = [held for held in view.active.values() if covers(held.decision.paths, path)]
    heading = f"# Axiom: decisions that bind {one_line(path, 300)}"
    unread = _section(
        "## Could not be read",
        [f"- {one_line(str(each), 300)}" for each in view.problems],
        budget // 8,
        "axiomctl status",
    )
    composed = _decisions(binding, budget - size([heading, *unread]), scoped_first=True)
    return composed._replace(text="\n".join([heading, composed.text or "None.", *unread]))


def _section(heading: str, lines: Iterable[str], budget: int, where: str, total: int | None = None) -> list[str]:
    if total is None:
        lines = list(lines)
        total = len(lines)
    shown = fitting(lines, budget - size([heading]) - 50)
    more = [f"- {total - len(shown):,} not shown: see {where}"] if total > len(shown) else []
    return [heading, *shown, *more] if total else []


def _decisions(decisions: list[DecisionRecord], budget: int, *, scoped_first: bool = False) -> Composed:
    """As many titles as fit, and as much detail as is left room for: with many, only the leading ones get any."""
    ranked = heapq.nlargest(
        budget // _SHORTEST_LINE_BYTES,
        decisions,
        key=lambda held: (scoped_first and bool(held.decision.paths), importance(held)),
    )
    budget -= _FOOTER_BYTES
    for detail_bytes in (700, 300, 140):
        lines = fitting((full_line(held.decision, detail_bytes) for held in ranked), budget)
        if len(lines) == len(decisions):
            return Composed("\n".join(lines), ranked, 0)
    titles = fitting((headline(held.decision) for held in ranked), budget)
    spare = budget - size(titles) if len(titles) == len(decisions) else budget // 5
    lines = []
    for held in ranked:
        short, long = headline(held.decision), full_line(held.decision, 140)
        spare -= size([long]) - size([short])
        lines.append(long if spare >= 0 else short)
    lines = fitting(lines, budget)
    shown, left_out = ranked[: len(lines)], len(decisions) - len(lines)
    if left_out:
        lines.append(
            f"Left out for space: {left_out:,} more of {len(decisions):,}. "
            "Use query_decisions for a topic, or get_project_context with a path."
        )
    else:
        lines.append("Some details are left out for space; query_decisions has them.")
    return Composed("\n".join(lines), shown, left_out)
