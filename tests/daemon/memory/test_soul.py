import pytest

from axiom_client.errors import AxiomError
from axiom_client.protocol.tools import GetProjectContext, UpdateProjectSoul
from tests.support.gates import restart

PAGE = ".axiom/soul/conventions.md"


def test_an_earlier_version_can_be_restored(axiom):
    for text in ("We sell hats.", "We sell shoes."):
        axiom.tool(UpdateProjectSoul(filename="context.md", content=text))
    assert "We sell shoes." in axiom.tool(GetProjectContext()).text

    latest, first = axiom.json("soul", "history", "context.md")
    assert (latest["is_current"], first["text"]) == (True, "We sell hats.\n")
    axiom.ctl("soul", "restore", "context.md", first["version"])
    assert (axiom.project / ".axiom/soul/context.md").read_text() == "We sell hats.\n"


def test_empty_content_is_refused(axiom):
    with pytest.raises(AxiomError, match="empty"):
        axiom.tool(UpdateProjectSoul(filename="context.md", content=" "))


@pytest.mark.parametrize(("name", "is_loaded"), [("CLAUDE.md", True), ("AGENTS.md", False)])
def test_the_briefing_does_not_repeat_what_the_host_loads(axiom, name, is_loaded):
    axiom.write(name, "# Rules\n\n* Handlers **never** log request bodies\n")
    axiom.write(
        ".axiom/soul/conventions.md", "- Handlers never log request bodies.\n- Dates are UTC.\n<!-- A hint. -->\n"
    )
    briefing = axiom.hook("SessionStart").context

    assert "Dates are UTC." in briefing
    assert ("request bodies" not in briefing) == is_loaded
    assert "A hint" not in briefing


def add_a_line(box, session="s1", **fields):
    box.tool(UpdateProjectSoul("conventions.md", f"- Dates are UTC.\n- A line by {session}."), session, **fields)


def change_by_another_agent(box):
    box.tool(GetProjectContext(), "s2")
    add_a_line(box, "s2")


def change_by_a_subagent(box):
    box.tool(GetProjectContext(), agent_id="a1")
    box.tool(UpdateProjectSoul("conventions.md", "- Dates are UTC.\n- Tabs."), agent_id="a1")


def change_by_hand(box):
    box.write(PAGE, "- Dates are local.\n")


def change_by_a_commit_that_is_only_announced(box):
    change_by_hand(box)
    box.commit()
    box.hook("UserPromptSubmit", prompt="Go on")


def change_during_a_restart(box):
    change_by_hand(box)
    restart(box)


def test_a_page_that_changed_since_it_was_read_is_not_overwritten(axiom):
    changes = (
        change_by_another_agent,
        change_by_a_subagent,
        change_by_hand,
        change_by_a_commit_that_is_only_announced,
        change_during_a_restart,
    )
    for change in changes:
        page = axiom.write(PAGE, "- Dates are UTC.\n")
        axiom.commit()
        axiom.tool(GetProjectContext())
        axiom.tool(GetProjectContext())
        change(axiom)
        changed = page.read_text()
        for _ in range(2):
            with pytest.raises(AxiomError, match="get_project_context"):
                add_a_line(axiom)
        assert page.read_text() == changed

        assert changed.strip() in axiom.tool(GetProjectContext()).text
        add_a_line(axiom)
        assert "A line by s1" in page.read_text()


def test_a_briefing_is_not_a_reading_and_a_broken_page_is_not_replaced(axiom):
    page = axiom.write(PAGE, "- Dates are UTC.\n<!-- Not in a briefing. -->\n")
    assert "Dates are UTC" in axiom.hook("SessionStart").context
    with pytest.raises(AxiomError, match="get_project_context"):
        add_a_line(axiom)

    page.write_text("<<<<<<< ours\n- Tabs.\n=======\n- Spaces.\n>>>>>>> theirs\n")
    axiom.tool(GetProjectContext())
    with pytest.raises(AxiomError, match="mended first"):
        add_a_line(axiom)
