"""The scripts in a Vue, Svelte or Astro component."""

import re
from collections.abc import Iterator

EXTENSIONS = ("vue", "svelte", "astro")
_FRONT_MATTER = re.compile(rb"(?s)---\n(.*?)\n---")
_SCRIPT_TAG = re.compile(rb"<script\b")


def without_markup(source: bytes) -> bytes:
    """Blank out all but the component's scripts, and keep their lines where they are."""
    kept = bytearray()
    position = 0
    for start, end in _script_spans(source):
        kept += b"\n" * source.count(b"\n", position, start)
        kept += source[start:end]
        position = end
    return bytes(kept)


def _script_spans(source: bytes) -> Iterator[tuple[int, int]]:
    # One pattern for a whole element would search to the file's end again for each tag that is never closed.
    position = 0
    if front_matter := _FRONT_MATTER.match(source):
        yield front_matter.span(1)
        position = front_matter.end()
    while tag := _SCRIPT_TAG.search(source, position):
        tag_end = source.find(b">", tag.end())
        if tag_end < 0:
            return
        position = source.find(b"</script>", tag_end)
        if position < 0:
            return
        yield tag_end + 1, position
