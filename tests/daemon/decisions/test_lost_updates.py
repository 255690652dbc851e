"""A change that was made from an older version never replaces a newer one."""

import os

import pytest

from axiom_client.errors import AxiomError
from axiom_client.protocol.browsing import EditDecision
from axiom_client.protocol.coordination import ChangeJob, ListJobs
from axiom_client.protocol.decisions import Content
from axiom_client.protocol.tools import Jobs


def test_an_agent_amends_a_description_only_as_it_read_it(axiom):
    job = axiom.call(ChangeJob("post", title="Add the API", description="Step 1.")).id
    with pytest.raises(AxiomError, match="List it"):
        axiom.tool(Jobs("post", job, description="Unread."), "a")
    for session in "ab":
        axiom.tool(Jobs("list", job), session)
    axiom.tool(Jobs("post", job, description="Step 1. Step 2."), "a")
    axiom.tool(Jobs("post", job, description="Step 1. Step 2. Step 3."), "a")
    with pytest.raises(AxiomError, match="List it"):
        axiom.tool(Jobs("post", job, description="Step 1. Step 9."), "b")
    axiom.tool(Jobs("post", job, priority="high"), "b")
    assert axiom.call(ListJobs())[0].description == "Step 1. Step 2. Step 3."


def test_an_edit_in_the_dashboard_keeps_a_hand_edit_that_the_watcher_missed(axiom):
    added = axiom.add("Dates are UTC")
    other_name = axiom.folder / "link.md"  # No watcher hears of a write through a hard link.
    os.link(axiom.project / added.file, other_name)
    axiom.titles()
    other_name.write_text(other_name.read_text() + "\nBy hand.\n")
    with pytest.raises(AxiomError, match="changed"):
        axiom.call(EditDecision(added.id, added.revision, Content(title="Dates are local")))
    assert "By hand." in (axiom.project / added.file).read_text()


def test_an_import_keeps_what_was_edited_here_each_time_that_the_source_changes(axiom):
    def import_with(reason):
        axiom.write("docs/adr/0001-utc.md", f"# 1. Dates are UTC\n\n## Status\n\nAccepted\n\n## Decision\n\n{reason}\n")
        return axiom.json("import", "docs/adr")

    import_with("One clock.")
    (file,) = (axiom.project / ".axiom/decisions").iterdir()
    file.write_text(file.read_text().replace("status:", "constraints: [No local time in logs]\nstatus:"))
    axiom.ctl("check")
    for reason in ("Two clocks.", "Three clocks."):
        import_with(reason)
        assert reason in file.read_text()
        assert "No local time in logs" in file.read_text()

    file.write_text(file.read_text() + "\nAnd by hand.\n")
    axiom.ctl("check")
    (warning,) = import_with("Four clocks.")["warnings"]
    assert "rationale" in warning["message"]
    assert "And by hand." in file.read_text()
