"""A digest as text, as Markdown, and as a message for Slack."""

from typing import Any

from axiom_client.export.guide import inert
from axiom_client.protocol.audit import Digest
from axiom_client.text import counted, one_line

_MOST_LISTED = 10


def _sections(digest: Digest) -> dict[str, list[str]]:
    sections = {
        f"{counted(len(digest.decisions), 'decision')} recorded": digest.decisions[::-1],
        f"{counted(digest.conflicts_found, 'conflict')} found, {len(digest.rulings):,} ruled on": digest.rulings,
        f"{counted(len(digest.open_conflicts), 'conflict')} open now": digest.open_conflicts,
        f"{counted(digest.blocks, 'call')} stopped, {counted(digest.overrides, 'override')}": [
            f"{rule}: {count:,}" for rule, count in digest.blocks_by_rule.items()
        ],
        f"{counted(sum(digest.drift.values()), 'place')} where today's code breaks a decision": [
            f"{title}: {count:,}" for title, count in digest.drift.items()
        ],
        f"{digest.context_bytes:,} bytes of context given to {counted(digest.sessions, 'session')}": [
            f"{counted(digest.briefings, 'briefing')} and {counted(digest.injections, 'injection')}"
        ],
    } | ({"Not counted": digest.caveats} if digest.caveats else {})
    return {
        heading: [one_line(each, 250) for each in lines[:_MOST_LISTED]]
        + [f"and {len(lines) - _MOST_LISTED:,} more"] * (len(lines) > _MOST_LISTED)
        for heading, lines in sections.items()
    }


def _title(digest: Digest) -> str:
    return f"{one_line(digest.project, 80)}, {digest.since[:10]} to {digest.until[:10]}"


def as_text(digest: Digest) -> str:
    parts = ("\n".join([heading, *(f"  {line}" for line in lines)]) for heading, lines in _sections(digest).items())
    return "\n\n".join([_title(digest), *parts])


def as_markdown(digest: Digest) -> str:
    parts = (
        f"## {heading}\n\n" + "".join(f"- {inert(line)}\n" for line in lines)
        for heading, lines in _sections(digest).items()
    )
    return "\n\n".join([f"# {inert(_title(digest))}", *map(str.strip, parts)])


def for_slack(digest: Digest) -> dict[str, Any]:
    """Records go only in plain-text blocks, where Slack reads no mention, link or formatting."""

    def plain(text: str) -> dict[str, Any]:
        return {
            "type": "plain_text",
            "text": text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")[:3000],
            "emoji": False,
        }

    sections = ("\n".join([heading, *(f"• {line}" for line in lines)]) for heading, lines in _sections(digest).items())
    blocks = [
        {"type": "header", "text": plain(_title(digest))},
        *({"type": "section", "text": plain(each)} for each in sections),
    ]
    return {"text": "Axiom's digest", "blocks": blocks}
