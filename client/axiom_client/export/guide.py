"""An onboarding guide in Markdown: what a newcomer should know, and only what is in force."""

import re
import tomllib

from axiom_client.export.markdown import escape_block, escape_line
from axiom_client.nested import list_at, text_at
from axiom_client.protocol.decisions import Decision
from axiom_client.protocol.exchange import Bundle, ExportedCheck
from axiom_client.titles import excepted_globs

_HEADINGS_BY_TYPE = {
    "architectural": "Architecture",
    "constraint": "Constraints",
    "product": "Product",
    "technical": "Technical choices",
}
MARK = "<!-- Written by `axiomctl export`. The next export replaces this file. -->"
_HEADING = re.compile(r"^#+ +(.*)$", re.MULTILINE)
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)


def onboarding_guide(bundle: Bundle) -> bytes:
    """Return the guide in UTF-8, without the sections that would be empty."""
    facts = [f"- {name}: {escape_line(text)}" for name, text in bundle.facts.items()]
    sections = {
        "The project": _soul_sections(bundle.soul.get("soul/context.md", "")) + facts,
        **_decisions_by_heading(bundle),
        "Conventions": _soul_sections(bundle.soul.get("soul/conventions.md", "")),
        "What agents are stopped from doing": _rule_items(bundle.rules),
        "Lessons": _lesson_items(bundle),
        "Still in dispute": _conflict_items(bundle),
    }
    parts = [f"# Working on {escape_line(bundle.project)}", MARK]
    for heading, items in sections.items():
        if items:
            body = "\n".join(items).strip()
            parts.append(f"## {heading}\n\n{body}")
    return "\n\n".join(parts).encode() + b"\n"


def _soul_sections(page: str) -> list[str]:
    """Return each section of a soul page that has text, with its heading at the third level."""
    # Splitting gives the text before the first heading, and then each heading followed by its text.
    pieces = _HEADING.split(_COMMENT.sub("", page))
    headings = ["", *pieces[1::2]]
    bodies = pieces[::2]
    sections = []
    for heading, body in zip(headings, bodies, strict=True):
        text = escape_block(body.strip())
        if not text:
            continue
        if heading:
            text = f"### {escape_line(heading)}\n\n{text}"
        sections.append(f"{text}\n")
    return sections


def _decisions_by_heading(bundle: Bundle) -> dict[str, list[str]]:
    items: dict[str, list[str]] = {heading: [] for heading in ("Hard rules", *_HEADINGS_BY_TYPE.values())}
    for decision in bundle.decisions:
        if decision.status == "active":
            heading = "Hard rules" if decision.enforcement == "required" else _HEADINGS_BY_TYPE[decision.type]
            items[heading].append(_decision_item(decision, bundle.checks_by_decision.get(decision.id, [])))
    return items


def _decision_item(decision: Decision, checks: list[ExportedCheck]) -> str:
    first_paragraph, _, _ = decision.rationale.partition("\n\n")
    details = {
        "Why": first_paragraph,
        "Must hold": "; ".join(decision.constraints),
        "Instead of": "; ".join(decision.alternatives),
        "Held by": "; ".join(map(str, checks)),
    }
    lines = [f"- **{escape_line(decision.title)}** (`{decision.id}`)"]
    if decision.paths:
        lines.append(f"  - Applies to: {escape_line(', '.join(decision.paths))}")
    if decision.ruled_exceptions:
        lines.append(f"  - Does not apply in: {escape_line(', '.join(excepted_globs(decision.ruled_exceptions)))}")
    for label, text in details.items():
        if text:
            lines.append(f"  - {label}: {escape_line(text, 600)}")
    return "\n".join(lines)


def _rule_items(rules_toml: str) -> list[str]:
    try:
        tables = tomllib.loads(rules_toml)
    except tomllib.TOMLDecodeError:  # The export reports the file.
        return []
    rules = list_at(tables, "rule") + list_at(tables, "reflex")
    reasons = [text_at(rule, "reason") for rule in rules]
    return [f"- {escape_line(reason)}" for reason in reasons if reason]


def _lesson_items(bundle: Bundle) -> list[str]:
    items = []
    for memory in bundle.memories:
        if memory.status == "active" and memory.kind != "reference":
            item = f"- **{escape_line(memory.title)}** {escape_line(memory.body, 400)}"
            items.append(item.rstrip())
    return items


def _conflict_items(bundle: Bundle) -> list[str]:
    titles = {decision.id: escape_line(decision.title_with_scope()) for decision in bundle.decisions}
    return [
        f"- “{titles.get(conflict.a)}” against “{titles.get(conflict.b)}”. {escape_line(conflict.reason)}"
        for conflict in bundle.open_conflicts
    ]
