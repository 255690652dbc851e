"""A check's text as an agent, a person or an export gives it, on its way to a file."""

import contextlib
import re
from typing import Any

import yaml

from axiom_daemon.checks import check_file
from axiom_daemon.records.reading import Unreadable, merge_marker_line, with_unix_line_ends
from axiom_daemon.secrets import redact, redact_all

_CODE_FENCE = re.compile(r"\s*```\w*\n(.*)```\s*", re.DOTALL)
_NAMING_LINE = re.compile(r"(?im)^(?:id|decision)[ \t]*:.*\n?")
_NO_WRAPPING = 1 << 20


class Submitted:
    """The text may name its decision by the start of an id, and with `id`, a check to amend. Raises Unreadable."""

    def __init__(self, text: str) -> None:
        text = with_unix_line_ends(text.removeprefix("\ufeff"))
        fenced = _CODE_FENCE.fullmatch(text)
        self._text = fenced[1] if fenced else text
        self._fields: dict[str, Any] = check_file.read_fields(self._text).value
        self.id = self._named("id")
        self.decision = self._named("decision")

    def _named(self, key: str) -> str:
        values = [value for name, value in self._fields.items() if name.lower() == key]
        if values and not isinstance(values[0], str):
            raise Unreadable(f"`{key}` must be one id.")
        return values[0].strip() if values else ""

    def file_text(self, decision_id: str) -> str:
        """Return the text of its file, as it was written if that can be. Raises Unreadable, with the line as given."""
        check_file.parse(self._text, decision=decision_id)
        fields = {name: value for name, value in self._fields.items() if name.lower() not in check_file.NAMING_KEYS}
        wanted = {"decision": decision_id, **redact_all(fields)}
        body = redact(_NAMING_LINE.sub("", self._text)).strip("\n")
        as_written = yaml.safe_dump({"decision": decision_id}) + body + "\n"
        with contextlib.suppress(Unreadable):
            if check_file.read_fields(as_written).value == wanted and not merge_marker_line(as_written):
                return as_written
        return yaml.safe_dump(wanted, sort_keys=False, allow_unicode=True, width=_NO_WRAPPING)
