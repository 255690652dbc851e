"""Noticing that the section of `AGENTS.md` has fallen behind the decisions."""

from msgspec.structs import replace

from axiom_client.cloud_files import AGENTS_FILE, SECTION
from axiom_client.export.agents_section import agents_section
from axiom_client.protocol.decisions import Problem
from axiom_daemon.projects.view import View
from axiom_daemon.records import layout
from axiom_daemon.rulefiles.disk import FilesOnDisk

_ADVICE = "Axiom's section does not list the decisions that are in force. Run `axiomctl cloud refresh`, and commit it."


def stale_section(view: View, root: str) -> Problem | None:
    """Return a problem at the section if `axiomctl cloud refresh` would change it, and otherwise None."""
    text = FilesOnDisk(root).read(AGENTS_FILE) or ""
    present = SECTION.search(text)
    if present is None or layout.is_private(root):
        return None
    decisions = [replace(record.decision, status="active") for record in view.active.values()]
    if present["block"].splitlines() == agents_section(decisions).splitlines():
        return None
    line = text.count("\n", 0, present.start("block")) + 1
    return Problem(path=AGENTS_FILE, line=line, message=_ADVICE)
