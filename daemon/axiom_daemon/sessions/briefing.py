"""The briefing: what an agent must know of a project, most important first, within a budget."""

import heapq
from collections.abc import Container, Iterable, Mapping
from typing import NamedTuple

from axiom_client.protocol.decisions import ConflictInfo
from axiom_client.text import counted, one_line
from axiom_daemon.decisions.lines import byte_size, conflict_line, headline, lines_that_fit
from axiom_daemon.projects.record import DecisionRecord, by_age, id_in
from axiom_daemon.projects.view import View
from axiom_daemon.records import layout
from axiom_daemon.sessions import decision_lists
from axiom_daemon.sessions.decision_lists import Composed
from axiom_daemon.sessions.inbox import LastBriefing, exception_digests, soul_digests

ASKED = "asked"
"""The occasion of a briefing that an agent or a person has asked for."""
# Hosts cut context that passes 10,000 bytes, some of them silently.
SESSION_BYTES = 8000
SUBAGENT_BYTES = 2000
_LEAST_SOUL_BYTES = 600
_MOST_SOUL_BYTES = 2500
_CONFLICTS_BYTES = 850
# Room that is kept for the words around a list: its heading, and the line that says what was left out.
_HEADING_BYTES = 30
_SOUL_FRAME_BYTES = 80
_SECTION_FOOTER_BYTES = 50
_MOST_PENDING = 10

_OPENING = (
    "# Axiom: this project's decisions\n"
    "Follow them. When you make a choice that later sessions should keep to, record it with the add_decision tool"
    "{commit}. To change one, ask the user first. When the user corrects you, call remember."
)
_COMMIT = ", and commit .axiom/ with the code"
_CONFLICTS = "## Open conflicts: tell the user before you build on either side"
_PENDING = "## Pending in other worktrees, not binding here"


class Background(NamedTuple):
    """The parts of a briefing besides the decisions."""

    fixed: list[str]
    """Lines that are already cut to size."""
    soul: list[str]
    """Lines that get a little room for certain, and some of what the decisions leave."""
    memories: list[str]
    """The keys of the memories in `fixed`."""
    scores: Mapping[str, float] = {}
    """By key, how each decision bears on the last task."""
    loaded_files: frozenset[str] = frozenset()
    """The rule files that the host has put before the agent itself."""
    personal_keys: frozenset[str] = frozenset()
    """Those of the user's personal decisions in `fixed`."""
    is_private: bool = False
    """Whether the project keeps its records out of git."""


def compose(
    view: View,
    conflicts: list[ConflictInfo],
    notices: list[str],
    background: Background,
    closing: list[str],
    budget: int,
    *,
    fills_budget: bool = False,
) -> Composed:
    """Return a briefing of at most `budget` bytes. Of a large log it lists only the essentials, unless it `fills_budget`."""
    warnings = [f"- {one_line(notice, 500)}" for notice in notices]
    opening = [_OPENING.format(commit="" if background.is_private else _COMMIT)]
    opening += _section("## Needs attention", warnings, budget // 10, "axiomctl status")
    latest_first = [conflict for conflict in reversed(conflicts) if conflict.state == "open"]
    opening += _conflicts_section(latest_first, budget // 5 if fills_budget else min(budget // 5, _CONFLICTS_BYTES))
    if deferred := [conflict for conflict in conflicts if conflict.state == "deferred"]:
        opening.append(f"{counted(len(deferred), 'deferred conflict')} not shown.")

    pending = heapq.nlargest(_MOST_PENDING, (pending.record for pending in view.elsewhere.values()), key=by_age)
    pending_lines = [headline(record.decision) for record in pending]
    ending = _fitted_section(_PENDING, pending_lines, len(view.elsewhere), budget // 16, "query_decisions") + closing

    room = budget - byte_size([*opening, *ending, *background.fixed]) - _HEADING_BYTES
    binding = Composed("No decision is in force here yet.", [])
    untold = [record for record in view.active.values() if not is_loaded(record, background.loaded_files)]
    loaded = _loaded_line(view, background.loaded_files) if len(untold) < len(view.active) else []
    if view.active:
        opening += ["## Binding decisions", *loaded]
        kept_for_soul = min(byte_size(background.soul) + _SOUL_FRAME_BYTES, _LEAST_SOUL_BYTES) if background.soul else 0
        room -= byte_size(loaded)
        binding = _binding(untold, background.scores, room - kept_for_soul, fills_budget=fills_budget)
    soul_bytes = min(room - byte_size([binding.text]), _MOST_SOUL_BYTES)
    soul = _section("## Soul", background.soul, soul_bytes, "get_project_context")
    lines = [*opening, binding.text, *background.fixed, *soul, *ending]
    return binding._replace(text="\n".join(filter(None, lines)))


def is_loaded(record: DecisionRecord, loaded_files: Container[str]) -> bool:
    """Say whether the host has itself put a decision's words before the agent."""
    return record.source_file in loaded_files and record.source_state in ("", "moved")


def _loaded_line(view: View, loaded_files: frozenset[str]) -> list[str]:
    loaded = [record for record in view.active.values() if is_loaded(record, loaded_files)]
    files = one_line(", ".join(sorted({record.source_file for record in loaded})), 150)
    return [f"Not repeated here: {counted(len(loaded), 'rule')} of {files}, which you have. Axiom holds you to them."]


def _binding(
    records: list[DecisionRecord], scores: Mapping[str, float], budget: int, *, fills_budget: bool
) -> Composed:
    if not records:
        return Composed("", [])
    if not fills_budget:
        return decision_lists.before_the_work(records, scores, budget)
    return decision_lists.as_many_as_fit(decision_lists.in_order(records, scores, budget), len(records), budget)


def compose_changes(view: View, conflicts: list[ConflictInfo], last: LastBriefing, budget: int) -> Composed:
    """Return what differs from an earlier briefing. Its text is empty if nothing does."""
    known_ids = {id_in(key) for key in last.decisions}
    new_conflicts = [
        conflict for conflict in conflicts if conflict.state == "open" and conflict.id not in last.conflicts
    ]
    gone_ids = sorted(known_ids - view.active.keys() - view.elsewhere.keys())
    newly_pending = [
        headline(record.decision)
        for record, _ in view.elsewhere.values()
        if record.decision.created > last.at and record.id not in known_ids
    ]
    lines = _conflicts_section(new_conflicts, budget // 4)
    lines += _section(
        "## No longer in force", [_gone_line(view, gone) for gone in gone_ids], budget // 4, "query_decisions"
    )
    lines += _section(_PENDING, newly_pending, budget // 8, "query_decisions")
    changed_soul = [
        layout.shown(name) for name, digest in soul_digests(view.soul).items() if last.soul.get(name) != digest
    ]
    if changed_soul:
        lines.append(f"The soul has changed. Read {' and '.join(changed_soul)}, or call get_project_context.")

    changed = _new_or_changed(view, last, known_ids, budget)
    if not lines and not changed:
        return Composed("", [])
    lines.insert(0, "# Axiom: what has changed since your briefing")
    if not changed:
        return Composed("\n".join(lines), [])
    lines.append("## New or changed, and binding")
    binding = decision_lists.before_the_work(changed, {}, budget - byte_size(lines))
    return binding._replace(text="\n".join([*lines, binding.text]))


def _new_or_changed(view: View, last: LastBriefing, known_ids: set[str], budget: int) -> list[DecisionRecord]:
    """Return the unseen decisions that are edits of known ones, are newer than the briefing, or would be in a new one."""
    untold = [record for record in view.active.values() if not is_loaded(record, last.loaded_files)]
    leading = {record.key for record in decision_lists.essential(untold, budget)}
    exceptions = exception_digests(view.active.values())
    unseen = [
        record
        for record in untold
        if record.key not in last.decisions or exceptions.get(record.key) != last.exceptions.get(record.key)
    ]
    return [
        record
        for record in unseen
        if record.id in known_ids or record.decision.created > last.at or record.key in leading
    ]


def _gone_line(view: View, decision_id: str) -> str:
    if record := view.decisions.get(decision_id):
        return headline(record.decision, view.status(decision_id))
    return f"- {decision_id}"


def for_path(view: View, path: str, scores: Mapping[str, float], budget: int) -> Composed:
    """Return the decisions that bind one file or folder, in the order of their `scores`."""
    binding = [record for record in view.active.values() if record.binds(path)]
    heading = f"# Axiom: decisions that bind {one_line(path, 300)}"
    problems = [f"- {one_line(str(problem), 300)}" for problem in view.problems]
    unread = _section("## Could not be read", problems, budget // 8, "axiomctl status")
    ranked = decision_lists.in_order(binding, scores, budget)
    composed = decision_lists.as_many_as_fit(ranked, len(binding), budget - byte_size([heading, *unread]))
    return composed._replace(text="\n".join([heading, composed.text or "None.", *unread]))


def _conflicts_section(conflicts: list[ConflictInfo], budget: int) -> list[str]:
    lines = (conflict_line(conflict) for conflict in conflicts)
    return _fitted_section(_CONFLICTS, lines, len(conflicts), budget, "axiomctl conflicts")


def _section(heading: str, lines: list[str], budget: int, where: str) -> list[str]:
    return _fitted_section(heading, lines, len(lines), budget, where)


def _fitted_section(heading: str, lines: Iterable[str], total: int, budget: int, where: str) -> list[str]:
    """Return a heading with as many of `total` lines as fit, and where to see the rest; or nothing if there are none."""
    if not total:
        return []
    shown = lines_that_fit(lines, budget - byte_size([heading]) - _SECTION_FOOTER_BYTES)
    if len(shown) < total:
        shown.append(f"- {total - len(shown):,} not shown: see {where}")
    return [heading, *shown]
