"""CSV for a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from axiom_client.protocol.exchange import Bundle

_COLUMNS = (
    *("id", "title", "status", "type", "enforcement", "confidence", "paths", "alternatives", "constraints"),
    *("rationale", "supersedes", "created", "author", "agent", "origin"),
)
# Where the list separator is a semicolon or a tab, a spreadsheet starts a new cell there too.
_FORMULA = re.compile(r"(?:^|[;\t])(?=[\s\"]*[=+\-@＝＋－＠])|^(?=[\t\r])")


def _cell(value: object) -> str:
    text = "\n".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
    return _FORMULA.sub(r"\g<0>'", text)


def as_csv(rows: Iterable[Sequence[object]]) -> bytes:
    """With a BOM, without which Excel misreads UTF-8. An apostrophe keeps text from being taken as a formula."""
    output = io.StringIO()
    csv.writer(output).writerows([_cell(value) for value in row] for row in rows)
    return output.getvalue().encode("utf-8-sig")


def decisions_csv(bundle: Bundle) -> bytes:
    return as_csv([_COLUMNS, *([getattr(each, name) for name in _COLUMNS] for each in bundle.decisions)])
