"""CSV for a spreadsheet."""

import csv
import io
import re

from axiom_client.protocol.exchange import Bundle

_COLUMNS = (
    "id title status type enforcement confidence paths alternatives constraints "
    "rationale supersedes created author agent origin"
).split()
# Where the list separator is a semicolon or a tab, a spreadsheet starts a new cell there too.
_FORMULA_START = re.compile(r"(?:^|[;\t])(?=[\s\"]*[=+\-@＝＋－＠])|^(?=[\t\r])")


def decisions_csv(bundle: Bundle) -> bytes:
    """Return a row of headings, and a row for each decision."""
    output = io.StringIO()
    writer = csv.writer(output)
    writer.writerow([*_COLUMNS, "checks"])
    for decision in bundle.decisions:
        checks = tuple(map(str, bundle.checks_by_decision.get(decision.id, ())))
        cells = [getattr(decision, column) for column in _COLUMNS]
        writer.writerow(map(_format_cell, [*cells, checks]))
    return output.getvalue().encode("utf-8-sig")  # Without the BOM, Excel misreads UTF-8.


def _format_cell(value: object) -> str:
    if value is None:
        return ""
    text = "\n".join(value) if isinstance(value, tuple) else str(value)
    # An apostrophe keeps the text from being taken as a formula.
    return _FORMULA_START.sub(r"\g<0>'", text)
