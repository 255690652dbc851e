"""The decision log as a PDF. The text reaches the template as data, so none of it is read as markup."""

from importlib.resources import files
from pathlib import Path

import msgspec
import typst

from axiom_client.protocol.decisions import Decision
from axiom_client.protocol.exchange import Bundle
from axiom_client.text import counted, printable

_FONT_PACKAGES = ("noto_cjk_sans_otc", "fontpkg_noto_sans", "fontpkg_noto_sans_thai")


def _entry(decision: Decision) -> dict[str, object]:
    facts = (decision.id, decision.type, decision.enforcement, decision.created[:10], decision.author, decision.origin)
    lists = {
        "Applies to": decision.paths,
        "Must hold": decision.constraints,
        "Rejected": decision.alternatives,
        "Replaces": decision.supersedes,
    }
    return {
        "title": printable(decision.title),
        "status": decision.status,
        "facts": printable(" · ".join(filter(None, facts))),
        "paragraphs": printable(decision.rationale).split("\n\n") if decision.rationale else [],
        "lists": {label: list(map(printable, items)) for label, items in lists.items() if items},
    }


def decisions_pdf(bundle: Bundle) -> bytes:
    """A script that no bundled font has is set in one of the system's."""
    active = sum(each.status == "active" for each in bundle.decisions)
    data = {
        "title": f"Decisions of {bundle.project}",
        "summary": f"{counted(len(bundle.decisions), 'decision')}, {active:,} in force",
        "entries": [_entry(each) for each in sorted(bundle.decisions, key=lambda each: each.status != "active")],
    }
    template, fonts = Path(__file__).with_name("decisions.typ"), [Path(str(files(each))) for each in _FONT_PACKAGES]
    return typst.compile(template, font_paths=fonts, sys_inputs={"data": msgspec.json.encode(data).decode()})
