"""Putting agents' text into Markdown, where none of it may become a tag, a link or an image."""

import re

from axiom_client.text import one_line


def escape_line(text: str, max_bytes: int | None = None) -> str:
    """Return the text on one line, cut to `max_bytes` before it is escaped."""
    return re.sub(r"([\\<\[\]])", r"\\\1", one_line(text, max_bytes))


def escape_block(text: str) -> str:
    """Escape text that is itself Markdown, and keep its lines, lists and emphasis."""
    return text.replace("<", "&lt;").replace("[", "&#91;")
