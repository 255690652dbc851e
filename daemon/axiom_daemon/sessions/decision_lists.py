"""Choosing which decisions a briefing lists, and with how much detail."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from axiom_client.text import one_line
from axiom_daemon.decisions.lines import byte_size, full_line, headline, lines_that_fit
from axiom_daemon.projects.record import DecisionRecord
from axiom_daemon.records.scope import stems
from axiom_daemon.search.ranking import importance

# A log is given whole if its titles fit in this, which is about 70 decisions.
WHOLE_LOG_BYTES = 5000
# Of a larger log, those that hold everywhere are given if they fit in this. Otherwise only a sample is.
_EVERYWHERE_BYTES = 2500
_SAMPLE_BYTES = 600
_MAP_BYTES = 450
_FOOTER_BYTES = 200
_SHORTEST_LINE_BYTES = 16
_DETAIL_BYTES = (700, 300, 140)
_MOST_WITH_REASON = 3
_DEEPEST_AREA = 4


class Composed(NamedTuple):
    text: str
    shown: list[DecisionRecord]
    left_out: int = 0


def essential(records: Collection[DecisionRecord], budget: int) -> list[DecisionRecord]:
    """Return those that an agent should know before its work begins: all of a small log, or what binds everywhere."""
    if _titles_fit(records, min(budget - _FOOTER_BYTES, WHOLE_LOG_BYTES)):
        return list(records)
    everywhere = [record for record in records if not record.decision.paths]
    if _titles_fit(everywhere, _EVERYWHERE_BYTES):
        return everywhere
    return [record for record in everywhere if record.is_required]


def _titles_fit(records: Collection[DecisionRecord], budget: int) -> bool:
    if len(records) * _SHORTEST_LINE_BYTES > budget:
        return False
    return byte_size(headline(record.decision) for record in records) <= budget


def before_the_work(records: Collection[DecisionRecord], scores: Mapping[str, float], budget: int) -> Composed:
    """List the essential decisions, with a map of the rest. `scores` say, by key, how each bears on the last task."""
    chosen = essential(records, budget)
    if len(chosen) == len(records):
        return as_many_as_fit(
            in_order(chosen, scores, budget), len(records), min(budget, WHOLE_LOG_BYTES + _FOOTER_BYTES)
        )

    room = min(budget - _FOOTER_BYTES - min(_MAP_BYTES, budget // 8), WHOLE_LOG_BYTES)
    chosen_bytes = byte_size(headline(record.decision) for record in chosen[: room // _SHORTEST_LINE_BYTES])
    ranked = in_order([record for record in records if not record.decision.paths], scores, room)
    lines = _with_a_few_reasons(ranked, min(room, chosen_bytes + _SAMPLE_BYTES), len(chosen))
    shown = ranked[: len(lines)]
    shown_keys = {record.key for record in shown}
    left_out = [record for record in records if record.key not in shown_keys]
    lines.append(
        f"Left out for space: {len(left_out):,} more of {len(records):,}. They come as your work reaches them. "
        "Before you choose a design, call query_decisions."
    )
    lines += _map_of(left_out, min(_MAP_BYTES, budget // 8))
    return Composed("\n".join(lines), shown, len(left_out))


def in_order(records: Collection[DecisionRecord], scores: Mapping[str, float], budget: int) -> list[DecisionRecord]:
    """Return as many as `budget` could hold: the required first, then by their scores, then by importance."""

    def rank(record: DecisionRecord) -> tuple[bool, float, object]:
        return record.is_required, scores.get(record.key, 0.0), importance(record)

    count = max(budget, 0) // _SHORTEST_LINE_BYTES
    required = [record for record in records if record.is_required]
    return heapq.nlargest(count, required if len(required) >= count else records, key=rank)


def as_many_as_fit(ranked: list[DecisionRecord], total: int, budget: int) -> Composed:
    """List the first of `total` decisions, with as much detail as there is room left for."""
    budget -= _FOOTER_BYTES
    for detail_bytes in _DETAIL_BYTES:
        lines = lines_that_fit((full_line(record.decision, detail_bytes) for record in ranked), budget)
        if len(lines) == total:
            return Composed("\n".join(lines), ranked)

    lines = _with_a_few_reasons(ranked, budget, total, most_with_reason=total)
    shown = ranked[: len(lines)]
    left_out = total - len(shown)
    if left_out:
        lines.append(
            f"Left out for space: {left_out:,} more of {total:,}. "
            "Use query_decisions for a topic, or get_project_context with a path."
        )
    else:
        lines.append("Some details are left out for space; query_decisions has them.")
    return Composed("\n".join(lines), shown, left_out)


def _with_a_few_reasons(
    ranked: list[DecisionRecord], budget: int, needed: int, most_with_reason: int = _MOST_WITH_REASON
) -> list[str]:
    """Return a line for each decision that fits. The first have a reason, unless that costs one of the `needed` its line."""
    titles = lines_that_fit((headline(record.decision) for record in ranked[:needed]), budget)
    spare = budget - byte_size(titles) if len(titles) == needed else budget // 10
    lines = []
    for place, record in enumerate(ranked):
        line = headline(record.decision)
        if place < most_with_reason and spare >= 0:
            detailed = full_line(record.decision, _DETAIL_BYTES[-1])
            spare -= byte_size([detailed]) - byte_size([line])
            if spare >= 0:
                line = detailed
        lines.append(line)
    return lines_that_fit(lines, budget)


def _map_of(records: list[DecisionRecord], budget: int) -> list[str]:
    """Return a line that counts the decisions in each of the folders that have the most, if any has paths."""
    scoped = [record for record in records if record.decision.paths]
    areas = _by_area(scoped, 0, max(len(scoped) // 3, 1))
    largest_first = sorted(areas, key=lambda area: (-len(areas[area]), area))
    shown = lines_that_fit((_area_entry(area, areas[area]) for area in largest_first), budget * 4 // 5)
    if not shown:
        return []
    others = f", and {len(areas) - len(shown)} more" if len(shown) < len(areas) else ""
    return [f"By area: {', '.join(shown)}{others}."]


def _area_entry(area: str, records: list[DecisionRecord]) -> str:
    entry = f"{one_line(area, 80) or 'other paths'} {len(records)}"
    required = sum(record.is_required for record in records)
    return f"{entry} ({required} required)" if required else entry


def _by_area(records: list[DecisionRecord], depth: int, most: int) -> dict[str, list[DecisionRecord]]:
    """Group decisions by the folder of their first path, going deeper into any that has more than `most`."""
    groups: defaultdict[str, list[DecisionRecord]] = defaultdict(list)
    for record in records:
        *folders, _ = stems(record.decision.paths)[0].split("/", depth + 1)
        groups["/".join(folders)].append(record)
    areas = {}
    for area, in_area in groups.items():
        if len(in_area) > most and depth + 1 < _DEEPEST_AREA:
            areas.update(_by_area(in_area, depth + 1, most))
        else:
            areas[area] = in_area
    return areas
