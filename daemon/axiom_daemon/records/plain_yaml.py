"""Reading YAML with no aliases, tags or guessed types."""

from typing import Any, NamedTuple

import yaml

from axiom_daemon.records.reading import Unreadable

KeyPath = tuple[str | int, ...]
"""The keys and list indexes that lead to a value."""


class Parsed(NamedTuple):
    value: Any
    """Every scalar is a string, so `title: No` and `id: 1e5` stay as typed."""
    lines: dict[KeyPath, int]
    """The line of each key and list item."""


class InvalidYaml(Unreadable):
    """The text is not YAML at all. The message is only the parser's cause."""


def parse(text: str, *, max_depth: int, first_line: int = 1, allows_tags: bool = True) -> Parsed:
    """Read one document. Raises Unreadable."""
    try:
        reader = _Reader(text, max_depth, first_line, allows_tags)
        return Parsed(reader.read(), reader.lines)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        line = first_line + mark.line if mark else first_line
        raise InvalidYaml(getattr(error, "problem", None) or "it holds a control character", line) from error


class _Reader:
    """Builds values from the parser's events.

    The library's loaders keep the last of two equal keys, expand aliases without limit, and recurse in C.
    """

    def __init__(self, text: str, max_depth: int, first_line: int, allows_tags: bool) -> None:
        self._events = yaml.parse(text, Loader=yaml.CBaseLoader)
        self._max_depth = max_depth
        self._first_line = first_line
        self._allows_tags = allows_tags
        self.lines: dict[KeyPath, int] = {}

    def read(self) -> Any:
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                value = self._read_value(event, ())
                self._read_to_the_end()
                return value
        return {}

    def _read_to_the_end(self) -> None:
        for event in self._events:
            is_empty = isinstance(event, yaml.ScalarEvent) and not event.value
            if isinstance(event, yaml.NodeEvent) and not is_empty:
                raise Unreadable("a second document starts here. Give it a file of its own.", self._line_of(event))

    def _line_of(self, event: Any) -> int:
        return int(self._first_line + event.start_mark.line)

    def _read_value(self, event: Any, place: KeyPath) -> Any:
        if isinstance(event, yaml.AliasEvent):
            raise Unreadable("a value that starts with `*` needs quotes around it.", self._line_of(event))
        if event.tag and not self._allows_tags:
            raise Unreadable("a value that starts with `!` needs quotes around it.", self._line_of(event))
        if isinstance(event, yaml.ScalarEvent):
            is_null = not event.style and event.value in ("null", "~")
            return "" if is_null else event.value
        if len(place) > self._max_depth:
            raise Unreadable("the fields are nested too deeply. Flatten them.", self._line_of(event))
        if isinstance(event, yaml.SequenceStartEvent):
            return self._read_list(place)
        return self._read_mapping(place)

    def _read_list(self, place: KeyPath) -> list[Any]:
        items: list[Any] = []
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            item_place = (*place, len(items))
            self.lines[item_place] = self._line_of(event)
            items.append(self._read_value(event, item_place))
        return items

    def _read_mapping(self, place: KeyPath) -> dict[str, Any]:
        """Read keys and values in turn. At the top, two keys that differ only in case are the same."""
        mapping = {}
        seen = set()
        for event in self._events:
            if isinstance(event, yaml.CollectionEndEvent):
                break
            line = self._line_of(event)
            if isinstance(event, yaml.CollectionStartEvent):
                raise Unreadable("a value that starts with `{` or `[` needs quotes around it.", line)
            key = self._read_value(event, place)
            compared = key if place else key.lower()
            if compared in seen:
                raise Unreadable(f"`{key}` is given twice. Keep one.", line)
            seen.add(compared)
            self.lines[(*place, key)] = line
            mapping[key] = self._read_value(next(self._events), (*place, key))
        return mapping
