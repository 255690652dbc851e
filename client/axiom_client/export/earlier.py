"""Telling an earlier export, which a new one may replace, from any other file."""

import re
from pathlib import Path

from axiom_client.errors import AxiomError
from axiom_client.export import guide
from axiom_client.export.spreadsheet import decisions_csv
from axiom_client.protocol.exchange import Bundle

_JSON_START = re.compile(r'\s*\{\s*"axiom_export"\s*:')
_PDF_KEYWORD = b"<pdf:Keywords>axiom-export</pdf:Keywords>"
_START_BYTES = 4096


def holds_other_work(path: Path) -> bool:
    """Say whether a file has content that is not an export, in any of the formats. Raises AxiomError."""
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            start = file.read(_START_BYTES)
            if start.startswith(b"%PDF-"):
                return _PDF_KEYWORD not in start + file.read()
    except OSError as error:
        raise AxiomError(f"Nothing was written, because {path} cannot be read: {error.strerror}.") from error
    return bool(start) and not _starts_an_export(start.decode("utf-8-sig", "replace"))


def _starts_an_export(text: str) -> bool:
    lines = text.splitlines()
    csv_header = decisions_csv(Bundle(axiom_export=1)).decode("utf-8-sig").strip()
    return bool(_JSON_START.match(text)) or lines[:1] == [csv_header] or guide.MARK in lines[:3]
