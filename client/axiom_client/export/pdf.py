"""The decision log as a PDF. The text reaches the template as data, so none of it is read as markup."""

from importlib.resources import files
from pathlib import Path

import msgspec
import typst

from axiom_client.protocol.decisions import Decision
from axiom_client.protocol.exchange import Bundle
from axiom_client.text import counted, printable
from axiom_client.titles import excepted_globs

_FONT_PACKAGES = ("noto_cjk_sans_otc", "fontpkg_noto_sans", "fontpkg_noto_sans_thai")


def decisions_pdf(bundle: Bundle) -> bytes:
    """Typeset every decision, the active first. A script that no bundled font covers is set in a system font."""
    active = [decision for decision in bundle.decisions if decision.status == "active"]
    inactive = [decision for decision in bundle.decisions if decision.status != "active"]
    data = {
        "title": f"Decisions of {bundle.project}",
        "summary": f"{counted(len(bundle.decisions), 'decision')}, {len(active):,} in force",
        "entries": [_template_entry(decision, bundle) for decision in active + inactive],
    }
    template = Path(__file__).with_name("decisions.typ")
    font_folders = [Path(str(files(package))) for package in _FONT_PACKAGES]
    return typst.compile(template, font_paths=font_folders, sys_inputs={"data": msgspec.json.encode(data).decode()})


def _template_entry(decision: Decision, bundle: Bundle) -> dict[str, object]:
    facts = (decision.id, decision.type, decision.enforcement, decision.created[:10], decision.author, decision.origin)
    paragraphs = printable(decision.rationale).split("\n\n") if decision.rationale else []
    items_by_label = {
        "Applies to": decision.paths,
        "Does not apply in": excepted_globs(decision.ruled_exceptions),
        "Must hold": decision.constraints,
        "Held by": list(map(str, bundle.checks_by_decision.get(decision.id, ()))),
        "Rejected": decision.alternatives,
        "Replaces": decision.supersedes,
    }
    lists = {}
    for label, items in items_by_label.items():
        if items:
            lists[label] = [printable(item) for item in items]
    return {
        "title": printable(decision.title),
        "status": decision.status,
        "facts": printable(" · ".join(fact for fact in facts if fact)),
        "paragraphs": paragraphs,
        "lists": lists,
    }
