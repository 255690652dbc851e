"""A digest as text, as Markdown, and as a message for Slack."""

import html
from typing import Any

from axiom_client.export.markdown import escape_line
from axiom_client.protocol.audit import Digest
from axiom_client.text import counted, one_line

_MOST_LISTED = 10

_MOST_LINE_BYTES = 250
# Slack refuses a longer text in one block.
_MOST_SLACK_CHARACTERS = 3000


def as_text(digest: Digest) -> str:
    parts = [_title(digest)]
    for heading, lines in _sections(digest).items():
        parts.append(_list_under(heading, lines, bullet="  "))
    return "\n\n".join(parts)


def as_markdown(digest: Digest) -> str:
    parts = [f"# {escape_line(_title(digest))}"]
    for heading, lines in _sections(digest).items():
        parts.append(f"## {heading}")
        if lines:
            items = "\n".join(f"- {escape_line(line)}" for line in lines)
            parts.append(items.rstrip())
    return "\n\n".join(parts)


def as_slack_message(digest: Digest) -> dict[str, Any]:
    """Return a webhook's payload. Records go only in plain-text blocks, where Slack reads no mention or link."""
    blocks = [_slack_block("header", _title(digest))]
    for heading, lines in _sections(digest).items():
        blocks.append(_slack_block("section", _list_under(heading, lines, bullet="• ")))
    return {"text": "Axiom's digest", "blocks": blocks}


def _slack_block(block_type: str, text: str) -> dict[str, Any]:
    escaped = html.escape(text, quote=False)[:_MOST_SLACK_CHARACTERS]
    return {"type": block_type, "text": {"type": "plain_text", "text": escaped, "emoji": False}}


def _list_under(heading: str, lines: list[str], *, bullet: str) -> str:
    items = [bullet + line for line in lines]
    return "\n".join([heading, *items])


def _title(digest: Digest) -> str:
    return f"{one_line(digest.project, 80)}, {digest.since[:10]} to {digest.until[:10]}"


def _sections(digest: Digest) -> dict[str, list[str]]:
    """Return the lines of each section, by heading."""
    recorded = f"{counted(len(digest.decisions), 'decision')} recorded"
    ruled_on = f"{counted(digest.conflicts_found, 'conflict')} found, {len(digest.rulings):,} ruled on"
    still_open = f"{counted(len(digest.open_conflicts), 'conflict')} open now"
    stopped = f"{counted(digest.blocks, 'call')} stopped, {counted(digest.overrides, 'override')}"
    drift = f"{counted(sum(digest.drift.values()), 'place')} where today's code breaks a decision"
    context = f"{digest.context_bytes:,} bytes of context given to {counted(digest.sessions, 'session')}"
    sections = {
        recorded: list(reversed(digest.decisions)),
        ruled_on: digest.rulings,
        still_open: digest.open_conflicts,
        stopped: [f"{rule}: {count:,}" for rule, count in digest.blocks_by_rule.items()],
        drift: [f"{title}: {count:,}" for title, count in digest.drift.items()],
        context: [f"{counted(digest.briefings, 'briefing')} and {counted(digest.injections, 'injection')}"],
    }
    if digest.caveats:
        sections["Not counted"] = digest.caveats
    return {heading: _shorten(lines) for heading, lines in sections.items()}


def _shorten(lines: list[str]) -> list[str]:
    shown = [one_line(line, _MOST_LINE_BYTES) for line in lines[:_MOST_LISTED]]
    if len(lines) > _MOST_LISTED:
        shown.append(f"and {len(lines) - _MOST_LISTED:,} more")
    return shown
